#include <cmath>

#include "core/report/document.h"
#include "tests/bench/export.h"

namespace {

using namespace indicarta;

Shapes loaded_shapes;

}  // namespace

/// Stores one polygon for each unit for render_map(), and returns the total number of vertices.
///
/// `coordinates` holds interleaved x and y. The closed ring of unit i has the vertices from `ring_offsets[i]` up to
/// `ring_offsets[i + 1]`. Each edge is divided into `segments_per_edge` segments.
BENCH_EXPORT double load_rings(const double* coordinates, const std::int64_t* ring_offsets, std::int64_t unit_count,
                               std::int64_t segments_per_edge) {
  const auto get_vertex = [&](Index i) { return Point{coordinates[2 * i], coordinates[2 * i + 1]}; };
  loaded_shapes = {};
  loaded_shapes.points.reserve(ring_offsets[unit_count] * segments_per_edge);
  for (Index unit = 0; unit < unit_count; ++unit) {
    for (Index i = ring_offsets[unit]; i + 1 < ring_offsets[unit + 1]; ++i) {
      const Point start = get_vertex(i);
      const Point end = get_vertex(i + 1);
      for (Index segment = 0; segment < segments_per_edge; ++segment) {
        const double fraction = static_cast<double>(segment) / static_cast<double>(segments_per_edge);
        loaded_shapes.points.push_back({std::lerp(start.x, end.x, fraction), std::lerp(start.y, end.y, fraction)});
      }
    }
    loaded_shapes.end_path();
    loaded_shapes.end_unit();
  }
  return static_cast<double>(loaded_shapes.points.size());
}

/// Renders a report with one map of `values`, which has an element for each loaded unit. Returns its size in bytes.
BENCH_EXPORT double render_map(const double* values, std::int64_t thread_count) {
  const Vector unit_values = Eigen::Map<const Vector>(values, loaded_shapes.get_unit_count());
  const report::Basemap basemap(loaded_shapes, Execution(static_cast<int>(thread_count)));
  const report::Map map{
      .basemap = basemap,
      .panels = {{.values = unit_values, .legend = make_quantile_legend(unit_values, Ramp::kSequential)}}};
  return static_cast<double>(report::render_html({.sections = {{.blocks = {map}}}}).size());
}
