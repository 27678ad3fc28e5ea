#pragma once

#include <span>
#include <vector>

#include "core/base/matrix.h"
#include "core/geometry/sites.h"

namespace indicarta::sapca {

/// The number of blocks bounds the time of the steps that are quadratic or cubic in it.
inline constexpr Index kMaxBlockCount = 256;

/// A partition of the units into compact blocks whose sizes are nearly equal.
struct SpatialBlocks {
  /// The units of block b are `units[offsets[b]]` to `units[offsets[b + 1] - 1]`, in ascending order.
  std::vector<int> units;
  std::vector<Index> offsets = {0};
  /// Element (a, b) is the number of units in the blocks whose centers are strictly closer to a's than b's is.
  Matrix distance_ranks;

  [[nodiscard]] Index get_block_count() const { return std::ssize(offsets) - 1; }
  [[nodiscard]] std::span<const int> get_units(Index block) const {
    return {units.data() + offsets[block], units.data() + offsets[block + 1]};
  }
};

/// Returns the leaves of a k-d tree over `sites`, which must not be empty. They have the smallest size from
/// `min_block_size` that gives at most kMaxBlockCount blocks. `min_block_size` must not exceed the number of sites.
[[nodiscard]] SpatialBlocks build_spatial_blocks(const Sites& sites, Index min_block_size);

}  // namespace indicarta::sapca
