#include "core/sapca/sapca.h"

#include <algorithm>
#include <cmath>

#include "core/autocorrelation/replication_detector.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/neighbors/graph_operations.h"
#include "core/sapca/group_count_selection.h"
#include "core/sapca/option_validation.h"
#include "core/sapca/validation/fold_splits.h"

namespace indicarta {
namespace {

/// The progress at the end of the test, of the scoring of the group counts, and of the search for stable regimes.
constexpr double kTestEndProgress = 0.05;
constexpr double kScoringEndProgress = 0.35;
constexpr double kSelectionEndProgress = 0.85;
/// The fraction of a fit's progress that the search takes, if a validation follows it.
constexpr double kSearchProgress = 0.7;

/// Returns a conservative estimate of the memory that fit_sapca() allocates.
double estimate_working_bytes(const RowMatrix& z, const Graph& graph, const SapcaOptions& options) {
  // A round allowance for the labels of the pool and the subsamples, and other arrays with one entry for each unit.
  constexpr double kBaseBytesPerUnit = 300;
  // Each candidate stores a residual, and the labels of a fold and of all units.
  constexpr double kCandidateBytesPerUnit = sizeof(double) + 2 * sizeof(int);
  // The test holds the z-scores, the normal scores and the residuals of one of them.
  constexpr double kTestBytesPerValue = 3 * sizeof(double);
  // A one-way link is stored at both of its ends.
  constexpr double kBytesPerLink = 2 * sizeof(sapca::WeightedEdge);

  const double candidate_count =
      options.group_count ? 1 : std::clamp(options.max_group_count, 1, SapcaOptions::kGroupCountLimit);
  const double test_bytes =
      options.validate || !options.group_count ? kTestBytesPerValue * static_cast<double>(z.cols()) : 0;
  const double unit_bytes = kBaseBytesPerUnit + kCandidateBytesPerUnit * candidate_count + test_bytes;
  return unit_bytes * static_cast<double>(z.rows()) + kBytesPerLink * static_cast<double>(graph.get_link_count());
}

/// Tests the loadings of the units that are not among the ascending `excluded_units`.
StationarityTest test_observed_units(const RowMatrix& z, const Graph& graph, const Sites& sites,
                                     std::span<const int> excluded_units, const Execution& execution) {
  if (excluded_units.empty()) return test_loading_stationarity(z, graph, sites, execution);
  std::vector<int> units = make_index_range(z.rows());
  std::erase_if(units, [&](int unit) { return std::ranges::binary_search(excluded_units, unit); });
  const Graph subgraph = extract_subgraph(graph, units);
  Sites observed_sites = sites;
  observed_sites.points.clear();
  for (const int unit : units) observed_sites.points.push_back(sites.points[unit]);
  return test_loading_stationarity(z(units, Eigen::indexing::all), subgraph, observed_sites, execution);
}

/// Finds `group_count` regimes with the method and the seed of the options, and validates them if `should_validate`.
sapca::RegimeFit fit_regimes(const sapca::RegimeFitter& fitter, int group_count, bool should_validate,
                             const Execution& execution) {
  const SapcaOptions& options = fitter.get_options();
  const double search_end = should_validate ? kSearchProgress : 1;
  sapca::RegimeFit fit = fitter.find_regimes(fitter.select_parameters(group_count, execution), options.method,
                                             options.seed, execution.with_progress_range(0, search_end));
  if (should_validate) fitter.validate_regimes(fit, execution.with_progress_range(search_end, 1));
  return fit;
}

/// Returns the final regimes, given the stable ones that the selection found with the fixed seed.
///
/// Another seed adds a search. Its result is taken if it has a lower energy and also passes validation, so that the
/// seed can improve the map but never changes the verdict. Annealing returns its own map, whatever the verdict on it.
sapca::RegimeFit run_final_search(const sapca::RegimeFitter& fitter, sapca::RegimeFit selected,
                                  const Execution& execution) {
  const SapcaOptions& options = fitter.get_options();
  const bool uses_annealing = options.method == SapcaMethod::kAnnealing;
  if (!uses_annealing && options.seed == kValidationSeed) return selected;
  sapca::RegimeFit fit = fitter.find_regimes(selected.parameters, options.method, options.seed,
                                             execution.with_progress_range(0, kSearchProgress));
  const sapca::Labeling& incumbent = selected.pool.get_best();
  if (!uses_annealing &&
      fit.pool.get_best().get_energy() >= incumbent.get_energy() - incumbent.estimate_rounding_error()) {
    return selected;
  }
  for (const sapca::Labeling& member : selected.pool.get_members()) fit.pool.add_member(member);
  fitter.validate_regimes(fit, execution.with_progress_range(kSearchProgress, 1));
  return uses_annealing || fit.passes_validation() ? std::move(fit) : std::move(selected);
}

bool supports_regimes(const StationarityTest& test) {
  return test.outcome == StationarityOutcome::kNonstationary && test.p_value <= kMaxRegimePValue;
}

/// Returns whether neighbors replicate the units in the variables that `test` used.
bool has_replicated_units(const RowMatrix& z, const Graph& graph, const StationarityTest& test,
                          const Partition& partition) {
  if (partition.group_count == 1 || test.outcome == StationarityOutcome::kReplicatedValues) return false;
  std::vector<int> variables = make_index_range(z.cols());
  std::erase_if(variables, [&](int j) { return std::ranges::binary_search(test.replicated_variables, j); });
  const RowMatrix tested_values = z(Eigen::indexing::all, variables);
  return ReplicationDetector(tested_values, graph, kValidationSeed).has_replicated_units(partition);
}

/// Returns the regimes that GroupCriterion::kHeldOut selects, or one group. It sets `candidates` and
/// `has_replicated_units` of `result`, whose `test` must be set.
sapca::RegimeFit select_regimes(SapcaResult& result, const sapca::RegimeFitter& fitter, const Graph& graph,
                                const Execution& execution) {
  if (!supports_regimes(*result.test)) {
    return fit_regimes(fitter, 1, /*should_validate=*/true, execution);
  }
  sapca::GroupCountScores scores =
      sapca::score_group_counts(fitter, execution.with_progress_range(0, kScoringEndProgress));
  std::optional<sapca::RegimeFit> selected = sapca::select_stable_regimes(
      fitter, scores, execution.with_progress_range(kScoringEndProgress, kSelectionEndProgress));
  result.candidates = std::move(scores.candidates);
  result.has_replicated_units =
      selected && has_replicated_units(fitter.get_units().get_values(), graph, *result.test, selected->partition);
  const Execution last_step = execution.with_progress_range(kSelectionEndProgress, 1);
  if (!selected || result.has_replicated_units) return fit_regimes(fitter, 1, /*should_validate=*/true, last_step);
  return run_final_search(fitter, std::move(*selected), last_step);
}

/// Returns the regimes for the given group count, or for the one that the Krzanowski-Lai criterion selects. It sets
/// `candidates` and `has_replicated_units` of `result`.
sapca::RegimeFit fit_given_count(SapcaResult& result, const sapca::RegimeFitter& fitter, const Graph& graph,
                                 const Execution& execution) {
  const SapcaOptions& options = fitter.get_options();
  const double search_start = options.group_count ? 0 : kScoringEndProgress;
  if (!options.group_count) {
    result.candidates = sapca::score_group_counts(fitter, execution.with_progress_range(0, search_start)).candidates;
  }
  const int group_count =
      options.group_count ? *options.group_count : sapca::select_by_krzanowski_lai(result.candidates);
  sapca::RegimeFit fit =
      fit_regimes(fitter, group_count, options.validate, execution.with_progress_range(search_start, 1));
  result.has_replicated_units =
      options.validate && has_replicated_units(fitter.get_units().get_values(), graph, *result.test, fit.partition);
  return fit;
}

SapcaVerdict decide_verdict(const SapcaResult& result, const sapca::RegimeFit& fit) {
  if (!result.test || result.has_replicated_units) return SapcaVerdict::kUntestable;
  if (result.test->outcome == StationarityOutcome::kStationary) return SapcaVerdict::kStationary;
  if (result.test->outcome != StationarityOutcome::kNonstationary || !fit.validation) return SapcaVerdict::kUntestable;
  return supports_regimes(*result.test) && fit.passes_validation() ? SapcaVerdict::kRegimes : SapcaVerdict::kGradual;
}

/// Returns the inverse of compute_boundary_cost(), kept below 1 where it would round to 1.
double compute_spatial_weight(double boundary_cost) {
  return std::min(boundary_cost / (2 + boundary_cost), std::nextafter(1.0, 0.0));
}

/// Computes the energy and its terms from `result.partition`, without the rounding errors of the search's running sums.
void compute_energy_terms(SapcaResult& result, const RowMatrix& z, const Graph& graph, const Execution& execution) {
  const auto members = result.partition.list_group_members();
  Vector residual_sums(result.partition.group_count);
  execution.parallel_for(residual_sums.size(), [&](Index group, int) {
    residual_sums(group) = fit_pca(z, members[group]).get_residual_sum(result.component_count);
  });
  result.residual_sum = residual_sums.sum();
  const auto& labels = result.partition.labels;
  for (int unit = 0; unit < graph.get_unit_count(); ++unit) {
    for (const int neighbor : graph.get_neighbors(unit)) {
      result.agreement_count += labels[unit] == labels[neighbor] ? 1 : 0;
    }
  }
  const double lambda = result.boundary_cost;
  result.energy = (2 * result.residual_sum - lambda * static_cast<double>(result.agreement_count)) / (2 + lambda);
}

}  // namespace

SapcaResult fit_sapca(const RowMatrix& z, const Graph& graph, const Sites& sites, const SapcaOptions& options,
                      const Execution& execution) {
  require_memory(estimate_working_bytes(z, graph, options), tr("SA-PCA of %1 units", z.rows()),
                 SapcaErrorCode::kInsufficientMemory);
  validate_sapca_options(options, z.cols());
  const sapca::WeightedGraph weighted_graph = sapca::make_weighted_graph(graph);
  const sapca::NodeSet units(weighted_graph, z);
  const sapca::RegimeFitter fitter(units, options);
  const bool selects_stable_regimes = !options.group_count && options.criterion == GroupCriterion::kHeldOut;
  SapcaResult result;
  if (options.validate || selects_stable_regimes) {
    result.test =
        test_observed_units(z, graph, sites, options.imputed_units, execution.with_progress_range(0, kTestEndProgress));
  }
  const Execution search_execution = execution.with_progress_range(kTestEndProgress, 1);
  sapca::RegimeFit fit = selects_stable_regimes ? select_regimes(result, fitter, graph, search_execution)
                                                : fit_given_count(result, fitter, graph, search_execution);
  result.verdict = decide_verdict(result, fit);
  result.partition = std::move(fit.partition);
  result.validation = std::move(fit.validation);
  result.component_count = fit.parameters.component_count;
  result.boundary_cost = fit.parameters.boundary_cost;
  result.min_group_size = fit.parameters.min_group_size;
  result.spatial_weight = options.spatial_weight.value_or(compute_spatial_weight(result.boundary_cost));
  compute_energy_terms(result, z, graph, execution.without_progress());
  execution.report_progress(1);
  return result;
}

}  // namespace indicarta
