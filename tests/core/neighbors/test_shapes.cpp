#include "tests/core/neighbors/test_shapes.h"

#include <format>
#include <map>
#include <sstream>

#include "core/neighbors/contiguity.h"
#include "tests/support/samples.h"

namespace indicarta::testing {
namespace {

/// Returns the texts of `items`, separated by commas and in parentheses.
std::string format_list(const auto& items, const auto& format_item) {
  std::string text;
  for (const auto& item : items) text += (text.empty() ? "(" : ",") + format_item(item);
  return text + ")";
}

std::string format_ring(OpenRing ring) {
  ring.push_back(ring.front());
  return format_list(ring, [](Point point) { return std::format("{} {}", point.x, point.y); });
}

}  // namespace

std::string format_multipolygon(const std::vector<std::vector<OpenRing>>& parts) {
  return "MULTIPOLYGON " + format_list(parts, [](const auto& rings) { return format_list(rings, format_ring); });
}

WktList format_polygons(const std::vector<OpenRing>& shells) {
  WktList wkt(shells.size());
  std::ranges::transform(shells, wkt.begin(), format_polygon);
  return wkt;
}

Shapes make_shapes(const std::vector<OpenRing>& shells) {
  Shapes shapes;
  for (const OpenRing& shell : shells) {
    shapes.points.append_range(shell);
    shapes.end_path();
    shapes.end_unit();
  }
  return shapes;
}

OpenRing make_rectangle(double left, double bottom, double right, double top) {
  return {{left, bottom}, {right, bottom}, {right, top}, {left, top}};
}

OpenRing densify_ring(const OpenRing& ring, int piece_count) {
  OpenRing densified;
  for (std::size_t i = 0; i < ring.size(); ++i) {
    const Point start = ring[i];
    const Point end = ring[(i + 1) % ring.size()];
    for (int j = 0; j < piece_count; ++j) {
      densified.push_back(
          {start.x + (end.x - start.x) * j / piece_count, start.y + (end.y - start.y) * j / piece_count});
    }
  }
  return densified;
}

std::vector<OpenRing> make_grid_cells(int cells_per_side) {
  std::vector<OpenRing> cells;
  for (int y = 0; y < cells_per_side; ++y) {
    for (int x = 0; x < cells_per_side; ++x) cells.push_back(make_rectangle(x, y, x + 1, y + 1));
  }
  return cells;
}

std::vector<OpenRing> make_staggered_cells(int cells_per_side) {
  std::vector<OpenRing> cells = make_grid_cells(cells_per_side);
  for (int i = 0; i < std::ssize(cells); ++i) {
    const int row = i / cells_per_side;
    for (Point& point : cells[i]) point.x += 0.5 * (row % 2);
  }
  return cells;
}

std::string classify_contact(const Shapes& shapes, double tolerance) {
  const auto is_linked = [&](ContiguityRule rule) {
    return build_contiguity_graph(shapes, {.rule = rule, .tolerance = tolerance}).graph.has_link(0, 1);
  };
  if (is_linked(ContiguityRule::kRook)) return is_linked(ContiguityRule::kQueen) ? "rook" : "rook but not queen";
  return is_linked(ContiguityRule::kQueen) ? "queen" : "none";
}

Graph build_queen_grid_graph(int cells_per_side) {
  return build_contiguity_graph(make_shapes(make_grid_cells(cells_per_side))).graph;
}

Graph read_reference_graph(const std::string& layer, const std::string& column) {
  const Layer lists = read_sample(layer + "_neighbours.csv");
  const std::string& id_field = lists.fields.front();
  std::map<int, int> row_by_id;
  for (const int id : read_sample(layer + ".gpkg").get_integers(id_field)) row_by_id.emplace(id, row_by_id.size());
  const std::vector<int> ids = lists.get_integers(id_field);
  const std::vector<std::string> neighbor_lists = lists.get_texts(column);
  std::vector<std::vector<int>> neighbors_by_row(ids.size());
  for (std::size_t i = 0; i < ids.size(); ++i) {
    std::istringstream tokens(neighbor_lists[i]);
    for (int id = 0; tokens >> id;) neighbors_by_row[row_by_id.at(ids[i])].push_back(row_by_id.at(id));
  }
  Graph graph;
  for (auto& neighbors : neighbors_by_row) {
    std::ranges::sort(neighbors);
    graph.column_indices.append_range(neighbors);
    graph.row_offsets.push_back(graph.get_link_count());
  }
  return graph;
}

}  // namespace indicarta::testing
