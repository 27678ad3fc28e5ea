#include "core/sapca/search/alpha_expansion.h"

namespace indicarta::sapca {

// The two filters are branchless, since their conditions are unpredictable: each node is written to the next slot of
// `candidates_`, and the count advances only if the node is kept.
inline void AlphaExpansion::collect_candidates(const CostTile& tile, std::span<const int> labels, int alpha,
                                               const std::vector<bool>& is_frozen) {
  const int end_node = tile.get_end_node();
  candidate_indices_.resize(tile.costs.rows());
  candidates_.resize(tile.costs.rows());
  int candidate_count = 0;
  for (int node = tile.first_node; node < end_node; ++node) {
    const int label = labels[node];
    const bool is_candidate =
        label != alpha && !is_frozen[label] &&
        tile.get_cost_decrease(node, label, alpha) + boundary_cost_ * graph_->weighted_degrees[node] > 0;
    candidate_indices_[node - tile.first_node] = is_candidate ? candidate_count : kNotCandidate;
    candidates_[candidate_count] = node;
    candidate_count += static_cast<int>(is_candidate);
  }
  candidates_.resize(candidate_count);
}

inline void AlphaExpansion::prune_candidates(const CostTile& tile, std::span<const int> labels, int alpha) {
  int candidate_count = 0;
  for (const int node : candidates_) {
    const int label = labels[node];
    float max_cut_decrease = 0;
    for (const WeightedEdge edge : graph_->get_edges(node)) {
      const int neighbor_label = labels[edge.target];
      const bool can_neighbor_move = get_candidate_index(tile, edge.target) >= 0;
      const int may_leave_cut = static_cast<int>((neighbor_label == alpha) | can_neighbor_move);
      const int must_enter_cut = static_cast<int>((neighbor_label == label) & !can_neighbor_move);
      max_cut_decrease += edge.weight * static_cast<float>(may_leave_cut - must_enter_cut);
    }
    const bool is_candidate = tile.get_cost_decrease(node, label, alpha) + boundary_cost_ * max_cut_decrease > 0;
    candidate_indices_[node - tile.first_node] = is_candidate ? candidate_count : kNotCandidate;
    candidates_[candidate_count] = node;
    candidate_count += static_cast<int>(is_candidate);
  }
  candidates_.resize(candidate_count);
}

inline void AlphaExpansion::build_cut_problem(const CostTile& tile, std::span<const int> labels, int alpha) {
  solver_.clear();
  const int candidate_count = static_cast<int>(candidates_.size());
  for (int index = 0; index < candidate_count; ++index) {
    const int node = candidates_[index];
    const int label = labels[node];
    solver_.add_node(std::ssize(graph_->get_edges(node)));
    double cut_decrease = 0;
    for (const WeightedEdge edge : graph_->get_edges(node)) {
      const int neighbor_label = labels[edge.target];
      const int neighbor_index = get_candidate_index(tile, edge.target);
      if (neighbor_index < 0) {
        const int sign = static_cast<int>(neighbor_label == alpha) - static_cast<int>(neighbor_label == label);
        cut_decrease += edge.weight * static_cast<float>(sign);
        continue;
      }
      // An edge between candidates with the same label enters the cut if exactly one of them moves. An edge between
      // different labels leaves the cut only if both move, so each gains half, which the capacity cancels otherwise.
      const bool has_same_label = neighbor_label == label;
      cut_decrease += has_same_label ? 0 : edge.weight / 2;
      if (neighbor_index < index) {
        solver_.add_edge(index, neighbor_index, boundary_cost_ * edge.weight * (has_same_label ? 1 : 0.5));
      }
    }
    solver_.add_gain(index, tile.get_cost_decrease(node, label, alpha) + boundary_cost_ * cut_decrease);
  }
}

std::span<const int> AlphaExpansion::find_best_move(const CostTile& tile, std::span<const int> labels, int alpha,
                                                    const std::vector<bool>& is_frozen) {
  collect_candidates(tile, labels, alpha, is_frozen);
  prune_candidates(tile, labels, alpha);
  build_cut_problem(tile, labels, alpha);
  solver_.solve();
  std::erase_if(candidates_, [&](int node) { return !solver_.is_selected(get_candidate_index(tile, node)); });
  return candidates_;
}

}  // namespace indicarta::sapca
