#pragma once

#include "core/geometry/shapes.h"

namespace indicarta {

/// A north-up grid of square cells, in the layer's coordinates. Cells are indexed in row-major order from the top
/// left.
struct CellGrid {
  Point top_left;
  double cell_size = 0;
  Index column_count = 0;
  Index row_count = 0;

  [[nodiscard]] Box get_extent() const {
    return {.low = {top_left.x, top_left.y - row_count * cell_size},
            .high = {top_left.x + column_count * cell_size, top_left.y}};
  }
};

}  // namespace indicarta
