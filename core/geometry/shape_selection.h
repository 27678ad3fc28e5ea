#pragma once

#include <span>

#include "core/geometry/shapes.h"
#include "core/geometry/sites.h"

namespace indicarta {

/// Appends the given `units` of `source` to `shapes`, and gives it the kind of `source`.
inline void append_shapes(Shapes& shapes, const Shapes& source, std::span<const int> units) {
  shapes.kind = source.kind;
  shapes.geographic = source.geographic;
  for (const int unit : units) {
    for (Index path = source.unit_offsets[unit]; path < source.unit_offsets[unit + 1]; ++path) {
      shapes.points.append_range(source.get_path(path));
      shapes.end_path(source.is_hole[path]);
    }
    shapes.end_unit();
  }
}

[[nodiscard]] inline Sites select_sites(const Sites& sites, std::span<const int> units) {
  Sites selected{.geographic = sites.geographic};
  selected.points.reserve(units.size());
  for (const int unit : units) selected.points.push_back(sites.points[unit]);
  return selected;
}

}  // namespace indicarta
