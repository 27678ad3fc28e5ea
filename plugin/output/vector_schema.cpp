#include "plugin/output/vector_schema.h"

#include <algorithm>
#include <optional>

#include <qgsvariantutils.h>
#include <qgsvectorfilewriter.h>

#include "plugin/common/qt_strings.h"
#include "plugin/output/field_names.h"
#include "plugin/output/value_conversion.h"

namespace indicarta {
namespace {

constexpr int kMaxShapefileNameBytes = 10;

/// A source may declare a single-part type, and still contain multipart geometries. For a file with mixed types, QGIS
/// declares the type of one feature.
Qgis::WkbType select_geometry_type(const VectorContent& content, const QString& driver) {
  const auto has_other_type = [&](const StoredFeature& feature) {
    return feature.has_coordinates() &&
           QgsWkbTypes::geometryType(feature.geometry_type) != QgsWkbTypes::geometryType(content.geometry_type);
  };
  const bool supports_mixed_types = driver == "GPKG" || driver == "SQLite" || driver == "FlatGeobuf";
  if (supports_mixed_types && std::ranges::any_of(content.features, has_other_type)) return Qgis::WkbType::Unknown;
  if (QgsWkbTypes::isMultiType(content.geometry_type)) return content.geometry_type;
  const bool has_multipart =
      std::ranges::any_of(content.features, QgsWkbTypes::isMultiType, &StoredFeature::geometry_type);
  return has_multipart ? QgsWkbTypes::multiType(content.geometry_type) : content.geometry_type;
}

/// Returns whether the content has a field "fid" that can be a GeoPackage's primary key: its values are unique,
/// non-negative integers.
bool has_valid_fid_field(const VectorContent& content) {
  const int field_index = content.fields.names().indexOf("fid");
  if (field_index < 0) return false;
  const QMetaType::Type type = content.fields.at(field_index).type();
  if (type != QMetaType::Int && type != QMetaType::LongLong) return false;
  std::vector<qlonglong> values;
  values.reserve(content.features.size());
  for (const StoredFeature& feature : content.features) {
    const QVariant& value = feature.attributes.at(field_index);
    if (QgsVariantUtils::isNull(value)) return false;
    values.push_back(value.toLongLong());
  }
  if (!std::ranges::is_sorted(values)) std::ranges::sort(values);
  return values.front() >= 0 && std::ranges::adjacent_find(values) == values.end();
}

/// Returns `name`, with a suffix if one of `fields` already has it.
QString make_unused_name(const QgsFields& fields, const QString& name) {
  return make_unique_field_names(fields.names() << name).back();
}

/// Adds KEY=VALUE to `options`, in place of any entry with that key.
void set_option(QStringList& options, const QString& key, const QString& value) {
  const auto has_key = [&](const QString& option) { return option.startsWith(key + '='); };
  options.erase(std::remove_if(options.begin(), options.end(), has_key), options.end());
  options << key + '=' + value;
}

}  // namespace

QMetaType::Type get_field_type(const Column& column) {
  if (column.type == ColumnType::kReal) return QMetaType::Double;
  if (column.type == ColumnType::kInteger) return QMetaType::Int;
  return QMetaType::QString;
}

VectorSchema make_vector_schema(const VectorContent& content, const QString& driver) {
  QList<QgsField> requested_fields = content.fields.toList();
  for (const Column& column : content.columns) {
    requested_fields << QgsField(content.prefix + to_qt(column.name), get_field_type(column));
    requested_fields.back().setAlias(to_qt(column.alias));
  }
  VectorSchema schema{.geometry_type = select_geometry_type(content, driver)};
  QStringList requested_names;
  for (const QgsField& field : requested_fields) {
    const bool is_formula = driver == "CSV" && is_csv_formula(field.name());
    requested_names << (is_formula ? QString('\'' + field.name()) : field.name());
    if (is_formula) ++schema.escaped_name_count;
  }
  const auto max_name_bytes = driver == "ESRI Shapefile" ? std::optional(kMaxShapefileNameBytes) : std::nullopt;
  const QStringList names = make_unique_field_names(requested_names, max_name_bytes);
  // GDAL writes a time of day as an empty value to FlatGeobuf, and as a date to a File Geodatabase.
  const bool stores_time_as_text = driver == "FlatGeobuf" || driver == "OpenFileGDB";

  for (int i = 0; i < names.size(); ++i) {
    QgsField field = requested_fields.at(i);
    field.setName(names[i]);
    if (field.type() == QMetaType::QTime && stores_time_as_text) field = QgsField(names[i], QMetaType::QString);
    schema.fields.append(field);
    if (names[i] != requested_names[i]) {
      schema.renamed_fields.push_back(from_qt(requested_names[i]) + " → " + from_qt(names[i]));
    }
  }
  return schema;
}

QStringList make_layer_options(const VectorContent& content, const VectorSchema& schema,
                               const Destination& destination) {
  const QString& driver = destination.get_driver();
  QStringList options = QgsVectorFileWriter::defaultLayerOptions(driver);
  if (driver == "GPKG" && !has_valid_fid_field(content)) {
    set_option(options, "FID", make_unused_name(schema.fields, "fid"));
  }
  if (driver == "GPKG" || driver == "SQLite") {
    set_option(options, "GEOMETRY_NAME", make_unused_name(schema.fields, destination.get_geometry_column()));
  }
  if (driver == "SQLite") {
    set_option(options, "LAUNDER", "NO");
    // Without FORMAT, GDAL stores geometries in the same format as the file's other tables.
    options.removeAll("FORMAT=WKB");
  }
  // FlatGeobuf's spatial index cannot contain a feature without geometry.
  if (driver == "FlatGeobuf" && !std::ranges::all_of(content.features, &StoredFeature::has_coordinates)) {
    set_option(options, "SPATIAL_INDEX", "NO");
  }
  return options;
}

}  // namespace indicarta
