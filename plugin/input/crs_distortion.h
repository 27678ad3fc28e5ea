#pragma once

#include <optional>
#include <span>

#include <qgscoordinatereferencesystem.h>

#include "algorithms/framework/dataset.h"

namespace indicarta {

struct CrsDistortion {
  /// The relative error of map distances that a tenth of the sites reach, in the worst direction.
  double scale_error = 0;
  /// A point outside the domain of the projection becomes non-finite.
  SiteTransform transform;
};

/// Measures the scale of `crs` at `sites`, of which those with NaN are ignored. Returns nothing if map distances are
/// close to ground distances there, or if `crs` is no projection of the Earth.
[[nodiscard]] std::optional<CrsDistortion> find_crs_distortion(const QgsCoordinateReferenceSystem& crs,
                                                               std::span<const Point> sites);

}  // namespace indicarta
