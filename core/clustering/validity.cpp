#include "core/clustering/validity.h"

#include <algorithm>

#include "core/clustering/packed_points.h"
#include "core/stats/distributions.h"
#include "core/stats/group_means.h"
#include "core/stats/krzanowski_lai.h"

namespace indicarta {
namespace {

using namespace clustering;

double compute_mean_square(double sum_of_squares, Index df) {
  return df > 0 ? sum_of_squares / static_cast<double>(df) : kMissing;
}

double compute_variance_ratio(double between_ss, double within_ss, const ClusterAnova& anova) {
  if (anova.between_df < 1 || anova.within_df < 1 || between_ss + within_ss == 0) return kMissing;
  return within_ss == 0 ? kInfinity : between_ss / anova.between_df / (within_ss / anova.within_df);
}

/// A sample of the units of every cluster.
struct StratifiedSample {
  /// Cluster k occupies the rows from `cluster_offsets[k]` up to `cluster_offsets[k + 1]`.
  RowMatrix points;
  std::vector<Index> cluster_offsets = {0};
  /// This has one element for each unit of the partition.
  std::vector<bool> is_sampled;
};

/// Samples about kSilhouetteSampleSize units in proportion to the cluster sizes. Each cluster contributes its first
/// units in `shuffled_units`.
StratifiedSample draw_stratified_sample(const RowMatrix& points, const Partition& partition,
                                        const std::vector<int>& shuffled_units) {
  // Proportional allocation would leave a small cluster with too few units to estimate a mean distance to it. Two are
  // needed for a distance within a cluster; the upper limit of 100 is empirical, and bounds the extra time.
  const Index min_stratum_size = std::clamp<Index>(kSilhouetteSampleSize / partition.group_count, 2, 100);
  StratifiedSample sample{.is_sampled = std::vector<bool>(points.rows())};
  for (const Index cluster_size : partition.count_group_sizes()) {
    const Index proportional_size = cluster_size * kSilhouetteSampleSize / std::ssize(shuffled_units);
    const Index stratum_size = std::min(cluster_size, std::max(proportional_size, min_stratum_size));
    sample.cluster_offsets.push_back(sample.cluster_offsets.back() + stratum_size);
  }
  sample.points.resize(sample.cluster_offsets.back(), points.cols());
  auto next_rows = sample.cluster_offsets;
  for (const int unit : shuffled_units) {
    const int label = partition.labels[unit];
    if (next_rows[label] == sample.cluster_offsets[label + 1]) continue;
    sample.points.row(next_rows[label]) = points.row(unit);
    ++next_rows[label];
    sample.is_sampled[unit] = true;
  }
  return sample;
}

/// Returns the silhouette widths of one `batch` of `units`, whose coordinates are `packed_units`.
SimdBatch compute_silhouette_widths(const PackedPoints& packed_units, std::span<const int> units, Index batch,
                                    const Partition& partition, const StratifiedSample& sample) {
  // These are Rousseeuw's a and b: the mean distances to the unit's own cluster and to the nearest other cluster.
  SimdBatch a = SimdBatch::Constant(kMissing);
  SimdBatch b = SimdBatch::Constant(kInfinity);
  for (int k = 0; k < partition.group_count; ++k) {
    SimdBatch distance_sums = SimdBatch::Zero();
    for (Index i = sample.cluster_offsets[k]; i < sample.cluster_offsets[k + 1]; ++i) {
      distance_sums += compute_square_roots(packed_units.compute_squared_distances(batch, sample.points.row(i).data()));
    }
    const Index stratum_size = sample.cluster_offsets[k + 1] - sample.cluster_offsets[k];
    for (Index lane = 0; lane < packed_units.count_used_lanes(batch); ++lane) {
      const int unit = units[batch * kBatchWidth + lane];
      if (partition.labels[unit] != k) {
        b(lane) = std::min(b(lane), distance_sums(lane) / stratum_size);
      } else if (stratum_size > 1) {
        // The unit's zero distance to itself is not part of the mean.
        a(lane) = distance_sums(lane) / (stratum_size - (sample.is_sampled[unit] ? 1 : 0));
      }
    }
  }
  SimdBatch widths = SimdBatch::Zero();
  for (Index lane = 0; lane < packed_units.count_used_lanes(batch); ++lane) {
    if (std::isnan(a(lane)) || a(lane) == b(lane)) continue;
    widths(lane) = (b(lane) - a(lane)) / std::max(a(lane), b(lane));
  }
  return widths;
}

}  // namespace

AnovaRow ClusterAnova::compute_row(Index variable) const {
  const double f_statistic = compute_variance_ratio(between_ss(variable), within_ss(variable), *this);
  return {.between_mean_square = compute_mean_square(between_ss(variable), between_df),
          .within_mean_square = compute_mean_square(within_ss(variable), within_df),
          .explained_share = between_ss(variable) / (between_ss(variable) + within_ss(variable)),
          .f_statistic = f_statistic,
          .p_value = std::isnan(f_statistic) ? kMissing : compute_f_upper_tail(f_statistic, between_df, within_df)};
}

std::vector<int> ClusterAnova::rank_variables() const {
  const auto get_sort_key = [this](int variable) {
    const double f_statistic = compute_variance_ratio(between_ss(variable), within_ss(variable), *this);
    return std::isnan(f_statistic) ? -1 : f_statistic;
  };
  auto variables = make_index_range(between_ss.size());
  std::ranges::stable_sort(variables, std::greater(), get_sort_key);
  return variables;
}

double ClusterAnova::compute_explained_share() const { return between_ss.sum() / (between_ss.sum() + within_ss.sum()); }

double ClusterAnova::compute_calinski_harabasz() const {
  return compute_variance_ratio(between_ss.sum(), within_ss.sum(), *this);
}

ClusterAnova compute_cluster_anova(const RowMatrix& points, const Partition& partition) {
  ClusterAnova anova{.between_ss = Vector::Zero(points.cols()), .within_ss = Vector::Zero(points.cols())};
  if (partition.group_count == 0) return anova;
  const RowMatrix means = compute_group_means(points, partition);
  Vector cluster_sizes = Vector::Zero(partition.group_count);
  for (Index i = 0; i < points.rows(); ++i) {
    const int label = partition.labels[i];
    if (label == Partition::kNone) continue;
    anova.within_ss += (points.row(i) - means.row(label)).cwiseAbs2().transpose();
    ++cluster_sizes(label);
  }
  // Subtracting the first mean before the grand mean makes the deviations exactly zero where all means are equal.
  Matrix deviations = means.rowwise() - means.row(0);
  deviations.rowwise() -= RowVector(cluster_sizes.transpose() * deviations / cluster_sizes.sum());
  anova.between_ss = deviations.cwiseAbs2().transpose() * cluster_sizes;
  anova.between_df = partition.group_count - 1;
  anova.within_df = static_cast<Index>(cluster_sizes.sum()) - partition.group_count;
  return anova;
}

Vector compute_distances_to_centers(const RowMatrix& points, const Partition& partition) {
  const RowMatrix means = compute_group_means(points, partition);
  Vector distances(points.rows());
  for (Index i = 0; i < points.rows(); ++i) {
    const int label = partition.labels[i];
    distances(i) = label == Partition::kNone ? kMissing : (points.row(i) - means.row(label)).norm();
  }
  return distances;
}

double compute_mean_silhouette(const RowMatrix& points, const Partition& partition, Seed seed,
                               const Execution& execution) {
  if (partition.group_count < 2) return kMissing;
  auto units = make_index_range(points.rows());
  std::erase_if(units, [&](int unit) { return partition.labels[unit] == Partition::kNone; });
  Random(seed).shuffle(units);
  const StratifiedSample sample = draw_stratified_sample(points, partition, units);
  units.resize(std::min(std::ssize(units), kSilhouetteSampleSize));
  const PackedPoints packed_units(points, units);

  Vector widths(packed_units.size());
  execution.parallel_for(packed_units.get_batch_count(), [&](Index batch, int) {
    const SimdBatch batch_widths = compute_silhouette_widths(packed_units, units, batch, partition, sample);
    const Index lane_count = packed_units.count_used_lanes(batch);
    widths.segment(batch * kBatchWidth, lane_count) = batch_widths.head(lane_count);
  });
  return widths.mean();
}

std::vector<ClusterValidity> compute_validity_curve(const RowMatrix& points, std::span<const Partition> partitions,
                                                    int min_cluster_count, Seed seed, const Execution& execution) {
  std::vector<ClusterValidity> curve;
  // `wss_values[K - 1]` is the within-cluster sum of squares of K clusters.
  std::vector<double> wss_values(min_cluster_count - 1, kMissing);
  for (const Partition& partition : partitions) {
    const ClusterAnova anova = compute_cluster_anova(points, partition);
    const double silhouette = compute_mean_silhouette(points, partition, seed, execution.without_progress());
    wss_values.push_back(anova.within_ss.sum());
    curve.push_back({.cluster_count = static_cast<int>(wss_values.size()),
                     .wss = wss_values.back(),
                     .calinski_harabasz = anova.compute_calinski_harabasz(),
                     .silhouette = silhouette});
    execution.report_progress(static_cast<double>(curve.size()) / static_cast<double>(partitions.size()));
  }
  const auto krzanowski_lai = compute_krzanowski_lai(wss_values, points.cols());
  for (ClusterValidity& validity : curve) validity.krzanowski_lai = krzanowski_lai[validity.cluster_count - 1];
  return curve;
}

}  // namespace indicarta
