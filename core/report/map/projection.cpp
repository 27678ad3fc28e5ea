#include "core/report/map/projection.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>

#include "core/report/picture.h"

namespace indicarta::report {
namespace {

constexpr double kMaxMapHeight = 600;
/// The margin around the geometry, which keeps the widest stroke within the picture.
constexpr double kMargin = 6;

/// Adds 360° to a longitude that is west of `seam`.
Point unwrap_longitude(Point point, double seam) { return {point.x < seam ? point.x + 360 : point.x, point.y}; }

/// The transformation from the layer's coordinates to page coordinates.
struct PageTransform {
  double seam = 0;
  /// The center of the layer, in its own coordinates after unwrapping.
  Point center;
  /// The pixels per unit of x and of y. They are zero if the layer's extent is zero or not representable.
  Point scale;
  Point map_size;

  [[nodiscard]] Point transform_point(Point point) const {
    point = unwrap_longitude(point, seam);
    return {map_size.x / 2 + (point.x - center.x) * scale.x, map_size.y / 2 - (point.y - center.y) * scale.y};
  }
};

/// Accumulates the bounding box of a layer. For a geographic layer, it keeps one box for each candidate seam.
class MapExtent {
 public:
  explicit MapExtent(bool is_geographic) : is_geographic_(is_geographic) {}

  void expand_to_include(Point point) {
    for (int i = 0; i < get_seam_count(); ++i) boxes_[i].expand_to_include(unwrap_longitude(point, kSeams[i]));
  }
  void expand_to_include(const MapExtent& other) {
    for (int i = 0; i < get_seam_count(); ++i) boxes_[i].expand_to_include(other.boxes_[i]);
  }

  /// Returns the transformation that fits the extent into the largest map size.
  [[nodiscard]] PageTransform make_transform() const {
    constexpr double kMinSideLength = 20;
    const int seam_index = choose_seam_index();
    const Box& box = boxes_[seam_index];
    const double longitude_scale = is_geographic_ ? compute_longitude_scale(box) : 1;
    const double width = box.get_width() * longitude_scale;
    const double height = box.get_height();
    const double fitted_scale = std::min((kPageWidth - 2 * kMargin) / width, (kMaxMapHeight - 2 * kMargin) / height);
    const double scale = std::isfinite(fitted_scale) && fitted_scale > 0 ? fitted_scale : 0;
    const auto compute_side_length = [&](double length) {
      const double pixels = scale > 0 ? std::round(length * scale) : 0;
      return std::max(pixels, kMinSideLength) + 2 * kMargin;
    };
    // Halving each bound before the sum avoids overflow.
    return {.seam = kSeams[seam_index],
            .center = {box.low.x / 2 + box.high.x / 2, box.low.y / 2 + box.high.y / 2},
            .scale = {scale * longitude_scale, scale},
            .map_size = {compute_side_length(width), compute_side_length(height)}};
  }

 private:
  /// The first seam changes no coordinate. The second joins a layer with longitudes in [-180, 180] across the
  /// antimeridian, and the third joins one with longitudes in [0, 360] across the prime meridian.
  static constexpr std::array<double, 3> kSeams = {-std::numeric_limits<double>::infinity(), 0, 180};

  [[nodiscard]] int get_seam_count() const { return is_geographic_ ? static_cast<int>(kSeams.size()) : 1; }

  [[nodiscard]] int choose_seam_index() const {
    // A global layer has about the same width at every seam, and must keep its own. So a seam has to gain this much.
    constexpr double kMaxWidthRatio = 0.75;
    int best_index = 0;
    for (int i = 1; i < get_seam_count(); ++i) {
      if (boxes_[i].get_width() < kMaxWidthRatio * boxes_[best_index].get_width()) best_index = i;
    }
    return best_index;
  }

  bool is_geographic_;
  std::array<Box, kSeams.size()> boxes_;
};

/// Copies paths without their invisible detail, and without reading every vertex.
///
/// It samples the vertices at a stride, and bisects the interval between two samples only if they are far apart on the
/// page. Vertices are snapped to a subpixel grid, so that a vertex that neighbors share stays identical in both.
class VertexDecimator {
 public:
  /// `scale` is that of a PageTransform. The vertices are appended to `output`, in the layer's coordinates.
  VertexDecimator(Point scale, Index max_stride, Shapes& output)
      : scale_(scale.y > 0 ? scale : kFallbackScale), max_stride_(max_stride), output_(output) {}

  void append_path(std::span<const Point> path) {
    path_begin_ = output_.points.size();
    const Index last = std::ssize(path) - 1;
    const Index stride =
        output_.kind == ShapeKind::kPoints ? 1 : std::clamp<Index>(last / kMinSampleCount, 1, max_stride_);
    // Loading the samples in a separate loop lets their cache misses overlap.
    samples_.clear();
    for (Index i = 0; i < last + stride; i += stride) samples_.push_back(path[std::min(i, last)]);
    for (Index i = 0; i < std::ssize(samples_); ++i) {
      if (i > 0 && stride > 1) refine_interval(path, (i - 1) * stride, std::min(i * stride, last));
      append_vertex(samples_[i]);
    }
  }

 private:
  static constexpr double kSnapStepsPerPixel = 8;
  /// The vertices between two that are closer than this many pixels are skipped.
  static constexpr double kMinRefinedDistance = 1.25;
  /// The stride is reduced so that each path keeps this many samples, if it has enough vertices.
  static constexpr Index kMinSampleCount = 8;
  /// If the scale is unknown, this large one preserves nearly all vertices.
  static constexpr Point kFallbackScale = {1e12, 1e12};

  /// Appends the required vertices strictly between `path[first]` and `path[last]`.
  void refine_interval(std::span<const Point> path, Index first, Index last) {
    if (last - first < 2) return;
    const Point start = path[first];
    const Point end = path[last];
    const double distance = std::max(std::abs(start.x - end.x) * scale_.x, std::abs(start.y - end.y) * scale_.y);
    if (distance < kMinRefinedDistance) return;
    const Index middle = (first + last) / 2;
    refine_interval(path, first, middle);
    append_vertex(path[middle]);
    refine_interval(path, middle, last);
  }

  /// Snaps `point` to the grid, and appends it unless it repeats the previous vertex of the path.
  void append_vertex(Point point) {
    const auto snap_coordinate = [](double value, double steps_per_unit) {
      const double snapped = std::floor(value * steps_per_unit + 0.5) / steps_per_unit;
      return std::isfinite(snapped) ? snapped : value;
    };
    point = {snap_coordinate(point.x, scale_.x * kSnapStepsPerPixel),
             snap_coordinate(point.y, scale_.y * kSnapStepsPerPixel)};
    if (output_.points.size() == path_begin_ || point != output_.points.back()) output_.points.push_back(point);
  }

  Point scale_;
  Index max_stride_;
  Shapes& output_;
  /// The index in `output_.points` of the first vertex of the current path.
  std::size_t path_begin_ = 0;
  std::vector<Point> samples_;
};

/// Returns the decimated shapes of the units [`begin_unit`, `end_unit`).
Shapes decimate_units(const Shapes& shapes, Index begin_unit, Index end_unit, Point scale) {
  // The stride is chosen so that the whole layer has about this many samples.
  constexpr Index kTargetSampleCount = 1'000'000;
  Shapes block{.kind = shapes.kind};
  VertexDecimator decimator(scale, 1 + std::ssize(shapes.points) / kTargetSampleCount, block);
  for (Index unit = begin_unit; unit < end_unit; ++unit) {
    for (Index path = shapes.unit_offsets[unit]; path < shapes.unit_offsets[unit + 1]; ++path) {
      decimator.append_path(shapes.get_path(path));
      block.end_path(shapes.is_hole[path]);
    }
    block.end_unit();
  }
  return block;
}

/// Estimates the scale of the map from a systematic sample of the vertices.
Point estimate_map_scale(const Shapes& shapes) {
  constexpr std::size_t kMaxSampleCount = 50'000;
  const std::size_t stride = 1 + shapes.points.size() / kMaxSampleCount;
  MapExtent extent(shapes.geographic);
  for (std::size_t i = 0; i < shapes.points.size(); i += stride) extent.expand_to_include(shapes.points[i]);
  return extent.make_transform().scale;
}

/// Fills `blocks` with the decimated units of `shapes`, and returns the exact extent of the remaining vertices.
MapExtent decimate_layer(const Shapes& shapes, std::vector<Shapes>& blocks, const Execution& execution) {
  const Point scale = estimate_map_scale(shapes);
  std::vector<MapExtent> block_extents(blocks.size(), MapExtent(shapes.geographic));
  execution.parallel_for(std::ssize(blocks), [&](Index block_index, int) {
    const Index begin_unit = block_index * ProjectedLayer::kUnitsPerBlock;
    const Index end_unit = std::min(shapes.get_unit_count(), begin_unit + ProjectedLayer::kUnitsPerBlock);
    blocks[block_index] = decimate_units(shapes, begin_unit, end_unit, scale);
    // Accumulating in a local variable avoids false sharing.
    MapExtent block_extent(shapes.geographic);
    for (const Point point : blocks[block_index].points) block_extent.expand_to_include(point);
    block_extents[block_index] = block_extent;
  });
  MapExtent extent(shapes.geographic);
  for (const MapExtent& block_extent : block_extents) extent.expand_to_include(block_extent);
  return extent;
}

/// Sets the size class of each unit of the projected `block`, and returns the total area of its paths' bounding boxes.
double measure_units(const Shapes& block, std::span<std::uint8_t> size_classes) {
  double total_area = 0;
  for (Index unit = 0; unit < block.get_unit_count(); ++unit) {
    double max_extent = 0;
    for (Index path = block.unit_offsets[unit]; path < block.unit_offsets[unit + 1]; ++path) {
      const Box box = compute_bounds(block.get_path(path));
      max_extent = std::max({max_extent, box.get_width(), box.get_height()});
      total_area += box.get_width() * box.get_height();
    }
    size_classes[unit] = std::bit_width(static_cast<unsigned>(max_extent));
  }
  return total_area;
}

}  // namespace

Point fit_map_size(double width, double height) {
  const double scale = std::min(kPageWidth / width, kMaxMapHeight / height);
  return {std::max(1.0, std::round(width * scale)), std::max(1.0, std::round(height * scale))};
}

double compute_longitude_scale(const Box& extent) {
  return std::max(0.1, std::cos(extent.get_center().y * std::numbers::pi / 180));
}

ProjectedLayer project_layer(const Shapes& shapes, const Execution& execution) {
  constexpr Index kUnitsPerBlock = ProjectedLayer::kUnitsPerBlock;
  const Execution silent_execution = execution.without_progress();
  const Index block_count = (shapes.get_unit_count() + kUnitsPerBlock - 1) / kUnitsPerBlock;
  ProjectedLayer layer{.blocks = std::vector<Shapes>(block_count),
                       .size_classes = std::vector<std::uint8_t>(shapes.get_unit_count())};
  const MapExtent extent = decimate_layer(shapes, layer.blocks, silent_execution);
  const PageTransform transform = extent.make_transform();
  layer.size = transform.map_size;

  Vector block_areas = Vector::Zero(block_count);
  silent_execution.parallel_for(block_count, [&](Index block_index, int) {
    Shapes& block = layer.blocks[block_index];
    // The copy cannot alias the points, so its members stay in registers.
    const PageTransform local_transform = transform;
    for (Point& point : block.points) point = local_transform.transform_point(point);
    const auto size_classes = std::span(layer.size_classes).subspan(block_index * kUnitsPerBlock);
    block_areas(block_index) = measure_units(block, size_classes);
  });
  layer.overdraw = block_areas.sum() / (layer.size.x * layer.size.y);
  return layer;
}

}  // namespace indicarta::report
