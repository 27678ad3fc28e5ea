#include "core/sapca/validation/fold.h"

#include <algorithm>
#include <ranges>

#include "core/sapca/sapca_types.h"
#include "core/sapca/validation/fold_splits.h"

namespace indicarta::sapca {

NodeSet make_training_nodes(const WeightedGraph& graph, const RowMatrix& z, const Partition& split, int fold_index) {
  std::vector<int> unit_counts(split.labels.size());
  std::ranges::transform(split.labels, unit_counts.begin(), [&](int label) { return label == fold_index ? 0 : 1; });
  return {graph, z, std::move(unit_counts)};
}

EnergyParameters scale_min_group_size(EnergyParameters parameters, const NodeSet& nodes) {
  const Index training_count = std::ranges::count(nodes.get_unit_counts(), 1);
  const Index scaled_size = std::max<Index>(get_group_size_limit(parameters.component_count),
                                            parameters.min_group_size * training_count / nodes.size());
  parameters.min_group_size = static_cast<int>(std::min(scaled_size, training_count / parameters.group_count));
  return parameters;
}

std::vector<int> list_training_labels(const Labeling& labeling) {
  std::vector<int> labels = labeling.get_labels();
  for (auto [label, unit_count] : std::views::zip(labels, labeling.get_nodes().get_unit_counts())) {
    if (unit_count == 0) label = Partition::kNone;
  }
  return labels;
}

Fold::Fold(const WeightedGraph& graph, const RowMatrix& z, const Coarsening& coarsening, const Partition& split,
           int fold_index)
    : training_nodes_(make_training_nodes(graph, z, split, fold_index)),
      heldout_units_(std::move(split.list_group_members()[fold_index])),
      search_(training_nodes_, coarsening),
      seed_(derive_seed(kValidationSeed, heldout_units_.front())) {}

Labeling Fold::find_labeling(const EnergyParameters& parameters, const Execution& execution) {
  return search_.find_labeling(scale_min_group_size(parameters, training_nodes_), seed_, execution);
}

Vector Fold::compute_heldout_residuals(const Labeling& labeling) const {
  std::vector<int> heldout_labels;
  heldout_labels.reserve(heldout_units_.size());
  for (const int unit : heldout_units_) heldout_labels.push_back(labeling.get_labels()[unit]);
  const RowMatrix heldout_values = training_nodes_.get_values()(heldout_units_, Eigen::indexing::all);
  const int component_count = labeling.get_parameters().component_count;
  return project_units(heldout_values, heldout_labels, labeling.get_fits(), component_count).residuals;
}

}  // namespace indicarta::sapca
