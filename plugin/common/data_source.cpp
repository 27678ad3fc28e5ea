#include "plugin/common/data_source.h"

#include <QDir>
#include <QRegularExpression>
#include <algorithm>
#include <array>
#include <filesystem>

#include <qgsproject.h>
#include <qgsproviderregistry.h>
#include <qgsvectorlayer.h>
#include <qgsvectorlayerjoininfo.h>
#include <qgsvirtuallayerdefinition.h>

#include "plugin/common/gdal_error_handler.h"
#include "plugin/common/gdal_handles.h"
#include "plugin/common/qt_strings.h"
#include "plugin/common/sql_tables.h"

namespace indicarta {
namespace {

/// Follows symbolic and hard links. Neither file needs to exist.
bool is_same_file(const QString& first, const QString& second) {
  std::error_code ignored_error;
  const auto resolve_path = [&](const QString& path) {
    const std::filesystem::path absolute_path = to_filesystem_path(QFileInfo(path).absoluteFilePath());
    std::error_code error;
    const std::filesystem::path canonical_path = std::filesystem::weakly_canonical(absolute_path, error);
    return error ? absolute_path : canonical_path;
  };
  return std::filesystem::equivalent(to_filesystem_path(first), to_filesystem_path(second), ignored_error) ||
         resolve_path(first) == resolve_path(second);
}

/// An empty name is a wildcard.
bool can_names_match(const QString& first, const QString& second, Qt::CaseSensitivity sensitivity) {
  return first.isEmpty() || second.isEmpty() || first.compare(second, sensitivity) == 0;
}

/// `uri_parts` is a result of QgsProviderRegistry::decodeUri().
DataSource make_data_source(const QVariantMap& uri_parts) {
  if (uri_parts.contains("table") && !uri_parts.contains("path")) {
    const DataSource::Server server{.database = uri_parts.value("dbname").toString(),
                                    .schema = uri_parts.value("schema").toString()};
    return {.table = uri_parts.value("table").toString(), .server = server};
  }
  QString path = uri_parts.value("path").toString();
  // GDAL also accepts the syntax GPKG:file[:table].
  if (path.startsWith("GPKG:", Qt::CaseInsensitive)) {
    const bool names_table = path.count(':') > 1;
    path = path.section(':', 1, names_table ? -2 : -1);
  }
  return {.file = path, .table = uri_parts.value("layerName").toString()};
}

/// GDAL's PostgreSQL driver names a layer [schema.]table[(geometry column)].
DataSource parse_postgres_layer_name(const QString& layer_name) {
  const QString qualified_name = layer_name.section('(', 0, 0);
  const DataSource::Server server{.schema = qualified_name.section('.', -2, -2)};
  return {.table = qualified_name.section('.', -1), .server = server};
}

/// Returns `source` with its table name resolved, followed by the other files that GDAL reads for it.
std::vector<DataSource> find_ogr_sources(DataSource source, const QVariantMap& uri_parts) {
  // These formats contain several layers or refer to other files, and GDAL opens them without a full scan.
  constexpr std::array<const char*, 9> kInspectedDrivers = {
      "GPKG", "SQLite", "OGR_VRT", "ESRI Shapefile", "MapInfo File", "CSV", "FlatGeobuf", "PostgreSQL", nullptr};
  const QString path = uri_parts.value("vsiPrefix").toString() + source.file + uri_parts.value("vsiSuffix").toString();
  const GdalDatasetPtr dataset = open_vector_dataset(path, GDAL_OF_READONLY, kInspectedDrivers.data());
  if (!dataset) return {source};

  // A URI without a layer name selects a layer by index, by default the first.
  OGRLayerH layer = GDALDatasetGetLayer(dataset.get(), uri_parts.value("layerId").toInt());
  if (source.table.isEmpty() && layer != nullptr) source.table = QString::fromUtf8(GDALGetDescription(layer));
  const std::string_view driver = get_driver_name(dataset.get());
  if (driver == "PostgreSQL") return {parse_postgres_layer_name(source.table)};

  std::vector<DataSource> sources = {source};
  const CplStringListPtr file_list(GDALGetFileList(dataset.get()));
  const auto file_names = get_strings(file_list);
  for (const char* file_name : file_names) {
    const QString file = QString::fromUtf8(file_name);
    // A directory or an archive may also contain other tables, which are not read.
    const bool has_table_name = QFileInfo(file).completeBaseName() == source.table;
    if (!has_table_name && QFileInfo(path).isDir() && !uri_parts.contains("subset")) continue;
    const bool is_csv = driver == "CSV" && (file_names.size() == 1 || has_table_name);
    if (is_csv || file != path) sources.push_back({.file = file, .is_csv = is_csv});
  }
  return sources;
}

/// Returns the tables that `sql` names, in the file or the database of `source`.
std::vector<DataSource> find_queried_sources(const DataSource& source, const QString& sql) {
  std::vector<DataSource> sources;
  for (const SqlTableName& name : find_sql_tables(sql)) {
    DataSource& queried =
        sources.emplace_back(DataSource{.file = source.file, .table = name.table, .server = source.server});
    if (queried.server) queried.server->schema = name.schema;
  }
  return sources;
}

/// Appends the tables behind the views among `sources`, transitively. Those are in the database file of the first
/// source. A server needs no such check, because dropping a table that a view uses fails there.
void append_view_sources(std::vector<DataSource>& sources) {
  const DataSource database = sources.front();
  if (database.file.isEmpty()) return;
  const ScopedGdalErrorHandler ignored_errors;
  const GdalDatasetPtr dataset = open_vector_dataset(database.file, GDAL_OF_READONLY, kDatabaseDrivers.data());
  if (!dataset) return;
  const QString view_rows = " FROM sqlite_master WHERE type = 'view' ORDER BY name";
  QStringList names = query_first_column(dataset.get(), "SELECT lower(name)" + view_rows);
  const QStringList definitions = query_first_column(dataset.get(), "SELECT sql" + view_rows);
  for (std::size_t i = 0; i < sources.size(); ++i) {
    const auto has_name = [&](const QString& name) { return name.compare(sources[i].table, Qt::CaseInsensitive) == 0; };
    const auto view = std::ranges::find_if(names, has_name);
    if (view == names.end() || view->isEmpty()) continue;
    // Each view is expanded once.
    view->clear();
    sources.append_range(find_queried_sources(database, definitions.value(view - names.begin())));
  }
}

/// Returns the files and tables that `provider` reads for `uri`, except those of the project's other layers.
std::vector<DataSource> find_uri_sources(const QString& provider, const QString& uri) {
  if (provider == "virtual") {
    std::vector<DataSource> sources;
    const auto definition = QgsVirtualLayerDefinition::fromUrl(QUrl::fromEncoded(uri.toUtf8()));
    for (const auto& layer : definition.sourceLayers()) {
      if (!layer.isReferenced()) sources.append_range(find_uri_sources(layer.provider(), layer.source()));
    }
    return sources;
  }
  const QVariantMap uri_parts = QgsProviderRegistry::instance()->decodeUri(provider, uri);
  const DataSource source = make_data_source(uri_parts);
  const bool is_ogr_source = provider == "ogr" && !source.file.isEmpty();
  std::vector<DataSource> sources = is_ogr_source ? find_ogr_sources(source, uri_parts) : std::vector{source};
  // A query takes the place of the table's name, in parentheses, or of GDAL's filter.
  const QString filter = uri_parts.value("subset").toString() + uri_parts.value("sql").toString();
  const QString query = source.table.startsWith('(') ? source.table : QString();
  const std::vector<DataSource> queried_sources = find_queried_sources(sources.front(), query + '\n' + filter);
  const bool is_filter_query = filter.trimmed().startsWith("SELECT", Qt::CaseInsensitive);
  if (is_filter_query && !queried_sources.empty()) sources.front().table = queried_sources.front().table;
  sources.append_range(queried_sources);
  append_view_sources(sources);
  return sources;
}

}  // namespace

QString replace_suffix(const QString& path, const QString& suffix) {
  const QFileInfo file(path);
  return file.dir().filePath(file.completeBaseName() + '.' + suffix);
}

bool DataSource::overlaps(const DataSource& other) const {
  if (server && other.server) {
    return table == other.table && can_names_match(server->database, other.server->database, Qt::CaseSensitive) &&
           can_names_match(server->schema, other.server->schema, Qt::CaseSensitive);
  }
  if (file.isEmpty() || other.file.isEmpty()) return false;
  return is_same_file(file, other.file) && can_names_match(table, other.table, Qt::CaseInsensitive);
}

DataSource parse_data_source(const QString& provider, const QString& uri) {
  return make_data_source(QgsProviderRegistry::instance()->decodeUri(provider, uri));
}

std::vector<DataSource> find_underlying_sources(const QgsVectorLayer& layer) {
  const QgsProject* project = layer.project() != nullptr ? layer.project() : QgsProject::instance();
  // This is a breadth-first search. The dependencies may form a cycle: a layer can join a virtual layer that queries
  // it.
  std::vector<const QgsVectorLayer*> queue = {&layer};
  const auto enqueue_layer = [&](const QgsVectorLayer* other) {
    if (other != nullptr && !std::ranges::contains(queue, other)) queue.push_back(other);
  };
  std::vector<DataSource> sources;
  std::size_t visited_count = 0;
  while (visited_count < queue.size()) {
    const QgsVectorLayer& current = *queue[visited_count];
    ++visited_count;
    sources.append_range(find_uri_sources(current.providerType(), current.source()));
    for (const QgsVectorLayerJoinInfo& join : current.vectorJoins()) enqueue_layer(join.joinLayer());
    if (current.dataProvider() == nullptr) continue;
    for (const QgsMapLayerDependency& dependency : current.dataProvider()->dependencies()) {
      enqueue_layer(project->mapLayer<QgsVectorLayer*>(dependency.layerId()));
    }
  }
  if (!layer.isSpatial() && layer.dataProvider() != nullptr) {
    if (sources.empty()) sources.emplace_back();
    sources.front().unassigned_crs = layer.dataProvider()->crs();
  }
  return sources;
}

QgsCoordinateReferenceSystem get_input_crs(const QgsFeatureSource& input, std::span<const DataSource> sources) {
  return input.sourceCrs().isValid() || sources.empty() ? input.sourceCrs() : sources.front().unassigned_crs;
}

QString remove_passwords(QString text) {
  static const QRegularExpression kKeyAndValue(R"re(\b(password|pwd)\s*=\s*('(\\.|[^'])*'|"(\\.|[^"])*"|\S*))re",
                                               QRegularExpression::CaseInsensitiveOption);
  static const QRegularExpression kUserInformation(R"((://[^\s:/@']*):[^\s/]*@)");
  return text.replace(kKeyAndValue, "\\1=***").replace(kUserInformation, "\\1:***@");
}

QString get_display_name(const QgsVectorLayer& layer, const DataSource& source) {
  const bool is_name_safe =
      layer.project() != nullptr || layer.providerType() == "memory" || QFileInfo::exists(source.file);
  return is_name_safe ? layer.name() : source.table;
}

}  // namespace indicarta
