#include "plugin/output/vector_writer.h"

#include <cmath>
#include <memory>
#include <utility>

#include <qgsvariantutils.h>
#include <qgsvectorfilewriter.h>

#include "plugin/common/gdal_error_handler.h"
#include "plugin/common/gdal_handles.h"
#include "plugin/common/qt_strings.h"
#include "plugin/output/appending_sink.h"
#include "plugin/output/file_transaction.h"
#include "plugin/output/footprint.h"
#include "plugin/output/ogr_writer.h"
#include "plugin/output/value_conversion.h"
#include "plugin/output/vector_schema.h"

namespace indicarta {
namespace {

constexpr Index kRowsPerProgressReport = 64;

QVariant make_attribute(const Column& column, double value) {
  if (!std::isfinite(value)) return QgsVariantUtils::createNullVariant(get_field_type(column));
  if (column.type == ColumnType::kReal) return value;
  if (column.type == ColumnType::kInteger) return static_cast<int>(value);
  return to_qt(column.levels.at(static_cast<std::size_t>(value)));
}

/// MapInfo's formats cannot store NULL. They store 0 instead, which is a plausible score.
void validate_no_null_numbers(const VectorContent& content, const Destination& destination) {
  const auto throw_null_error = [&](const std::string& field_name) {
    destination.throw_write_error(tr("this format would turn the NULLs of \"%1\" into 0", field_name));
  };
  for (Index i = 0; i < std::ssize(content.features); ++i) {
    for (int j = 0; j < content.fields.count(); ++j) {
      if (QgsVariantUtils::isNull(content.features[i].attributes.at(j)) && content.fields.at(j).isNumeric()) {
        throw_null_error(from_qt(content.fields.at(j).name()));
      }
    }
    for (const Column& column : content.columns) {
      if (column.type != ColumnType::kText && !std::isfinite(content.get_value(column, i)))
        throw_null_error(column.name);
    }
  }
}

/// Shapefiles and MapInfo's formats truncate longer text.
void validate_text_lengths(const VectorContent& content, const Destination& destination) {
  constexpr int kMaxTextBytes = 254;
  const bool is_utf8 = destination.get_encoding() == "UTF-8";
  for (int j = 0; j < content.fields.count(); ++j) {
    if (content.fields.at(j).type() != QMetaType::QString) continue;
    for (const StoredFeature& feature : content.features) {
      const QString text = feature.attributes.at(j).toString();
      if ((is_utf8 ? text.toUtf8().size() : text.size()) <= kMaxTextBytes) continue;
      destination.throw_write_error(tr("this format would cut the field \"%1\" of feature %2 to %3 bytes",
                                       from_qt(content.fields.at(j).name()), feature.id, kMaxTextBytes));
    }
  }
}

/// Creates Processing's own sink, for a destination that is not staged, such as a memory layer or a server's table.
std::unique_ptr<QgsFeatureSink> create_direct_sink(const VectorContent& content, const VectorSchema& schema,
                                                   Destination& destination, QgsProcessingContext& context) {
  // A database provider would silently omit such a field.
  if (destination.get_target().server && schema.geometry_type != Qgis::WkbType::NoGeometry &&
      schema.fields.names().contains(destination.get_geometry_column())) {
    destination.throw_write_error(
        tr("the field \"%1\" has the name of its geometry column", from_qt(destination.get_geometry_column())));
  }
  QVariantMap create_options = destination.get_layer_definition().createOptions;
  create_options["fileEncoding"] = destination.get_encoding();
  try {
    QString identifier = destination.prepare_sink_identifier();
    std::unique_ptr<QgsFeatureSink> sink(QgsProcessingUtils::createFeatureSink(
        identifier, context, schema.fields, schema.geometry_type, content.crs, create_options));
    // Processing replaces the identifier, for example by the id of a new memory layer.
    if (!destination.get_target().server) destination.set_identifier(identifier);
    return sink;
  } catch (const QgsException& error) {
    destination.throw_write_error(from_qt(error.what()));
  }
}

std::unique_ptr<QgsFeatureSink> create_staged_sink(const VectorContent& content, const VectorSchema& schema,
                                                   Destination& destination, const QgsProcessingContext& context) {
  const DataSource staging = destination.prepare_staging();
  const QString& driver = destination.get_driver();
  QgsVectorFileWriter::SaveVectorOptions options;
  options.driverName = staging.file.endsWith(".dbf") ? "DBF file" : driver;
  options.fileEncoding = destination.get_encoding();
  options.layerName = staging.table;
  options.datasourceOptions = QgsVectorFileWriter::defaultDatasetOptions(driver);
  // In an SQLite file with metadata tables, GDAL lists only the layers that have geometry.
  if (driver == "SQLite" && schema.geometry_type == Qgis::WkbType::NoGeometry && !destination.has_explicit_table()) {
    options.datasourceOptions = QStringList{"METADATA=NO"};
  }
  options.layerOptions = make_layer_options(content, schema, destination);
  const ScopedSqliteCacheSize cache_size;
  std::unique_ptr<QgsVectorFileWriter> writer(QgsVectorFileWriter::create(
      staging.file, schema.fields, schema.geometry_type, content.crs, context.transformContext(), options));
  if (writer->hasError() != QgsVectorFileWriter::NoError)
    destination.throw_write_error(from_qt(writer->errorMessage()));
  return writer;
}

std::unique_ptr<QgsFeatureSink> create_sink(const VectorContent& content, const VectorSchema& schema,
                                            Destination& destination, QgsProcessingContext& context) {
  if (destination.is_appending()) return create_appending_sink(destination, schema.fields, content.crs, context);
  if (destination.is_staged()) return create_staged_sink(content, schema, destination, context);
  return create_direct_sink(content, schema, destination, context);
}

void add_features(const VectorContent& content, QgsFeatureSink& sink, const Destination& destination,
                  const Execution& execution) {
  const Index feature_count = std::ssize(content.features);
  const int field_count = content.fields.count() + static_cast<int>(content.columns.size());
  for (Index i = 0; i < feature_count; ++i) {
    if (i % kRowsPerProgressReport == 0) {
      execution.report_progress(static_cast<double>(i) / static_cast<double>(feature_count));
    }
    StoredFeature stored = std::exchange(content.features[i], {});
    QgsFeature feature(stored.id);
    feature.setGeometry(stored.parse_geometry());
    QgsAttributes& attributes = stored.attributes;
    attributes.reserve(field_count);
    for (const Column& column : content.columns)
      attributes.append(make_attribute(column, content.get_value(column, i)));
    feature.setAttributes(attributes);
    if (!sink.addFeature(feature, QgsFeatureSink::FastInsert)) destination.throw_write_error(from_qt(sink.lastError()));
  }
}

void flush_sink(QgsFeatureSink& sink, const Destination& destination) {
  // QGIS 3.40's proxy sink does not forward flushBuffer(), so a failure to write the last rows would go unnoticed.
  auto* proxy = dynamic_cast<QgsProxyFeatureSink*>(&sink);
  QgsFeatureSink& underlying_sink = proxy != nullptr ? *proxy->destinationSink() : sink;
  if (!underlying_sink.flushBuffer()) destination.throw_write_error(from_qt(sink.lastError()));
}

/// The general path, for any destination and field type. Returns GDAL's first warning, or an empty string.
std::string write_features_with_qgis(const VectorContent& content, const VectorSchema& schema, Destination& destination,
                                     QgsProcessingContext& context, const Execution& execution) {
  std::unique_ptr<QgsFeatureSink> created_sink = create_sink(content, schema, destination, context);
  // The handler is installed after the sink is created, but `sink` is declared after the handler. The sink thus closes
  // its file under the handler even if an exception is thrown.
  const ScopedGdalErrorHandler gdal_errors;
  std::unique_ptr<QgsFeatureSink> sink = std::move(created_sink);
  add_features(content, *sink, destination, execution);
  flush_sink(*sink, destination);
  sink.reset();
  if (gdal_errors.has_error()) destination.throw_write_error(gdal_errors.get_first_error());
  return gdal_errors.get_first_warning();
}

/// Appends to an existing layer. A file whose format has no transactions is restored from a copy if that fails.
std::string append_features(const VectorContent& content, const VectorSchema& schema, Destination& destination,
                            QgsProcessingContext& context, const Execution& execution) {
  const QString& path = destination.get_target().file;
  FileTransaction transaction;
  try {
    for (const QString& file : list_dataset_files(path)) {
      if (QFileInfo(file).isFile() && !is_database_file(path))
        transaction.back_up_file(file, destination.get_backup_path(file));
    }
  } catch (const std::filesystem::filesystem_error& error) {
    destination.throw_write_error(error.code().message());
  }
  std::string warning = write_features_with_qgis(content, schema, destination, context, execution);
  transaction.commit();
  return warning;
}

std::string write_features(const VectorContent& content, const VectorSchema& schema, Destination& destination,
                           QgsProcessingContext& context, const Execution& execution) {
  if (destination.is_appending()) return append_features(content, schema, destination, context, execution);
  if (can_write_with_ogr(content, schema, destination))
    return write_features_with_ogr(content, schema, destination, execution);
  return write_features_with_qgis(content, schema, destination, context, execution);
}

}  // namespace

VectorWriteResult write_vector(VectorContent content, Destination& destination, QgsProcessingContext& context,
                               const Execution& execution) {
  const QString& driver = destination.get_driver();
  assign_new_feature_ids(content);
  if (driver.startsWith("MapInfo")) validate_no_null_numbers(content, destination);
  if (driver.startsWith("MapInfo") || driver == "ESRI Shapefile") validate_text_lengths(content, destination);
  const std::vector<std::string> text_integer_names = convert_large_integers(content, driver);
  // A layer that is appended to has no driver, since its fields are already defined.
  const QString suffix = QFileInfo(destination.get_target().file).suffix().toUpper();
  std::vector<Column> escaped_columns;
  Index formula_count = escape_formulas(content, destination.is_appending() ? suffix : driver, escaped_columns);
  const VectorSchema schema = make_vector_schema(content, driver);
  formula_count += schema.escaped_name_count;
  const std::string gdal_warning = write_features(content, schema, destination, context, execution);

  VectorWriteResult result{.column_names = schema.fields.names().mid(content.fields.count())};
  if (!schema.renamed_fields.empty()) {
    result.warnings.push_back(tr("These fields were renamed, because their names were in use or too long: %1.",
                                 join_truncated(schema.renamed_fields, schema.renamed_fields.size())));
  }
  if (!text_integer_names.empty()) {
    result.warnings.push_back(tr("%1 stores these fields as text, because its format would round their integers: %2.",
                                 destination.get_name(), join_truncated(text_integer_names)));
  }
  if (formula_count > 0) {
    result.warnings.push_back(
        tr("%2 {2|cell|cells} of %1 got a leading apostrophe, because a spreadsheet would evaluate {2|it as a "
           "formula|them as formulas}.",
           destination.get_name(), formula_count));
  }
  if (!gdal_warning.empty()) {
    result.warnings.push_back(tr("While writing %1: %2", destination.get_name(), gdal_warning));
  }
  return result;
}

}  // namespace indicarta
