#include "core/neighbors/gal_writer.h"

#include <algorithm>
#include <array>
#include <format>
#include <ranges>
#include <unordered_map>

#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/neighbors/neighbor_error_code.h"

namespace indicarta {
namespace {

/// The non-ASCII characters at which Python's str.split(), and so libpysal, splits a line into tokens.
constexpr std::array<std::string_view, 19> kUnicodeSpaces = {
    "\xc2\x85", "\u00a0", "\u1680", "\u2000", "\u2001", "\u2002", "\u2003", "\u2004", "\u2005", "\u2006",
    "\u2007",   "\u2008", "\u2009", "\u200a", "\u2028", "\u2029", "\u202f", "\u205f", "\u3000"};

/// Returns the length in bytes of the space or control character at the start of `text`, or 0 if there is none.
std::size_t get_leading_space_length(std::string_view text) {
  const auto byte = static_cast<unsigned char>(text.front());
  if (byte < 0x80) return byte <= ' ' ? 1 : 0;
  for (const std::string_view space : kUnicodeSpaces) {
    if (text.starts_with(space)) return space.size();
  }
  return 0;
}

std::vector<std::string> make_distinct_tokens(std::span<const std::string> ids) {
  std::vector<std::string> tokens(ids.size());
  std::ranges::transform(ids, tokens.begin(), sanitize_gal_token);
  if (std::ranges::equal(tokens, ids)) return tokens;
  std::unordered_map<std::string_view, std::size_t> unit_by_token;
  for (std::size_t unit = 0; unit < tokens.size(); ++unit) {
    const auto [entry, is_inserted] = unit_by_token.emplace(tokens[unit], unit);
    if (!is_inserted) {
      throw InputError(
          GalErrorCode::kDuplicateToken,
          tr("Ids in a GAL file cannot contain spaces, so \"%1\" and \"%2\" would both be written as \"%3\".",
             ids[entry->second], ids[unit], tokens[unit]));
    }
  }
  return tokens;
}

}  // namespace

std::string sanitize_gal_token(std::string_view text) {
  std::string token;
  while (!text.empty()) {
    const std::size_t space_length = get_leading_space_length(text);
    token += space_length > 0 ? '_' : text.front();
    text.remove_prefix(std::max<std::size_t>(space_length, 1));
  }
  return token;
}

std::string format_gal(const Graph& graph, std::span<const int> unit_rows, std::span<const std::string> row_ids,
                       const std::string& id_field) {
  const std::vector<std::string> tokens = make_distinct_tokens(row_ids);
  std::vector<std::span<const int>> neighbors_by_row(tokens.size());
  for (int unit = 0; unit < graph.get_unit_count(); ++unit)
    neighbors_by_row[unit_rows[unit]] = graph.get_neighbors(unit);
  std::string text = std::format("0 {} layer {}\n", tokens.size(), sanitize_gal_token(id_field));
  std::vector<int> neighbor_rows;
  for (const auto& [token, neighbors] : std::views::zip(tokens, neighbors_by_row)) {
    neighbor_rows.assign_range(neighbors | std::views::transform([&](int neighbor) { return unit_rows[neighbor]; }));
    std::ranges::sort(neighbor_rows);
    text += std::format("{} {}\n", token, neighbor_rows.size());
    for (std::size_t i = 0; i < neighbor_rows.size(); ++i) {
      if (i > 0) text += ' ';
      text += tokens[neighbor_rows[i]];
    }
    text += '\n';
  }
  return text;
}

}  // namespace indicarta
