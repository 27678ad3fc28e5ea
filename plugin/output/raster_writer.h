#pragma once

#include <string>
#include <vector>

#include <qgscoordinatereferencesystem.h>

#include "algorithms/framework/algorithm_result.h"
#include "core/base/execution.h"
#include "plugin/output/destination.h"

namespace indicarta {

/// Returns the extensions of the only raster format, GeoTIFF.
[[nodiscard]] inline QStringList list_raster_suffixes() { return {"tif", "tiff"}; }

/// Throws InputError unless `destination` is a GeoTIFF. Few other formats store named bands in double precision.
void validate_raster_format(const Destination& destination);

/// Writes a GeoTIFF with one band for each of `bands`, named `prefix` followed by the column's name. Values that are
/// not finite become no-data. Throws InputError if GDAL fails.
void write_raster(const CellGrid& grid, const std::vector<Column>& bands, const std::string& prefix,
                  const QgsCoordinateReferenceSystem& crs, Destination& destination, const Execution& execution);

}  // namespace indicarta
