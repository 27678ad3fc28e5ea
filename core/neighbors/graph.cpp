#include "core/neighbors/graph.h"

#include <algorithm>
#include <numeric>

#include "core/base/disjoint_sets.h"
#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/neighbors/graph_operations.h"
#include "core/neighbors/neighbor_error_code.h"

namespace indicarta {
namespace {

/// With `is_symmetric`, each of `pairs` is linked in both directions.
Graph build_graph_from_pairs(Index unit_count, std::span<const std::pair<int, int>> pairs, bool is_symmetric) {
  // A counting sort by row. Each cursor starts at the beginning of its row, and finishes at its end.
  std::vector<Index> cursors(unit_count + 1);
  for (const auto& [a, b] : pairs) {
    ++cursors[a + 1];
    if (is_symmetric) ++cursors[b + 1];
  }
  std::partial_sum(cursors.begin(), cursors.end(), cursors.begin());
  std::vector<int> neighbors(cursors.back());
  const auto append_neighbor = [&](int unit, int neighbor) {
    neighbors[cursors[unit]] = neighbor;
    ++cursors[unit];
  };
  for (const auto& [a, b] : pairs) {
    append_neighbor(a, b);
    if (is_symmetric) append_neighbor(b, a);
  }

  Graph graph;
  graph.row_offsets.reserve(unit_count + 1);
  graph.column_indices.reserve(neighbors.size());
  for (Index unit = 0; unit < unit_count; ++unit) {
    const auto begin = neighbors.begin() + (unit == 0 ? 0 : cursors[unit - 1]);
    const auto end = neighbors.begin() + cursors[unit];
    std::sort(begin, end);
    const auto unique_end = std::unique(begin, end);
    std::remove_copy(begin, unique_end, std::back_inserter(graph.column_indices), unit);
    graph.row_offsets.push_back(graph.get_link_count());
  }
  return graph;
}

}  // namespace

void require_links(const Graph& graph) {
  if (graph.get_link_count() == 0) throw InputError(NeighborErrorCode::kNoLinks, tr("No feature has a neighbor."));
}

Graph build_directed_graph(Index unit_count, std::span<const std::pair<int, int>> links) {
  return build_graph_from_pairs(unit_count, links, /*is_symmetric=*/false);
}

Graph build_symmetric_graph(Index unit_count, std::span<const std::pair<int, int>> pairs) {
  return build_graph_from_pairs(unit_count, pairs, /*is_symmetric=*/true);
}

Graph symmetrize_graph(const Graph& graph) {
  std::vector<std::pair<int, int>> pairs;
  pairs.reserve(graph.get_link_count());
  for (int unit = 0; unit < graph.get_unit_count(); ++unit) {
    for (const int neighbor : graph.get_neighbors(unit)) pairs.emplace_back(unit, neighbor);
  }
  return build_symmetric_graph(graph.get_unit_count(), pairs);
}

Graph add_mutual_links(const Graph& graph, std::span<const std::pair<int, int>> pairs) {
  const Graph added = build_symmetric_graph(graph.get_unit_count(), pairs);
  Graph merged;
  merged.column_indices.reserve(graph.get_link_count() + added.get_link_count());
  for (Index unit = 0; unit < graph.get_unit_count(); ++unit) {
    std::ranges::set_union(graph.get_neighbors(unit), added.get_neighbors(unit),
                           std::back_inserter(merged.column_indices));
    merged.row_offsets.push_back(merged.get_link_count());
  }
  return merged;
}

Graph extract_subgraph(const Graph& graph, std::span<const int> units) {
  std::vector<int> new_indices(graph.get_unit_count(), Partition::kNone);
  for (int i = 0; i < std::ssize(units); ++i) {
    if (units[i] != Partition::kNone) new_indices[units[i]] = i;
  }
  Graph subgraph;
  for (const int unit : units) {
    for (const int neighbor : unit != Partition::kNone ? graph.get_neighbors(unit) : std::span<const int>()) {
      if (new_indices[neighbor] != Partition::kNone) subgraph.column_indices.push_back(new_indices[neighbor]);
    }
    std::sort(subgraph.column_indices.begin() + subgraph.row_offsets.back(), subgraph.column_indices.end());
    subgraph.row_offsets.push_back(subgraph.get_link_count());
  }
  return subgraph;
}

Partition find_connected_components(const Graph& graph) {
  DisjointSets sets(graph.get_unit_count());
  for (int unit = 0; unit < graph.get_unit_count(); ++unit) {
    for (const int neighbor : graph.get_neighbors(unit)) {
      const int root = sets.find_root(unit);
      const int neighbor_root = sets.find_root(neighbor);
      sets.merge_sets(std::min(root, neighbor_root), std::max(root, neighbor_root));
    }
  }
  // The root of a component is its lowest unit, so it is labeled before the other members.
  Partition components{.labels = std::vector<int>(graph.get_unit_count())};
  for (int unit = 0; unit < graph.get_unit_count(); ++unit) {
    const int root = sets.find_root(unit);
    if (root == unit) {
      components.labels[unit] = components.group_count;
      ++components.group_count;
    } else {
      components.labels[unit] = components.labels[root];
    }
  }
  return relabel_by_size(components);
}

}  // namespace indicarta
