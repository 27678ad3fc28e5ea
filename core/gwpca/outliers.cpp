#include "core/gwpca/outliers.h"

#include <algorithm>
#include <array>
#include <optional>

#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/gwpca/window_estimator.h"
#include "core/stats/distributions.h"
#include "core/stats/quantile.h"

namespace indicarta::gwpca {
namespace {

enum class DistanceMetric { kEuclidean, kMahalanobis };

/// One pass, which classifies all units by their distances from the inliers of the previous pass.
struct DetectionStep {
  DistanceMetric metric = DistanceMetric::kMahalanobis;
  /// The fraction of the units that a concentration step retains. A reweighting step has none, and retains the units
  /// within compute_outlier_threshold().
  std::optional<double> retained_fraction;
};

constexpr DetectionStep kReweightingStep;
/// The first steps are Euclidean, because outliers stretch the covariance toward themselves. The numbers of steps are
/// empirical; each costs about as much as a fit. Reweighting stops early once it has converged.
constexpr std::array kSteps = {DetectionStep{.metric = DistanceMetric::kEuclidean, .retained_fraction = 0.5},
                               DetectionStep{.metric = DistanceMetric::kEuclidean, .retained_fraction = 0.5},
                               DetectionStep{.metric = DistanceMetric::kMahalanobis, .retained_fraction = 0.5},
                               DetectionStep{.metric = DistanceMetric::kMahalanobis, .retained_fraction = 0.75},
                               kReweightingStep,
                               kReweightingStep,
                               kReweightingStep,
                               kReweightingStep};

/// The nominal probability that a reweighting step retains a normally distributed unit. It is empirical: a lower value
/// detects milder outliers, and discards more valid units.
constexpr double kInlierProbability = 0.999;
/// This fraction of the mean variance is added to every eigenvalue, so that collinear variables give finite distances.
constexpr double kRidgeFraction = 0.01;
/// Distances within this fraction of the threshold are retained, so that rounding cannot separate tied units.
constexpr double kThresholdTolerance = 1e-9;

/// Concentration retains half of the units, and these must still be twice the m + 1 that a covariance needs.
Index get_min_unit_count(Index m) { return 4 * (m + 1); }

/// Returns the number of inliers with which each unit is compared.
///
/// The covariance of m variables needs several times m units to give stable Mahalanobis distances, and the threshold
/// rises steeply as the window shrinks toward m. A larger window is less local, so it flags units of small regions, and
/// it is slower. Ten units for each variable, and at least 60, is an empirical compromise.
Index get_window_size(Index m) { return std::max<Index>(60, 10 * m); }

struct RobustScaledData {
  /// Each variable is centered on its median, and divided by the median of its nonzero absolute deviations.
  RowMatrix z;
  /// For each variable, the fraction of the units that are tied at its center. It is added to each local variance;
  /// otherwise all the ones of a dummy variable would be outliers.
  Vector tie_variances;
};

RobustScaledData scale_robustly(const RowMatrix& z, std::span<const int> units, const Execution& execution) {
  const Index n = std::ssize(units);
  RowVector centers(z.cols());
  RowVector scales(z.cols());
  Vector tie_variances(z.cols());
  execution.without_progress().parallel_for(z.cols(), [&](Index j, int) {
    std::vector<double> values(n);
    std::ranges::transform(units, values.begin(), [&](int unit) { return z(unit, j); });
    centers[j] = compute_quantile(values, 0.5);
    for (double& value : values) value = std::abs(value - centers[j]);
    const auto tie_count = std::erase(values, 0.0);
    tie_variances[j] = static_cast<double>(tie_count) / n;
    scales[j] = values.empty() ? 1 : compute_quantile(values, 0.5);
  });
  return {.z = (z.rowwise() - centers).array().rowwise() / scales.array(), .tie_variances = tie_variances};
}

/// Returns the squared distance of the estimator's `query_values` from its `moments`, to which it adds `tie_variances`.
/// A Euclidean distance is relative to the mean variance.
SimdBatch compute_batch_distances(WindowEstimator& estimator, const Vector& tie_variances, DistanceMetric metric) {
  // This keeps the divisors positive in a window in which all variables are constant.
  constexpr double kMinMeanVariance = 1e-12;
  const Index m = tie_variances.size();
  LocalMoments& moments = estimator.moments;
  LocalPcaSolver& solver = estimator.pca_solver;
  SimdBatch mean_variance = SimdBatch::Constant(kMinMeanVariance);
  for (Index j = 0; j < m; ++j) {
    SimdBatch& variance = moments.covariance[get_packed_index(j, j)];
    variance += tie_variances[j];
    mean_variance += variance.max(0.0) / m;
  }
  BatchVector& deviations = solver.compute_deviations(moments, estimator.query_values);
  const bool is_mahalanobis = metric == DistanceMetric::kMahalanobis;
  if (is_mahalanobis) {
    solver.solve(moments);
    solver.eigen_solver.transform_to_eigenbasis(deviations);
  }
  SimdBatch squared_distances = SimdBatch::Zero();
  for (Index j = 0; j < m; ++j) {
    const SimdBatch variance =
        is_mahalanobis ? SimdBatch(solver.eigen_solver.get_eigenvalues()[j].max(0.0) + kRidgeFraction * mean_variance)
                       : mean_variance;
    squared_distances += deviations[j].square() / variance;
  }
  return squared_distances;
}

/// Returns the squared distance of each unit of `split` from the other inliers among its `window_size` nearest. The
/// result is indexed by unit, and is uninitialized for units that are not in `split`.
Vector compute_squared_distances(const RobustScaledData& data, const Sites& sites, const OutlierSplit& split,
                                 Index window_size, DistanceMetric metric, const Execution& execution) {
  const TrainingSet inliers(data.z, sites, split.inliers, {.kernel = Kernel::kBoxcar}, execution);
  Vector squared_distances(data.z.rows());
  const auto measure_units = [&](const KdTree& tree, const RowMatrix& z, QueryKind kind, const Execution& step) {
    run_estimation_tasks(inliers, tree.get_batch_count(), step, [&](Index batch_index, WindowEstimator& estimator) {
      const QueryBatch batch = tree.get_batch(batch_index, kind);
      estimator.estimate_moments(batch, window_size);
      estimator.load_query_values(batch, z);
      const SimdBatch batch_distances = compute_batch_distances(estimator, data.tie_variances, metric);
      for (int lane = 0; lane < batch.query_count; ++lane) {
        squared_distances[tree.unit_of_row[batch.get_row(lane)]] = batch_distances[lane];
      }
    });
  };
  measure_units(inliers.tree, inliers.z, QueryKind::kTrainingUnits, execution);
  if (!split.outliers.empty()) {
    const ExcludedUnits outliers(data.z, sites, split.outliers, execution);
    measure_units(outliers.tree, outliers.z, QueryKind::kExcludedUnits, execution.without_progress());
  }
  return squared_distances;
}

/// Returns the kInlierProbability quantile of the squared Mahalanobis distance of a normally distributed unit from the
/// moments of `neighbor_count` others, which has a scaled F distribution.
///
/// The quantile is scaled up if `observed_median` exceeds the expected median. That happens when the covariance is too
/// small, as it is when it comes from the central units alone.
double compute_outlier_threshold(double observed_median, double m, double neighbor_count) {
  const double degrees_of_freedom = neighbor_count - m;
  const double f_median = compute_f_quantile(0.5, m, degrees_of_freedom);
  const double expected_median = m * (neighbor_count + 1) / degrees_of_freedom * f_median;
  return std::max(observed_median, expected_median) * compute_f_quantile(kInlierProbability, m, degrees_of_freedom) /
         f_median;
}

/// Classifies `units` again, relative to the inliers of `previous`.
OutlierSplit run_detection_step(const RobustScaledData& data, const Sites& sites, std::span<const int> units,
                                const OutlierSplit& previous, const DetectionStep& step, const Execution& execution) {
  const Index m = data.z.cols();
  const Index window_size = std::min(std::ssize(previous.inliers), get_window_size(m));
  const Vector distance_of_unit = compute_squared_distances(data, sites, previous, window_size, step.metric, execution);
  std::vector<double> distances(units.size());
  std::ranges::transform(units, distances.begin(), [&](int unit) { return distance_of_unit[unit]; });
  const double threshold = step.retained_fraction
                               ? compute_quantile(distances, *step.retained_fraction)
                               : compute_outlier_threshold(compute_quantile(distances, 0.5), m, window_size - 1);
  OutlierSplit split;
  for (const int unit : units) {
    if (distance_of_unit[unit] <= threshold * (1 + kThresholdTolerance)) {
      split.inliers.push_back(unit);
    } else {
      split.outliers.push_back(unit);
    }
  }
  return split;
}

}  // namespace

OutlierSplit detect_local_outliers(const RowMatrix& z, const Sites& sites, std::span<const int> units,
                                   const Execution& execution) {
  if (const Index min_unit_count = get_min_unit_count(z.cols()); std::ssize(units) < min_unit_count) {
    throw InputError(GwpcaErrorCode::kTooFewUnitsForRobustFit,
                     tr("Detecting outliers in %1 variables requires at least %2 usable features; got %3.", z.cols(),
                        min_unit_count, units.size()));
  }
  const RobustScaledData data = scale_robustly(z, units, execution);
  OutlierSplit split{.inliers = {units.begin(), units.end()}};
  for (Index i = 0; i < std::ssize(kSteps); ++i) {
    const Execution step_execution = execution.with_progress_range(1.0 * i / kSteps.size(), (i + 1.0) / kSteps.size());
    OutlierSplit next_split = run_detection_step(data, sites, units, split, kSteps[i], step_execution);
    if (!kSteps[i].retained_fraction && next_split.inliers == split.inliers) break;
    split = std::move(next_split);
  }
  return split;
}

}  // namespace indicarta::gwpca
