#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "core/base/matrix.h"
#include "core/base/partition.h"

namespace indicarta {

/// A directed neighbor graph in compressed sparse row (CSR) format. Contiguity is symmetric; nearest neighbors are not.
/// The neighbors of each unit are in ascending order, without duplicates or self-loops.
struct Graph {
  std::vector<Index> row_offsets = {0};
  std::vector<int> column_indices;

  [[nodiscard]] Index get_unit_count() const { return std::ssize(row_offsets) - 1; }
  /// Returns the number of ordered pairs, so a mutual link counts twice.
  [[nodiscard]] Index get_link_count() const { return std::ssize(column_indices); }
  [[nodiscard]] std::span<const int> get_neighbors(Index unit) const {
    return {column_indices.data() + row_offsets[unit], column_indices.data() + row_offsets[unit + 1]};
  }
  [[nodiscard]] Index get_degree(Index unit) const { return row_offsets[unit + 1] - row_offsets[unit]; }
  [[nodiscard]] bool has_link(Index from, int to) const { return std::ranges::binary_search(get_neighbors(from), to); }
  bool operator==(const Graph&) const = default;
};

/// Throws InputError with NeighborErrorCode::kNoLinks if no unit has a neighbor.
void require_links(const Graph& graph);

/// Links both directions of each of `pairs`, ignoring duplicates and self-loops.
[[nodiscard]] Graph build_symmetric_graph(Index unit_count, std::span<const std::pair<int, int>> pairs);
/// Returns `graph` with the reverse of each link added.
[[nodiscard]] Graph symmetrize_graph(const Graph& graph);
/// Returns the weakly connected components, labeled in descending order of size.
[[nodiscard]] Partition find_connected_components(const Graph& graph);

}  // namespace indicarta
