#include "core/sapca/assign.h"

#include <cmath>
#include <limits>

#include "core/sapca/search/alpha_expansion.h"
#include "core/sapca/search/labeling.h"

namespace indicarta {
namespace {

/// Bounds the run time. The assignment normally ends earlier, after a round in which no unit moves.
constexpr int kMaxRounds = 20;

/// Fixes the label of each unit of `tile` that has one in `known_labels`, by making all other labels infinitely costly.
void pin_known_labels(sapca::CostTile& tile, std::span<const int> known_labels) {
  for (int unit = tile.first_node; unit < tile.get_end_node(); ++unit) {
    if (known_labels[unit] == Partition::kNone) continue;
    tile.costs.row(unit - tile.first_node).setConstant(std::numeric_limits<double>::infinity());
    tile.set_cost(unit, known_labels[unit], 0);
  }
}

}  // namespace

std::vector<int> assign_regimes(const RowMatrix& z, const Graph& graph, std::span<const PcaResult> regimes,
                                int component_count, double spatial_weight, std::vector<int> labels,
                                const Execution& execution) {
  const int unit_count = static_cast<int>(labels.size());
  const int group_count = static_cast<int>(regimes.size());
  const std::vector<int> known_labels = labels;
  const auto make_tile = [&](int begin, int end) {
    sapca::CostTile tile{.first_node = begin,
                         .costs = sapca::compute_subspace_distances(z, begin, end, regimes, component_count)};
    pin_known_labels(tile, known_labels);
    return tile;
  };

  // Start from the regime that fits each unit best.
  sapca::for_each_tile(unit_count, sapca::kDefaultTileSize, /*round=*/0, [&](int begin, int end) {
    const sapca::CostTile tile = make_tile(begin, end);
    for (int unit = begin; unit < end; ++unit) tile.costs.row(unit - begin).minCoeff(&labels[unit]);
  });

  const sapca::WeightedGraph weighted_graph = sapca::make_weighted_graph(graph);
  sapca::AlphaExpansion expansion(weighted_graph, sapca::compute_boundary_cost(spatial_weight));
  const std::vector<bool> is_frozen(group_count, false);
  for (int round = 0; round < kMaxRounds; ++round) {
    bool has_changed = false;
    sapca::for_each_tile(unit_count, sapca::kDefaultTileSize, round, [&](int begin, int end) {
      const sapca::CostTile tile = make_tile(begin, end);
      for (int label = 0; label < group_count; ++label) {
        // The number of rounds is not known in advance, so the progress only approaches 1.
        execution.report_progress(1 - std::pow(0.5, round + static_cast<double>(begin) / unit_count));
        for (const int unit : expansion.find_best_move(tile, labels, label, is_frozen)) {
          labels[unit] = label;
          has_changed = true;
        }
      }
    });
    if (!has_changed) break;
  }
  return labels;
}

}  // namespace indicarta
