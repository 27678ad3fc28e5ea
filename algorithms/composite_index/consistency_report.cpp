#include "algorithms/composite_index/consistency_report.h"

#include <algorithm>
#include <cmath>

#include "algorithms/composite_index/index_warnings.h"
#include "core/base/text.h"
#include "core/composite_index/diagnostics.h"

namespace indicarta {
namespace {

/// These are the conventional minimums of Cronbach's alpha and of the Kaiser-Meyer-Olkin measure.
constexpr double kMinAcceptableAlpha = 0.7;
constexpr double kMinAcceptableKmo = 0.6;
/// Below this alpha, the summary advises checking the directions, if an indicator contradicts its own.
constexpr double kMinConsistentAlpha = 0.2;

std::string format_coefficient(double value) { return std::isnan(value) ? tr("undefined") : format_fixed(value, 2); }

std::vector<std::string> make_consistency_row(const std::string& name, const Matrix& correlations) {
  return {name, std::to_string(correlations.cols()), format_coefficient(compute_cronbach_alpha(correlations)),
          format_coefficient(compute_kmo(correlations))};
}

/// Returns the indicators below `aggregate`, at any depth.
std::vector<int> list_descendant_indicators(const IndexTree& tree, int aggregate) {
  std::vector<int> indicators = make_index_range(tree.indicator_count);
  std::erase_if(indicators, [&](int node) {
    while (node < aggregate) node = tree.nodes[node].parent;
    return node != aggregate;
  });
  return indicators;
}

report::Table make_consistency_table(const ScoredIndex& index, const CompositeIndexFit& fit) {
  report::Table table{
      .caption = tr("Cronbach's alpha shows how well the indicators measure one concept; %1 is the usual minimum. The "
                    "Kaiser-Meyer-Olkin measure (KMO) shows how suitable they are for PCA; %2 is the usual minimum. An "
                    "index that is meant to combine different concepts need not meet either.",
                    kMinAcceptableAlpha, kMinAcceptableKmo),
      .header = {tr("Indicators"), tr("Number"), tr("Cronbach's alpha"), tr("KMO")}};
  table.rows.push_back(make_consistency_row(tr("All"), fit.correlations));
  for (int aggregate = fit.model.indicator_count; aggregate < fit.model.get_root(); ++aggregate) {
    const std::vector<int> columns = list_descendant_indicators(fit.model, aggregate);
    if (columns.size() < 2) continue;
    table.rows.push_back(make_consistency_row(index.get_label(aggregate), fit.correlations(columns, columns)));
  }
  return table;
}

report::Table make_direction_table(const ScoredIndex& index, const CompositeIndexFit& fit) {
  report::Table table{.caption = fit.model.has_domains()
                                     ? tr("Each indicator's loading on the first principal component of its domain, "
                                          "and its correlation with the sum of the domain's other parts.")
                                     : tr("Each indicator's loading on the first principal component, and its "
                                          "correlation with the sum of the others."),
                      .header = {tr("Indicator"), tr("Loading"), tr("Correlation"), tr("Skewness"), tr("Direction")}};
  for (int j = 0; j < fit.model.indicator_count; ++j) {
    table.rows.push_back({index.get_label(j), format_fixed(fit.loadings(j), 2),
                          format_fixed(fit.sibling_correlations(j), 2),
                          format_fixed(fit.shape_statistics[j].skewness, 1),
                          contradicts_direction(fit, j) ? tr("opposite to declared") : tr("as declared")});
  }
  return table;
}

}  // namespace

std::string summarize_consistency(const CompositeIndexFit& fit) {
  const double alpha = compute_cronbach_alpha(fit.correlations);
  if (std::isnan(alpha))
    return tr("The indicators are constant, or cancel each other, so their agreement is undefined.");
  if (alpha >= kMinAcceptableAlpha) {
    return tr("The indicators largely agree with each other (Cronbach's alpha %1).", format_coefficient(alpha));
  }
  const auto is_contrary = [&](int j) { return contradicts_direction(fit, j); };
  if (alpha < kMinConsistentAlpha && std::ranges::any_of(make_index_range(fit.model.indicator_count), is_contrary)) {
    return tr(
        "The indicators do not agree with each other (Cronbach's alpha %1), so they partly cancel in the index. Check "
        "their directions (INVERT or SPEC).",
        format_coefficient(alpha));
  }
  return tr(
      "The indicators agree only weakly (Cronbach's alpha %1), so the index combines different concepts, and is "
      "sensitive to its weights.",
      format_coefficient(alpha));
}

report::Section make_index_consistency_section(const ScoredIndex& index, const CompositeIndexFit& fit) {
  const std::vector<std::string> names = index.list_indicator_labels();
  const report::HeatMap heat_map{
      .caption = tr("Correlations of the scaled indicators, after inversion. Two indicators with a negative "
                    "correlation offset each other in the index."),
      .rows = names,
      .columns = names,
      .values = fit.correlations,
      .limit = 1};
  return {.title = tr("Internal consistency"),
          .blocks = {heat_map, make_consistency_table(index, fit), make_direction_table(index, fit)}};
}

}  // namespace indicarta
