#pragma once

#include <string>
#include <vector>

#include "core/base/random.h"
#include "core/geometry/shapes.h"
#include "core/neighbors/graph.h"

/// Builds polygons and graphs for tests.
namespace indicarta::testing {

/// The vertices of a ring, without the repeated first one.
using OpenRing = std::vector<Point>;
/// The WKT of each unit of a layer.
using WktList = std::vector<std::string>;

/// Returns the WKT of a multipolygon at full precision. Each of `parts` is a shell followed by its holes.
[[nodiscard]] std::string format_multipolygon(const std::vector<std::vector<OpenRing>>& parts);
[[nodiscard]] inline std::string format_polygon(const OpenRing& shell) { return format_multipolygon({{shell}}); }
[[nodiscard]] WktList format_polygons(const std::vector<OpenRing>& shells);
/// Returns one unit for each of `shells`.
[[nodiscard]] Shapes make_shapes(const std::vector<OpenRing>& shells);

[[nodiscard]] OpenRing make_rectangle(double left, double bottom, double right, double top);
/// Splits each segment of `ring` into `piece_count` equal segments.
[[nodiscard]] OpenRing densify_ring(const OpenRing& ring, int piece_count);
/// Returns a square grid of unit squares in row-major order.
[[nodiscard]] std::vector<OpenRing> make_grid_cells(int cells_per_side);
/// The same grid with every other row shifted by half a cell, so that every junction is a T-junction.
[[nodiscard]] std::vector<OpenRing> make_staggered_cells(int cells_per_side);

/// Returns "rook" (which implies queen), "queen" or "none" for the first two units of `shapes`.
[[nodiscard]] std::string classify_contact(const Shapes& shapes, double tolerance);

/// Returns the queen graph of make_grid_cells().
[[nodiscard]] Graph build_queen_grid_graph(int cells_per_side);
/// Reads the graph in `column` of a sample layer's reference neighbor lists, in the order of the layer's rows.
[[nodiscard]] Graph read_reference_graph(const std::string& layer, const std::string& column);

}  // namespace indicarta::testing
