#include "core/composite_index/diagnostics.h"

#include <algorithm>
#include <cmath>

#include "core/composite_index/aggregation.h"
#include "core/composite_index/classification.h"
#include "core/composite_index/scenario_evaluator.h"
#include "core/stats/symmetric_eigen.h"

namespace indicarta {
namespace {

/// A sum of correlations, or an eigenvalue of a correlation matrix, below this is taken as rounding error.
constexpr double kZeroTolerance = 1e-10;

OmissionEffect compare_with_baseline(const Vector& index, int class_count, const IndexScores& baseline,
                                     const IndexUnits& units) {
  const Ranking ranking(index);
  const std::vector<int> classes = ranking.assign_classes(fit_class_breaks(index, ranking, units, class_count));
  const RankShifts shifts = compute_rank_shifts(rank_within_periods(index, ranking, units), baseline.ranks);
  double reclassified_count = 0;
  for (std::size_t i = 0; i < classes.size(); ++i) reclassified_count += classes[i] != baseline.classes[i] ? 1 : 0;
  return {.mean_rank_shift = shifts.mean,
          .max_rank_shift = shifts.max,
          .reclassified_share = reclassified_count / static_cast<double>(classes.size())};
}

/// Negates the elements of `signs` of the children of the AMPI `aggregate` where its derivative in their scores is
/// negative. `signs` has one column for each node.
void apply_ampi_slopes(const CompositeIndexModel& model, const IndexScores& scores, int aggregate,
                       Eigen::ArrayXXf& signs) {
  const Aggregator aggregator(model);
  const std::vector<int> children = model.list_children(aggregate);
  Vector weights(children.size());
  for (Index k = 0; k < weights.size(); ++k) weights(k) = aggregator.get_weight(aggregate, children[k]);
  const Matrix child_scores = scores.node_scores(Eigen::placeholders::all, children);
  const Vector means = child_scores * weights;
  const Matrix deviations = child_scores.colwise() - means;
  const Eigen::ArrayXd relative_variances = (deviations.cwiseAbs2() * weights).array() / means.array();
  const double penalty_sign = model.high_is_bad ? 1 : -1;
  for (Index k = 0; k < weights.size(); ++k) {
    // This is the derivative of M ± S² / M in one score, divided by its weight and multiplied by M.
    const auto slopes = means.array() + penalty_sign * (2 * deviations.col(k).array() - relative_variances);
    signs.col(children[k]) = (slopes < 0).select(-signs.col(children[k]), signs.col(children[k]));
  }
}

}  // namespace

double compute_cronbach_alpha(const Matrix& correlations) {
  const auto variable_count = static_cast<double>(correlations.cols());
  const double sum_variance = correlations.sum();
  const bool is_defined = variable_count > 1 && sum_variance > kZeroTolerance;
  return is_defined ? variable_count / (variable_count - 1) * (1 - variable_count / sum_variance) : kMissing;
}

double compute_kmo(const Matrix& correlations) {
  const auto [eigenvalues, eigenvectors] = compute_eigenpairs(correlations);
  if (eigenvalues.minCoeff() < kZeroTolerance) return kMissing;
  const Matrix inverse = eigenvectors * eigenvalues.cwiseInverse().asDiagonal() * eigenvectors.transpose();
  double squared_correlation_sum = 0;
  double squared_partial_correlation_sum = 0;
  for (Index j = 0; j < inverse.cols(); ++j) {
    for (Index k = 0; k < j; ++k) {
      squared_correlation_sum += correlations(k, j) * correlations(k, j);
      squared_partial_correlation_sum += inverse(k, j) * inverse(k, j) / (inverse(j, j) * inverse(k, k));
    }
  }
  if (squared_correlation_sum <= kZeroTolerance) return kMissing;
  return squared_correlation_sum / (squared_correlation_sum + squared_partial_correlation_sum);
}

std::vector<OmissionEffect> compute_omission_effects(const CompositeIndexModel& model, const IndexScores& scores,
                                                     const IndexUnits& units, const Execution& execution) {
  const Execution step_execution = execution.without_progress();
  const IndexVariant variant =
      make_variant(model, scores, units, std::nullopt, /*swap_aggregations=*/false, step_execution);
  const ScenarioEvaluator evaluator(model, scores, units, /*imputation_errors=*/nullptr);
  std::vector<int> indicators;
  std::vector<Scenario> scenarios;
  for (int j = 0; j < model.indicator_count; ++j) {
    Scenario scenario{.variant = &variant, .weight_factors = Vector::Ones(model.get_node_count())};
    scenario.weight_factors(j) = 0;
    if (!Aggregator(model, scenario.weight_factors).has_children(model.get_root())) continue;
    indicators.push_back(j);
    scenarios.push_back(std::move(scenario));
  }
  std::vector<OmissionEffect> effects(model.indicator_count);
  std::vector<Vector> indices(evaluator.get_batch_size());
  for (Index begin = 0; begin < std::ssize(scenarios); begin += std::ssize(indices)) {
    const Index batch_size = std::min(std::ssize(indices), std::ssize(scenarios) - begin);
    evaluator.compute_indices(std::span(scenarios).subspan(begin, batch_size), indices, step_execution);
    step_execution.parallel_for(batch_size, [&](Index s, int) {
      effects[indicators[begin + s]] = compare_with_baseline(indices[s], model.get_class_count(), scores, units);
    });
    execution.report_progress(static_cast<double>(begin + batch_size) / static_cast<double>(scenarios.size()));
  }
  return effects;
}

Index count_ampi_reversals(const CompositeIndexModel& model, const IndexScores& scores) {
  if (!model.has_aggregation(IndexAggregation::kAmpi)) return 0;
  // By the chain rule, the sign of the derivative is the product of the signs on the path to the root.
  Eigen::ArrayXXf signs = Eigen::ArrayXXf::Ones(scores.index.size(), model.get_node_count());
  for (int aggregate = model.get_root(); aggregate >= model.indicator_count; --aggregate) {
    for (const int child : model.list_children(aggregate)) {
      signs.col(child) = signs.col(aggregate) * (model.nodes[child].weight > 0 ? 1.0F : 0.0F);
    }
    if (model.nodes[aggregate].aggregation == IndexAggregation::kAmpi)
      apply_ampi_slopes(model, scores, aggregate, signs);
  }
  return (signs.leftCols(model.indicator_count) < 0).rowwise().any().count();
}

}  // namespace indicarta
