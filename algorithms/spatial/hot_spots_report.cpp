#include "algorithms/spatial/hot_spots_report.h"

#include <cmath>
#include <ranges>

#include "algorithms/spatial/local_test_report.h"
#include "core/base/text.h"

namespace indicarta {
namespace {

constexpr int kMaxBin = 3;
/// The summary counts the features in this bin and beyond it.
constexpr int kSummaryBin = kMainLevelIndex + 1;
/// The number of hot spots, and of cold spots, that the table of extremes lists.
constexpr Index kMaxListedExtremes = 5;

report::Table make_bin_table(const GetisOrdResult& hot_spots) {
  report::Table table{.caption = tr("The number of features in each class, and the p-value threshold of the class."),
                      .header = {tr("Class"), "gi_bin", tr("Features"), tr("gi_p at most")}};
  const Legend legend = make_hot_spot_legend();
  for (const LegendClass& legend_class : std::views::reverse(legend.classes)) {
    const int bin = static_cast<int>(legend_class.lower);
    const Index unit_count = (hot_spots.bins.array() == bin).count();
    const double cutoff = bin == 0 ? 0 : hot_spots.test.p_value_cutoffs[std::abs(bin) - 1];
    table.rows.push_back({legend_class.label, std::to_string(bin), std::to_string(unit_count),
                          cutoff > 0 ? format_significant(cutoff, 3) : ""});
  }
  return table;
}

/// Lists the most extreme hot spots and then the most extreme cold spots, in descending order of z.
report::Table make_extremes_table(const RunContext& context, const LocalTestInput& input,
                                  const GetisOrdResult& hot_spots) {
  std::vector<int> units = make_index_range(input.values.size());
  std::erase_if(units, [&](int unit) { return std::isnan(hot_spots.bins(unit)) || hot_spots.bins(unit) == 0; });
  std::ranges::stable_sort(units, std::greater(), [&](int unit) { return hot_spots.z(unit); });
  report::Table table{.caption = tr("The most extreme hot spots and cold spots."),
                      .header = {tr("Feature"), input.get_field_label(), "gi_z", "gi_p"}};
  for (Index i = 0; i < std::ssize(units); ++i) {
    const int unit = units[i];
    const Index rank_in_tail = hot_spots.z(unit) > 0 ? i : std::ssize(units) - 1 - i;
    if (rank_in_tail >= kMaxListedExtremes) continue;
    table.rows.push_back(make_tested_unit_row(context, input, hot_spots.test, unit, hot_spots.z(unit)));
  }
  return table;
}

}  // namespace

Legend make_hot_spot_legend() {
  const std::vector<std::string> labels = {tr("Cold spot, 99%"),  tr("Cold spot, 95%"), tr("Cold spot, 90%"),
                                           tr("Not significant"), tr("Hot spot, 90%"),  tr("Hot spot, 95%"),
                                           tr("Hot spot, 99%")};
  Legend legend = make_category_legend(labels, -kMaxBin);
  for (LegendClass& legend_class : legend.classes) {
    legend_class.color = get_ramp_color(Ramp::kDiverging, (legend_class.lower + kMaxBin) / (2 * kMaxBin));
  }
  return legend;
}

std::vector<std::string> summarize_hot_spots(const RunContext& context, const LocalTestInput& input,
                                             const GetisOrdResult& hot_spots) {
  const Index tested_count = hot_spots.z.array().isFinite().count();
  const Index hot_count = (hot_spots.bins.array() >= kSummaryBin).count();
  const Index cold_count = (hot_spots.bins.array() <= -kSummaryBin).count();
  const std::string counts =
      tr("At 95% confidence or more, hot spots of %1 contain %2 of the %3 features tested, and cold spots contain %4.",
         input.get_field_label(), hot_count, tested_count, cold_count);
  return summarize_local_test(
      context, input, hot_spots.test, counts,
      tr("They have no neighbors, all other features are their neighbors, or all other features have the same value."));
}

std::vector<report::Section> make_hot_spot_report(const RunContext& context, const LocalTestInput& input,
                                                  const GetisOrdResult& hot_spots) {
  const report::MapPanel bin_panel{tr("Hot and cold spots"), hot_spots.bins, make_hot_spot_legend()};
  report::Section section{.title = bin_panel.title};
  section.blocks.emplace_back(make_class_map(
      context, input, bin_panel,
      tr("A hot spot is a neighborhood of high values. The feature at its center need not have a high value itself.")));
  section.blocks.emplace_back(make_bin_table(hot_spots));
  section.blocks.emplace_back(describe_p_values(input.options, hot_spots.test));
  report::Table extremes_table = make_extremes_table(context, input, hot_spots);
  if (!extremes_table.rows.empty()) section.blocks.emplace_back(std::move(extremes_table));
  return {std::move(section), make_moran_section(input, bin_panel, /*not_significant_value=*/0)};
}

}  // namespace indicarta
