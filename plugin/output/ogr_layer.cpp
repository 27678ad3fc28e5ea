#include "plugin/output/ogr_layer.h"

#include <algorithm>
#include <array>
#include <stdexcept>

#include <qgsogrutils.h>
#include <qgsvectorfilewriter.h>

#include "plugin/common/gdal_error_handler.h"

namespace indicarta {
namespace {

// These are the maximum and default field widths of QgsVectorFileWriter.
constexpr int kMaxIntegerWidth = 10;
constexpr int kMaxInteger64Width = 20;
constexpr int kMaxShapefileTextWidth = 255;

struct OgrFieldFormat {
  OGRFieldType type = OFTString;
  OGRFieldSubType subtype = OFSTNone;
  /// A width or a precision that is not positive is unspecified.
  int width = 0;
  int precision = 0;
};

int limit_width(int width, int max_width) { return width > 0 && width <= max_width ? width : max_width; }

/// Follows the conversion in QgsVectorFileWriter::init(). The test suite OgrWriter compares the two.
OgrFieldFormat select_field_format(const QgsField& field, bool is_shapefile) {
  const int precision = field.precision();
  // OGR's width includes the decimal point, and QGIS's length does not.
  const int width = precision > 0 ? field.length() + 1 : field.length();
  switch (field.type()) {
    case QMetaType::Bool:
      return {.type = OFTInteger, .subtype = OFSTBoolean, .width = 1};
    case QMetaType::Int:
      return {.type = OFTInteger, .width = limit_width(width, kMaxIntegerWidth)};
    case QMetaType::LongLong:
      return {.type = OFTInteger64, .width = limit_width(width, kMaxInteger64Width)};
    case QMetaType::Double:
      return {.type = OFTReal, .width = width, .precision = precision};
    case QMetaType::QString:
      return {.type = OFTString,
              .width = is_shapefile ? limit_width(width, kMaxShapefileTextWidth) : width,
              .precision = precision};
    default:
      throw std::logic_error("the OGR writer does not support the type of a field");
  }
}

OgrFieldDefinitionPtr make_field_definition(const QgsField& field, bool is_shapefile) {
  const OgrFieldFormat format = select_field_format(field, is_shapefile);
  OgrFieldDefinitionPtr definition(OGR_Fld_Create(field.name().toUtf8().constData(), format.type));
  OGR_Fld_SetSubType(definition.get(), format.subtype);
  OGR_Fld_SetWidth(definition.get(), std::max(format.width, 0));
  OGR_Fld_SetPrecision(definition.get(), std::max(format.precision, 0));
  OGR_Fld_SetAlternativeName(definition.get(), field.alias().toUtf8().constData());
  OGR_Fld_SetComment(definition.get(), field.comment().toUtf8().constData());
  return definition;
}

/// Returns null on failure.
GdalDatasetPtr create_dataset(const QString& path, const QString& driver_name) {
  GDALDriverH driver = GDALGetDriverByName(driver_name.toUtf8().constData());
  const CplStringListPtr options = make_cpl_string_list(QgsVectorFileWriter::defaultDatasetOptions(driver_name));
  return GdalDatasetPtr(GDALCreate(driver, path.toUtf8().constData(), 0, 0, 0, GDT_Unknown, options.get()));
}

}  // namespace

bool is_ogr_field_type_supported(QMetaType::Type type) {
  constexpr std::array kSupportedTypes = {QMetaType::Bool, QMetaType::Int, QMetaType::LongLong, QMetaType::Double,
                                          QMetaType::QString};
  return std::ranges::contains(kSupportedTypes, type);
}

OgrLayer create_ogr_layer(const VectorContent& content, const VectorSchema& schema, Destination& destination) {
  const DataSource staging = destination.prepare_staging();
  const bool is_shapefile = destination.get_driver() == "ESRI Shapefile";
  const bool is_standalone_dbf = staging.file.endsWith(".dbf");
  QStringList options = make_layer_options(content, schema, destination);
  if (is_shapefile) options << "ENCODING=UTF-8";
  if (is_standalone_dbf) options << "SHPT=NULL";
  const QString layer_name = destination.get_layer_name();
  // This handler also keeps GDAL's warnings about deprecated CRS codes and adjusted field widths out of the log.
  const ScopedGdalErrorHandler gdal_errors;
  const SpatialReferencePtr spatial_reference(is_standalone_dbf ? nullptr
                                                                : QgsOgrUtils::crsToOGRSpatialReference(content.crs));

  const ScopedSqliteCacheSize cache_size;
  GdalDatasetPtr dataset = create_dataset(staging.file, destination.get_driver());
  if (!dataset) destination.throw_write_error(gdal_errors.get_first_error());
  OGRLayerH layer = GDALDatasetCreateLayer(dataset.get(), layer_name.toUtf8().constData(), spatial_reference.get(),
                                           QgsVectorFileWriter::ogrTypeFromWkbType(schema.geometry_type),
                                           make_cpl_string_list(options).get());
  if (layer == nullptr) destination.throw_write_error(gdal_errors.get_first_error());
  for (const QgsField& field : schema.fields) {
    const OgrFieldDefinitionPtr definition = make_field_definition(field, is_shapefile);
    if (OGR_L_CreateField(layer, definition.get(), /*bApproxOK=*/TRUE) != OGRERR_NONE) {
      destination.throw_write_error(gdal_errors.get_first_error());
    }
  }
  if (OGR_FD_GetFieldCount(OGR_L_GetLayerDefn(layer)) != schema.fields.count()) {
    throw std::logic_error("GDAL created a different number of fields than requested");
  }
  return {.dataset = std::move(dataset), .layer = layer};
}

}  // namespace indicarta
