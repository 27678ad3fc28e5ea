#pragma once

#include <span>
#include <vector>

#include "core/sapca/search/node_set.h"

namespace indicarta::sapca {

/// The parameters of the energy E = I + `boundary_cost` × (cut weight) that the searches minimize, and of its
/// constraints. I is the residual sum of squares. The paper's energy U is (1 - w) E minus a constant.
struct EnergyParameters {
  int group_count = 1;
  int component_count = 1;
  double boundary_cost = 0;
  int min_group_size = 1;
};

/// Returns λ = 2w / (1 - w) for the spatial weight w.
[[nodiscard]] inline double compute_boundary_cost(double spatial_weight) {
  return 2 * spatial_weight / (1 - spatial_weight);
}

/// A label for each node, with each group's moments and the cut weight updated incrementally.
class Labeling {
 public:
  /// Fits a PCA to each group. Keeps a reference to `nodes`.
  Labeling(const NodeSet& nodes, const EnergyParameters& parameters, std::vector<int> labels);

  [[nodiscard]] const NodeSet& get_nodes() const { return *nodes_; }
  [[nodiscard]] const EnergyParameters& get_parameters() const { return parameters_; }
  [[nodiscard]] const std::vector<int>& get_labels() const { return labels_; }
  [[nodiscard]] MomentsView get_moments(int group) const { return moments_.row(group); }
  /// Returns the number of units in `group` that are not held out.
  [[nodiscard]] double get_group_size(int group) const { return moments_(group, 0); }
  /// Returns the size of `group` minus the minimum size. It is negative if the group is too small.
  [[nodiscard]] Index get_size_surplus(int group) const {
    return static_cast<Index>(get_group_size(group)) - parameters_.min_group_size;
  }

  /// Changes the label of `node`. The fits, the residual sum and the energy are stale until refit_groups() is called.
  void move_node(int node, int label);
  /// Changes the label of `node`, and stores the fits that the caller has computed for its old and its new group.
  void move_node(int node, int label, PcaResult source_fit, PcaResult target_fit);
  /// Grows each group that is below the minimum size, breadth-first, with nodes from groups that have a surplus. If the
  /// nodes are units, it succeeds whenever there are enough of them; blocks may be too coarse.
  void grow_small_groups();
  /// Refits the groups that have changed.
  void refit_groups();

  [[nodiscard]] std::span<const PcaResult> get_fits() const { return fits_; }
  [[nodiscard]] double get_residual_sum() const;
  [[nodiscard]] double get_energy() const { return get_residual_sum() + parameters_.boundary_cost * cut_weight_; }
  /// Returns the magnitude below which a change of the energy may be a rounding error.
  [[nodiscard]] double estimate_rounding_error() const;

 private:
  const NodeSet* nodes_;
  EnergyParameters parameters_;
  std::vector<int> labels_;
  RowMatrix moments_;
  double cut_weight_;
  std::vector<PcaResult> fits_;
  std::vector<bool> is_fit_stale_;
};

/// Returns the number of nodes with each pair of labels, with `row_labels` in rows and `column_labels` in columns.
/// Nodes whose entry of `column_labels` is Partition::kNone are not counted.
[[nodiscard]] Matrix compute_contingency_table(std::span<const int> row_labels, std::span<const int> column_labels,
                                               int group_count);

}  // namespace indicarta::sapca
