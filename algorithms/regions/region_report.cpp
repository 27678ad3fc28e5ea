#include "algorithms/regions/region_report.h"

#include <algorithm>
#include <cmath>

#include "algorithms/common/group_report.h"
#include "algorithms/common/map_builder.h"
#include "algorithms/common/truncated_list.h"
#include "algorithms/regions/region_outputs.h"
#include "core/base/text.h"

namespace indicarta {
namespace {

/// Totals are compared with MIN_BOUND, so they keep more digits than other figures.
constexpr int kTotalDigitCount = 7;

std::string describe_sizes(const RegionRun& run) {
  const auto [min_size, max_size] = std::ranges::minmax(run.get_partition().count_group_sizes());
  if (run.get_region_count() == 1) return tr("There is one region, of %1 units.", max_size);
  return tr(
      "There are %1 regions, of %2 to %3 units. They account for %4 of their units' variance, and differ most in "
      "\"%5\".",
      run.get_region_count(), min_size, max_size, format_percent(run.anova.compute_explained_share()),
      run.dataset.labels[run.anova.rank_variables().front()]);
}

std::string describe_totals(const RegionRun& run) {
  const auto format_total = [](double total) { return format_significant(total, kTotalDigitCount); };
  const bool is_single = run.get_region_count() == 1;
  std::string text = is_single ? tr("Its total of \"%1\" is %2.", run.bound_field, format_total(run.totals(0)))
                               : tr("Their totals of \"%1\" range from %2 to %3.", run.bound_field,
                                    format_total(run.totals.minCoeff()), format_total(run.totals.maxCoeff()));
  if (run.options.min_bound == 0) return text;
  text +=
      " " + tr("{2|It|Each} reaches the minimum of %1.", format_total(run.options.min_bound), run.get_region_count());
  if (run.options.region_count) return text;
  const int max_count = run.regions.max_region_count;
  if (run.get_region_count() == max_count) return text + " " + tr("These units allow no more regions.");
  return text + " " + tr("The search made as many regions as it could; these units allow at most %1.", max_count);
}

/// Returns the table of the disconnected parts that joined a region, which names each by one of its units.
report::Table make_bridge_table(const RunContext& context, const RegionRun& run) {
  report::Table table{.caption = tr("Each of these parts is linked to the nearest unit outside it, and the region is "
                                    "connected only through that link."),
                      .header = {tr("Part that contains"), tr("Linked to"), tr("Region")}};
  for (const auto& [unit, joined_unit] : run.regions.bridges) {
    table.rows.push_back({context.get_unit_name(unit), context.get_unit_name(joined_unit),
                          std::to_string(run.get_partition().labels[unit] + 1)});
  }
  return table;
}

std::string describe_connectivity(const RunContext& context, const RegionRun& run) {
  constexpr std::size_t kMaxListedBridgeCount = 20;
  const auto& bridges = run.regions.bridges;
  const auto describe_bridge = [&](const std::pair<int, int>& bridge) {
    return tr("%1 to region %2", context.get_unit_name(bridge.first), run.get_partition().labels[bridge.first] + 1);
  };
  std::string text = bridges.empty()
                         ? tr("Every region is connected.")
                         : tr("Every region is connected, except for %1 {1|island or other disconnected part|islands "
                              "or other disconnected parts} that joined the nearest region: %2.",
                              bridges.size(), join_descriptions(bridges, kMaxListedBridgeCount, describe_bridge));
  if (!run.has_contiguity_graph) {
    text +=
        " " + tr("Neighbors need not touch in this run, so a connected region can have separate pieces on the map.");
  }
  if (2 * std::ssize(bridges) > run.dataset.get_unit_count()) {
    text += " " + tr("Most units are islands, so distances determined the regions more than the indicators did.");
  }
  return text;
}

report::Section make_region_map_section(const RunContext& context, const RegionRun& run) {
  const MapBuilder map_builder(context, run.dataset);
  report::Section section{.title = tr("Map")};
  if (run.get_region_count() <= kMaxDisplayedGroups) {
    const report::MapPanel panel = make_group_panel(tr("Regions"), run.get_partition(), make_region_names(run));
    section.blocks.emplace_back(
        map_builder.make_map(tr("The regions, numbered in descending order of their number of units."), {panel}));
  } else {
    section.blocks.emplace_back(map_builder.make_map(tr("The regions. The colors only tell neighboring regions apart."),
                                                     {make_color_panel(run)}));
  }
  return section;
}

report::Table make_region_list(const RegionRun& run) {
  const bool has_totals = !run.bound_field.empty();
  report::Table table{.caption = tr("The distinctive indicator is the one whose mean in the region lies farthest from "
                                    "that of the whole layer, in standard deviations."),
                      .header = {tr("Region"), tr("Units")}};
  if (has_totals) table.header.push_back(tr("Total of %1", run.bound_field));
  table.header.append_range(std::vector{tr("Distinctive indicator"), tr("Deviation")});
  const std::vector<Index> sizes = run.get_partition().count_group_sizes();
  const RowMatrix deviations = fit_scaling(run.dataset.values).scale_values(run.means);
  for (int region = 0; region < run.get_region_count(); ++region) {
    Index variable = 0;
    deviations.row(region).cwiseAbs().maxCoeff(&variable);
    std::vector<std::string> row = {std::to_string(region + 1), std::to_string(sizes[region])};
    if (has_totals) row.push_back(format_significant(run.totals(region), kTotalDigitCount));
    row.push_back(run.dataset.labels[variable]);
    row.push_back(format_fixed(deviations(region, variable), 2));
    table.rows.push_back(std::move(row));
  }
  return table;
}

report::Block make_totals_chart(const RegionRun& run) {
  const std::string caption = tr("The regions' totals of \"%1\".", run.bound_field);
  report::Axis axis{.title = run.bound_field};
  if (run.options.min_bound > 0) axis.marker = report::Marker{run.options.min_bound, tr("Minimum")};
  if (run.get_region_count() > kMaxDisplayedGroups) {
    return report::Histogram{.caption = caption, .axis = axis, .count_title = tr("Regions"), .values = run.totals};
  }
  report::BarChart chart{.caption = caption, .axis = axis, .labels = make_region_names(run), .values = run.totals};
  chart.colors.resize(run.get_region_count());
  for (int region = 0; region < run.get_region_count(); ++region) chart.colors[region] = get_category_color(region);
  return chart;
}

report::BarChart make_explained_chart(const RegionRun& run) {
  const std::vector<int> variables = run.anova.rank_variables();
  report::BarChart chart{.caption = tr("The share of each indicator's variance that lies between the regions."),
                         .axis = {.title = tr("Variance explained"), .percent = true},
                         .labels = std::vector<std::string>(variables.size()),
                         .values = Vector(variables.size())};
  for (Index i = 0; i < std::ssize(variables); ++i) {
    chart.labels[i] = run.dataset.labels[variables[i]];
    chart.values(i) = run.anova.compute_row(variables[i]).explained_share;
  }
  return chart;
}

}  // namespace

std::vector<std::string> summarize_region_run(const RunContext& context, const RegionRun& run) {
  std::vector<std::string> summary = {describe_sizes(run)};
  if (!run.bound_field.empty()) summary.front() += " " + describe_totals(run);
  if (const Index skipped_count = run.dataset.input_row_count - run.dataset.get_unit_count(); skipped_count > 0) {
    summary.front() += " " + tr("%1 skipped {1|row is|rows are} in no region and in no total. To include rows with "
                                "missing indicators, set MISSING=neighbors.",
                                skipped_count);
  }
  summary.push_back(describe_connectivity(context, run));
  if (run.get_region_count() > 1 && run.get_region_count() < run.dataset.get_unit_count()) {
    summary.push_back(
        tr("Many divisions fit almost equally well, so another SEED may draw other boundaries. Rely on those that "
           "several seeds share."));
  }
  return summary;
}

std::vector<report::Section> make_region_sections(const RunContext& context, const RegionRun& run) {
  std::vector<report::Section> sections = {make_region_map_section(context, run)};
  if (!run.bound_field.empty()) sections.push_back({.title = tr("Totals"), .blocks = {make_totals_chart(run)}});
  if (run.get_region_count() > 1) {
    sections.push_back({.title = tr("Which indicators separate the regions"), .blocks = {make_explained_chart(run)}});
  }
  if (run.get_region_count() <= kMaxDisplayedGroups) {
    sections.push_back({.title = tr("Region profiles"),
                        .blocks = make_group_profile(run.dataset, run.get_partition(), make_region_names(run))});
  }
  if (!run.regions.bridges.empty()) {
    sections.push_back({.title = tr("Disconnected parts"), .blocks = {make_bridge_table(context, run)}});
  }
  sections.push_back({.title = tr("All regions"), .blocks = {make_region_list(run)}});
  return sections;
}

}  // namespace indicarta
