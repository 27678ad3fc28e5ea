#pragma once

#include "algorithms/framework/parameters.h"
#include "core/clustering/validity.h"

namespace indicarta {

/// Returns OUTPUT_PROFILE: a row for each variable and group, with the variables in descending order of F. The column
/// `group_field` has the groups' numbers.
[[nodiscard]] Table make_profile_table(const ScaledDataset& dataset, const Partition& partition,
                                       const ClusterAnova& anova, const std::string& group_field);

/// The outputs that hierarchical clustering and k-means share. It declares WSS, EXPLAINED, SILHOUETTE and
/// OUTPUT_PROFILE. The owner must declare CLUSTERS.
class ClusterOutputs {
 public:
  explicit ClusterOutputs(Algorithm& owner);

  /// Sets the value outputs, and returns the fields, style, profile table, summary and common report sections.
  /// `partition` must have no empty group. `is_contiguous` changes how the summary interprets the silhouette.
  [[nodiscard]] AlgorithmResult make_result(RunContext& context, const ScaledDataset& dataset,
                                            const Partition& partition, bool is_contiguous = false) const;

 private:
  TableOutput profile_output_;
  ValueOutputs value_outputs_;
};

}  // namespace indicarta
