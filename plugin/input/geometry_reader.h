#pragma once

#include <vector>

#include <qgscoordinatereferencesystem.h>

#include "algorithms/framework/run_context.h"
#include "plugin/common/stored_feature.h"

namespace indicarta {

/// Sets the sites of `table` and their distance unit. A site is a centroid, or NaN for a null or empty geometry. If
/// `crs` distorts distances, the sites are longitudes and latitudes, and `table.site_transform` is set.
///
/// Throws InputError for geometry that would give wrong neighbors or distances: lines, points in a polygon layer, and
/// coordinates that are out of range.
void read_sites(RunContext& context, const std::vector<StoredFeature>& features,
                const QgsCoordinateReferenceSystem& crs, RawTable& table);

/// Returns the two-dimensional geometry of the features with the indices `rows`, with curves linearized and
/// rings unwrapped at the antimeridian.
///
/// A unit has no points if its geometry is null or empty, has a lower dimension than the layer, or has coordinates that
/// are out of range.
[[nodiscard]] Shapes read_shapes(const std::vector<StoredFeature>& features, const std::vector<int>& rows,
                                 const QgsCoordinateReferenceSystem& crs, const Execution& execution);

}  // namespace indicarta
