#include "core/base/memory.h"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <fstream>
#include <optional>

#include "core/base/errors.h"
#include "core/base/text.h"

#ifdef _WIN32
#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <windows.h>
#else
#include <sys/resource.h>
#include <unistd.h>
#endif

namespace indicarta {

#ifdef _WIN32

double get_available_memory() {
  MEMORYSTATUSEX status{.dwLength = sizeof(MEMORYSTATUSEX)};
  GlobalMemoryStatusEx(&status);
  return static_cast<double>(status.ullAvailPhys);
}

#else

namespace {

/// Returns the integer that follows the word `key` in the Linux status file at `path`, or the file's first word if
/// `key` is empty. Returns nothing if the file or the key is absent, or if the word is not an integer.
std::optional<double> read_status_value(const char* path, const std::string& key = {}) {
  std::ifstream file(path);
  std::string word;
  while (file && word != key) file >> word;
  file >> word;
  if (!file) return std::nullopt;
  std::uint64_t value = 0;
  const std::from_chars_result parsed = std::from_chars(word.data(), word.data() + word.size(), value);
  if (parsed.ec != std::errc()) return std::nullopt;
  return static_cast<double>(value);
}

}  // namespace

double get_available_memory() {
  constexpr double kBytesPerKibibyte = 1024;
  double bytes = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  if (const auto available_kibibytes = read_status_value("/proc/meminfo", "MemAvailable:")) {
    bytes = *available_kibibytes * kBytesPerKibibyte;
  }
  if (const auto cgroup_limit = read_status_value("/sys/fs/cgroup/memory.max")) {
    // Only anonymous memory counts as used, because the kernel can reclaim the page cache.
    const double used_bytes = read_status_value("/sys/fs/cgroup/memory.stat", "anon").value_or(0);
    bytes = std::min(bytes, *cgroup_limit - used_bytes);
  }
  rlimit address_space_limit{};
  const int status = getrlimit(RLIMIT_AS, &address_space_limit);
  if (status == 0 && address_space_limit.rlim_cur != RLIM_INFINITY) {
    const double mapped_bytes = read_status_value("/proc/self/status", "VmSize:").value_or(0) * kBytesPerKibibyte;
    bytes = std::min(bytes, static_cast<double>(address_space_limit.rlim_cur) - mapped_bytes);
  }
  return std::max(bytes, 0.0);
}

#endif

std::optional<std::string> describe_memory_shortage(double bytes, const std::string& task) {
  constexpr double kBytesPerGigabyte = 1e9;
  const double available_bytes = get_available_memory();
  if (bytes <= available_bytes) return std::nullopt;
  return tr("%1 needs %2 GB of memory, and %3 GB are free.", task, format_significant(bytes / kBytesPerGigabyte, 3),
            format_significant(available_bytes / kBytesPerGigabyte, 3));
}

void require_memory(double bytes, const std::string& task, const std::string& remedy) {
  if (const auto message = describe_memory_shortage(bytes, task)) throw InputError(*message + " " + remedy);
}

}  // namespace indicarta
