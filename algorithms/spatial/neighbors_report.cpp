#include "algorithms/spatial/neighbors_report.h"

#include "algorithms/common/map_builder.h"
#include "core/base/rounding.h"
#include "core/base/text.h"
#include "core/stats/quantile.h"

namespace indicarta {
namespace {

/// The largest components get one color each, and the others share the last.
report::MapPanel make_component_panel(const Partition& components) {
  constexpr int kMaxColorCount = 7;
  std::vector<std::string> labels;
  for (int number = 1; number <= std::min(components.group_count, kMaxColorCount); ++number) {
    labels.push_back(tr("Part %1", number));
  }
  if (components.group_count > kMaxColorCount) {
    labels.back() = tr("Parts %1 to %2", kMaxColorCount, components.group_count);
  }
  return {tr("Connected parts"), make_label_column("", components).values.cwiseMin(kMaxColorCount),
          make_category_legend(labels)};
}

report::Table make_component_table(const RunContext& context, const Partition& components) {
  constexpr int kMaxRowCount = 50;
  report::Table table{.caption = tr("No link joins one part to another, and a part of one feature is an island. "
                                    "TOLERANCE closes gaps between polygons, and CONNECT_ISLANDS links all parts."),
                      .header = {tr("Part"), tr("Features"), tr("Example feature")}};
  const auto members_by_component = components.list_group_members();
  for (int component = 0; component < std::min(components.group_count, kMaxRowCount); ++component) {
    const auto& members = members_by_component[component];
    table.rows.push_back(
        {std::to_string(component + 1), std::to_string(members.size()), context.get_unit_name(members.front())});
  }
  if (components.group_count > kMaxRowCount) {
    table.caption += " " + tr("These are the largest %1 of %2.", kMaxRowCount, components.group_count);
  }
  return table;
}

report::BarChart make_degree_chart(const Vector& degrees, const Legend& legend) {
  report::BarChart chart{.caption = tr("The features by their number of neighbors."),
                         .axis = {.title = tr("Features"), .integer_ticks = true},
                         .values = Vector::Zero(std::ssize(legend.classes))};
  for (const LegendClass& legend_class : legend.classes) {
    chart.labels.push_back(legend_class.label);
    chart.colors.push_back(legend_class.color);
  }
  for (const double degree : degrees) chart.values(legend.find_class(degree)) += 1;
  return chart;
}

}  // namespace

GraphStatistics compute_graph_statistics(const Graph& graph) {
  GraphStatistics statistics;
  statistics.components = find_connected_components(graph);
  statistics.degrees.resize(graph.get_unit_count());
  for (int unit = 0; unit < graph.get_unit_count(); ++unit) {
    statistics.degrees(unit) = static_cast<double>(graph.get_degree(unit));
    if (graph.get_degree(unit) == 0) ++statistics.island_count;
    statistics.pair_count += std::ranges::count_if(
        graph.get_neighbors(unit), [&](int neighbor) { return unit < neighbor || !graph.has_link(neighbor, unit); });
  }
  return statistics;
}

std::vector<std::string> summarize_graph(const GraphStatistics& statistics) {
  const Vector& degrees = statistics.degrees;
  const Partition& components = statistics.components;
  return {tr("Pairs of neighbors: %1. A feature has from %2 to %3 {3|neighbor|neighbors}, and %4 on average.",
             statistics.pair_count, degrees.minCoeff(), degrees.maxCoeff(), format_fixed(degrees.mean(), 2)),
          components.group_count == 1
              ? tr("All features are connected.")
              : tr("The layer has %1 disconnected parts, and the largest contains %2 of its %3 features. Islands: %4.",
                   components.group_count, components.count_group_sizes()[0], degrees.size(), statistics.island_count)};
}

Legend make_degree_legend(const GraphStatistics& statistics) {
  // The classes are 1 to 2, 3 to 4, and so on, and the last is open-ended. They are wider if over a quarter of the
  // units would be in the last. Their bounds are halfway between integers, so that no value lies on one.
  constexpr int kClassCount = 5;
  const Vector& degrees = statistics.degrees;
  const double max_degree = degrees.maxCoeff();
  const double upper_quartile = compute_quantile(degrees, 0.75);
  const double class_width = std::max(2.0, round_up_to_nice_number(std::max(upper_quartile, 1.0) / (kClassCount - 1)));
  Legend legend{.categorical = false};
  if (statistics.island_count > 0) {
    legend.classes.push_back({0, 0.5, tr("None (island)"), get_ramp_color(Ramp::kDiverging, 1)});
  }
  for (int i = 0; i < kClassCount; ++i) {
    const double first_degree = class_width * i + 1;
    const double last_degree = i == kClassCount - 1 ? max_degree : class_width * (i + 1);
    if (((degrees.array() < first_degree) || (degrees.array() > last_degree)).all()) continue;
    const double label_min = std::max(first_degree, degrees.minCoeff());
    const double label_max = std::min(last_degree, max_degree);
    const std::string label =
        label_min == label_max ? format_significant(label_min) : tr("%1 to %2", label_min, label_max);
    legend.classes.push_back(
        {first_degree - 0.5, last_degree + 0.5, label, get_ramp_color(Ramp::kSequential, i / (kClassCount - 1.0))});
  }
  return legend;
}

std::vector<report::Section> make_graph_sections(const RunContext& context, const Dataset& dataset,
                                                 const GraphStatistics& statistics) {
  const bool is_disconnected = statistics.components.group_count > 1;
  const Legend legend = make_degree_legend(statistics);
  std::vector<report::MapPanel> panels = {{tr("Number of neighbors"), statistics.degrees, legend}};
  if (is_disconnected) panels.push_back(make_component_panel(statistics.components));
  const MapBuilder map_builder(context, dataset);
  const auto map = map_builder.make_map(tr("An interior feature with few neighbors may indicate a gap in the layer."),
                                        std::move(panels));
  std::vector<report::Section> sections = {{tr("Neighbors"), {map, make_degree_chart(statistics.degrees, legend)}}};
  if (is_disconnected) {
    sections.push_back({tr("Parts and islands"), {make_component_table(context, statistics.components)}});
  }
  return sections;
}

}  // namespace indicarta
