#pragma once

#include "core/base/partition.h"

namespace indicarta {

/// The codes of the InputErrors that validate_clustering_input() throws.
enum class ClusteringErrorCode {
  /// The number of clusters is below 1.
  kInvalidClusterCount,
  /// The sum of squared distances could overflow.
  kDistanceOverflow,
  /// There are fewer distinct rows than clusters.
  kTooFewDistinctRows,
};

/// Returns the partition in which identical rows share a group. Groups are in lexicographic order of their values.
[[nodiscard]] Partition group_identical_rows(const RowMatrix& points);

/// Returns the number of distinct rows, but stops counting at `max_count`.
[[nodiscard]] Index count_distinct_rows(const RowMatrix& points, Index max_count);

/// Throws InputError unless `points` can form `cluster_count` clusters, and sums of their squared distances are finite.
void validate_clustering_input(const RowMatrix& points, Index cluster_count);

}  // namespace indicarta
