#pragma once

#include <vector>

#include "core/base/partition.h"
#include "core/base/random.h"
#include "core/neighbors/graph.h"

namespace indicarta {

/// Detects values that neighbors replicate. They leak from held-out units into the training data, so that any grouping
/// appears significant. For a sample of the units, the detector compares each unit's neighbors with equally many
/// random controls. docs/sapca-method.md describes the test.
class ReplicationDetector {
 public:
  /// `z` must outlive the detector.
  ReplicationDetector(const RowMatrix& z, const Graph& graph, Seed seed);

  /// Returns the indices of the variables in which most units have almost the same value as a neighbor, as with values
  /// joined from larger areas.
  [[nodiscard]] std::vector<int> find_replicated_variables() const;

  /// Returns whether most units have a neighbor that nearly replicates all their values, by Mahalanobis distance, which
  /// interpolated data cause too. Regimes alone can make neighbors similar, so the neighbors must also be closer than
  /// random controls from the unit's own group in `groups`.
  [[nodiscard]] bool has_replicated_units(const Partition& groups) const;

 private:
  /// For each sampled unit, the units that it is compared with.
  using ComparisonSets = std::vector<std::vector<int>>;

  /// Returns, for each sampled unit, as many random other units of its group as it has entries in `neighbors_`.
  [[nodiscard]] ComparisonSets sample_random_controls(const Partition& groups) const;
  /// Returns one row for each sampled unit: the element-wise minimum of `compute_distances` over its comparison set.
  /// That function maps the difference of two rows of z to a row vector of `distance_count` distances.
  template <typename DistanceFunction>
  [[nodiscard]] RowMatrix compute_min_distances(const ComparisonSets& comparison_sets, Index distance_count,
                                                DistanceFunction compute_distances) const;

  const RowMatrix* z_;
  Seed seed_;
  std::vector<int> sampled_units_;
  ComparisonSets neighbors_;
  /// Random controls from the whole layer.
  ComparisonSets global_controls_;
};

/// Returns whether `values` are constant within areas of several units and change in steps between them, as after a
/// join from larger areas. One frequent value, as in a 0/1 field or in counts with many zeros, is no evidence of that,
/// and neither is a smooth surface.
[[nodiscard]] bool is_replicated_within_areas(const Vector& values, const Graph& graph);

}  // namespace indicarta
