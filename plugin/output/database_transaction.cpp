#include "plugin/output/database_transaction.h"

#include <tuple>

#include <qgsogrutils.h>
#include <qgssqliteutils.h>

#include "plugin/common/qt_strings.h"
#include "plugin/output/layer_metadata.h"

namespace indicarta {
namespace {

QString quote_sqlite_name(const QString& name) { return QgsSqliteUtils::quotedIdentifier(name); }

QString quote_text(QString text) { return '\'' + text.replace('\'', "''") + '\''; }

}  // namespace

DatabaseTransaction::DatabaseTransaction(const QString& path, const Destination& destination)
    : destination_(destination) {
  try {
    begin_transaction(path);
  } catch (...) {
    close_dataset();
    throw;
  }
}

DatabaseTransaction::~DatabaseTransaction() { close_dataset(); }

void DatabaseTransaction::begin_transaction(const QString& path) {
  const ScopedGdalErrorHandler gdal_errors;
  const ScopedSqliteCacheSize cache_size;
  dataset_ =
      open_vector_dataset(path, GDAL_OF_UPDATE | GDAL_OF_RASTER | GDAL_OF_VERBOSE_ERROR, kDatabaseDrivers.data());
  if (!dataset_) destination_.throw_write_error(gdal_errors.get_first_error());
  is_geopackage_ = get_driver_name(dataset_.get()) == "GPKG";
  // The first query makes GDAL read the definition of every table, so its errors may concern unrelated tables.
  const bool uses_wal = query_first_column(dataset_.get(), "PRAGMA main.journal_mode").value(0) == "wal";
  if (!uses_wal && path == destination_.get_target().file && VSIIsLocal(path.toUtf8().constData())) enable_wal();
  const QString user_version = execute_sql("PRAGMA user_version").value(0);
  is_active_ = GDALDatasetStartTransaction(dataset_.get(), /*bForce=*/FALSE) == OGRERR_NONE;
  if (!is_active_) destination_.throw_write_error(gdal_errors.get_first_error());
  // SQLite waits for another writer only if the first statement of a transaction writes.
  execute_sql("PRAGMA user_version = " + user_version);
}

// If a process is killed, its rollback journal makes the file unreadable until a program opens it for writing. A
// write-ahead log does not, but it needs a local file system.
void DatabaseTransaction::enable_wal() {
  // Unlike a change of the mode, this waits for another writer.
  execute_sql("BEGIN IMMEDIATE");
  execute_sql("END");
  // A change from or to this mode writes only the file's header, and needs no journal file.
  execute_sql("PRAGMA main.journal_mode = MEMORY");
  has_enabled_wal_ = execute_sql("PRAGMA main.journal_mode = WAL").value(0) == "wal";
  if (!has_enabled_wal_) execute_sql("PRAGMA main.journal_mode = DELETE");
}

void DatabaseTransaction::close_dataset() {
  const ScopedGdalErrorHandler ignored_errors;
  if (is_active_) std::ignore = GDALDatasetRollbackTransaction(dataset_.get());
  // This fails if another program has begun to use the log, which then remains in use.
  if (has_enabled_wal_) std::ignore = query_first_column(dataset_.get(), "PRAGMA main.journal_mode = MEMORY");
  dataset_.reset();
}

void DatabaseTransaction::require_success(bool has_succeeded, const ScopedGdalErrorHandler& gdal_errors) const {
  if (!has_succeeded || gdal_errors.has_error()) destination_.throw_write_error(gdal_errors.get_first_error());
}

QStringList DatabaseTransaction::execute_sql(const QString& statement) {
  const ScopedGdalErrorHandler gdal_errors;
  QStringList values = query_first_column(dataset_.get(), statement);
  require_success(true, gdal_errors);
  return values;
}

bool DatabaseTransaction::has_table(const QString& table) {
  return !execute_sql("SELECT name FROM main.sqlite_master WHERE name = " + quote_text(table)).isEmpty();
}

void DatabaseTransaction::drop_table(const QString& table) {
  const ScopedGdalErrorHandler gdal_errors;
  // The lookup ignores letter case. It also adds a table without geometry to the layers of an SQLite file.
  OGRLayerH layer = GDALDatasetGetLayerByName(dataset_.get(), table.toUtf8().constData());
  for (int i = GDALDatasetGetLayerCount(dataset_.get()) - 1; i >= 0; --i) {
    if (GDALDatasetGetLayer(dataset_.get(), i) != layer) continue;
    require_success(GDALDatasetDeleteLayer(dataset_.get(), i) == OGRERR_NONE, gdal_errors);
  }
  if (has_table(table)) destination_.throw_overwrite_error(tr("the raster or index \"%1\"", from_qt(table)));
  const QString condition = " WHERE lower(f_table_name) = lower(" + quote_text(table) + ")";
  // SpatiaLite registers a table in lower case, and GDAL does not delete that entry if the name has capital letters.
  if (!is_geopackage_ && has_table("geometry_columns")) execute_sql("DELETE FROM geometry_columns" + condition);
  if (!has_table("layer_styles")) return;
  execute_sql("DELETE FROM layer_styles" + condition + " AND styleName = " + quote_text(kStyleName));
  execute_sql("UPDATE layer_styles SET useAsDefault = 0" + condition);
}

OGRLayerH DatabaseTransaction::create_table(OGRLayerH source) {
  const bool has_geometry = OGR_L_GetGeomType(source) != wkbNone;
  if (has_geometry && !is_geopackage_ && !has_table("geometry_columns")) {
    destination_.throw_write_error(tr("that SQLite database has no tables for geometry columns and their CRS"));
  }
  const ScopedGdalErrorHandler gdal_errors;
  QStringList options = {"LAUNDER=NO", "FID=" + QString::fromUtf8(OGR_L_GetFIDColumn(source))};
  if (has_geometry) options << "GEOMETRY_NAME=" + QString::fromUtf8(OGR_L_GetGeometryColumn(source));
  OGRLayerH target = GDALDatasetCreateLayer(dataset_.get(), OGR_L_GetName(source), OGR_L_GetSpatialRef(source),
                                            OGR_L_GetGeomType(source), make_cpl_string_list(options).get());
  require_success(target != nullptr, gdal_errors);
  OGRFeatureDefnH definition = OGR_L_GetLayerDefn(source);
  for (int i = 0; i < OGR_FD_GetFieldCount(definition); ++i) {
    const OGRErr status = OGR_L_CreateField(target, OGR_FD_GetFieldDefn(definition, i), /*bApproxOK=*/TRUE);
    require_success(status == OGRERR_NONE, gdal_errors);
  }
  // GDAL would otherwise create the spatial index after the transaction. Any query makes it do so in SpatiaLite.
  require_success(OGR_L_SyncToDisk(target) == OGRERR_NONE, gdal_errors);
  execute_sql("SELECT 1");
  return target;
}

void DatabaseTransaction::copy_features(OGRLayerH source, OGRLayerH target) {
  const ScopedGdalErrorHandler gdal_errors;
  const OgrFeaturePtr copy(OGR_F_Create(OGR_L_GetLayerDefn(target)));
  while (const OgrFeaturePtr feature{OGR_L_GetNextFeature(source)}) {
    require_success(OGR_F_SetFrom(copy.get(), feature.get(), /*bForgiving=*/FALSE) == OGRERR_NONE, gdal_errors);
    OGR_F_SetFID(copy.get(), OGR_F_GetFID(feature.get()));
    require_success(OGR_L_CreateFeature(target, copy.get()) == OGRERR_NONE, gdal_errors);
  }
  require_success(OGR_L_SyncToDisk(target) == OGRERR_NONE, gdal_errors);
}

bool DatabaseTransaction::try_copy_records(const DataSource& staged, const QString& geometry_column) {
  const QString schema = "staged" + QString::number(attached_file_count_++);
  execute_sql("ATTACH DATABASE " + quote_text(staged.file) + " AS " + schema);
  const QString condition = " WHERE table_name = " + quote_text(staged.table);
  const QString crs_query = "SELECT srs_id FROM %1.gpkg_geometry_columns";
  if (execute_sql(crs_query.arg("main") + condition) != execute_sql(crs_query.arg(schema) + condition)) return false;

  // The triggers would update the spatial index and the feature count for each row.
  const QString trigger_rows =
      " FROM main.sqlite_master WHERE type = 'trigger' AND tbl_name = " + quote_text(staged.table);
  const QStringList trigger_definitions = execute_sql("SELECT sql" + trigger_rows);
  for (const QString& name : execute_sql("SELECT name" + trigger_rows))
    execute_sql("DROP TRIGGER main." + quote_sqlite_name(name));
  QStringList tables = {staged.table};
  for (const char* suffix : {"_node", "_parent", "_rowid"}) {
    if (!geometry_column.isEmpty()) tables << "rtree_" + staged.table + '_' + geometry_column + suffix;
  }
  for (const QString& table : tables) {
    execute_sql("DELETE FROM main." + quote_sqlite_name(table));
    execute_sql("INSERT INTO main." + quote_sqlite_name(table) + " SELECT * FROM " + schema + '.' +
                quote_sqlite_name(table));
  }
  for (const QString& definition : trigger_definitions) execute_sql(definition);

  const auto copy_columns = [&](const QString& registry, const QString& columns) {
    execute_sql("UPDATE main." + registry + " SET (" + columns + ") = (SELECT " + columns + " FROM " + schema + '.' +
                registry + condition + ")" + condition);
  };
  copy_columns("gpkg_contents", "min_x, min_y, max_x, max_y");
  copy_columns("gpkg_geometry_columns", "z, m");
  if (has_table("gpkg_ogr_contents")) copy_columns("gpkg_ogr_contents", "feature_count");
  return true;
}

void DatabaseTransaction::replace_table(const DataSource& staged) {
  const ScopedGdalErrorHandler gdal_errors;
  const GdalDatasetPtr source_dataset = open_vector_dataset(staged.file);
  require_success(source_dataset != nullptr, gdal_errors);
  OGRLayerH source = GDALDatasetGetLayerByName(source_dataset.get(), staged.table.toUtf8().constData());
  require_success(source != nullptr, gdal_errors);
  drop_table(staged.table);
  OGRLayerH target = create_table(source);
  // A curved geometry needs an entry in gpkg_extensions, which GDAL adds when it meets one in a layer of any type.
  const bool can_copy_records = is_geopackage_ && get_driver_name(source_dataset.get()) == "GPKG" &&
                                OGR_GT_Flatten(OGR_L_GetGeomType(source)) != wkbUnknown;
  if (can_copy_records && try_copy_records(staged, QString::fromUtf8(OGR_L_GetGeometryColumn(source)))) return;
  copy_features(source, target);
}

// This stores what QgsProviderRegistry::saveLayerMetadata() does, which would use a connection of its own.
void DatabaseTransaction::store_metadata(OGRLayerH layer, const QString& abstract) {
  GDALSetMetadataItem(layer, "DESCRIPTION", abstract.toUtf8().constData(), nullptr);
  // This item makes GDAL create the metadata tables before the next statement.
  GDALSetMetadataItem(layer, "SOFTWARE", kStyleName, nullptr);
  execute_sql(
      "INSERT INTO main.gpkg_metadata (md_scope, md_standard_uri, mime_type, metadata) "
      "VALUES ('dataset', 'http://mrcc.com/qgis.dtd', 'text/xml', " +
      quote_text(export_layer_metadata(abstract)) + ")");
  execute_sql("INSERT INTO main.gpkg_metadata_reference (reference_scope, table_name, md_file_id) SELECT 'table', " +
              quote_text(QString::fromUtf8(OGR_L_GetName(layer))) + ", max(id) FROM main.gpkg_metadata");
}

void DatabaseTransaction::annotate_table(const QString& table, const LayerAnnotations& annotations) {
  if (annotations.qml.isEmpty()) return;
  const ScopedGdalErrorHandler gdal_errors;
  OGRLayerH layer = GDALDatasetGetLayerByName(dataset_.get(), table.toUtf8().constData());
  require_success(layer != nullptr, gdal_errors);
  QString error;
  const bool is_stored = QgsOgrUtils::saveStyle(
      dataset_.get(), table, QString::fromUtf8(OGR_L_GetGeometryColumn(layer)), annotations.qml, /*sldStyle=*/{},
      kStyleName, /*styleDescription=*/{}, /*uiFileContent=*/{}, /*useAsDefault=*/true, error);
  if (!is_stored)
    destination_.throw_write_error(gdal_errors.has_error() ? gdal_errors.get_first_error() : from_qt(error));
  if (is_geopackage_ && !annotations.abstract.isEmpty()) store_metadata(layer, annotations.abstract);
}

void DatabaseTransaction::commit() {
  // GDAL writes what it has deferred before any query.
  execute_sql("SELECT 1");
  const ScopedGdalErrorHandler gdal_errors;
  require_success(GDALDatasetCommitTransaction(dataset_.get()) == OGRERR_NONE, gdal_errors);
  is_active_ = false;
}

}  // namespace indicarta
