#include "core/report/map/rasterizer.h"

#include <algorithm>
#include <cmath>

namespace indicarta::report {
namespace {

/// A scanline rasterizer that writes unit indices. All vertices must lie within the raster.
class Rasterizer {
 public:
  Rasterizer(UnitRaster& raster, double cells_per_pixel, double stroke_width)
      : raster_(raster),
        cells_per_pixel_(cells_per_pixel),
        stroke_radius_(std::max(stroke_width * cells_per_pixel / 2, kMinStrokeRadius)),
        crossings_(raster.row_count) {}

  /// Writes `cell_value` to the cells that unit `unit` of `block` covers.
  void draw_unit(const Shapes& block, Index unit, int cell_value) {
    cell_value_ = cell_value;
    const Index end_path = block.unit_offsets[unit + 1];
    Index path = block.unit_offsets[unit];
    while (path < end_path) {
      Index next_path = path + 1;
      if (block.kind == ShapeKind::kPolygons) {
        while (next_path < end_path && block.is_hole[next_path]) ++next_path;
        fill_polygon(block, path, next_path);
      } else if (block.kind == ShapeKind::kLines) {
        stroke_line(block.get_path(path));
      } else {
        for (const Point point : block.get_path(path)) fill_disk(convert_to_cells(point));
      }
      path = next_path;
    }
  }

 private:
  /// This exceeds half the diagonal of a cell, so every disk covers the center of at least one.
  static constexpr double kMinStrokeRadius = 0.75;

  /// The rows [`begin`, `end`).
  struct RowRange {
    Index begin = 0;
    Index end = 0;
  };

  [[nodiscard]] Point convert_to_cells(Point point) const {
    return {point.x * cells_per_pixel_, point.y * cells_per_pixel_};
  }
  /// Returns the first row or column whose center is at or after `coordinate`.
  static Index find_first_cell(double coordinate) { return static_cast<Index>(std::ceil(coordinate - 0.5)); }

  /// Fills the cells [`begin_column`, `end_column`) of `row`, clipped to the raster. Returns whether there were any.
  bool fill_span(Index row, Index begin_column, Index end_column) {
    begin_column = std::max<Index>(begin_column, 0);
    end_column = std::min(end_column, raster_.column_count);
    if (row < 0 || row >= raster_.row_count || begin_column >= end_column) return false;
    std::fill_n(&raster_.cells[row * raster_.column_count + begin_column], end_column - begin_column, cell_value_);
    return true;
  }

  void fill_disk(Point center) {
    const double radius = stroke_radius_;
    for (Index row = find_first_cell(center.y - radius); row < find_first_cell(center.y + radius); ++row) {
      const double dy = static_cast<double>(row) + 0.5 - center.y;
      const double half_width = std::sqrt(std::max(0.0, radius * radius - dy * dy));
      fill_span(row, find_first_cell(center.x - half_width), find_first_cell(center.x + half_width));
    }
  }

  /// Fills disks along `line`, less than one cell apart in x and in y.
  void stroke_line(std::span<const Point> line) {
    fill_disk(convert_to_cells(line[0]));
    for (std::size_t i = 1; i < line.size(); ++i) {
      const Point start = convert_to_cells(line[i - 1]);
      const Point end = convert_to_cells(line[i]);
      const double dx = end.x - start.x;
      const double dy = end.y - start.y;
      const int step_count = static_cast<int>(std::max(std::abs(dx), std::abs(dy))) + 1;
      for (int step = 1; step <= step_count; ++step) {
        fill_disk({start.x + dx * step / step_count, start.y + dy * step / step_count});
      }
    }
  }

  /// Fills the polygon whose shell and holes are the paths [`shell_path`, `end_path`), by the even-odd rule at the
  /// centers of the cells.
  void fill_polygon(const Shapes& block, Index shell_path, Index end_path) {
    RowRange rows{.begin = raster_.row_count, .end = 0};
    for (Index path = shell_path; path < end_path; ++path) add_crossings(block.get_path(path), rows);
    bool has_filled_cells = false;
    for (Index row = rows.begin; row < rows.end; ++row) has_filled_cells |= fill_between_crossings(row);
    if (has_filled_cells) return;
    // A polygon that covers no center is shown in the cell of its first vertex, unless another unit has that cell.
    const Point vertex = convert_to_cells(block.get_path(shell_path)[0]);
    const Index column = std::clamp<Index>(static_cast<Index>(vertex.x), 0, raster_.column_count - 1);
    const Index row = std::clamp<Index>(static_cast<Index>(vertex.y), 0, raster_.row_count - 1);
    int& cell = raster_.cells[row * raster_.column_count + column];
    if (cell == UnitRaster::kEmpty) cell = cell_value_;
  }

  /// Records where the edges of `ring` cross each scanline, and expands `rows` to include those scanlines.
  void add_crossings(std::span<const Point> ring, RowRange& rows) {
    for (std::size_t i = 1; i < ring.size(); ++i) {
      // Every edge is traced from its upper end, so two polygons that share it get identical crossings.
      Point upper = convert_to_cells(ring[i - 1]);
      Point lower = convert_to_cells(ring[i]);
      if (upper.y > lower.y) std::swap(upper, lower);
      const Index begin_row = std::max<Index>(find_first_cell(upper.y), 0);
      const Index end_row = std::min(find_first_cell(lower.y), raster_.row_count);
      if (begin_row >= end_row) continue;
      const double slope = (lower.x - upper.x) / (lower.y - upper.y);
      for (Index row = begin_row; row < end_row; ++row) {
        crossings_[row].push_back(find_first_cell(upper.x + (static_cast<double>(row) + 0.5 - upper.y) * slope));
      }
      rows.begin = std::min(rows.begin, begin_row);
      rows.end = std::max(rows.end, end_row);
    }
  }

  /// Fills `row` between successive pairs of its crossings, and clears them. Returns whether it filled any cell.
  bool fill_between_crossings(Index row) {
    std::vector<Index>& columns = crossings_[row];
    bool has_filled_cells = false;
    if (columns.size() == 2) {
      // This is the most frequent case, and needs no sort.
      has_filled_cells = fill_span(row, std::min(columns[0], columns[1]), std::max(columns[0], columns[1]));
    } else {
      std::ranges::sort(columns);
      for (std::size_t i = 1; i < columns.size(); i += 2) {
        has_filled_cells |= fill_span(row, columns[i - 1], columns[i]);
      }
    }
    columns.clear();
    return has_filled_cells;
  }

  UnitRaster& raster_;
  double cells_per_pixel_;
  /// It is in cells.
  double stroke_radius_;
  int cell_value_ = 0;
  /// For each row, the columns at which the edges of the current polygon cross it.
  std::vector<std::vector<Index>> crossings_;
};

/// Updates the empty cells that are adjacent to a unit.
///
/// A cell between two units is a crack that vertex decimation left, and is given to one of them. Any other becomes
/// UnitRaster::kBoundary, which separates light colors from the background.
void close_cracks_and_mark_boundary(UnitRaster& raster) {
  const std::vector<int>& cells = raster.cells;
  const Index column_count = raster.column_count;
  std::vector<std::pair<Index, int>> updates;
  for (Index i = column_count; i < std::ssize(cells) - column_count; ++i) {
    if (cells[i] != UnitRaster::kEmpty) continue;
    const int left = cells[i - 1];
    const int right = cells[i + 1];
    const int above = cells[i - column_count];
    const int below = cells[i + column_count];
    const bool has_adjacent_unit = std::max(std::max(left, right), std::max(above, below)) >= 0;
    if (!has_adjacent_unit) continue;
    if (left >= 0 && right >= 0) {
      updates.emplace_back(i, left);
    } else if (above >= 0 && below >= 0) {
      updates.emplace_back(i, above);
    } else {
      updates.emplace_back(i, UnitRaster::kBoundary);
    }
  }
  for (const auto& [index, value] : updates) raster.cells[index] = value;
}

/// Returns the resolution of the raster. The time to fill it is proportional to `overdraw` times the square of the
/// resolution, so a layer whose units overlap heavily gets a lower one.
double choose_cells_per_pixel(double overdraw) {
  constexpr double kMinCellsPerPixel = 0.25;
  return std::clamp(40 / std::sqrt(overdraw), kMinCellsPerPixel, UnitRaster::kMaxCellsPerPixel);
}

}  // namespace

UnitRaster rasterize_layer(const ProjectedLayer& layer, double stroke_width, const Execution& execution) {
  constexpr Index kUnitsPerBlock = ProjectedLayer::kUnitsPerBlock;
  const double cells_per_pixel = choose_cells_per_pixel(layer.overdraw);
  UnitRaster raster{.column_count = static_cast<Index>(layer.size.x * cells_per_pixel),
                    .row_count = static_cast<Index>(layer.size.y * cells_per_pixel)};
  raster.cells.assign(raster.column_count * raster.row_count, UnitRaster::kEmpty);
  Rasterizer rasterizer(raster, cells_per_pixel, stroke_width);
  for (int size_class = std::ranges::max(layer.size_classes); size_class >= 0; --size_class) {
    for (int unit = 0; unit < std::ssize(layer.size_classes); ++unit) {
      if (unit % kUnitsPerBlock == 0) execution.throw_if_cancelled();
      if (layer.size_classes[unit] != size_class) continue;
      rasterizer.draw_unit(layer.blocks[unit / kUnitsPerBlock], unit % kUnitsPerBlock, unit);
    }
  }
  if (layer.blocks[0].kind == ShapeKind::kPolygons) close_cracks_and_mark_boundary(raster);
  return raster;
}

}  // namespace indicarta::report
