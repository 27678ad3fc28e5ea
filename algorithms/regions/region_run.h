#pragma once

#include <string>
#include <vector>

#include "algorithms/framework/dataset.h"
#include "core/clustering/validity.h"
#include "core/regions/regions.h"

namespace indicarta {

/// The input and the result of one run of `regions`, from which its outputs and its report are made.
struct RegionRun {
  const ScaledDataset& dataset;
  RegionOptions options;
  RegionResult regions;
  ClusterAnova anova;
  /// The value of BOUND_FIELD, and its sum in each region. Both are empty if it is not set.
  std::string bound_field;
  Vector totals;
  /// The means of the variables in their original units, with one row for each region.
  RowMatrix means;
  /// Whether only polygons that touch are neighbors, apart from `regions.bridges`.
  bool has_contiguity_graph = false;
  /// A zero-based color for each region, which differs from those of its neighbors.
  std::vector<int> color_indices;

  [[nodiscard]] const Partition& get_partition() const { return regions.partition; }
  [[nodiscard]] int get_region_count() const { return regions.partition.group_count; }
};

}  // namespace indicarta
