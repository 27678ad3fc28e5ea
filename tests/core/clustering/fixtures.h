#pragma once

#include <array>
#include <atomic>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "core/base/errors.h"
#include "core/base/execution.h"
#include "core/base/partition.h"
#include "tests/support/input_errors.h"
#include "tests/support/samples.h"

namespace indicarta::testing {

/// Converts `labels` that count from 1, with 0 for an unassigned unit, to a partition that is numbered by size.
inline Partition make_partition(std::vector<int> labels) {
  const int group_count = std::ranges::max(labels);
  for (int& label : labels) --label;
  return relabel_by_size({.labels = std::move(labels), .group_count = group_count});
}

/// Returns the rows of `table` in which `field` equals `value`.
inline Layer select_matching_rows(const Layer& table, const std::string& field, const std::string& value) {
  const auto texts = table.get_texts(field);
  auto rows = make_index_range(table.size());
  std::erase_if(rows, [&](int row) { return texts[row] != value; });
  return table.select_rows(rows);
}

/// Returns one-dimensional points.
inline RowMatrix make_column(std::initializer_list<double> values) {
  return Vector::Map(values.begin(), std::ssize(values));
}

/// Distributions of random points that are difficult for clustering in different ways.
enum class Distribution {
  kNormal,
  /// Each row has a log-normal scale.
  kHeavyTailed,
  /// Each row is shifted along one axis by 0, 30 or 60.
  kDistantClusters,
  /// About half of the rows repeat an earlier row.
  kDuplicates,
  /// The values are integers from 0 to 3, so most distances are tied.
  kLattice,
};
inline constexpr std::array kAllDistributions = {Distribution::kNormal, Distribution::kHeavyTailed,
                                                 Distribution::kDistantClusters, Distribution::kDuplicates,
                                                 Distribution::kLattice};

inline RowMatrix make_random_points(Distribution distribution, Index row_count, Index column_count, Seed seed) {
  RowMatrix points = make_normal_matrix(row_count, column_count, seed);
  if (distribution == Distribution::kLattice) return points.array().abs().round().min(3);
  Random random(seed, 1);
  for (Index i = 0; i < row_count; ++i) {
    if (distribution == Distribution::kHeavyTailed) {
      points.row(i) *= std::exp(2 * random.next_normal());
    } else if (distribution == Distribution::kDistantClusters) {
      const double shift = 30.0 * static_cast<double>(random.next_index(3));
      const Index axis = random.next_index(column_count);
      points(i, axis) += shift;
    } else if (distribution == Distribution::kDuplicates && i > 0 && random.next_index(2) == 0) {
      points.row(i) = points.row(random.next_index(i));
    }
  }
  return points;
}

inline Matrix compute_distance_matrix(const RowMatrix& points) {
  return Matrix::NullaryExpr(points.rows(), points.rows(),
                             [&](Index i, Index j) { return (points.row(i) - points.row(j)).norm(); });
}

/// Returns the largest decrease in the within-cluster sum of squares that moving one unit to another cluster gives.
/// With `updates_means` it is exact, as in Hartigan's method. Otherwise the `means` stay fixed, as in Forgy's.
/// Unassigned units and singletons do not move.
inline double compute_max_move_gain(const RowMatrix& points, const Partition& partition, const RowMatrix& means,
                                    bool updates_means) {
  const auto sizes = partition.count_group_sizes();
  const auto compute_cost = [&](Index unit, int cluster, double size_change) {
    const double factor = updates_means ? sizes[cluster] / (sizes[cluster] + size_change) : 1;
    return (points.row(unit) - means.row(cluster)).squaredNorm() * factor;
  };
  double max_gain = 0;
  for (Index unit = 0; unit < points.rows(); ++unit) {
    const int label = partition.labels[unit];
    if (label == Partition::kNone || sizes[label] == 1) continue;
    for (int k = 0; k < partition.group_count; ++k) {
      if (k != label) max_gain = std::max(max_gain, compute_cost(unit, label, -1) - compute_cost(unit, k, 1));
    }
  }
  return max_gain;
}

/// Returns an execution with two threads that is cancelled once its progress exceeds `fraction`.
inline Execution make_cancelling_execution(double fraction) {
  auto is_cancelled = std::make_shared<std::atomic<bool>>(false);
  return Execution(2,
                   {.is_cancelled = [is_cancelled] { return is_cancelled->load(); },
                    .on_progress = [is_cancelled, fraction](double progress) { *is_cancelled = progress > fraction; }});
}

}  // namespace indicarta::testing
