#pragma once

#include <vector>

#include "core/base/execution.h"
#include "core/report/map/projection.h"

namespace indicarta::report {

/// A raster of unit indices, which can be colored for any number of maps.
struct UnitRaster {
  /// The sentinel for a cell that shows no unit.
  static constexpr int kEmpty = -1;
  /// The sentinel for a cell that shows no unit and is adjacent to a polygon. These cells outline the layer.
  static constexpr int kBoundary = -2;
  /// The resolution, in cells per CSS pixel, at which an image is sharp in print.
  static constexpr double kMaxCellsPerPixel = 2;

  Index column_count = 0;
  Index row_count = 0;
  /// The unit index or the sentinel of each cell, in row-major order from the top left.
  std::vector<int> cells;
};

/// Returns the index of the source cell that contains the center of target cell `target_index`, when `source_count`
/// cells are resampled to `target_count` by the nearest-neighbor method.
[[nodiscard]] inline Index find_source_index(Index target_index, Index target_count, Index source_count) {
  return (2 * target_index + 1) * source_count / (2 * target_count);
}

/// Rasterizes `layer` without antialiasing. `stroke_width` is the width of points and lines in CSS pixels.
[[nodiscard]] UnitRaster rasterize_layer(const ProjectedLayer& layer, double stroke_width, const Execution& execution);

}  // namespace indicarta::report
