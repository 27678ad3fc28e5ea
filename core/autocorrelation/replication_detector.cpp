#include "core/autocorrelation/replication_detector.h"

#include <limits>
#include <ranges>

#include "core/autocorrelation/mode.h"
#include "core/stats/correlation.h"
#include "core/stats/quantile.h"

namespace indicarta {
namespace {

/// The number of sampled units bounds the time. With 2,000, a proportion has a standard error of at most 0.011.
constexpr Index kMaxSampleSize = 2000;
/// The number of neighbors that are compared with a unit. It bounds the time for units of high degree.
constexpr Index kMaxNeighborCount = 12;
/// A replicate of a unit is within this multiple of the controls' median squared Mahalanobis distance.
constexpr double kUnitReplicateRatio = 0.2;
/// The same ratio for one variable. It is about a fiftieth of the standard deviation, which allows for rounded values.
constexpr double kValueReplicateRatio = 0.01;
/// The data are replicated if the proportion of units with a replicate among their neighbors exceeds that among the
/// controls by more than this. It is below 0.4 on the six sample layers. In simulations, the false positives of
/// SA-PCA's test of the loadings began at 0.6.
constexpr double kMaxExcessReplicateShare = 0.5;
/// A variable is also replicated if the proportion of replicates among all pairs of neighbors exceeds that among the
/// controls by more than this. That finds a few large areas, in which most units have a replicate among their controls
/// too, and values that are only nearly constant within areas. The excess is 0.4 for a regional tax rate of Italian
/// municipalities, and at most 0.2 for the other fields of the six sample layers.
constexpr double kMaxExcessPairShare = 0.3;
/// Replicated units also require that the neighbors' median squared distance is at most this multiple of that of
/// controls from the same group. If well-separated groups alone make neighbors similar, the ratio is about 1, so the
/// threshold is below 1 to allow for sampling error. A lower value would miss weaker replication. The value is
/// empirical, and no derivation is recorded.
constexpr double kMaxWithinGroupDistanceRatio = 0.85;
/// Values change in steps if this quantile of the squared differences between neighbors is at most this multiple of
/// their mean. A fifth of the pairs are within an area from about three units per area on. For a smooth surface with
/// normal differences, the multiple is 0.064; for a regional tax rate of Italian municipalities, it is 0.005.
constexpr double kStepQuantile = 0.2;
constexpr double kMaxStepRatio = 0.015;
/// A fixed seed makes is_replicated_within_areas() a property of the data alone.
constexpr Seed kAreaReplicationSeed = 1;

/// Returns the proportion of replicates among the neighbors minus that among the controls. The vectors hold squared
/// distances, and a replicate is within `replicate_ratio` × the controls' median.
double compute_excess_share(const Vector& neighbor_distances, const Vector& control_distances, double replicate_ratio) {
  const double max_replicate_distance = replicate_ratio * compute_quantile(control_distances, 0.5);
  const auto compute_replicate_share = [&](const Vector& distances) {
    return (distances.array() <= max_replicate_distance).cast<double>().mean();
  };
  return compute_replicate_share(neighbor_distances) - compute_replicate_share(control_distances);
}

/// Returns the squared differences in `values` between each of `units` and each member of its comparison set.
Vector compute_pair_distances(const Vector& values, const std::vector<int>& units,
                              const std::vector<std::vector<int>>& comparison_sets) {
  std::vector<double> distances;
  for (Index i = 0; i < std::ssize(units); ++i) {
    for (const int other_unit : comparison_sets[i]) {
      const double difference = values(units[i]) - values(other_unit);
      distances.push_back(difference * difference);
    }
  }
  return Eigen::Map<const Vector>(distances.data(), std::ssize(distances));
}

}  // namespace

ReplicationDetector::ReplicationDetector(const RowMatrix& z, const Graph& graph, Seed seed)
    : z_(&z), seed_(seed), sampled_units_(make_index_range(z.rows())) {
  std::erase_if(sampled_units_, [&](int unit) { return graph.get_neighbors(unit).empty(); });
  Random(seed).shuffle(sampled_units_);
  sampled_units_.resize(std::min(std::ssize(sampled_units_), kMaxSampleSize));
  for (const int unit : sampled_units_) {
    const auto neighbors = graph.get_neighbors(unit);
    neighbors_.emplace_back(neighbors.begin(), neighbors.begin() + std::min(std::ssize(neighbors), kMaxNeighborCount));
  }
  const Partition single_group{.labels = std::vector<int>(z.rows()), .group_count = 1};
  global_controls_ = sample_random_controls(single_group);
}

ReplicationDetector::ComparisonSets ReplicationDetector::sample_random_controls(const Partition& groups) const {
  Random random(seed_, groups.group_count);
  const auto members = groups.list_group_members();
  ComparisonSets controls = neighbors_;
  for (Index i = 0; i < std::ssize(sampled_units_); ++i) {
    const std::vector<int>& candidates = members[groups.labels[sampled_units_[i]]];
    for (int& control : controls[i]) {
      // The last candidate replaces the unit itself, so the control is uniform over the other members.
      control = candidates[random.next_index(std::ssize(candidates) - 1)];
      if (control == sampled_units_[i]) control = candidates.back();
    }
  }
  return controls;
}

template <typename DistanceFunction>
RowMatrix ReplicationDetector::compute_min_distances(const ComparisonSets& comparison_sets, Index distance_count,
                                                     DistanceFunction compute_distances) const {
  RowMatrix min_distances =
      RowMatrix::Constant(std::ssize(sampled_units_), distance_count, std::numeric_limits<double>::infinity());
  RowVector difference(z_->cols());
  for (Index i = 0; i < min_distances.rows(); ++i) {
    for (const int other_unit : comparison_sets[i]) {
      difference = z_->row(sampled_units_[i]) - z_->row(other_unit);
      min_distances.row(i) = min_distances.row(i).cwiseMin(compute_distances(difference));
    }
  }
  return min_distances;
}

std::vector<int> ReplicationDetector::find_replicated_variables() const {
  if (sampled_units_.empty()) return {};
  const auto compute_squares = [](const RowVector& difference) { return difference.cwiseAbs2(); };
  const RowMatrix neighbor_distances = compute_min_distances(neighbors_, z_->cols(), compute_squares);
  const RowMatrix control_distances = compute_min_distances(global_controls_, z_->cols(), compute_squares);
  std::vector<int> variables;
  for (int j = 0; j < z_->cols(); ++j) {
    const double unit_excess =
        compute_excess_share(neighbor_distances.col(j), control_distances.col(j), kValueReplicateRatio);
    const Vector values = z_->col(j);
    const double pair_excess =
        compute_excess_share(compute_pair_distances(values, sampled_units_, neighbors_),
                             compute_pair_distances(values, sampled_units_, global_controls_), kValueReplicateRatio);
    if (unit_excess > kMaxExcessReplicateShare || pair_excess > kMaxExcessPairShare) variables.push_back(j);
  }
  return variables;
}

bool ReplicationDetector::has_replicated_units(const Partition& groups) const {
  if (sampled_units_.empty()) return false;
  const Matrix whitening = compute_whitening_matrix(*z_, sampled_units_);
  const auto compute_squared_mahalanobis = [&](const RowVector& difference) {
    return Eigen::Matrix<double, 1, 1>(difference.lazyProduct(whitening).squaredNorm());
  };
  const Vector neighbor_distances = compute_min_distances(neighbors_, 1, compute_squared_mahalanobis);
  const Vector control_distances = compute_min_distances(global_controls_, 1, compute_squared_mahalanobis);
  const double excess_share = compute_excess_share(neighbor_distances, control_distances, kUnitReplicateRatio);
  if (excess_share <= kMaxExcessReplicateShare) return false;
  const Vector within_group_distances =
      compute_min_distances(sample_random_controls(groups), 1, compute_squared_mahalanobis);
  return compute_quantile(neighbor_distances, 0.5) <=
         kMaxWithinGroupDistanceRatio * compute_quantile(within_group_distances, 0.5);
}

bool is_replicated_within_areas(const Vector& values, const Graph& graph) {
  // The units that have the most frequent value are removed.
  const double mode = find_mode(values);
  std::vector<int> units = make_index_range(values.size());
  std::erase_if(units, [&](int unit) { return values(unit) == mode; });
  std::vector<int> index_of_unit(values.size());
  for (int i = 0; i < std::ssize(units); ++i) index_of_unit[units[i]] = i;
  Graph subgraph;
  std::vector<double> squared_differences;
  for (const int unit : units) {
    auto neighbors = graph.get_neighbors(unit) | std::views::filter([&](int other) { return values(other) != mode; });
    for (const int neighbor : neighbors | std::views::take(kMaxNeighborCount)) {
      subgraph.column_indices.push_back(index_of_unit[neighbor]);
      squared_differences.push_back(std::pow(values(unit) - values(neighbor), 2));
    }
    subgraph.row_offsets.push_back(subgraph.get_link_count());
  }
  if (squared_differences.empty()) return false;
  const RowMatrix z = values(units);
  if (ReplicationDetector(z, subgraph, kAreaReplicationSeed).find_replicated_variables().empty()) return false;
  const double mean_square = Vector::Map(squared_differences.data(), std::ssize(squared_differences)).mean();
  // A join copies integers exactly. Integers that are only close within areas are serial numbers.
  const bool has_only_integers = (values.array() == values.array().round()).all();
  return compute_quantile(squared_differences, kStepQuantile) <= (has_only_integers ? 0 : kMaxStepRatio * mean_square);
}

}  // namespace indicarta
