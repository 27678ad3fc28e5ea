#include "core/gwpca/gwpca.h"

#include <algorithm>

#include "core/base/errors.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/gwpca/bandwidth_range.h"
#include "core/gwpca/gwpca_context.h"
#include "core/gwpca/local_fits.h"
#include "core/gwpca/stationarity.h"

namespace indicarta {
namespace gwpca {
namespace {

/// The bandwidths among which each permutation of the stationarity test selects. Every permutation evaluates all of
/// them, so the grid is much coarser than those of the bandwidth search. The values are empirical.
constexpr BandwidthGridOptions kTestBandwidthGrid = {.growth_factor = 2, .max_candidate_count = 14};

/// Writes the rows of `fits` for the units of `tree`, whose values `z` are in tree order.
void fit_tree_units(const GwpcaContext& context, const KdTree& tree, const RowMatrix& z, QueryKind kind,
                    LocalFits& fits, const Execution& execution) {
  const GwpcaSetup& setup = context.setup;
  const bool includes_center_unit = kind == QueryKind::kTrainingUnits;
  const auto fit_batch = [&](Index batch_index, WindowEstimator& estimator) {
    const QueryBatch batch = tree.get_batch(batch_index, kind);
    const auto units = std::span(tree.unit_of_row).subspan(batch.first_row, batch.query_count);
    const SimdBatch errors = estimator.compute_cv_errors(batch, z, setup.bandwidth, setup.component_count).back();
    const SimdBatch valid_mask = estimator.make_valid_mask();
    for (int lane = 0; lane < batch.query_count; ++lane) {
      fits.cv_errors[units[lane]] = valid_mask[lane] > 0 ? errors[lane] : kMissing;
    }
    if (includes_center_unit) {
      estimator.moments.add_unit(estimator.query_values);
      estimator.pca_solver.solve(estimator.moments);
    }
    const SimdBatch effective_unit_counts = compute_effective_unit_counts(estimator.sizes, includes_center_unit);
    write_local_fits(estimator, setup.global_pca, units, valid_mask, effective_unit_counts, fits);
  };
  run_estimation_tasks(context.training_set, tree.get_batch_count(), execution, fit_batch);
}

/// Returns the fits at the training units and the outliers, of which there are `unit_count` in total.
LocalFits fit_all_units(const GwpcaContext& context, Index unit_count, bool keeps_all_loadings,
                        const Execution& execution) {
  const TrainingSet& training_set = context.training_set;
  const int component_count = context.setup.component_count;
  const LocalFitsShape shape{.location_count = unit_count,
                             .variable_count = training_set.z.cols(),
                             .component_count = component_count,
                             .loading_component_count = keeps_all_loadings ? std::max(component_count, 2) : 2,
                             .has_scores = true};
  require_memory(estimate_local_fits_bytes(shape), tr("Storing the local components"),
                 GwpcaErrorCode::kResultsExceedMemory);
  LocalFits fits = allocate_local_fits(shape);
  fit_tree_units(context, training_set.tree, training_set.z, QueryKind::kTrainingUnits, fits, execution);
  if (context.outliers) {
    fit_tree_units(context, context.outliers->tree, context.outliers->z, QueryKind::kExcludedUnits, fits,
                   execution.without_progress());
  }
  return fits;
}

/// The sum is in tree order, so that it does not depend on the order of the input.
double compute_cv_score(const TrainingSet& training_set, const Vector& cv_errors) {
  double cv_score = 0;
  for (const int unit : training_set.tree.unit_of_row) {
    if (!std::isnan(cv_errors[unit])) cv_score += cv_errors[unit];
  }
  return cv_score;
}

[[noreturn]] void throw_no_valid_window(const GwpcaContext& context, std::optional<double> min_valid_bandwidth) {
  const BandwidthDiagnosis diagnosis = diagnose_bandwidth(context, min_valid_bandwidth);
  throw InputError(diagnosis.code,
                   tr("At a bandwidth of %1, no window contains the %2 other features that %3 variables require. %4",
                      format_significant(context.setup.bandwidth, 10), context.training_set.get_min_neighbor_count(),
                      context.training_set.z.cols(), diagnosis.message));
}

std::vector<double> list_test_bandwidths(const GwpcaContext& context, const GwpcaOptions& options,
                                         const Execution& execution) {
  if (options.bandwidth) return {*options.bandwidth};
  const TrainingSet& training_set = context.training_set;
  // A permuted context has no curve.
  const std::vector<double>& searched_bandwidths = context.setup.curve.bandwidths;
  const std::optional<double> min_bandwidth =
      searched_bandwidths.empty() ? find_min_bandwidth(training_set, nullptr, execution.without_progress())
                                  : searched_bandwidths.front();
  if (!min_bandwidth) return {get_max_bandwidth(training_set)};
  return make_bandwidth_grid(training_set, *min_bandwidth, kTestBandwidthGrid);
}

StationarityResult test_stationarity(const GwpcaContext& context, const GwpcaOptions& options,
                                     const Execution& execution) {
  const std::vector<double> bandwidths = list_test_bandwidths(context, options, execution);
  return run_stationarity_test(context.training_set, bandwidths, context.setup.cv_component_count,
                               options.simulation_count, options.seed, execution);
}

StationarityResult test_robust_stationarity(const RowMatrix& z, const Sites& sites, const GwpcaOptions& options,
                                            const Execution& execution) {
  constexpr double kDetectionProgress = 0.3;
  const GwpcaContext context =
      prepare_permuted_context(z, sites, options, execution.with_progress_range(0, kDetectionProgress));
  return test_stationarity(context, options, execution.with_progress_range(kDetectionProgress, 1));
}

/// Returns GwpcaHeldOutResult::residuals for `held_out`. `result_row_of_unit` maps each of its units to a row.
RowMatrix compute_held_out_residuals(const GwpcaContext& context, const ExcludedUnits& held_out,
                                     const std::vector<int>& result_row_of_unit, const Execution& execution) {
  const GwpcaSetup& setup = context.setup;
  RowMatrix residuals(held_out.tree.size(), setup.component_count);
  const auto evaluate_batch = [&](Index batch_index, WindowEstimator& estimator) {
    const QueryBatch batch = held_out.tree.get_batch(batch_index, QueryKind::kExcludedUnits);
    const BatchVector& errors = estimator.compute_cv_errors(batch, held_out.z, setup.bandwidth, setup.component_count);
    const SimdBatch valid_mask = estimator.make_valid_mask();
    for (int lane = 0; lane < batch.query_count; ++lane) {
      const Index tree_row = batch.get_row(lane);
      const int result_row = result_row_of_unit[held_out.tree.unit_of_row[tree_row]];
      for (Index j = 0; j < setup.component_count; ++j) {
        residuals(result_row, j) = valid_mask[lane] > 0
                                       ? errors[j][lane]
                                       : project_units(held_out.z.row(tree_row), setup.global_pca, j + 1).residuals[0];
      }
    }
  };
  run_estimation_tasks(context.training_set, held_out.tree.get_batch_count(), execution, evaluate_batch);
  return residuals;
}

}  // namespace
}  // namespace gwpca

GwpcaResult fit_gwpca(const RowMatrix& z, const Sites& sites, const GwpcaOptions& options, const Execution& execution) {
  const Index n = z.rows();
  // The costs are multiples of the time of the fit, and only apportion the progress. The test evaluates a sample.
  const double preparation_cost = gwpca::estimate_preparation_cost(n, options);
  const double test_cost = options.simulation_count * std::min(1.0, 0.01 + 2e3 / n);
  const double total_cost = preparation_cost + 1 + test_cost;
  const double fit_start = preparation_cost / total_cost;
  const double test_start = (preparation_cost + 1) / total_cost;

  gwpca::GwpcaContext context =
      gwpca::prepare_context(z, sites, make_index_range(n), options, execution.with_progress_range(0, fit_start));
  GwpcaResult result;
  result.fits = gwpca::fit_all_units(context, n, options.keeps_all_loadings,
                                     execution.with_progress_range(fit_start, test_start));
  // Release the proxy sums before the test allocates its own.
  context.training_set.far_field = {};

  result.cv_score = gwpca::compute_cv_score(context.training_set, result.fits.cv_errors);
  result.unfitted_count = result.fits.cv_errors.array().isNaN().count();
  if (result.unfitted_count > 0) {
    result.min_valid_bandwidth = context.find_min_valid_bandwidth(execution.without_progress());
  }
  if (result.unfitted_count == n) gwpca::throw_no_valid_window(context, result.min_valid_bandwidth);

  if (options.simulation_count > 0) {
    const Execution test_execution = execution.with_progress_range(test_start, 1);
    result.stationarity = options.is_robust ? gwpca::test_robust_stationarity(z, sites, options, test_execution)
                                            : gwpca::test_stationarity(context, options, test_execution);
  }
  result.setup = std::move(context.setup);
  return result;
}

GwpcaHeldOutResult fit_gwpca_held_out(const RowMatrix& z, const Sites& sites, std::span<const int> held_out_units,
                                      const GwpcaOptions& options, const Execution& execution) {
  constexpr int kNotHeldOut = -1;
  std::vector<int> result_row_of_unit(z.rows(), kNotHeldOut);
  for (int i = 0; i < std::ssize(held_out_units); ++i) result_row_of_unit[held_out_units[i]] = i;
  std::vector<int> training_units = make_index_range(z.rows());
  std::erase_if(training_units, [&](int unit) { return result_row_of_unit[unit] != kNotHeldOut; });

  GwpcaOptions training_options = options;
  training_options.is_standardized = false;
  if (options.window.is_adaptive && options.bandwidth) {
    training_options.bandwidth = std::min<double>(*options.bandwidth, std::ssize(training_units));
  }
  const double fit_start = 1 - 1 / (gwpca::estimate_preparation_cost(z.rows(), options) + 1);
  const gwpca::GwpcaContext context =
      gwpca::prepare_context(z, sites, training_units, training_options, execution.with_progress_range(0, fit_start));

  GwpcaHeldOutResult result{.setup = context.setup, .residuals = RowMatrix(0, context.setup.component_count)};
  if (held_out_units.empty()) return result;
  const gwpca::ExcludedUnits held_out(z, sites, held_out_units, execution);
  result.residuals = gwpca::compute_held_out_residuals(context, held_out, result_row_of_unit,
                                                       execution.with_progress_range(fit_start, 1));
  return result;
}

}  // namespace indicarta
