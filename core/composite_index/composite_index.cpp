#include "core/composite_index/composite_index.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <span>

#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/composite_index/aggregation.h"
#include "core/composite_index/classification.h"
#include "core/composite_index/error_code.h"
#include "core/composite_index/node_scoring.h"
#include "core/composite_index/scaling.h"
#include "core/composite_index/weights.h"
#include "core/stats/correlation.h"
#include "core/stats/quantile.h"

namespace indicarta {
namespace {

/// An aggregate whose range is below this fraction of its magnitude is constant up to rounding error.
constexpr double kConstantAggregateTolerance = 1e-12;

/// `min_range` is the largest range at which the values count as constant.
void validate_spread(const IndexNode& node, double min_range) {
  const NodeStatistics& statistics = node.statistics;
  if (!node.needs_spread()) return;
  if (statistics.max - statistics.min <= min_range) {
    throw InputError(CompositeIndexErrorCode::kUninformativeIndicator,
                     tr("%1 is constant: every value is %2.", node.description, statistics.min));
  }
  if (!std::isnormal(statistics.sd)) {
    throw InputError(
        tr("The variance of %1 overflows or underflows, since its values range from %2 to %3. Convert "
           "them to another unit of measurement.",
           node.description, statistics.min, statistics.max));
  }
}

/// Fits the imputation and the winsorization of one indicator, and imputes its values.
void fit_preprocessing(const IndexUnits& units, bool winsorize, int indicator, CompositeIndexFit& fit) {
  IndexNode& node = fit.model.nodes[indicator];
  const auto values = fit.scores.values.col(indicator);
  if (values.array().isNaN().all()) {
    throw InputError(CompositeIndexErrorCode::kUninformativeIndicator, tr("%1 has no values.", node.description));
  }
  if (fit.model.imputation != IndexImputation::kSkip) {
    node.median = compute_quantile(values, 0.5);
    node.group_values = make_imputer(fit.model, indicator, values, units).group_values;
  }
  impute_indicator(fit.model, units, indicator, fit.scores);
  if (winsorize) fit_winsor_limits(units.select_base_values(values), node);
}

void count_out_of_range_values(const IndexTree& tree, int indicator, IndexScores& scores) {
  const NodeStatistics& statistics = tree.nodes[indicator].statistics;
  const auto values = scores.values.col(indicator).array();
  scores.preprocessing_counts[indicator].out_of_range_count =
      (values < statistics.min || values > statistics.max).count();
}

void fit_indicator_scaling(const IndexUnits& units, int indicator, CompositeIndexFit& fit) {
  IndexNode& node = fit.model.nodes[indicator];
  const auto values = fit.scores.values.col(indicator);
  node.statistics = NodeScaler(fit.model, indicator)
                        .fit_and_scale(values, units.base_rows, fit.scores.node_scores.col(indicator),
                                       &fit.scores.preprocessing_counts[indicator].clamped_count);
  validate_spread(node, /*min_range=*/0);
  if (!units.base_rows.empty()) count_out_of_range_values(fit.model, indicator, fit.scores);
  fit.shape_statistics[indicator] = compute_skewness_kurtosis(values);
}

double compute_score_magnitude(const CompositeIndexFit& fit, int node);

/// Returns the magnitude to which the rounding error of the transformed value of `aggregate` is relative. It exceeds
/// the value where the children's scores cancel. The statistics of `aggregate` must be fitted.
double compute_value_magnitude(const CompositeIndexFit& fit, int aggregate) {
  const IndexNode& node = fit.model.nodes[aggregate];
  const double magnitude = std::max(std::abs(node.statistics.min), std::abs(node.statistics.max));
  if (node.transform == IndexTransform::kLog) return std::max(magnitude, 1.0);
  if (node.transform == IndexTransform::kLog1p || node.aggregation == IndexAggregation::kGeometric) return magnitude;
  const Aggregator aggregator(fit.model);
  double term_sum = 0;
  for (const int child : fit.model.list_children(aggregate)) {
    term_sum += aggregator.get_weight(aggregate, child) * compute_score_magnitude(fit, child);
  }
  return std::max(magnitude, term_sum);
}

/// Like compute_value_magnitude(), for the score of any node.
double compute_score_magnitude(const CompositeIndexFit& fit, int node) {
  const bool is_unscaled_aggregate =
      !fit.model.is_indicator(node) && fit.model.nodes[node].scaling == IndexScaling::kNone;
  return is_unscaled_aggregate ? compute_value_magnitude(fit, node)
                               : fit.scores.node_scores.col(node).cwiseAbs().maxCoeff();
}

/// Returns the correlations of the scores of `nodes` in the base rows.
Matrix correlate_scores(const std::vector<int>& nodes, const IndexUnits& units, const CompositeIndexFit& fit,
                        const Execution& execution) {
  const IndexScores& scores = fit.scores;
  Matrix columns(units.base_rows.empty() ? scores.node_scores.rows() : std::ssize(units.base_rows), std::ssize(nodes));
  execution.parallel_for(columns.cols(), [&](Index k, int) {
    auto column = columns.col(k);
    if (units.base_rows.empty()) {
      column = scores.node_scores.col(nodes[k]);
    } else {
      column = scores.node_scores.col(nodes[k])(units.base_rows);
    }
    // Unscaled scores may have any magnitude. Division by a power of two is exact.
    const double magnitude = compute_score_magnitude(fit, nodes[k]);
    if (std::isnormal(magnitude)) column *= std::ldexp(1.0, -std::ilogb(magnitude));
  });
  return compute_column_correlations(columns, execution);
}

/// Sets `fit.correlations`, before any aggregate is scored.
void correlate_indicators(const IndexUnits& units, CompositeIndexFit& fit, const Execution& execution) {
  const int count = fit.model.indicator_count;
  const bool has_unscaled_indicator =
      std::ranges::contains(std::span(fit.model.nodes).first(count), IndexScaling::kNone, &IndexNode::scaling);
  if (has_unscaled_indicator || fit.model.has_domains() || !units.base_rows.empty()) {
    fit.correlations = correlate_scores(make_index_range(count), units, fit, execution);
    return;
  }
  // Including the root's column avoids a copy of the others, which takes a quarter of the time of a fit.
  fit.scores.node_scores.col(count).setZero();
  fit.correlations = compute_column_correlations(fit.scores.node_scores, execution).topLeftCorner(count, count);
}

/// CSV files and spreadsheets store 15 significant digits. A weight with no more gives identical results when it is
/// read back from one.
double round_to_stored_digits(double weight) {
  const std::string text = format_significant(weight, std::numeric_limits<double>::digits10);
  std::from_chars(text.data(), text.data() + text.size(), weight);
  return weight;
}

/// Sets the weights, the loadings and the sibling correlations of the children of `aggregate`.
void fit_child_weights(const IndexUnits& units, int aggregate, CompositeIndexFit& fit, const Execution& execution) {
  CompositeIndexModel& model = fit.model;
  const std::vector<int> children = model.list_children(aggregate);
  const Matrix correlations = model.is_indicator(children.back()) ? Matrix(fit.correlations(children, children))
                                                                  : correlate_scores(children, units, fit, execution);
  const Vector loadings = compute_first_loadings(correlations);
  const auto has_weight = [&](int child) { return !std::isnan(model.nodes[child].weight); };
  const bool uses_loadings = model.weighting == IndexWeighting::kPca && std::ranges::none_of(children, has_weight);
  for (Index k = 0; k < std::ssize(children); ++k) {
    if (!has_weight(children[k]))
      model.nodes[children[k]].weight = uses_loadings ? round_to_stored_digits(loadings(k) * loadings(k)) : 1;
  }
  fit.loadings(children) = loadings;
  fit.sibling_correlations(children) = compute_rest_correlations(correlations);
}

void fit_aggregate(const IndexUnits& units, int aggregate, CompositeIndexFit& fit, const Execution& execution) {
  fit_child_weights(units, aggregate, fit, execution);
  const Vector values = compute_aggregate_values(fit.model, units, aggregate, fit.scores, execution);
  IndexNode& node = fit.model.nodes[aggregate];
  node.statistics =
      NodeScaler(fit.model, aggregate).fit_and_scale(values, units.base_rows, fit.scores.node_scores.col(aggregate));
  if (node.needs_spread()) validate_spread(node, kConstantAggregateTolerance * compute_value_magnitude(fit, aggregate));
}

void rank_index(const IndexUnits& units, IndexScores& scores) {
  scores.index = scores.node_scores.rightCols(1);
  if (!scores.index.allFinite())
    throw InputError(tr("The index overflows. Check the indicators' units of measurement."));
  scores.ranking.compute_ranks(scores.index);
  scores.ranks = rank_within_periods(scores.index, scores.ranking, units);
}

}  // namespace

CompositeIndexFit fit_composite_index(const Eigen::Ref<const RowMatrix>& values, const IndexUnits& units,
                                      const CompositeIndexOptions& options, const Execution& execution) {
  CompositeIndexFit fit;
  CompositeIndexModel& model = fit.model;
  IndexScores& scores = fit.scores;
  static_cast<IndexTree&>(model) = options.tree;
  model.imputation = options.imputation;
  model.weighting = options.weighting;
  model.high_is_bad = options.high_is_bad;
  if (options.imputation != IndexImputation::kSkip) model.imputation_groups = units.imputation_labels;
  model.nodes.back().weight = 1;
  fit.shape_statistics.resize(model.indicator_count);
  fit.loadings = Vector::Ones(model.get_node_count());
  fit.sibling_correlations = Vector::Zero(model.get_node_count());

  scores = initialize_scores(values, units, model, execution.with_progress_range(0, 0.1));
  execution.with_progress_range(0.1, 0.3).parallel_for(model.indicator_count, [&](Index j, int) {
    fit_preprocessing(units, options.winsorize, static_cast<int>(j), fit);
  });
  const Execution silent_execution = execution.without_progress();
  transform_indicators(model, units, scores, silent_execution);
  execution.with_progress_range(0.3, 0.7).parallel_for(
      model.indicator_count, [&](Index j, int) { fit_indicator_scaling(units, static_cast<int>(j), fit); });
  correlate_indicators(units, fit, silent_execution);
  for (int aggregate = model.indicator_count; aggregate < model.get_node_count(); ++aggregate) {
    fit_aggregate(units, aggregate, fit, silent_execution);
  }
  rank_index(units, scores);
  model.class_breaks = fit_class_breaks(scores.index, scores.ranking, units, options.class_count);
  scores.classes = scores.ranking.assign_classes(model.class_breaks);
  execution.report_progress(1);
  return fit;
}

IndexScores apply_composite_index(const Eigen::Ref<const RowMatrix>& values, const IndexUnits& units,
                                  const CompositeIndexModel& model, const Execution& execution) {
  IndexScores scores = initialize_scores(values, units, model, execution.with_progress_range(0, 0.1));
  const Execution silent_execution = execution.without_progress();
  silent_execution.parallel_for(model.indicator_count,
                                [&](Index j, int) { impute_indicator(model, units, static_cast<int>(j), scores); });
  transform_indicators(model, units, scores, silent_execution);
  execution.with_progress_range(0.1, 0.8).parallel_for(model.indicator_count, [&](Index task, int) {
    const int j = static_cast<int>(task);
    count_out_of_range_values(model, j, scores);
    scores.preprocessing_counts[j].clamped_count =
        NodeScaler(model, j).scale_values(model.nodes[j].statistics, scores.values.col(j), scores.node_scores.col(j));
  });
  for (int aggregate = model.indicator_count; aggregate < model.get_node_count(); ++aggregate) {
    const Vector aggregate_values = compute_aggregate_values(model, units, aggregate, scores, silent_execution);
    NodeScaler(model, aggregate)
        .scale_values(model.nodes[aggregate].statistics, aggregate_values, scores.node_scores.col(aggregate));
  }
  rank_index(units, scores);
  scores.classes = scores.ranking.assign_classes(model.class_breaks);
  execution.report_progress(1);
  return scores;
}

}  // namespace indicarta
