#include "core/clustering/distinct_rows.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/base/errors.h"
#include "core/base/text.h"

namespace indicarta {
namespace {

/// Returns a comparator that orders row indices lexicographically by the rows' values.
auto make_row_comparator(const RowMatrix& points) {
  return [&points](Index first_row, Index second_row) {
    const double* first = points.row(first_row).data();
    const double* second = points.row(second_row).data();
    return std::lexicographical_compare(first, first + points.cols(), second, second + points.cols());
  };
}

}  // namespace

Partition group_identical_rows(const RowMatrix& points) {
  const auto is_less = make_row_comparator(points);
  auto sorted_rows = make_index_range(points.rows());
  std::ranges::sort(sorted_rows, is_less);
  Partition partition{.labels = std::vector<int>(points.rows())};
  for (Index i = 0; i < points.rows(); ++i) {
    if (i == 0 || is_less(sorted_rows[i - 1], sorted_rows[i])) ++partition.group_count;
    partition.labels[sorted_rows[i]] = partition.group_count - 1;
  }
  return partition;
}

Index count_distinct_rows(const RowMatrix& points, Index max_count) {
  const auto is_less = make_row_comparator(points);
  std::set<Index, decltype(make_row_comparator(points))> distinct_rows(is_less);
  for (Index i = 0; i < points.rows() && std::ssize(distinct_rows) < max_count; ++i) distinct_rows.insert(i);
  return std::ssize(distinct_rows);
}

void validate_clustering_input(const RowMatrix& points, Index cluster_count) {
  if (cluster_count < 1) {
    throw InputError(ClusteringErrorCode::kInvalidClusterCount,
                     tr("The number of clusters must be at least 1; got %1.", cluster_count));
  }
  // Since |a - b|^2 <= 2 |a|^2 + 2 |b|^2, this bounds the sum of squared distances over all ordered pairs of rows.
  const double distance_sum_bound = points.squaredNorm() * 4 * static_cast<double>(points.rows());
  if (!std::isfinite(distance_sum_bound)) {
    throw InputError(ClusteringErrorCode::kDistanceOverflow,
                     tr("The values are too large: their squared distances overflow. The largest magnitude is %1.",
                        points.cwiseAbs().maxCoeff()));
  }
  if (const Index distinct_count = count_distinct_rows(points, cluster_count); distinct_count < cluster_count) {
    throw InputError(ClusteringErrorCode::kTooFewDistinctRows,
                     tr("%1 clusters need at least %1 distinct rows, but the %2 usable rows contain only %3.",
                        cluster_count, points.rows(), distinct_count));
  }
}

}  // namespace indicarta
