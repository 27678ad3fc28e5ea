#pragma once

#include "plugin/common/gdal_handles.h"
#include "plugin/output/destination.h"
#include "plugin/output/vector_content.h"
#include "plugin/output/vector_schema.h"

namespace indicarta {

/// A layer that is open for writing. `dataset` owns `layer`.
struct OgrLayer {
  GdalDatasetPtr dataset;
  OGRLayerH layer = nullptr;
};

/// Returns whether create_ogr_layer() supports fields of this type: numbers, Booleans and text.
[[nodiscard]] bool is_ogr_field_type_supported(QMetaType::Type type);

/// Creates the empty layer for `content` at the staging location of `destination`, whose format must be GeoPackage,
/// Shapefile, CSV or FlatGeobuf. Text is encoded as UTF-8. Throws InputError if GDAL fails.
///
/// The layer is the same as the one that QgsVectorFileWriter creates, which does not expose its handle. Reopening a
/// layer that QGIS has created would not do: an empty CSV file loses its field types, and GDAL bulk-loads a spatial
/// index only for a new layer.
[[nodiscard]] OgrLayer create_ogr_layer(const VectorContent& content, const VectorSchema& schema,
                                        Destination& destination);

}  // namespace indicarta
