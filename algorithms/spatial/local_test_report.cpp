#include "algorithms/spatial/local_test_report.h"

#include <cmath>

#include "algorithms/common/map_builder.h"
#include "algorithms/common/neighbor_log.h"
#include "algorithms/common/table_format.h"
#include "algorithms/common/transform_summary.h"
#include "core/autocorrelation/replication_detector.h"
#include "core/base/text.h"
#include "core/stats/distributions.h"

namespace indicarta {
namespace {

/// Replaces the class's own color in the scatter plot, where nearly white points would be invisible.
constexpr Color kNotSignificantPointColor = 0xbbbbbb;

std::string describe_morans_i(const std::string& field, const MoranResult& moran, bool has_hubs) {
  if (std::isnan(moran.z)) return tr("Moran's I cannot be tested on this neighbor graph.");
  const std::string statistics = tr("Moran's I is %1, z = %2", format_fixed(moran.i, 3), format_fixed(moran.z, 2));
  if (has_hubs) return tr("The test of the whole layer is unreliable, because hubs can determine it (%1).", statistics);
  const double p_value = 2 * compute_normal_upper_tail(std::abs(moran.z));
  if (p_value > kSignificanceLevels[kMainLevelIndex]) {
    return tr("Over the whole layer, %1 has no significant spatial autocorrelation (%2).", field, statistics);
  }
  if (moran.z > 0) return tr("Over the whole layer, neighbors have similar values of %1 (%2).", field, statistics);
  return tr("Over the whole layer, neighbors have contrasting values of %1 (%2).", field, statistics);
}

std::string describe_false_positives(const LocalTestOptions& options, Index tested_count) {
  if (options.permutation_count == 0) {
    return tr(
        "The p-values assume normally distributed data. On skewed data, such as counts, many of these may be false "
        "positives: set PERMUTATIONS above 0.");
  }
  if (options.control_fdr) {
    return tr("This is corrected for multiple testing: at most about 5% of these are expected to be false positives.");
  }
  return tr(
      "This is not corrected for multiple testing: about %1 {1|feature|features} would be significant by chance alone.",
      tested_count / 20);
}

std::string describe_hubs(const RunContext& context, const std::vector<int>& hubs) {
  return tr(
      "%1 {1|feature is a hub|features are hubs}: %2. A hub, such as a road around parcels, is a main neighbor of so "
      "many features that its one value could make them all significant. The p-values and classes therefore use only "
      "the other values of each neighborhood. If a hub is not a unit of your study, filter it out.",
      hubs.size(), list_unit_names(context, hubs));
}

report::ScatterPlot make_moran_scatter_plot(const LocalTestInput& input, const report::MapPanel& class_panel,
                                            int not_significant_value) {
  const double mean = input.values.mean();
  report::ScatterPlot plot;
  plot.caption =
      tr("Each feature's value against the mean of its neighbors. A steeper trend means a higher Moran's I.");
  plot.x_axis.title = input.get_field_label();
  plot.x_axis.marker = report::Marker{mean, tr("Mean")};
  plot.y_axis.title = tr("Mean of the neighbors");
  plot.y_axis.marker = report::Marker{mean};
  plot.x = input.values;
  plot.y = compute_spatial_lag(input.values, input.graph);
  plot.classes = class_panel.values;
  plot.legend = class_panel.legend;
  plot.legend.classes[plot.legend.find_class(not_significant_value)].color = kNotSignificantPointColor;
  return plot;
}

report::Table make_moran_table(const MoranResult& moran) {
  return {.caption = tr("Moran's I with row-standardized weights, and its distribution under randomization."),
          .header = {tr("Moran's I"), tr("Expected value"), tr("Standard deviation"), "z"},
          .rows = {{format_table_cell(moran.i), format_table_cell(moran.expected),
                    format_table_cell(std::sqrt(moran.variance)), format_table_cell(moran.z)}}};
}

}  // namespace

std::vector<std::string> summarize_local_test(const RunContext& context, const LocalTestInput& input,
                                              const LocalTestResult& test, const std::string& counts,
                                              const std::string& missing_reason) {
  std::vector<std::string> summary;
  if (is_replicated_within_areas(input.values, input.graph)) {
    summary.push_back(
        tr("%1 is replicated within areas: many neighbors have the same value, as after a join from larger areas. Even "
           "noise then forms clusters, so the p-values are too small. Dissolve the layer to those areas, and test them "
           "instead.",
           input.get_field_label()));
  }
  const Index tested_count = test.p_values.array().isFinite().count();
  summary.push_back(counts + " " + describe_false_positives(input.options, tested_count));
  if (!test.hubs.empty()) summary.push_back(describe_hubs(context, test.hubs));
  summary.push_back(describe_morans_i(input.get_field_label(), input.moran, !test.hubs.empty()));
  const Index untested_count = test.p_values.size() - tested_count;
  if (untested_count > 0) summary.push_back(tr("Features without a result: %1. %2", untested_count, missing_reason));
  summary.append_range(summarize_dominant_values(context, input.values, input.dataset.labels));
  return summary;
}

report::Map make_class_map(const RunContext& context, const LocalTestInput& input, const report::MapPanel& class_panel,
                           const std::string& caption) {
  const report::MapPanel value_panel = make_quantile_panel(input.get_field_label(), input.values, Ramp::kSequential);
  return MapBuilder(context, input.dataset).make_map(caption, {class_panel, value_panel});
}

report::Paragraph describe_p_values(const LocalTestOptions& options, const LocalTestResult& test) {
  if (options.permutation_count == 0) {
    return {
        tr("The p-values come from the normal approximation. For skewed data they are too small: use permutations.")};
  }
  std::string text =
      test.randomization == Randomization::kTotal
          ? tr("The p-values are two-sided, and come from permutations of all values: those of a feature and its "
               "neighbors are sampled at random from the layer.")
          : tr("The p-values are two-sided, and come from conditional permutations: a feature keeps its value, and "
               "its neighbors are sampled at random from the other features.");
  text += " ";
  text += test.max_permutation_count > options.permutation_count
              ? tr("Each p-value uses at least %1 {1|permutation|permutations}, and at most %2.",
                   options.permutation_count, test.max_permutation_count)
              : tr("Each p-value uses %1 {1|permutation|permutations}.", options.permutation_count);
  if (test.has_tie_breaks) {
    text +=
        " " + tr("Many features have the same value, so the neighbors' neighbors break ties between neighborhoods.");
  }
  return {text};
}

std::vector<std::string> make_tested_unit_row(const RunContext& context, const LocalTestInput& input,
                                              const LocalTestResult& test, int unit, double statistic) {
  return {context.get_unit_name(unit), format_significant(input.values(unit)), format_fixed(statistic, 2),
          format_significant(test.p_values(unit), 2)};
}

report::Section make_moran_section(const LocalTestInput& input, const report::MapPanel& class_panel,
                                   int not_significant_value) {
  report::Section section{.title = tr("Spatial autocorrelation")};
  section.blocks.emplace_back(make_moran_scatter_plot(input, class_panel, not_significant_value));
  section.blocks.emplace_back(make_moran_table(input.moran));
  return section;
}

}  // namespace indicarta
