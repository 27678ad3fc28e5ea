#include "core/gwpca/gwpca_context.h"

#include <algorithm>

#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/gwpca/bandwidth_range.h"
#include "core/gwpca/bandwidth_search.h"
#include "core/gwpca/outliers.h"
#include "core/stats/scaling.h"

namespace indicarta::gwpca {
namespace {

/// The approximate time of outlier detection, as a multiple of the time of the fit.
constexpr double kOutlierDetectionCost = 6;

void validate_bandwidth(double bandwidth, bool is_adaptive, Index unit_count) {
  if (!(bandwidth > 0)) {
    throw InputError(GwpcaErrorCode::kNonPositiveBandwidth,
                     tr("The bandwidth must be above 0; got %1.", format_significant(bandwidth, 10)));
  }
  if (is_adaptive && (bandwidth != std::floor(bandwidth) || bandwidth > unit_count)) {
    throw InputError(
        GwpcaErrorCode::kInvalidNeighborCount,
        tr("An adaptive bandwidth must be a whole number of neighbors, up to the %1 usable features; got %2.",
           unit_count, format_significant(bandwidth, 10)));
  }
}

void validate_options(Index unit_count, Index m, const GwpcaOptions& options) {
  // A window needs m + 1 units besides its center, and the unit at an adaptive radius can have zero weight.
  const Index min_unit_count = m + 3;
  if (unit_count < min_unit_count) {
    throw InputError(GwpcaErrorCode::kTooFewUnits,
                     tr("Local components of %1 variables require at least %2 usable features; got %3.", m,
                        min_unit_count, unit_count));
  }
  if (options.component_count && (*options.component_count < 1 || *options.component_count > m)) {
    throw InputError(
        GwpcaErrorCode::kInvalidComponentCount,
        tr("With %1 variables, the number of components must be from 1 to %1; got %2.", m, *options.component_count));
  }
  if (options.bandwidth) validate_bandwidth(*options.bandwidth, options.window.is_adaptive, unit_count);
}

/// Returns the scaling that standardizes `inlier_z` again if `is_standardized`, and the identity otherwise.
Scaling fit_inlier_scaling(const RowMatrix& inlier_z, bool is_standardized) {
  Scaling scaling = fit_scaling(inlier_z, is_standardized);
  for (Index j = 0; j < inlier_z.cols(); ++j) {
    const bool is_constant = (inlier_z.col(j).array() == inlier_z(0, j)).all();
    if (is_constant) scaling.scale[j] = 1;
  }
  // Held-out units are compared with the training set on the scale of z, so it must not be shifted either.
  if (!is_standardized) scaling.center.setZero();
  return scaling;
}

GwpcaContext make_context_without_bandwidth(const RowMatrix& z, const Sites& sites, OutlierSplit split,
                                            const GwpcaOptions& options, const Execution& execution) {
  TrainingSet training_set(z, sites, split.inliers, options.window, execution);
  std::optional<ExcludedUnits> outliers;
  if (!split.outliers.empty()) {
    outliers.emplace(z, sites, split.outliers, execution);
    const Scaling scaling = fit_inlier_scaling(training_set.z, options.is_standardized);
    training_set.z = scaling.scale_values(training_set.z);
    outliers->z = scaling.scale_values(outliers->z);
  }

  GwpcaSetup setup;
  setup.outliers = std::move(split.outliers);
  setup.global_pca = fit_pca(training_set.z);
  const int kaiser_count = count_kaiser_components(setup.global_pca.eigenvalues);
  setup.component_count = options.component_count.value_or(kaiser_count);
  setup.cv_component_count = setup.component_count < z.cols() ? setup.component_count : kaiser_count;
  return {.setup = std::move(setup), .training_set = std::move(training_set), .outliers = std::move(outliers)};
}

/// Sets the curve and the bandwidth of `context.setup` by cross-validation.
void select_bandwidth(GwpcaContext& context, Index max_exact_unit_count, const Execution& execution) {
  constexpr double kRangeProgress = 0.05;
  const std::optional<double> min_bandwidth =
      context.find_min_valid_bandwidth(execution.with_progress_range(0, kRangeProgress));
  if (!min_bandwidth) {
    const BandwidthDiagnosis diagnosis = diagnose_bandwidth(context, min_bandwidth);
    throw InputError(diagnosis.code, diagnosis.message);
  }
  GwpcaSetup& setup = context.setup;
  setup.curve = search_bandwidths(context.training_set, *min_bandwidth, setup.cv_component_count, max_exact_unit_count,
                                  execution.with_progress_range(kRangeProgress, 1));
  setup.bandwidth = setup.curve.bandwidths[setup.curve.selected_index];
}

}  // namespace

std::optional<double> GwpcaContext::find_min_valid_bandwidth(const Execution& execution) const {
  return find_min_bandwidth(training_set, outliers ? &outliers->tree : nullptr, execution);
}

BandwidthDiagnosis diagnose_bandwidth(const GwpcaContext& context, std::optional<double> min_valid_bandwidth) {
  if (min_valid_bandwidth) {
    return {.code = GwpcaErrorCode::kBandwidthTooSmall,
            .message = tr("The smallest bandwidth that is valid for every feature is %1.",
                          format_significant(*min_valid_bandwidth, 10))};
  }
  if (context.training_set.tree.nodes[0].get_squared_radius() == 0) {
    return {.code = GwpcaErrorCode::kAllSitesCoincide,
            .message = tr("All features have the same location, so no bandwidth is valid.")};
  }
  return {.code = GwpcaErrorCode::kTooManyTiedDistances,
          .message = tr("No number of neighbors is valid for every feature, because too many features have the same "
                        "location or are equidistant.")};
}

double estimate_preparation_cost(Index unit_count, const GwpcaOptions& options) {
  // The search evaluates a bounded sample of the units, so its relative cost falls as their number grows.
  const double bandwidth_cost = options.bandwidth ? 0.1 : std::min(100.0, 3e5 / unit_count);
  return (options.is_robust ? kOutlierDetectionCost : 0) + bandwidth_cost;
}

GwpcaContext prepare_context(const RowMatrix& z, const Sites& sites, std::span<const int> units,
                             const GwpcaOptions& options, const Execution& execution) {
  validate_options(std::ssize(units), z.cols(), options);
  const double detection_progress =
      options.is_robust ? kOutlierDetectionCost / estimate_preparation_cost(std::ssize(units), options) : 0;
  OutlierSplit split =
      options.is_robust ? detect_local_outliers(z, sites, units, execution.with_progress_range(0, detection_progress))
                        : OutlierSplit{.inliers = {units.begin(), units.end()}};
  GwpcaContext context = make_context_without_bandwidth(z, sites, std::move(split), options, execution);
  if (options.bandwidth) {
    context.setup.bandwidth = *options.bandwidth;
  } else {
    select_bandwidth(context, options.max_exact_unit_count, execution.with_progress_range(detection_progress, 1));
  }
  context.training_set.interpolate_wide_windows(context.setup.bandwidth, execution);
  context.setup.is_interpolated = context.training_set.far_field.mode == WindowMode::kInterpolated;
  return context;
}

GwpcaContext prepare_permuted_context(const RowMatrix& z, const Sites& sites, const GwpcaOptions& options,
                                      const Execution& execution) {
  // Shuffling in tree order makes the permutation independent of the order of the input.
  const std::vector<int> units = make_index_range(z.rows());
  const KdTree tree(sites, units, execution);
  std::vector<Point> shuffled_points = tree.sites.points;
  Random(options.seed).shuffle(shuffled_points);
  Sites permuted_sites = sites;
  for (Index row = 0; row < tree.size(); ++row) permuted_sites.points[tree.unit_of_row[row]] = shuffled_points[row];
  OutlierSplit split = detect_local_outliers(z, permuted_sites, units, execution);
  return make_context_without_bandwidth(z, sites, std::move(split), options, execution);
}

}  // namespace indicarta::gwpca
