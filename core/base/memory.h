#pragma once

#include <optional>
#include <string>
#include <type_traits>

#include "core/base/errors.h"

namespace indicarta {

/// Returns the bytes that this process can still allocate: the minimum of the system's available memory and of what
/// its control group's limit and its address space limit leave.
[[nodiscard]] double get_available_memory();

/// Returns a sentence that says that `task` needs more memory than is available, or nothing if `bytes` are available.
[[nodiscard]] std::optional<std::string> describe_memory_shortage(double bytes, const std::string& task);

/// Throws an InputError with `code` unless `bytes` are available. `task` names what needs them.
template <typename Code>
  requires std::is_enum_v<Code>
void require_memory(double bytes, const std::string& task, Code code) {
  if (const auto message = describe_memory_shortage(bytes, task)) throw InputError(code, *message);
}

/// Throws InputError unless `bytes` are available, for callers that know the parameters. `remedy` is a whole sentence.
void require_memory(double bytes, const std::string& task, const std::string& remedy);

}  // namespace indicarta
