#pragma once

#include <span>
#include <vector>

#include "core/sapca/search/quick_search.h"

namespace indicarta::sapca {

/// Returns a node for every unit of `z`. Those whose label in `split` is `fold_index` are held out.
[[nodiscard]] NodeSet make_training_nodes(const WeightedGraph& graph, const RowMatrix& z, const Partition& split,
                                          int fold_index);

/// Returns `parameters` with the minimum group size reduced in proportion to the units that `nodes` holds out.
[[nodiscard]] EnergyParameters scale_min_group_size(EnergyParameters parameters, const NodeSet& nodes);

/// Returns the labels of `labeling`, with Partition::kNone for each held-out unit.
[[nodiscard]] std::vector<int> list_training_labels(const Labeling& labeling);

/// One fold of a split, and searches that do not depend on the values of its units.
class Fold {
 public:
  /// Holds out the units whose label in `split` is `fold_index`. Keeps references to `graph`, `z` and `coarsening`.
  Fold(const WeightedGraph& graph, const RowMatrix& z, const Coarsening& coarsening, const Partition& split,
       int fold_index);
  Fold(const Fold&) = delete;
  Fold& operator=(const Fold&) = delete;

  [[nodiscard]] const std::vector<int>& get_heldout_units() const { return heldout_units_; }

  /// Runs a QuickSearch, with the minimum group size scaled down to the number of training units.
  [[nodiscard]] Labeling find_labeling(const EnergyParameters& parameters, const Execution& execution);

  /// Returns each held-out unit's squared distance from the subspace of its group in a result of find_labeling().
  [[nodiscard]] Vector compute_heldout_residuals(const Labeling& labeling) const;

 private:
  NodeSet training_nodes_;
  std::vector<int> heldout_units_;
  QuickSearch search_;
  Seed seed_;
};

}  // namespace indicarta::sapca
