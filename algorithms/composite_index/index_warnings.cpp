#include "algorithms/composite_index/index_warnings.h"

#include <algorithm>
#include <cmath>

#include "algorithms/common/missing_values.h"
#include "core/base/text.h"
#include "core/composite_index/diagnostics.h"
#include "core/composite_index/scaling.h"

namespace indicarta {
namespace {

constexpr std::size_t kMaxListedVariables = 30;
/// A node contradicts its direction only below this correlation with its siblings, and beyond this many standard
/// errors. Weaker correlations are common among the distinct dimensions of an index.
constexpr double kMaxContraryCorrelation = -0.25;
constexpr double kMinContraryZScore = 2;
/// A weight below this fraction of an equal share is reported as negligible.
constexpr double kMinRelativeWeight = 0.1;

std::string format_variable_counts(const ScoredIndex& index, Index PreprocessingCounts::* count_member) {
  return format_variable_counts(index.dataset, index.scores.preprocessing_counts, count_member);
}

void warn_clamped_values(RunContext& context, const ScoredIndex& index) {
  // Returns the counts of the indicators whose scaling satisfies `predicate`.
  const auto format_counts_if = [&](bool (*predicate)(IndexScaling)) {
    std::vector<PreprocessingCounts> counts = index.scores.preprocessing_counts;
    for (std::size_t j = 0; j < counts.size(); ++j) {
      if (!predicate(index.model.nodes[j].scaling)) counts[j] = {};
    }
    return format_variable_counts(index.dataset, counts, &PreprocessingCounts::clamped_count);
  };
  if (const std::string counts = format_counts_if(is_rank_scaling); !counts.empty()) {
    context.log_warning(
        tr("Values outside the base layer's range count as its lowest or highest percentile: %1.", counts));
  }
  if (const std::string counts = format_counts_if([](IndexScaling scaling) { return scaling == IndexScaling::kAmpi; });
      !counts.empty()) {
    context.log_warning(
        tr("Values that differ from the base layer's mean, or the reference, by more than the range count as "
           "%1 or %2 on AMPI's scale: %3.",
           kMinAmpiValue, kMaxAmpiValue, counts));
  }
  if (const std::string counts =
          format_counts_if([](IndexScaling scaling) { return scaling == IndexScaling::kMinMax; });
      !counts.empty()) {
    context.log_warning(
        tr("Values worse than the base layer's worst count as 1, since a geometric mean needs positive values: %1.",
           counts));
  }
}

void warn_ampi_reversals(RunContext& context, const ScoredIndex& index) {
  const Index reversal_count = count_ampi_reversals(index.model, index.scores);
  if (reversal_count == 0) return;
  context.log_warning(
      tr("In %1 {1|row|rows}, one value is so far from the others that AMPI's penalty changes faster than the mean: a "
         "better value gives a worse index. Winsorization may prevent this, and the arithmetic and geometric means are "
         "always "
         "monotonic.",
         reversal_count));
}

void warn_contrary_indicators(RunContext& context, const ScoredIndex& index, const CompositeIndexFit& fit) {
  std::vector<std::string> items;
  for (int j = 0; j < fit.model.indicator_count; ++j) {
    if (!contradicts_direction(fit, j)) continue;
    items.push_back(tr("%1 (correlation %2)", index.dataset.names[j], format_fixed(fit.sibling_correlations(j), 2)));
  }
  if (items.empty()) return;
  context.log_warning(
      tr("These indicators contradict their declared direction, since they are low where the indicators that they are "
         "combined with are high: %1. They are used as declared, and so offset the others. Check INVERT or SPEC, and "
         "whether "
         "they belong in the index.",
         join_truncated(items, kMaxVariables)));
}

void warn_contrary_domains(RunContext& context, const CompositeIndexFit& fit) {
  std::vector<std::string> names;
  for (int node = fit.model.indicator_count; node < fit.model.get_root(); ++node) {
    if (contradicts_direction(fit, node)) names.push_back(fit.model.nodes[node].name);
  }
  if (names.empty()) return;
  context.log_warning(tr("These domains are low where the others are high, and so offset them: %1.",
                         join_truncated(names, kMaxVariables)));
}

void warn_negligible_weights(RunContext& context, const ScoredIndex& index) {
  const Index variable_count = index.model.indicator_count;
  const Vector weights = index.model.compute_overall_weights();
  std::vector<std::string> items;
  for (Index j = 0; j < variable_count; ++j) {
    const double weight = weights(j);
    if (weight * static_cast<double>(variable_count) >= kMinRelativeWeight) continue;
    items.push_back(tr("%1 (%2)", index.dataset.names[j], format_percent(weight)));
  }
  if (items.empty()) return;
  context.log_warning(
      tr("PCA gives these indicators almost no weight, since they are weakly correlated with the others: %1. If they "
         "should count, choose WEIGHTING=equal or custom.",
         join_truncated(items, kMaxListedVariables)));
}

/// Returns whether winsorization would change `values`. It changes nothing if the extreme values are tied.
bool can_winsorize(const Vector& values) {
  IndexNode node;
  fit_winsor_limits(values, node);
  return std::isfinite(node.lower_winsor_limit) || std::isfinite(node.upper_winsor_limit);
}

void warn_heavy_tails(RunContext& context, const ScoredIndex& index, const CompositeIndexFit& fit) {
  std::vector<std::string> winsorized_items;
  std::vector<std::string> winsorizable_items;
  std::vector<std::string> tied_items;
  for (Index j = 0; j < std::ssize(fit.shape_statistics); ++j) {
    const ShapeStatistics& shape = fit.shape_statistics[j];
    if (!shape.is_heavy_tailed() || fit.model.nodes[j].has_rank_scaling()) continue;
    const std::string item = tr("%1 (skewness %2)", index.dataset.names[j], format_fixed(shape.skewness, 1));
    if (index.scores.preprocessing_counts[j].winsorized_count > 0) {
      winsorized_items.push_back(item);
    } else {
      (can_winsorize(index.scores.values.col(j)) ? winsorizable_items : tied_items).push_back(item);
    }
  }
  const auto warn = [&](const std::string& message) {
    context.log_warning(message + " " +
                        tr("In SPEC, the column scaling overrides SCALING, and a count needs a denominator."));
  };
  if (!winsorized_items.empty()) {
    warn(
        tr("Even after winsorization, a few extreme values dominate these indicators: %1. SCALING=percentile removes "
           "their influence.",
           join_truncated(winsorized_items, kMaxListedVariables)));
  }
  if (!winsorizable_items.empty()) {
    warn(
        tr("A few extreme values dominate these indicators: %1. WINSORIZE limits up to %2 values of each, and "
           "SCALING=percentile removes their influence entirely.",
           join_truncated(winsorizable_items, kMaxListedVariables), kMaxWinsorizedCount));
  }
  if (!tied_items.empty()) {
    warn(
        tr("A few extreme values dominate these indicators: %1. Ties prevent winsorizing them, but "
           "SCALING=percentile limits their influence.",
           join_truncated(tied_items, kMaxListedVariables)));
  }
}

/// A share of clamped values this high suggests goalposts in another unit, or without the denominator.
void validate_goalpost_counts(RunContext& context, const ScoredIndex& index) {
  constexpr double kMaxClampedShare = 0.9;
  constexpr Index kMinRowCount = 10;
  const Index row_count = index.scores.index.size();
  for (int j = 0; row_count >= kMinRowCount && j < index.model.indicator_count; ++j) {
    const Index clamped_count = index.scores.preprocessing_counts[j].goalpost_count;
    if (static_cast<double>(clamped_count) <= kMaxClampedShare * static_cast<double>(row_count)) continue;
    context.stop_or_warn(
        tr("%1 of the %2 values of %3 are beyond its min or max, so it hardly distinguishes the units. "
           "Check that they have the unit of its values, after any denominator.",
           clamped_count, row_count, index.model.nodes[j].description));
  }
}

void warn_empty_classes(RunContext& context, const ScoredIndex& index) {
  std::vector<std::string> empty_classes;
  for (int k = 1; k <= index.model.get_class_count(); ++k) {
    if (!std::ranges::contains(index.scores.classes, k)) empty_classes.push_back(std::to_string(k));
  }
  if (empty_classes.empty()) return;
  context.log_warning(
      tr("These classes are empty: %1. There are too few units, many with the same index, or one with more than a "
         "class's share of POPULATION. Consider fewer CLASSES.",
         join_truncated(empty_classes)));
}

}  // namespace

bool contradicts_direction(const CompositeIndexFit& fit, int node) {
  const double correlation = fit.sibling_correlations(node);
  const double z_score = -correlation * std::sqrt(static_cast<double>(fit.scores.index.size()));
  return fit.loadings(node) < 0 && correlation < kMaxContraryCorrelation && z_score > kMinContraryZScore;
}

void log_scoring_notes(RunContext& context, const ScoredIndex& index) {
  warn_imputed_values(context, index.dataset, index.model.imputation, index.scores.imputed_counts,
                      index.scores.preprocessing_counts);
  const std::string winsorized_counts = format_variable_counts(index, &PreprocessingCounts::winsorized_count);
  if (!winsorized_counts.empty()) context.log_info(tr("Extreme values were winsorized: %1.", winsorized_counts));
  const std::string goalpost_counts = format_variable_counts(index, &PreprocessingCounts::goalpost_count);
  if (!goalpost_counts.empty())
    context.log_info(tr("Values beyond a goalpost count as that goalpost: %1.", goalpost_counts));
  const std::string out_of_range_counts = format_variable_counts(index, &PreprocessingCounts::out_of_range_count);
  if (!out_of_range_counts.empty()) {
    context.log_info(tr("Some values lie outside the range of the model's base layer: %1.", out_of_range_counts));
  }
  warn_clamped_values(context, index);
  warn_ampi_reversals(context, index);
}

void log_fit_warnings(RunContext& context, const ScoredIndex& index, const CompositeIndexFit& fit) {
  validate_goalpost_counts(context, index);
  warn_contrary_indicators(context, index, fit);
  warn_contrary_domains(context, fit);
  if (fit.model.weighting == IndexWeighting::kPca) warn_negligible_weights(context, index);
  warn_heavy_tails(context, index, fit);
  warn_empty_classes(context, index);
}

}  // namespace indicarta
