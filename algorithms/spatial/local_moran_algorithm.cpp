#include <array>
#include <cmath>
#include <memory>

#include "algorithms/registry.h"
#include "algorithms/spatial/local_test_report.h"
#include "core/autocorrelation/local_moran.h"
#include "core/base/text.h"

namespace indicarta {
namespace {

/// The number of features that the table of extremes lists for each class.
constexpr Index kMaxListedPerLisaClass = 5;
constexpr int kNotSignificantValue = std::to_underlying(LisaClass::kNotSignificant);

/// The values of lisa_class, in the order of LisaClass.
constexpr std::array<const char*, 5> kLisaCodes = {"HH", "LL", "HL", "LH", "NS"};
/// The colors of GeoDa's cluster map, in the same order.
constexpr std::array<Color, 5> kLisaColors = {0xff0000, 0x0000ff, 0xf4ada8, 0xa7adf9, 0xeeeeee};

Legend make_lisa_legend() {
  const std::vector<std::string> labels = {tr("High-high cluster"), tr("Low-low cluster"), tr("High-low outlier"),
                                           tr("Low-high outlier"), tr("Not significant")};
  Legend legend = make_category_legend(labels, /*first_value=*/0);
  for (std::size_t i = 0; i < kLisaColors.size(); ++i) legend.classes[i].color = kLisaColors[i];
  return legend;
}

std::string describe_lisa_counts(const std::string& field, const LocalMoranResult& lisa) {
  return tr(
      "At 95% confidence, clusters of high values of %1 contain %2 of the %3 features tested, and clusters of low "
      "values contain %4. Outliers: %5 high among low neighbors, and %6 low among high neighbors.",
      field, lisa.count_units(LisaClass::kHighHigh), lisa.i.array().isFinite().count(),
      lisa.count_units(LisaClass::kLowLow), lisa.count_units(LisaClass::kHighLow),
      lisa.count_units(LisaClass::kLowHigh));
}

report::Table make_lisa_class_table(const LocalMoranResult& lisa, const Legend& legend) {
  report::Table table{.caption = tr("The number of features in each class, at 95% confidence."),
                      .header = {tr("Class"), "lisa_class", tr("Features")}};
  const double cutoff = lisa.test.p_value_cutoffs[kMainLevelIndex];
  if (cutoff > 0) {
    table.caption += " " + tr("A feature is significant if lisa_p is at most %1.", format_significant(cutoff, 3));
  }
  for (std::size_t i = 0; i < kLisaCodes.size(); ++i) {
    const Index unit_count = lisa.count_units(static_cast<LisaClass>(i));
    table.rows.push_back({legend.classes[i].label, kLisaCodes[i], std::to_string(unit_count)});
  }
  return table;
}

report::Table make_lisa_extremes_table(const RunContext& context, const LocalTestInput& input,
                                       const LocalMoranResult& lisa) {
  report::Table table{.caption = tr("The features of each significant class with the largest absolute lisa_i."),
                      .header = {tr("Feature"), input.get_field_label(), "lisa_i", "lisa_p", "lisa_class"}};
  for (int class_value = 0; class_value < kNotSignificantValue; ++class_value) {
    std::vector<int> units = make_index_range(input.values.size());
    std::erase_if(units, [&](int unit) { return lisa.classes(unit) != class_value; });
    std::ranges::stable_sort(units, std::greater(), [&](int unit) { return std::abs(lisa.i(unit)); });
    for (const int unit : units | std::views::take(kMaxListedPerLisaClass)) {
      table.rows.push_back(make_tested_unit_row(context, input, lisa.test, unit, lisa.i(unit)));
      table.rows.back().emplace_back(kLisaCodes[class_value]);
    }
  }
  return table;
}

std::vector<report::Section> make_local_moran_report(const RunContext& context, const LocalTestInput& input,
                                                     const LocalMoranResult& lisa) {
  const report::MapPanel class_panel{tr("Clusters and outliers"), lisa.classes, make_lisa_legend()};
  report::Section section{.title = class_panel.title};
  section.blocks.emplace_back(
      make_class_map(context, input, class_panel,
                     tr("A class gives a feature's own value and then the mean of its neighbors, each relative to the "
                        "layer's mean. A feature is significant if its neighbors are unusually high or low.")));
  section.blocks.emplace_back(make_lisa_class_table(lisa, class_panel.legend));
  section.blocks.emplace_back(describe_p_values(input.options, lisa.test));
  report::Table extremes_table = make_lisa_extremes_table(context, input, lisa);
  if (!extremes_table.rows.empty()) section.blocks.emplace_back(std::move(extremes_table));
  return {std::move(section), make_moran_section(input, class_panel, kNotSignificantValue)};
}

class LocalMoranAlgorithm final : public Algorithm {
  AlgorithmMetadata get_metadata() const override {
    return {
        .id = "localmoran",
        .name = tr("Clusters and outliers (local Moran)"),
        .group = ToolboxGroup::kSpatial,
        .tags = tr("lisa,local,moran,anselin,cluster,outlier,autocorrelation,geoda,fdr,permutation"),
        .summary = tr("Finds statistically significant spatial clusters, and features that contrast with their "
                      "neighbors."),
        .help = {tr("Each feature's value and the mean of its neighbors are compared with the mean of the whole layer. "
                    "Use rates rather than counts, which mostly reflect population size."),
                 tr("New fields: lisa_i (above 0 if a feature resembles its neighbors), lisa_p (two-sided) and "
                    "lisa_class, at 95% confidence: HH and LL for a cluster of high or low values, HL for a high value "
                    "among low neighbors, LH for the reverse, and otherwise NS. They are NULL for a feature without "
                    "neighbors.")},
        .output_title = tr("Clusters and outliers"),
        .needs_geometry = true};
  }

  AlgorithmResult execute(RunContext& context) const override {
    const LocalTestInput input = local_test_.read_input(context, field_, kSignificanceLevels[kMainLevelIndex]);
    const LocalMoranResult lisa =
        compute_local_moran(input.values, input.graph, input.options, context.get_execution());

    AlgorithmResult result;
    const std::string counts = describe_lisa_counts(input.get_field_label(), lisa);
    result.summary = summarize_local_test(context, input, lisa.test, counts, tr("They have no neighbors."));
    result.columns.push_back({.name = "lisa_i", .values = lisa.i});
    result.columns.push_back({.name = "lisa_p", .values = lisa.test.p_values});
    result.columns.push_back({.name = "lisa_class",
                              .values = lisa.classes,
                              .type = ColumnType::kText,
                              .levels = {kLisaCodes.begin(), kLisaCodes.end()}});
    result.style = {.column = "lisa_class", .legend = make_lisa_legend()};
    result.citations = {
        "Anselin, L. (1995). Local indicators of spatial association—LISA. Geographical Analysis 27, 93–115."};
    if (context.is_report_requested()) result.report_sections = make_local_moran_report(context, input, lisa);
    return result;
  }

  TestedFieldParameter field_{*this};
  LocalTestParameters local_test_{*this};
};

}  // namespace

std::unique_ptr<Algorithm> make_local_moran_algorithm() { return std::make_unique<LocalMoranAlgorithm>(); }

}  // namespace indicarta
