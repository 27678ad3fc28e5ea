#include <algorithm>
#include <cmath>

#include "core/report/layout.h"
#include "core/report/map/drawing.h"

namespace indicarta::report {
namespace {

/// In a vector map of more units, their borders would obscure their fill colors.
constexpr Index kMaxOutlinedUnitCount = 12'000;

/// Returns the width of points and lines in pixels. It grows with the mean spacing of the units on the map.
double choose_stroke_width(const Shapes& shapes, Point map_size) {
  const double spacing = std::sqrt(map_size.x * map_size.y / static_cast<double>(shapes.get_unit_count()));
  return shapes.kind == ShapeKind::kLines ? std::clamp(spacing / 8, 0.8, 2.5) : std::clamp(spacing / 2, 1.2, 9.0);
}

/// Resamples a grid of `column_count` × `row_count` units, in row-major order, to the resolution of a map.
UnitRaster rasterize_grid(Index column_count, Index row_count, Point map_size) {
  UnitRaster raster{.column_count = static_cast<Index>(UnitRaster::kMaxCellsPerPixel * map_size.x),
                    .row_count = static_cast<Index>(UnitRaster::kMaxCellsPerPixel * map_size.y)};
  for (Index y = 0; y < raster.row_count; ++y) {
    const Index row = find_source_index(y, raster.row_count, row_count);
    for (Index x = 0; x < raster.column_count; ++x) {
      const Index column = find_source_index(x, raster.column_count, column_count);
      raster.cells.push_back(static_cast<int>(row * column_count + column));
    }
  }
  return raster;
}

}  // namespace

Basemap::Basemap(const Shapes& shapes, const Execution& execution) {
  if (shapes.points.empty()) return;
  const ProjectedLayer layer = project_layer(shapes, execution);
  Drawing drawing{.kind = shapes.kind,
                  .unit_count = shapes.get_unit_count(),
                  .size = layer.size,
                  .stroke_width = choose_stroke_width(shapes, layer.size)};
  drawing.raster = rasterize_layer(layer, drawing.stroke_width, execution);
  if (drawing.unit_count <= kMaxOutlinedUnitCount) drawing.outlines = make_outlines(layer, SizeBudget().max_map_bytes);
  drawing_ = std::make_shared<Drawing>(std::move(drawing));
}

Basemap::Basemap(const Box& extent, Index column_count, Index row_count, bool is_geographic) {
  const bool has_area = extent.get_width() > 0 && extent.get_height() > 0;
  if (column_count < 1 || row_count < 1 || !has_area) return;
  const double longitude_scale = is_geographic ? compute_longitude_scale(extent) : 1;
  const Point size = fit_map_size(extent.get_width() * longitude_scale, extent.get_height());
  drawing_ = std::make_shared<Drawing>(Drawing{
      .unit_count = column_count * row_count, .size = size, .raster = rasterize_grid(column_count, row_count, size)});
}

}  // namespace indicarta::report
