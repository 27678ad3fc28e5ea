#pragma once

#include <QStringList>
#include <string>
#include <vector>

#include "plugin/output/destination.h"
#include "plugin/output/vector_content.h"

namespace indicarta {

/// The definition of an output layer, adapted to the limits of its format.
struct VectorSchema {
  /// The content's fields, followed by one field for each of its columns.
  QgsFields fields;
  Qgis::WkbType geometry_type = Qgis::WkbType::NoGeometry;
  /// One entry "old → new" for each field whose name had to be changed.
  std::vector<std::string> renamed_fields;
  /// The number of names that got an apostrophe, because a spreadsheet would evaluate them.
  Index escaped_name_count = 0;
};

/// `driver` is the name of the GDAL driver, or empty if the destination is not a file.
[[nodiscard]] VectorSchema make_vector_schema(const VectorContent& content, const QString& driver);

[[nodiscard]] QMetaType::Type get_field_type(const Column& column);

/// Returns GDAL's layer creation options for a staged `destination`: QGIS's defaults for the format, overridden where
/// they would lose a field or a feature.
[[nodiscard]] QStringList make_layer_options(const VectorContent& content, const VectorSchema& schema,
                                             const Destination& destination);

}  // namespace indicarta
