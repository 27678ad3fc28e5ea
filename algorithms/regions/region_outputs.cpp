#include "algorithms/regions/region_outputs.h"

#include <algorithm>

#include "algorithms/common/group_report.h"
#include "core/base/text.h"
#include "core/geometry/dissolve.h"

namespace indicarta {
namespace {

/// QGIS is slow with more categories than this, so the layer is then styled by color_id.
constexpr int kMaxStyledRegions = 1000;

Legend make_color_legend(const RegionRun& run) {
  std::vector<std::string> labels(std::ranges::max(run.color_indices) + 1);
  for (int color = 0; color < std::ssize(labels); ++color) labels[color] = tr("Color %1", color + 1);
  return make_category_legend(labels);
}

Style make_region_style(const RegionRun& run) {
  if (run.get_region_count() > kMaxStyledRegions) return {.column = "color_id", .legend = make_color_legend(run)};
  Legend legend = make_group_panel({}, run.get_partition(), make_region_names(run)).legend;
  if (run.get_region_count() > kMaxDisplayedGroups) {
    for (int region = 0; region < run.get_region_count(); ++region) {
      legend.classes[region].color = get_category_color(run.color_indices[region]);
    }
  }
  return {.column = "region", .legend = std::move(legend)};
}

/// Returns the field color_id of rows that belong to the given `regions`.
Column make_color_column(const RegionRun& run, std::vector<int> regions) {
  for (int& region : regions) region = run.color_indices[region] + 1;
  return make_integer_column("color_id", regions);
}

}  // namespace

std::vector<std::string> make_region_names(const RegionRun& run) {
  std::vector<std::string> names(run.get_region_count());
  for (int region = 0; region < std::ssize(names); ++region) names[region] = tr("Region %1", region + 1);
  return names;
}

report::MapPanel make_color_panel(const RegionRun& run) {
  // The colors have no meaning, and a report's legend omits classes without a label.
  const std::vector<std::string> labels(std::ranges::max(run.color_indices) + 1);
  return {.title = tr("Regions"),
          .values = make_color_column(run, run.get_partition().labels).values,
          .legend = make_category_legend(labels)};
}

void add_region_fields(AlgorithmResult& result, const RegionRun& run) {
  result.columns.push_back(make_label_column("region", run.get_partition()));
  result.columns.push_back(make_color_column(run, run.get_partition().labels));
  result.style = make_region_style(run);
}

Table make_region_table(const RegionRun& run, const Execution& execution) {
  const std::vector<int> regions = make_index_range(run.get_region_count());
  Table table;
  table.columns = {make_label_column("region", {regions, run.get_region_count()}), make_color_column(run, regions),
                   make_integer_column("size", run.get_partition().count_group_sizes())};
  if (!run.bound_field.empty()) table.columns.push_back({.name = "total", .values = run.totals});
  append_named_columns(table.columns, "mean_", run.dataset.names, run.means);
  table.shapes = dissolve_shapes(run.dataset.shapes, run.get_partition().list_group_members(), execution);
  table.style = make_region_style(run);
  return table;
}

}  // namespace indicarta
