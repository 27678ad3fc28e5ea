#include "core/gwpca/bandwidth_search.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "core/gwpca/bandwidth_range.h"
#include "core/gwpca/exhaustive_curve.h"
#include "core/gwpca/window_estimator.h"

namespace indicarta::gwpca {
namespace {

/// The maximum n × m for an exact search. Its time grows with m as well as with n, so the limit on n is not enough.
constexpr Index kMaxExactValueCount = 100'000;
/// A grid search leaves out the units of at most this many batches (8,192 units), which bounds its time for any n.
constexpr Index kMaxEvaluatedBatchCount = 512;
/// The curve has errors for up to this many components, for the report, or more if the fit has more.
constexpr Index kMaxReportedComponentCount = 8;
/// A coarse search cannot distinguish errors that differ by this fraction. Without spatial structure, the curve is that
/// flat over all wide windows, and the widest is both the simplest model and the cheapest to fit.
constexpr double kCoarseErrorTolerance = 1e-3;

/// A grid search evaluates `initial_grid`, and then repeatedly bisects the intervals beside the lowest local minima.
///
/// The values of the presets are empirical. They trade the number of evaluations against the risk of missing the global
/// minimum.
struct SearchPreset {
  BandwidthGridOptions initial_grid;
  Index refined_minimum_count = 0;
  /// An interval is bisected while the ratio of its ends exceeds this. With 1, bisection continues to the resolution of
  /// round_up_bandwidth().
  double stopping_ratio = 1;
};

/// With compact support, the curve has many narrow local minima, and small windows are cheap to evaluate.
constexpr SearchPreset kFineSearch = {.initial_grid = {.growth_factor = 1.05, .max_candidate_count = 200},
                                      .refined_minimum_count = 8,
                                      .stopping_ratio = 1};
/// Without compact support, the curve is smooth, and every window is costly because it contains most units.
constexpr SearchPreset kSmoothKernelSearch = {
    .initial_grid = {.growth_factor = 1.5, .max_candidate_count = 40}, .refined_minimum_count = 3, .stopping_ratio = 1};
/// Coarse windows only approximate the errors, so refinement stops at 2% of the bandwidth.
constexpr SearchPreset kCoarseSearch = {.initial_grid = {.growth_factor = 1.5, .max_candidate_count = 40},
                                        .refined_minimum_count = 3,
                                        .stopping_ratio = 1.02};
/// The errors also have sampling noise, and each evaluation is the most costly, so one minimum is refined, to 5%.
constexpr SearchPreset kSampledSearch = {.initial_grid = {.growth_factor = 2, .max_candidate_count = 30},
                                         .refined_minimum_count = 1,
                                         .stopping_ratio = 1.05};

SearchPreset select_preset(Kernel kernel, bool is_exact, bool is_sampled) {
  if (is_exact) return has_compact_support(kernel) ? kFineSearch : kSmoothKernelSearch;
  return is_sampled ? kSampledSearch : kCoarseSearch;
}

/// For each evaluated bandwidth, the sums of the leave-one-out errors for 1, 2, … components.
using ErrorsByBandwidth = std::map<double, RowVector>;

/// Adds `bandwidths` to `evaluated`, with the errors of the units of the given batches.
void evaluate_bandwidths(const TrainingSet& training_set, const std::vector<Index>& batch_indices,
                         const std::vector<double>& bandwidths, Index component_count, ErrorsByBandwidth& evaluated,
                         const Execution& execution) {
  const Index bandwidth_count = std::ssize(bandwidths);
  RowMatrix task_errors(std::ssize(batch_indices) * bandwidth_count, component_count);
  run_estimation_tasks(training_set, task_errors.rows(), execution, [&](Index task, WindowEstimator& estimator) {
    const QueryBatch batch = training_set.tree.get_batch(batch_indices[task / bandwidth_count]);
    const double bandwidth = bandwidths[task % bandwidth_count];
    const BatchVector& errors = estimator.compute_cv_errors(batch, training_set.z, bandwidth, component_count);
    for (Index j = 0; j < component_count; ++j) task_errors(task, j) = errors[j].head(batch.query_count).sum();
  });
  for (const double bandwidth : bandwidths) evaluated.emplace(bandwidth, RowVector::Zero(component_count));
  for (Index task = 0; task < task_errors.rows(); ++task) {
    evaluated.at(bandwidths[task % bandwidth_count]) += task_errors.row(task);
  }
}

/// Returns the errors for `component_count` components, in ascending order of bandwidth.
std::vector<double> get_errors(const ErrorsByBandwidth& evaluated, int component_count) {
  const auto get_error = [&](const RowVector& errors) { return errors[component_count - 1]; };
  return evaluated | std::views::values | std::views::transform(get_error) | std::ranges::to<std::vector>();
}

bool is_widest_within_tolerance(const std::vector<double>& errors) {
  return errors.back() <= std::ranges::min(errors) * (1 + kCoarseErrorTolerance);
}

/// Returns the indices of up to `max_count` local minima of `errors`, in ascending order of error. A plateau is
/// represented by its last index.
std::vector<Index> find_lowest_local_minima(const std::vector<double>& errors, Index max_count) {
  const Index last = std::ssize(errors) - 1;
  std::vector<Index> minima;
  for (Index i = 0; i <= last; ++i) {
    if ((i == 0 || errors[i] <= errors[i - 1]) && (i == last || errors[i] < errors[i + 1])) minima.push_back(i);
  }
  std::ranges::stable_sort(minima, {}, [&](Index i) { return errors[i]; });
  minima.resize(std::min(max_count, std::ssize(minima)));
  return minima;
}

/// Returns the midpoints of the intervals beside the lowest local minima, except where refinement has converged.
std::vector<double> find_refinement_bandwidths(const ErrorsByBandwidth& evaluated, int component_count,
                                               const SearchPreset& preset, bool is_adaptive) {
  const auto bandwidths = evaluated | std::views::keys | std::ranges::to<std::vector>();
  std::set<double> midpoints;
  const auto add_midpoint = [&](double low, double high) {
    const double midpoint = round_up_bandwidth(is_adaptive ? (low + high) / 2 : std::sqrt(low * high), is_adaptive);
    if (high > low * preset.stopping_ratio && midpoint > low && midpoint < high) midpoints.insert(midpoint);
  };
  for (const Index i : find_lowest_local_minima(get_errors(evaluated, component_count), preset.refined_minimum_count)) {
    if (i > 0) add_midpoint(bandwidths[i - 1], bandwidths[i]);
    if (i + 1 < std::ssize(bandwidths)) add_midpoint(bandwidths[i], bandwidths[i + 1]);
  }
  return {midpoints.begin(), midpoints.end()};
}

/// Returns the curve of `evaluated`, with the errors scaled from the given batches to all units of `tree`.
BandwidthCurve make_curve(const ErrorsByBandwidth& evaluated, const KdTree& tree,
                          const std::vector<Index>& batch_indices, Index column_count) {
  BandwidthCurve curve{.errors = RowMatrix(std::ssize(evaluated), column_count),
                       .is_sampled = std::ssize(batch_indices) < tree.get_batch_count()};
  for (const Index batch_index : batch_indices) curve.evaluated_unit_count += tree.get_batch(batch_index).query_count;
  for (const auto& [bandwidth, errors] : evaluated) {
    curve.errors.row(std::ssize(curve.bandwidths)) = errors * (1.0 * tree.size() / curve.evaluated_unit_count);
    curve.bandwidths.push_back(bandwidth);
  }
  return curve;
}

/// Runs a grid search with the windows of `training_set.far_field`. The curve has `column_count` columns.
BandwidthCurve search_grid(const TrainingSet& training_set, double min_bandwidth, int component_count,
                           Index column_count, const Execution& execution) {
  const KdTree& tree = training_set.tree;
  const std::vector<Index> batch_indices = tree.sample_batches(kMaxEvaluatedBatchCount);
  const bool is_exact = training_set.far_field.mode == WindowMode::kExact;
  const bool is_sampled = std::ssize(batch_indices) < tree.get_batch_count();
  const SearchPreset preset = select_preset(training_set.window.kernel, is_exact, is_sampled);

  ErrorsByBandwidth evaluated;
  bool selects_widest = false;
  std::vector<double> bandwidths = make_bandwidth_grid(training_set, min_bandwidth, preset.initial_grid);
  // The number of rounds is not known in advance, so each reports half of the remaining progress.
  for (double remaining_progress = 1; !bandwidths.empty(); remaining_progress /= 2) {
    evaluate_bandwidths(training_set, batch_indices, bandwidths, column_count, evaluated,
                        execution.with_progress_range(1 - remaining_progress, 1 - remaining_progress / 2));
    selects_widest = !is_exact && is_widest_within_tolerance(get_errors(evaluated, component_count));
    if (selects_widest) break;
    bandwidths = find_refinement_bandwidths(evaluated, component_count, preset, training_set.window.is_adaptive);
  }

  BandwidthCurve curve = make_curve(evaluated, tree, batch_indices, column_count);
  curve.selected_index = selects_widest ? curve.errors.rows() - 1
                                        : find_min_error_index(curve.errors.col(component_count - 1),
                                                               training_set.compute_error_scale(component_count));
  return curve;
}

}  // namespace

BandwidthCurve search_bandwidths(TrainingSet& training_set, double min_bandwidth, int component_count,
                                 Index max_exact_unit_count, const Execution& execution) {
  const KdTree& tree = training_set.tree;
  const RowMatrix& z = training_set.z;
  const Index column_count = std::max<Index>(component_count, std::min(kMaxReportedComponentCount, z.cols() - 1));
  const bool is_exact = tree.size() <= max_exact_unit_count && z.size() <= kMaxExactValueCount;
  if (is_exact && training_set.window.is_adaptive) {
    BandwidthCurve curve =
        compute_exhaustive_curve(training_set, static_cast<Index>(min_bandwidth), column_count, execution);
    curve.selected_index =
        find_min_error_index(curve.errors.col(component_count - 1), training_set.compute_error_scale(component_count));
    return curve;
  }

  FarFieldApproximation& far_field = training_set.far_field;
  if (!is_exact) {
    far_field = build_coarse_far_field(tree, z.cols());
    compute_coarse_sums(tree, far_field, z, make_index_range(tree.size()), far_field.proxy_sums, execution);
  }
  BandwidthCurve curve = search_grid(training_set, min_bandwidth, component_count, column_count, execution);
  far_field = {};
  return curve;
}

Index find_min_error_index(const Vector& errors, double error_scale) {
  // This exceeds the error of compute_exhaustive_curve(), which is about 1e-12.
  constexpr double kRelativeTolerance = 1e-11;
  // If every window fits exactly, the errors are squares of rounding errors, and no relative tolerance applies.
  constexpr double kZeroTolerance = 1e-20;
  const double max_tied_error = errors.minCoeff() * (1 + kRelativeTolerance) + error_scale * kZeroTolerance;
  Index index = errors.size() - 1;
  while (errors[index] > max_tied_error) --index;
  return index;
}

}  // namespace indicarta::gwpca
