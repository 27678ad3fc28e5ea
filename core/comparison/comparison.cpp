#include "core/comparison/comparison.h"

#include <algorithm>
#include <ranges>

#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/clustering/kmeans/kmeans.h"
#include "core/gwpca/gwpca.h"
#include "core/regime_index/regime_index.h"
#include "core/sapca/sapca.h"
#include "core/sapca/validation/fold_splits.h"
#include "core/sapca/validation/heldout_fit.h"
#include "core/sapca/validation/share_error.h"
#include "core/stats/pca.h"

namespace indicarta {
namespace {

/// The number of k-means++ starts in each fold. It is the low end of k-means' automatic range, since there are up to 25
/// folds, and their scores are averaged.
constexpr int kFoldStartCount = 10;

/// Above this many training units, a fold selects its bandwidth by grid search. The exact search takes quadratic time,
/// and the last digits of a fold's optimum are noise. The value is empirical.
constexpr Index kMaxExactBandwidthUnitCount = 600;

/// The progress at the end of each step of compare_methods(). Cross-validation takes the rest.
constexpr double kSapcaEndProgress = 0.35;
constexpr double kSapcaRefitEndProgress = 0.4;
constexpr double kGwpcaEndProgress = 0.6;
constexpr double kKMeansEndProgress = 0.65;

Partition make_single_group(Index unit_count) { return {.labels = std::vector<int>(unit_count), .group_count = 1}; }

/// Returns the in-sample scores of one PCA for each group of `partition`.
MethodScores score_group_fits(const RowMatrix& z, const Partition& partition, const PcaResult& global_fit,
                              int component_count) {
  const auto fits = fit_group_pca(z, partition, global_fit);
  MethodScores scores{.explained_shares = Vector::Ones(component_count),
                      .within_shares = Vector::Zero(component_count),
                      .first_scores = project_units(z, partition.labels, fits, 1).scores,
                      .index = compute_regime_index(z, partition, fits, global_fit, component_count).values};
  Index scored_unit_count = 0;
  for (const PcaResult& fit : fits) {
    // A group without variance has no residual, and its explained share is undefined.
    if (fit.eigenvalues(0) == 0) continue;
    scored_unit_count += fit.unit_count;
    for (int j = 0; j < component_count; ++j) {
      scores.explained_shares(j) -= fit.get_residual_sum(j + 1) / global_fit.get_residual_sum(0);
      scores.within_shares(j) += fit.get_explained_share(j + 1) * static_cast<double>(fit.unit_count);
    }
  }
  scores.within_shares /= static_cast<double>(scored_unit_count);
  return scores;
}

/// Returns the mean of the `values` that are not missing.
double compute_nan_mean(const Vector& values) {
  return values.array().isNaN().select(0, values).sum() / static_cast<double>((!values.array().isNaN()).count());
}

/// Returns the in-sample scores of GWPCA. Each unit contributes the residual variance of its own window.
MethodScores score_local_fits(const RowMatrix& z, const LocalFits& fits, int component_count) {
  MethodScores scores{.explained_shares = Vector(component_count),
                      .within_shares = Vector(component_count),
                      .first_scores = fits.scores.col(0),
                      .index = fits.scores.col(0)};
  const double total_variance = z.squaredNorm() / static_cast<double>(z.rows());
  for (int j = 0; j < component_count; ++j) {
    const Vector residual_variances = fits.variances - fits.eigenvalues.leftCols(j + 1).rowwise().sum();
    scores.explained_shares(j) = 1 - compute_nan_mean(residual_variances) / total_variance;
    scores.within_shares(j) = compute_nan_mean(fits.compute_share(0, j + 1));
  }
  return scores;
}

/// The data and the settings that all folds share. `sapca_fit` supplies the counts and the spatial weight.
struct FoldInputs {
  const RowMatrix& z;
  const Graph& graph;
  const Sites& sites;
  const SapcaResult& sapca_fit;
  const ComparisonOptions& options;
};

/// Runs k-means on the units outside one fold, and labels the fold's units from their neighbors.
Partition find_heldout_clusters(const FoldInputs& inputs, const Partition& split, int fold_index,
                                const Execution& execution) {
  std::vector<int> training_units = make_index_range(inputs.z.rows());
  std::erase_if(training_units, [&](int unit) { return split.labels[unit] == fold_index; });
  const KMeansOptions kmeans_options{.cluster_count = inputs.sapca_fit.partition.group_count,
                                     .start_count = kFoldStartCount,
                                     .seed = inputs.options.seed};
  const Partition clusters =
      fit_kmeans(inputs.z(training_units, Eigen::indexing::all), kmeans_options, execution).partition;
  Partition partial{.labels = std::vector<int>(inputs.z.rows(), Partition::kNone), .group_count = clusters.group_count};
  for (const auto [unit, label] : std::views::zip(training_units, clusters.labels)) partial.labels[unit] = label;
  return propagate_labels(inputs.graph, partial);
}

/// Fits `method` without one fold, and returns the squared residuals of the fold's units (rows) for 1, 2, … components.
RowMatrix compute_fold_residuals(ComparedMethod method, const FoldInputs& inputs, const Partition& split,
                                 int fold_index, const Execution& execution) {
  const auto& [z, graph, sites, sapca_fit, options] = inputs;
  const int component_count = sapca_fit.component_count;
  if (method == ComparedMethod::kGwpca) {
    const GwpcaOptions gwpca_options{.bandwidth = options.bandwidth,
                                     .component_count = component_count,
                                     .seed = options.seed,
                                     .max_exact_unit_count = kMaxExactBandwidthUnitCount};
    return fit_gwpca_held_out(z, sites, split.list_group_members()[fold_index], gwpca_options, execution).residuals;
  }
  Partition groups = make_single_group(z.rows());
  if (method == ComparedMethod::kKMeansPca) {
    groups = find_heldout_clusters(inputs, split, fold_index, execution);
  } else if (method == ComparedMethod::kSapca) {
    groups = find_heldout_regimes(z, graph, sapca_fit, split, fold_index, execution);
  }
  return compute_heldout_residuals(z, groups, split, fold_index, component_count).rightCols(component_count);
}

/// Each member has a row for each unit of the scored folds.
struct HeldOutResiduals {
  /// The squared residuals for 1, 2, … components (columns), averaged over the splits.
  MethodArray<RowMatrix> residuals;
  /// The squared norm of the unit's values.
  Vector squared_norms;
};

HeldOutResiduals cross_validate_methods(const FoldInputs& inputs, const Execution& execution) {
  struct Task {
    ComparedMethod method;
    const Partition* split;
    int fold_index;
    RowMatrix residuals;
  };
  const RowMatrix& z = inputs.z;
  const auto splits = make_fold_splits(z.rows());
  const int fold_count = count_scored_folds(z.rows());
  // The slowest methods come first, which balances the load of the threads at the end.
  std::vector<Task> tasks;
  for (const ComparedMethod method : std::views::reverse(kComparedMethods)) {
    for (const Partition& split : splits) {
      for (int fold_index = 0; fold_index < fold_count; ++fold_index) {
        tasks.push_back({.method = method, .split = &split, .fold_index = fold_index});
      }
    }
  }
  execution.parallel_for(std::ssize(tasks), [&](Index i, int) {
    Task& task = tasks[i];
    task.residuals =
        compute_fold_residuals(task.method, inputs, *task.split, task.fold_index, execution.without_progress());
  });

  HeldOutResiduals result;
  result.residuals.values.fill(RowMatrix::Zero(z.rows(), inputs.sapca_fit.component_count));
  for (const Task& task : tasks) {
    const std::vector<int> units = task.split->list_group_members()[task.fold_index];
    result.residuals[task.method](units, Eigen::indexing::all) += task.residuals / static_cast<double>(splits.size());
  }
  const std::vector<int> scored_units = list_scored_units(splits.front());
  for (RowMatrix& residuals : result.residuals.values) residuals = residuals(scored_units, Eigen::indexing::all).eval();
  result.squared_norms = Vector(z.rowwise().squaredNorm())(scored_units);
  return result;
}

/// Returns the standard error of the explained share for each column of `residuals`.
Vector compute_standard_errors(const RowMatrix& residuals, const Vector& squared_norms) {
  return Vector::NullaryExpr(residuals.cols(),
                             [&](Index j) { return compute_share_standard_error(residuals.col(j), squared_norms); });
}

/// Returns whether recommending `method` agrees with SA-PCA's `verdict`.
bool agrees_with_verdict(ComparedMethod method, SapcaVerdict verdict) {
  switch (verdict) {
    case SapcaVerdict::kStationary:
      return method == ComparedMethod::kPca;
    case SapcaVerdict::kRegimes:
      return method != ComparedMethod::kPca;
    case SapcaVerdict::kGradual:
      return method != ComparedMethod::kSapca;
    case SapcaVerdict::kUntestable:
      return true;
  }
  return true;
}

/// Sets `highest_scoring_method` and `best_method` of `result`.
void select_best_method(ComparisonResult& result, const HeldOutResiduals& heldout) {
  using enum ComparedMethod;
  const int last_column = result.component_count - 1;
  const auto get_share = [&](ComparedMethod method) { return result.scores[method].heldout_shares(last_column); };
  const auto is_justified = [&](ComparedMethod method) {
    const Vector differences = heldout.residuals[method].col(last_column) - heldout.residuals[kPca].col(last_column);
    return method == kPca || is_significant_lead(get_share(method) - get_share(kPca),
                                                 compute_share_standard_error(differences, heldout.squared_norms));
  };
  result.highest_scoring_method = std::ranges::max(kComparedMethods, {}, get_share);
  auto methods = kComparedMethods |
                 std::views::filter([&](ComparedMethod method) { return agrees_with_verdict(method, result.verdict); });
  const ComparedMethod highest = std::ranges::max(methods, {}, get_share);
  const double min_share = get_share(highest) - result.scores[highest].heldout_standard_errors(last_column);
  const auto best = std::ranges::find_if(
      methods, [&](ComparedMethod method) { return get_share(method) >= min_share && is_justified(method); });
  const ComparedMethod fallback = result.verdict == SapcaVerdict::kRegimes ? kSapca : kPca;
  result.best_method = best != methods.end() ? *best : fallback;
}

/// Returns the group count to compare if SA-PCA selected one group: the candidate of 2 or more with the highest
/// held-out share, or 2 if no search ran. It is 1 if the units are too few for that.
int select_comparison_count(const SapcaResult& fit) {
  if (fit.candidates.size() > 1) {
    return std::ranges::max(std::span(fit.candidates).subspan(1), {}, &GroupCandidate::heldout_share).group_count;
  }
  return can_cross_validate(fit.partition.get_unit_count(), 2, fit.component_count) ? 2 : 1;
}

}  // namespace

ComparisonResult compare_methods(const RowMatrix& z, const Graph& graph, const Sites& sites,
                                 const ComparisonOptions& options, const Execution& execution) {
  if (options.bandwidth && *options.bandwidth > z.rows()) {
    throw InputError(ComparisonErrorCode::kBandwidthTooLarge,
                     tr("The bandwidth must not exceed the %1 usable rows; got %2.", z.rows(), *options.bandwidth));
  }
  ComparisonResult result;
  SapcaOptions sapca_options{.group_count = options.group_count,
                             .component_count = options.component_count,
                             .spatial_weight = options.spatial_weight,
                             .seed = options.seed};
  SapcaResult sapca_fit =
      fit_sapca(z, graph, sites, sapca_options, execution.with_progress_range(0, kSapcaEndProgress));
  result.verdict = sapca_fit.verdict;
  result.has_replicated_values = sapca_fit.has_replicated_units || !sapca_fit.test->replicated_variables.empty();
  result.is_one_regime_selected = !options.group_count && sapca_fit.partition.group_count == 1;
  if (result.is_one_regime_selected) {
    sapca_options.group_count = select_comparison_count(sapca_fit);
    sapca_options.component_count = sapca_fit.component_count;
    sapca_options.validate = false;
    sapca_fit = fit_sapca(z, graph, sites, sapca_options,
                          execution.with_progress_range(kSapcaEndProgress, kSapcaRefitEndProgress));
  }
  const int component_count = sapca_fit.component_count;
  result.component_count = component_count;
  result.group_count = sapca_fit.partition.group_count;
  result.spatial_weight = sapca_fit.spatial_weight;
  if (!can_cross_validate(z.rows(), result.group_count, component_count)) {
    throw InputError(ComparisonErrorCode::kTooFewTrainingUnits,
                     tr("%1 usable rows are too few for %2-fold cross-validation with %3 {3|group|groups} and %4 "
                        "{4|component|components}.",
                        z.rows(), kFoldCount, result.group_count, component_count));
  }

  const GwpcaResult gwpca_fit =
      fit_gwpca(z, sites, {.bandwidth = options.bandwidth, .component_count = component_count, .seed = options.seed},
                execution.with_progress_range(kSapcaRefitEndProgress, kGwpcaEndProgress));
  result.bandwidth = static_cast<int>(gwpca_fit.setup.bandwidth);
  const Partition clusters = fit_kmeans(z, {.cluster_count = result.group_count, .seed = options.seed},
                                        execution.with_progress_range(kGwpcaEndProgress, kKMeansEndProgress))
                                 .partition;
  const PcaResult global_fit = fit_pca(z);
  result.scores[ComparedMethod::kPca] = score_group_fits(z, make_single_group(z.rows()), global_fit, component_count);
  result.scores[ComparedMethod::kKMeansPca] = score_group_fits(z, clusters, global_fit, component_count);
  result.scores[ComparedMethod::kSapca] = score_group_fits(z, sapca_fit.partition, global_fit, component_count);
  result.scores[ComparedMethod::kGwpca] = score_local_fits(z, gwpca_fit.fits, component_count);

  const FoldInputs inputs{.z = z, .graph = graph, .sites = sites, .sapca_fit = sapca_fit, .options = options};
  const HeldOutResiduals heldout = cross_validate_methods(inputs, execution.with_progress_range(kKMeansEndProgress, 1));
  for (const ComparedMethod method : kComparedMethods) {
    const RowMatrix& residuals = heldout.residuals[method];
    result.scores[method].heldout_shares = 1 - residuals.colwise().sum().array() / heldout.squared_norms.sum();
    result.scores[method].heldout_standard_errors = compute_standard_errors(residuals, heldout.squared_norms);
  }
  select_best_method(result, heldout);
  return result;
}

}  // namespace indicarta
