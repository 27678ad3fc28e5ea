#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "core/sapca/search/min_cut.h"
#include "core/sapca/weighted_graph.h"

namespace indicarta::sapca {

/// The label costs of a range of consecutive nodes, whose labels may change while all other labels are fixed.
struct CostTile {
  int first_node = 0;
  /// The cost of each node of the tile (rows) under each label (columns).
  Matrix costs;

  /// Returns the index past the last node.
  [[nodiscard]] int get_end_node() const { return first_node + static_cast<int>(costs.rows()); }
  [[nodiscard]] bool contains(int node) const {
    return static_cast<unsigned>(node - first_node) < static_cast<unsigned>(costs.rows());
  }
  /// Returns how much the cost of `node` decreases if it moves from `old_label` to `new_label`.
  [[nodiscard]] double get_cost_decrease(int node, int old_label, int new_label) const {
    return costs(node - first_node, old_label) - costs(node - first_node, new_label);
  }
  void set_cost(int node, int label, double cost) { costs(node - first_node, label) = cost; }
};

/// The number of nodes in a tile. Tiling keeps each cut in the cache, and the total time linear in the number of nodes,
/// but no move can span two tiles. The value is an empirical compromise.
inline constexpr int kDefaultTileSize = 8192;

/// Calls `process(begin, end)` for consecutive ranges of up to `tile_size` nodes that cover [0, `node_count`).
/// An odd `round` shifts the ranges by half a tile, so that their boundaries do not persist in the labels.
template <typename Process>
void for_each_tile(int node_count, int tile_size, int round, Process process) {
  const bool is_shifted = round % 2 == 1 && node_count > tile_size;
  int begin = 0;
  int end = is_shifted ? tile_size / 2 : tile_size;
  while (begin < node_count) {
    process(begin, std::min(end, node_count));
    begin = end;
    end += tile_size;
  }
}

/// The α-expansion move of Boykov, Veksler and Zabih (2001) for the Potts energy: the sum of the label costs plus
/// `boundary_cost` × (cut weight).
class AlphaExpansion {
 public:
  /// Keeps a reference to `graph`.
  AlphaExpansion(const WeightedGraph& graph, double boundary_cost) : graph_(&graph), boundary_cost_(boundary_cost) {}

  /// Returns the set of nodes of `tile` whose joint move to the label `alpha` decreases the energy most. Nodes with a
  /// label for which `is_frozen` is true do not move. The span is valid until the next call.
  [[nodiscard]] std::span<const int> find_best_move(const CostTile& tile, std::span<const int> labels, int alpha,
                                                    const std::vector<bool>& is_frozen);

 private:
  static constexpr int kNotCandidate = -1;

  /// Lists the nodes that would gain from the move if all of their neighbors had the label `alpha`.
  void collect_candidates(const CostTile& tile, std::span<const int> labels, int alpha,
                          const std::vector<bool>& is_frozen);
  /// Keeps the candidates that would gain if all remaining candidates moved. A removal affects those that follow it.
  void prune_candidates(const CostTile& tile, std::span<const int> labels, int alpha);
  /// Enters one node for each candidate into `solver_`.
  void build_cut_problem(const CostTile& tile, std::span<const int> labels, int alpha);

  [[nodiscard]] int get_candidate_index(const CostTile& tile, int node) const {
    return tile.contains(node) ? candidate_indices_[node - tile.first_node] : kNotCandidate;
  }

  const WeightedGraph* graph_;
  double boundary_cost_;
  MinCutSolver solver_;
  std::vector<int> candidates_;
  /// For each node of the tile, its index in `candidates_`, or kNotCandidate.
  std::vector<int> candidate_indices_;
};

}  // namespace indicarta::sapca
