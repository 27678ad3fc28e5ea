#include "core/sapca/validation/heldout_fit.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "core/sapca/breadth_first_search.h"
#include "core/sapca/validation/fold.h"

namespace indicarta {
namespace {

/// Returns the group with the most `votes`. Ties go to the larger group, and then to the lower index.
int find_majority_group(std::span<const double> votes, std::span<const Index> group_sizes) {
  int best = 0;
  for (int group = 1; group < std::ssize(votes); ++group) {
    if (std::pair(votes[group], group_sizes[group]) > std::pair(votes[best], group_sizes[best])) best = group;
  }
  return best;
}

}  // namespace

Partition find_heldout_regimes(const RowMatrix& z, const Graph& graph, const SapcaResult& fit, const Partition& split,
                               int fold_index, const Execution& execution) {
  const sapca::EnergyParameters parameters{.group_count = fit.partition.group_count,
                                           .component_count = fit.component_count,
                                           .boundary_cost = fit.boundary_cost,
                                           .min_group_size = fit.min_group_size};
  const sapca::WeightedGraph weighted_graph = sapca::make_weighted_graph(graph);
  const sapca::Coarsening coarsening =
      sapca::QuickSearch::make_coarsening(weighted_graph, z.cols(), parameters.group_count);
  sapca::Fold fold(weighted_graph, z, coarsening, split, fold_index);
  const sapca::Labeling labeling = fold.find_labeling(parameters, execution);
  return {.labels = labeling.get_labels(), .group_count = parameters.group_count};
}

Partition propagate_labels(const Graph& graph, const Partition& partition) {
  const sapca::WeightedGraph weighted_graph = sapca::make_weighted_graph(graph);
  const auto group_sizes = partition.count_group_sizes();
  Partition result = partition;
  auto& labels = result.labels;
  std::vector<int> labeled_units = make_index_range(partition.get_unit_count());
  std::erase_if(labeled_units, [&](int unit) { return labels[unit] == Partition::kNone; });

  std::vector<int> depths(labels.size(), std::numeric_limits<int>::max());
  std::vector<double> votes(partition.group_count);
  const auto label_unit = [&](int unit, int parent) {
    if (parent == sapca::kNoParent) {
      depths[unit] = 0;
      return true;
    }
    depths[unit] = depths[parent] + 1;
    // Only neighbors at a smaller depth vote, so the order of the units within one depth does not matter.
    std::ranges::fill(votes, 0);
    for (const sapca::WeightedEdge edge : weighted_graph.get_edges(unit)) {
      if (depths[edge.target] < depths[unit]) votes[labels[edge.target]] += edge.weight;
    }
    labels[unit] = find_majority_group(votes, group_sizes);
    return true;
  };
  sapca::visit_breadth_first(weighted_graph, labeled_units, sapca::TraversalScope::kReachableNodes, label_unit);

  const auto largest_group = static_cast<int>(std::ranges::max_element(group_sizes) - group_sizes.begin());
  std::ranges::replace(labels, Partition::kNone, largest_group);
  return result;
}

RowMatrix compute_heldout_residuals(const RowMatrix& z, const Partition& partition, const Partition& split,
                                    int fold_index, int component_count) {
  const std::vector<int> heldout_units = split.list_group_members()[fold_index];
  Partition training = partition;
  std::vector<int> heldout_labels;
  heldout_labels.reserve(heldout_units.size());
  for (const int unit : heldout_units) {
    heldout_labels.push_back(partition.labels[unit]);
    training.labels[unit] = Partition::kNone;
  }
  std::vector<PcaResult> fits;
  for (const auto& members : training.list_group_members()) fits.push_back(fit_pca(z, members));

  const Projection projection =
      project_units(z(heldout_units, Eigen::indexing::all), heldout_labels, fits, component_count);
  RowMatrix residuals(std::ssize(heldout_units), component_count + 1);
  residuals.col(component_count) = projection.residuals;
  for (int j = component_count - 1; j >= 0; --j) {
    residuals.col(j) = residuals.col(j + 1) + projection.scores.col(j).cwiseAbs2();
  }
  return residuals;
}

}  // namespace indicarta
