#include "algorithms/common/map_builder.h"

#include "core/base/text.h"
#include "core/geometry/shape_selection.h"

namespace indicarta {

report::MapPanel make_quantile_panel(std::string title, Vector values, Ramp ramp, int class_count) {
  Legend legend = make_quantile_legend(values, ramp, class_count);
  return {.title = std::move(title), .values = std::move(values), .legend = std::move(legend)};
}

MapBuilder::MapBuilder(const RunContext& context, const Dataset& dataset)
    : skipped_count_(dataset.skipped_shapes.get_unit_count()) {
  const Execution execution = context.get_execution().without_progress();
  if (skipped_count_ == 0) {
    basemap_ = report::Basemap(dataset.shapes, execution);
    return;
  }
  Shapes shapes = dataset.shapes;
  append_shapes(shapes, dataset.skipped_shapes, make_index_range(skipped_count_));
  basemap_ = report::Basemap(shapes, execution);
}

MapBuilder::MapBuilder(const RunContext& context, const Dataset& dataset, std::vector<int> units)
    : units_(std::move(units)) {
  if (dataset.shapes.get_unit_count() == 0) return;
  Shapes shapes;
  append_shapes(shapes, dataset.shapes, units_);
  basemap_ = report::Basemap(shapes, context.get_execution().without_progress());
}

report::Map MapBuilder::make_map(const std::string& caption, std::vector<report::MapPanel> panels) const {
  for (report::MapPanel& panel : panels) {
    if (!units_.empty()) panel.values = panel.values(units_).eval();
    panel.values.conservativeResizeLike(Vector::Constant(panel.values.size() + skipped_count_, kMissing));
  }
  return {.caption = skipped_count_ == 0 ? caption : caption + " " + tr("Skipped rows are gray."),
          .basemap = basemap_,
          .panels = std::move(panels)};
}

}  // namespace indicarta
