#pragma once

#include <span>
#include <string>

#include "core/neighbors/graph.h"

namespace indicarta {

/// Converts `text` to one token of a GAL file, which has no quoting: each space or control character becomes "_".
[[nodiscard]] std::string sanitize_gal_token(std::string_view text);

/// Returns `graph` in GeoDa's GAL format, with an entry for each row of a table, in order. Unit u of `graph` is row
/// `unit_rows[u]`, and the other rows have no neighbors.
///
/// `row_ids` holds a distinct id for each row, and `id_field` is the name of their field. Throws InputError if two ids
/// become the same token.
[[nodiscard]] std::string format_gal(const Graph& graph, std::span<const int> unit_rows,
                                     std::span<const std::string> row_ids, const std::string& id_field);

}  // namespace indicarta
