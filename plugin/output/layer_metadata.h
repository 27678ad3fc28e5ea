#pragma once

#include <QString>

#include <qgslayermetadata.h>

namespace indicarta {

/// Returns metadata that have `abstract`, and that name this plugin as their origin.
[[nodiscard]] QgsLayerMetadata make_layer_metadata(const QString& abstract);

/// Returns those metadata as the XML document that a GeoPackage or a .qmd file stores.
[[nodiscard]] QString export_layer_metadata(const QString& abstract);

}  // namespace indicarta
