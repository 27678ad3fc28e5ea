#include "plugin/output/destination.h"

#include <QDir>
#include <QRegularExpression>
#include <algorithm>

#include <qgsdatasourceuri.h>
#include <qgsvectorfilewriter.h>

#include "core/base/errors.h"
#include "plugin/common/qt_strings.h"
#include "plugin/output/server_table.h"
#include "plugin/output/staging_directory.h"

namespace indicarta {
namespace {

/// Returns the file that the symbolic link `path` leads to, which need not exist. Any other path is unchanged.
QString follow_links(QString path) {
  // Linux follows as many links before it reports a cycle.
  constexpr int kMaxLinkCount = 40;
  for (int i = 0; i < kMaxLinkCount && QFileInfo(path).isSymbolicLink(); ++i) path = QFileInfo(path).symLinkTarget();
  return path;
}

/// Returns the path that QgsVectorFileWriter writes: `path`, with the default extension of `driver` appended unless it
/// already has one of that driver's extensions.
QString ensure_driver_extension(const QString& path, const QString& driver) {
  QgsVectorFileWriter::MetaData metadata;
  if (!QgsVectorFileWriter::driverMetadata(driver, metadata)) return path;
  // Each pattern has the form "*.ext".
  const auto matches_pattern = [&](const QString& pattern) {
    return path.endsWith(pattern.mid(1), Qt::CaseInsensitive);
  };
  if (std::ranges::any_of(metadata.glob.split(' '), matches_pattern)) return path;
  return path + '.' + metadata.ext.section(' ', 0, 0);
}

QgsProcessingOutputLayerDefinition extract_layer_definition(const QVariant& value) {
  const bool is_definition = value.userType() == qMetaTypeId<QgsProcessingOutputLayerDefinition>();
  return is_definition ? value.value<QgsProcessingOutputLayerDefinition>() : QgsProcessingOutputLayerDefinition();
}

}  // namespace

Destination::Destination(const QgsProcessingDestinationParameter& parameter, const QVariant& value,
                         QgsProcessingContext& context)
    : parameter_(parameter),
      layer_definition_(extract_layer_definition(value)),
      identifier_(QgsProcessingParameters::parameterAsFileOutput(&parameter, value, context)),
      target_{.file = identifier_} {
  if (identifier_.isEmpty()) return;
  if (parameter.type() == QgsProcessingParameterFeatureSink::typeName()) parse_vector_target();
  // Files in GDAL's virtual file systems cannot be renamed by the operating system.
  if (target_.file.isEmpty() || target_.file.startsWith("/vsi")) is_staged_ = false;
  if (!is_staged_) return;
  const QString link_target = follow_links(target_.file);
  if (link_target != target_.file && staged_suffix_.isEmpty()) staged_suffix_ = QFileInfo(target_.file).suffix();
  target_.file = link_target;
  if (driver_ == "SQLite" || (driver_ == "GPKG" && !is_zipped())) target_.table = get_layer_name();
  identifier_ = has_explicit_table_ ? target_.get_ogr_uri() : target_.file;
  validate_writable();
}

Destination::~Destination() = default;

bool Destination::is_zipped() const { return driver_ == "GPKG" && target_.file.endsWith(".zip", Qt::CaseInsensitive); }

QString Destination::get_layer_name() const {
  if (!target_.table.isEmpty()) return target_.table;
  // QGIS also names a layer after the part of the file name before its first period.
  return QFileInfo(target_.file).fileName().section('.', 0, 0, QString::SectionSkipEmpty);
}

bool Destination::is_raster() const { return parameter_.type() == QgsProcessingParameterRasterDestination::typeName(); }

QString Destination::get_encoding() const {
  // The system encoding would make the file depend on the locale.
  const QString encoding = layer_definition_.createOptions.value("fileEncoding").toString();
  return encoding.isEmpty() || encoding.toLower() == "system" ? "UTF-8" : encoding;
}

// This follows QgsProcessingUtils::parseDestinationString(), which is private.
void Destination::parse_vector_target() {
  if (!QgsProcessingUtils::decodeProviderKeyAndUri(identifier_, provider_, uri_)) {
    // The prefix needs three characters, so that a Windows drive letter does not match.
    const auto match = QRegularExpression(R"(^(\w{3,}):(.*)$)").match(identifier_);
    provider_ = match.captured(1).replace("postgis", "postgres");
    uri_ = match.captured(2);
  }
  const bool is_provider_uri = !provider_.isEmpty();
  if (!is_provider_uri) {
    provider_ = "ogr";
    uri_ = identifier_;
  }
  const QgsDataSourceUri uri_parts(is_provider_uri ? uri_ : QString());
  const bool is_file = provider_ == "ogr" || provider_ == "spatialite";
  if (is_file && !uri_parts.database().isEmpty()) {
    target_ = {.file = uri_parts.database(), .table = uri_parts.table()};
    if (provider_ == "ogr") uri_ = target_.get_ogr_uri();
  } else if (is_file && uri_.contains('|') && !is_appending()) {
    throw_write_error(
        tr("a file name cannot contain \"|\". To add a layer to a GeoPackage, write ogr:dbname='file.gpkg' "
           "table=\"name\" (geom)"));
  } else {
    target_ = provider_ == "memory" ? DataSource() : parse_data_source(provider_, uri_);
  }
  if (!uri_parts.geometryColumn().isEmpty()) geometry_column_ = uri_parts.geometryColumn();
  is_staged_ = is_file && !is_appending();
  // QGIS reports the path of a virtual file without its prefix.
  if (is_staged_ && uri_.startsWith("/vsi")) {
    is_staged_ = false;
    driver_ = QgsVectorFileWriter::driverForExtension(QFileInfo(uri_).suffix());
  }
  if (is_staged_) select_vector_format(is_provider_uri);
}

void Destination::select_vector_format(bool is_provider_uri) {
  const QFileInfo file(target_.file);
  driver_ = provider_ == "spatialite" ? "SQLite" : QgsVectorFileWriter::driverForExtension(file.suffix());
  if (driver_.isEmpty()) driver_ = "GPKG";
  const QString written_path = ensure_driver_extension(target_.file, driver_);
  if (driver_ == "ESRI Shapefile") {
    // GDAL writes the extensions in lower case, and writes a table without geometry as a standalone .dbf file.
    target_.file = replace_suffix(target_.file, file.suffix().toLower() == "dbf" ? "dbf" : "shp");
  } else if (driver_ == "MapInfo File") {
    target_.file = replace_suffix(written_path, QFileInfo(written_path).suffix().toLower());
  } else if (provider_ == "spatialite") {
    // That provider accepts any extension, whereas QgsVectorFileWriter does not.
    staged_suffix_ = "sqlite";
  } else {
    target_.file = written_path;
  }
  if (driver_ == "SQLite" || (driver_ == "GPKG" && !is_zipped())) {
    has_explicit_table_ = is_provider_uri;
  } else {
    if (!target_.table.isEmpty() && file.exists()) {
      throw_write_error(tr("a table cannot be added to a file of this format without losing its contents"));
    }
    target_.table.clear();
  }
  identifier_ = target_.get_ogr_uri();
}

void Destination::validate_writable() const {
  const QFileInfo file(target_.file);
  const QFileInfo directory(file.absolutePath());
  if (!directory.isDir()) throw_write_error(tr("its directory does not exist"));
  const bool is_geodatabase = file.isDir() && driver_ == "OpenFileGDB";
  if (file.exists() && !file.isFile() && !is_geodatabase)
    throw_write_error(tr("a directory or a device has that name"));
  if (!directory.isWritable() || (file.exists() && !file.isWritable())) {
    throw_write_error(tr("the file or its directory is read-only"));
  }
}

const StagingDirectory& Destination::prepare_staging_directory() {
  if (!staging_directory_) staging_directory_ = std::make_unique<StagingDirectory>(target_.file);
  if (!staging_directory_->is_valid()) throw_write_error(tr("no temporary directory can be created beside it"));
  return *staging_directory_;
}

QString Destination::get_staged_file_name() const {
  const QFileInfo file(target_.file);
  if (is_zipped()) return file.completeBaseName();
  return staged_suffix_.isEmpty() ? file.fileName() : file.completeBaseName() + '.' + staged_suffix_;
}

DataSource Destination::prepare_staging() {
  return {.file = prepare_staging_directory().get_output_directory().filePath(get_staged_file_name()),
          .table = is_zipped() ? get_layer_name() : target_.table};
}

QString Destination::prepare_sink_identifier() {
  if (!is_postgres_table()) return identifier_;
  server_table_ = std::make_unique<StagedServerTable>(uri_);
  return server_table_->get_identifier();
}

QFileInfoList Destination::list_staged_files() const {
  if (!staging_directory_) return {};
  return staging_directory_->get_output_directory().entryInfoList(QDir::AllEntries | QDir::Hidden |
                                                                  QDir::NoDotAndDotDot);
}

QString Destination::get_final_path(const QFileInfo& staged_file) const {
  const QFileInfo file(target_.file);
  const bool is_main_file =
      staged_file.fileName() == get_staged_file_name() || staged_file.fileName() == file.fileName();
  return is_main_file ? target_.file : file.dir().filePath(staged_file.fileName());
}

QString Destination::get_backup_path(const QString& path) {
  return prepare_staging_directory().get_backup_directory().filePath(QFileInfo(path).fileName());
}

void Destination::write_file(const QString& path, const QByteArray& contents) const {
  QFile file(path);
  const bool is_written = file.open(QIODevice::WriteOnly) && file.write(contents) == contents.size() && file.flush();
  if (!is_written) throw_write_error(from_qt(file.errorString()));
}

void Destination::commit_server_table() {
  try {
    if (server_table_) server_table_->commit();
  } catch (const QgsException& error) {
    throw_write_error(from_qt(error.what()));
  }
}

QgsProcessingContext::LayerDetails* Destination::schedule_layer_loading(QgsProcessingContext& context) const {
  QgsProject* project = layer_definition_.destinationProject;
  if (project == nullptr || parameter_.type() == QgsProcessingParameterFileDestination::typeName()) return nullptr;
  const QString& requested_name = layer_definition_.destinationName;
  const QString layer_name = requested_name.isEmpty() ? parameter_.description() : requested_name;
  const auto hint = is_raster() ? QgsProcessingUtils::LayerHint::Raster : QgsProcessingUtils::LayerHint::Vector;
  context.addLayerToLoadOnCompletion(identifier_,
                                     QgsProcessingContext::LayerDetails(layer_name, project, parameter_.name(), hint));
  return &context.layerToLoadOnCompletionDetails(identifier_);
}

void Destination::throw_write_error(const std::string& cause) const {
  throw InputError(
      tr("%1 cannot be written to \"%2\": %3. Choose another location or format; a GeoPackage supports all field and "
         "geometry types.",
         get_name(), from_qt(target_.server ? target_.table : remove_passwords(identifier_)),
         from_qt(remove_passwords(to_qt(cause)).simplified())));
}

void Destination::throw_overwrite_error(const std::string& victim) const {
  throw InputError(
      tr("%1 cannot be written to \"%2\", because that would destroy %3. Choose another name, or move or "
         "delete what is there first.",
         get_name(), from_qt(identifier_), victim));
}

}  // namespace indicarta
