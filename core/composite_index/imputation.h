#pragma once

#include <span>
#include <vector>

#include "core/base/enum_names.h"
#include "core/base/matrix.h"
#include "core/neighbors/graph.h"
#include "core/neighbors/neighbor_options.h"

/// The imputation of missing values, which the composite index and the PCA family share.
namespace indicarta {

enum class IndexImputation {
  /// Nothing is imputed, so the caller must omit the units that have a missing value.
  kSkip,
  /// The mean of the neighbors' observed values, or the median if no neighbor has one.
  kNeighbors,
  kMedian,
  /// The mean of the observed values in the unit's group, or the median if it has none. Only an index offers it.
  kGroupMean,
};

[[nodiscard]] inline EnumNames<IndexImputation> get_imputation_names() {
  return {{"skip", IndexImputation::kSkip},
          {"neighbors", IndexImputation::kNeighbors},
          {"median", IndexImputation::kMedian}};
}

[[nodiscard]] inline EnumNames<IndexImputation> get_index_imputation_names() {
  EnumNames<IndexImputation> names = get_imputation_names();
  names.emplace_back("group_mean", IndexImputation::kGroupMean);
  return names;
}

/// The fitted parameters of an imputation.
struct ImputationModel {
  IndexImputation method = IndexImputation::kSkip;
  /// The median of each variable's observed values in the base layer. It is empty with IndexImputation::kSkip.
  RowVector medians;
  /// These are read only with IndexImputation::kNeighbors.
  NeighborOptions neighbors;
};

/// The number of one variable's values that each preprocessing step affected.
struct PreprocessingCounts {
  Index neighbor_imputed_count = 0;
  Index group_imputed_count = 0;
  Index median_imputed_count = 0;
  Index winsorized_count = 0;
  /// The values beyond a goalpost.
  Index goalpost_count = 0;
  /// The values that lie outside the base layer's range after those steps.
  Index out_of_range_count = 0;
  /// The values that the scaling clamped to an end of its scale.
  Index clamped_count = 0;
};

/// Predicts the values of one variable. Imputed values are never used to impute others.
struct Imputer {
  /// Without a graph, no unit has neighbors.
  const Graph* graph = nullptr;
  /// The value for a unit in no group.
  double median = 0;
  /// Each unit's index into `group_values`, or Partition::kNone. It may be empty.
  std::span<const int> group_labels;
  /// A missing element stands for `median`.
  std::vector<double> group_values;
  /// Whether `group_values` are means. They are counted as medians otherwise.
  bool has_group_means = false;

  /// Returns the mean of the observed `values` of the neighbors of `unit`. It is missing if there are none.
  [[nodiscard]] double compute_neighbor_mean(const Eigen::Ref<const Vector>& values, Index unit) const;
  /// Returns the value of the group of `unit`, which may be missing.
  [[nodiscard]] double get_group_value(Index unit) const;
  /// Returns the value for a unit without an observed neighbor.
  [[nodiscard]] double get_fallback(Index unit) const;
  /// Replaces each missing element of `values`, and adds their numbers to `counts`.
  void impute_values(Eigen::Ref<Vector> values, PreprocessingCounts& counts) const;
};

}  // namespace indicarta
