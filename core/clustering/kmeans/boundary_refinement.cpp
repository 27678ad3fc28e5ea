#include "core/clustering/kmeans/boundary_refinement.h"

#include <algorithm>
#include <utility>

#include "core/clustering/kmeans/relocation.h"

namespace indicarta::clustering {
namespace {

/// A round works on one point in kPointsPerBoundaryPoint, for up to kMaxPassesPerRound passes. Its passes then cost at
/// most as much as the one pass over all points that selects the boundary points. The value 16 is empirical.
constexpr Index kPointsPerBoundaryPoint = 16;
constexpr int kMaxPassesPerRound = 16;

/// The margin threshold is a quantile of a systematic sample of at most this many points. It need not be exact.
constexpr Index kMarginSampleSize = 4096;

/// Returns the points with the smallest margins, in ascending order of index. A point's margin is its distance to the
/// nearest other center minus its distance to its own center. Every point with a negative margin is included.
std::vector<int> find_boundary_points(const PackedPoints& points, const RowMatrix& centers,
                                      const std::vector<int>& labels, const Execution& execution) {
  Eigen::ArrayXd margins(get_padded_size(points.size()));
  execution.parallel_for_blocks(points.get_batch_count(), kBatchesPerTask, [&](Index begin, Index end, int) {
    CenterDistances distances(points, centers);
    for (Index batch = begin; batch < end; ++batch) {
      distances.compute_batch(batch, labels);
      get_batch(margins, batch) = compute_square_roots(distances.find_min_other_distances()) -
                                  compute_square_roots(distances.get_own_distances());
    }
  });

  std::vector<double> sampled_margins;
  const Index stride = 1 + points.size() / kMarginSampleSize;
  for (Index i = 0; i < points.size(); i += stride) sampled_margins.push_back(margins(i));
  const auto quantile = sampled_margins.begin() + std::ssize(sampled_margins) / kPointsPerBoundaryPoint;
  std::ranges::nth_element(sampled_margins, quantile);
  const double max_margin = std::max(*quantile, 0.0);

  std::vector<int> boundary_points;
  for (int i = 0; i < points.size(); ++i) {
    if (margins(i) <= max_margin) boundary_points.push_back(i);
  }
  return boundary_points;
}

/// Runs Hartigan passes over the points of `data` whose indices are in `subset`, until none moves or for
/// kMaxPassesPerRound passes. Returns the number of passes in which a point moved.
int run_hartigan_on_subset(const WeightedPoints& data, const std::vector<int>& subset, ClusterState& state,
                           std::vector<int>& labels, const Execution& execution) {
  const Index subset_size = std::ssize(subset);
  WeightedPoints subset_data = make_weighted_points(PackedPoints(subset_size, data.points.get_dimension_count()));
  std::vector<int> subset_labels(subset_size);
  for (Index i = 0; i < subset_size; ++i) {
    subset_data.points[i] = data.points[subset[i]];
    subset_data.weights(i) = data.weights(subset[i]);
    subset_labels[i] = labels[subset[i]];
  }
  int pass_count = 0;
  for (; pass_count < kMaxPassesPerRound; ++pass_count) {
    const bool has_moved = run_hartigan_pass(subset_data, state, subset_labels, execution);
    if (!has_moved) break;
  }
  for (Index i = 0; i < subset_size; ++i) labels[subset[i]] = subset_labels[i];
  return pass_count;
}

/// Performs a line search: it moves the centers by `step`, and doubles `step`, while that lowers the sum of squares.
/// On data without distinct clusters, the centers would otherwise drift in one direction for thousands of passes.
void extrapolate_centers(const WeightedPoints& data, RowMatrix step, ClusterState& state, std::vector<int>& labels,
                         const Execution& execution) {
  while (true) {
    ClusterState trial_state = state;
    auto trial_labels = labels;
    trial_state.centers += step;
    const bool has_changed = assign_points(data, kInfinity, trial_state, trial_labels, execution);
    if (!has_changed) return;
    trial_state.update_centers();
    if (trial_state.compute_explained_sum_of_squares() <= state.compute_explained_sum_of_squares()) return;
    state = std::move(trial_state);
    labels = std::move(trial_labels);
    step *= 2;
  }
}

}  // namespace

RowMatrix refine_boundary_points(const WeightedPoints& data, const RowMatrix& initial_centers, int max_round_count,
                                 const Execution& execution) {
  ClusterState state(initial_centers);
  std::vector<int> labels(data.points.size(), Partition::kNone);
  assign_points(data, kInfinity, state, labels, execution);
  state.update_centers();
  for (int round = 0; round < max_round_count; ++round) {
    const RowMatrix previous_centers = state.centers;
    const auto boundary_points = find_boundary_points(data.points, state.centers, labels, execution);
    const int pass_count = run_hartigan_on_subset(data, boundary_points, state, labels, execution);
    if (pass_count == 0) break;
    if (pass_count == kMaxPassesPerRound) {
      extrapolate_centers(data, state.centers - previous_centers, state, labels, execution);
    }
  }
  return state.centers;
}

}  // namespace indicarta::clustering
