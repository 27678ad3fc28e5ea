#include "plugin/output/geopackage_usage.h"

#include <QFileInfo>
#include <algorithm>

#ifdef __linux__
#include <csignal>

#include <fcntl.h>
#endif

#include "plugin/common/gdal_error_handler.h"
#include "plugin/common/gdal_handles.h"
#include "plugin/common/qt_strings.h"

namespace indicarta {
namespace {

/// Other systems cannot tell, because an idle SQLite connection holds no lock.
bool may_be_open([[maybe_unused]] const QString& path) {
#ifdef __linux__
  // The kernel grants a write lease only if no other descriptor has the file open. Closing the file ends the lease. If
  // another process opens the file before that, this one gets a signal, and SIGURG is ignored by default.
  QFile file(path);
  return !file.open(QIODevice::ReadOnly) || fcntl(file.handle(), F_SETSIG, SIGURG) != 0 ||
         fcntl(file.handle(), F_SETLEASE, F_WRLCK) != 0;
#else
  return true;
#endif
}

}  // namespace

bool has_only_table(const DataSource& target, const QString& style_name) {
  const ScopedGdalErrorHandler gdal_errors;
  const GdalDatasetPtr dataset = open_vector_dataset(target.file, GDAL_OF_READONLY, kDatabaseDrivers.data());
  if (!dataset || get_driver_name(dataset.get()) != "GPKG") return false;
  const auto has_only_value = [&](const QString& query, const QString& expected) {
    const QStringList values = query_first_column(dataset.get(), query);
    return values.count(expected) == values.size();
  };
  const QString spatial_index = "rtree_" + target.table + "_geom";
  const QStringList own_tables = {target.table, spatial_index, spatial_index + "_node", spatial_index + "_parent",
                                  spatial_index + "_rowid"};
  const auto is_own_table = [&](const QString& table) {
    if (table == "layer_styles") {
      return has_only_value("SELECT f_table_name || '|' || styleName FROM layer_styles",
                            target.table + '|' + style_name);
    }
    if (table == "gpkg_metadata_reference") return has_only_value("SELECT table_name FROM " + table, target.table);
    return own_tables.contains(table) || table.startsWith("gpkg_") || table.startsWith("sqlite_");
  };
  const QStringList tables = query_first_column(dataset.get(), "SELECT DISTINCT tbl_name FROM sqlite_master");
  return std::ranges::all_of(tables, is_own_table) && !gdal_errors.has_error();
}

bool may_be_in_use(const QString& path) {
  std::error_code ignored_error;
  return QFileInfo::exists(path + "-wal") || QFileInfo::exists(path + "-journal") ||
         std::filesystem::hard_link_count(to_filesystem_path(path), ignored_error) != 1 || may_be_open(path);
}

}  // namespace indicarta
