#include "core/neighbors/weights_reader.h"

#include <algorithm>
#include <charconv>
#include <functional>
#include <optional>

#include <boost/unordered/unordered_flat_map.hpp>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/neighbors/graph_operations.h"
#include "core/neighbors/line_tokenizer.h"
#include "core/neighbors/neighbor_error_code.h"

namespace indicarta {
namespace {

/// Returns nothing unless all of `token` is a number of the type.
template <typename Number>
std::optional<Number> parse_whole_token(std::string_view token) {
  Number value = 0;
  const auto [end, status] = std::from_chars(token.data(), token.data() + token.size(), value);
  return status == std::errc() && end == token.data() + token.size() ? std::optional(value) : std::nullopt;
}

/// Returns -1 unless `token` is a non-negative int.
int parse_count(std::string_view token) {
  return std::max(parse_whole_token<int>(expand_scientific_id(token)).value_or(-1), -1);
}

/// A weight is not used, so it only has to resemble a number. GeoDa writes the decimal separator of its locale.
bool is_weight_token(std::string_view token) {
  if (token.starts_with('-')) token.remove_prefix(1);
  const auto is_numeric = [](char c) { return (c >= '0' && c <= '9') || std::string_view(".,eE+-").contains(c); };
  if (!token.empty() && std::ranges::all_of(token, is_numeric)) return true;
  constexpr std::array<std::string_view, 7> kNonFiniteWords = {"NA", "NaN", "nan", "NAN", "Inf", "inf", "INF"};
  return std::ranges::contains(kNonFiniteWords, token);
}

bool is_zero_weight(std::string_view token) { return token.find_first_not_of("0.,-") == std::string_view::npos; }

struct IdHash {
  using is_transparent = void;
  std::size_t operator()(std::string_view id) const { return std::hash<std::string_view>()(id); }
};

class WeightsParser {
 public:
  WeightsParser(std::string_view text, const Execution& execution) : lines_(text, execution) {}

  WeightsFile parse_file() {
    if (!lines_.read_line()) throw InputError(WeightsFileErrorCode::kMalformed, tr("The weights file is empty."));
    parse_header();
    if (!lines_.read_line()) throw_malformed(tr("the file ends after its header"));
    if (lines_.get_tokens().size() == 3) {
      parse_gwt_links();
    } else {
      parse_gal_entries();
    }
    if (!links_.empty()) file_.last_origin = links_.back().first;
    file_.graph = build_directed_graph(std::ssize(file_.ids), links_);
    file_.repeated_link_count = std::ssize(links_) - file_.graph.get_link_count();
    return std::move(file_);
  }

 private:
  /// `cause` is a clause in lower case.
  [[noreturn]] static void throw_malformed(const std::string& cause, Index line_number) {
    throw InputError(WeightsFileErrorCode::kMalformed,
                     tr("The weights file is invalid at line %1: %2.", line_number, cause));
  }
  [[noreturn]] void throw_malformed(const std::string& cause) const {
    throw_malformed(cause, lines_.get_line_number());
  }
  [[noreturn]] void throw_unexpected_line(const std::string& expected) const {
    throw_malformed(tr("expected %1; got %2", expected, quote_weights_text(lines_.get_line())));
  }

  /// The header is "COUNT" or "FLAG COUNT LAYER FIELD". GeoDa quotes a name of a layer that has spaces.
  void parse_header() {
    const auto& tokens = lines_.get_tokens();
    file_.unit_count = parse_count(tokens[tokens.size() == 1 ? 0 : 1]);
    if (file_.unit_count <= 0 || parse_count(tokens.front()) < 0) {
      throw_unexpected_line(tr("a GAL or GWT header, such as \"85\" or \"0 85 layer id\""));
    }
    const std::string_view line = lines_.get_line();
    const std::size_t closing_quote = line.rfind("\" ");
    if (closing_quote != std::string_view::npos) {
      file_.id_field = line.substr(line.find_first_not_of(' ', closing_quote + 1));
    } else if (tokens.size() >= 4 && !line.ends_with('"')) {
      file_.id_field = tokens.back();
    }
  }

  /// Returns the index of `token` in `file_.ids`, to which it is appended if it is new.
  int intern_id(std::string_view token) {
    if (const auto entry = index_by_id_.find(token); entry != index_by_id_.end()) return entry->second;
    const auto [entry, is_new] =
        index_by_id_.try_emplace(expand_scientific_id(token), static_cast<int>(file_.ids.size()));
    if (is_new) {
      file_.ids.push_back(entry->first);
      first_lines_.push_back(lines_.get_line_number());
    }
    return entry->second;
  }

  void parse_gwt_links() {
    file_.format = WeightsFormat::kGwt;
    do {
      const auto& tokens = lines_.get_tokens();
      if (tokens.size() != 3 || !is_weight_token(tokens[2])) {
        throw_unexpected_line(tr("two ids without spaces and a weight, as in a GWT file"));
      }
      const int origin = intern_id(tokens[0]);
      const int destination = intern_id(tokens[1]);
      if (std::ssize(file_.ids) > file_.unit_count) {
        throw_malformed(tr("with %1, there are more ids than the %2 that the header declares",
                           quote_weights_text(file_.ids.back()), file_.unit_count));
      }
      const bool is_zero = is_zero_weight(tokens[2]);
      if (origin != destination) {
        links_.emplace_back(origin, destination);
        if (is_zero) ++file_.zero_weight_count;
      } else if (!is_zero) {
        ++file_.self_link_count;
      }
    } while (lines_.read_line());
  }

  void parse_gal_neighbors(int unit, int neighbor_count) {
    const Index entry_line_number = lines_.get_line_number();
    const bool has_line = lines_.read_line();
    if (std::ssize(lines_.get_tokens()) != neighbor_count) {
      const std::string expected = tr("the %1 {1|neighbor|neighbors} that line %2 declares for %3", neighbor_count,
                                      entry_line_number, quote_weights_text(file_.ids[unit]));
      if (has_line) throw_unexpected_line(expected);
      throw_malformed(tr("the file ends before %1", expected));
    }
    for (const std::string_view token : lines_.get_tokens()) {
      const int neighbor = intern_id(token);
      if (neighbor == unit) {
        ++file_.self_link_count;
      } else {
        links_.emplace_back(unit, neighbor);
      }
    }
  }

  void parse_gal_entries() {
    // This maps each index into `file_.ids` to the index of the id's entry.
    std::vector<int> entry_indices;
    int entry_count = 0;
    do {
      const auto& tokens = lines_.get_tokens();
      if (entry_count == file_.unit_count) {
        throw_unexpected_line(
            tr("the end of the file, after the %1 {1|entry|entries} that the header declares", file_.unit_count));
      }
      const int neighbor_count = tokens.size() == 2 ? parse_count(tokens[1]) : -1;
      if (neighbor_count < 0) {
        throw_unexpected_line(tr("an id without spaces and its number of neighbors, as in a GAL file"));
      }
      const int unit = intern_id(tokens[0]);
      entry_indices.resize(file_.ids.size(), Partition::kNone);
      if (entry_indices[unit] != Partition::kNone) {
        throw_malformed(tr("the id %1 has a second entry", quote_weights_text(tokens[0])));
      }
      entry_indices[unit] = entry_count;
      ++entry_count;
      if (neighbor_count > 0) parse_gal_neighbors(unit, neighbor_count);
    } while (lines_.read_line());
    if (entry_count < file_.unit_count) {
      throw_malformed(
          tr("the file ends after %1 of the %2 entries that the header declares", entry_count, file_.unit_count));
    }
    entry_indices.resize(file_.ids.size(), Partition::kNone);
    renumber_by_entry(entry_indices);
  }

  void renumber_by_entry(const std::vector<int>& entry_indices) {
    std::vector<std::string> ids(file_.ids.size());
    for (std::size_t i = 0; i < ids.size(); ++i) {
      if (entry_indices[i] == Partition::kNone) {
        throw_malformed(tr("the neighbor %1 has no entry of its own", quote_weights_text(file_.ids[i])),
                        first_lines_[i]);
      }
      ids[entry_indices[i]] = std::move(file_.ids[i]);
    }
    file_.ids = std::move(ids);
    for (auto& link : links_) link = {entry_indices[link.first], entry_indices[link.second]};
  }

  LineTokenizer lines_;
  WeightsFile file_;
  boost::unordered_flat_map<std::string, int, IdHash, std::equal_to<>> index_by_id_;
  /// The line in which each of `file_.ids` first occurs.
  std::vector<Index> first_lines_;
  std::vector<std::pair<int, int>> links_;
};

}  // namespace

std::string quote_weights_text(std::string_view text) {
  constexpr std::size_t kMaxByteCount = 60;
  if (text.size() <= kMaxByteCount) return '"' + std::string(text) + '"';
  // The excerpt must not end within a UTF-8 sequence.
  std::size_t length = kMaxByteCount;
  while (length > 0 && (static_cast<unsigned char>(text[length]) & 0xc0) == 0x80) --length;
  return '"' + std::string(text.substr(0, length)) + "…\"";
}

std::string expand_scientific_id(std::string_view token) {
  // A 64-bit integer has 19 digits.
  constexpr int kMaxExponent = 18;
  const std::size_t marker = token.find("e+");
  if (marker == std::string_view::npos) return std::string(token);
  std::string digits(token.substr(0, marker));
  const bool has_point = digits.size() > 2 && digits[1] == '.';
  if (has_point) digits.erase(1, 1);
  const int exponent = parse_whole_token<int>(token.substr(marker + 2)).value_or(-1);
  const bool is_integer = (has_point || digits.size() == 1) && exponent <= kMaxExponent &&
                          exponent + 1 >= std::ssize(digits) &&
                          digits.find_first_not_of("0123456789") == std::string::npos;
  if (!is_integer) return std::string(token);
  digits.resize(exponent + 1, '0');
  return digits;
}

WeightsFile read_weights_file(std::string_view text, const Execution& execution) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  // A link takes 20 bytes while the graph is built, and about 5 or more in a large file.
  constexpr double kBytesPerFileByte = 4;
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  if (const std::size_t offset = text.find('\0'); offset != std::string_view::npos) {
    throw InputError(WeightsFileErrorCode::kMalformed,
                     tr("The weights file is invalid at line %1: it has a null byte, as binary files and UTF-16 do.",
                        1 + std::ranges::count(text.substr(0, offset), '\n')));
  }
  require_memory(kBytesPerFileByte * static_cast<double>(text.size()), tr("The weights file"),
                 WeightsFileErrorCode::kInsufficientMemory);
  WeightsFile file = WeightsParser(text, execution).parse_file();
  file.has_final_newline = static_cast<unsigned char>(text.back()) <= ' ';
  return file;
}

}  // namespace indicarta
