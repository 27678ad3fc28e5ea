#pragma once

#include <QString>

#include "plugin/common/gdal_error_handler.h"
#include "plugin/common/gdal_handles.h"
#include "plugin/output/destination.h"

namespace indicarta {

/// One transaction in a GeoPackage or an SQLite file. It is rolled back unless it is committed, and so is that of a
/// process that is killed. Every function throws InputError if it fails.
class DatabaseTransaction {
 public:
  /// The name of the styles that annotate_table() stores.
  static constexpr auto kStyleName = "Indicarta";

  /// Locks the file `path` for writing. Error messages name `destination`, whose target or staged file it is.
  DatabaseTransaction(const QString& path, const Destination& destination);
  ~DatabaseTransaction();
  DatabaseTransaction(const DatabaseTransaction&) = delete;
  DatabaseTransaction& operator=(const DatabaseTransaction&) = delete;

  /// Copies the table `staged` from another file, in place of any table of that name and its metadata. Styles that the
  /// user has saved for the old table are kept, but none remains the default.
  void replace_table(const DataSource& staged);
  /// Stores the default style of `table` and, in a GeoPackage, its metadata.
  void annotate_table(const QString& table, const LayerAnnotations& annotations);
  void commit();

 private:
  void begin_transaction(const QString& path);
  void enable_wal();
  void close_dataset();
  /// Returns the first column of the result.
  QStringList execute_sql(const QString& statement);
  [[nodiscard]] bool has_table(const QString& table);
  void drop_table(const QString& table);
  [[nodiscard]] OGRLayerH create_table(OGRLayerH source);
  void copy_features(OGRLayerH source, OGRLayerH target);
  /// Copies the rows and the spatial index of a GeoPackage's table with SQL, which is several times faster than
  /// copy_features(). Returns false if the two files identify its CRS differently, since every geometry contains the
  /// id.
  [[nodiscard]] bool try_copy_records(const DataSource& staged, const QString& geometry_column);
  void store_metadata(OGRLayerH layer, const QString& abstract);
  void require_success(bool has_succeeded, const ScopedGdalErrorHandler& gdal_errors) const;

  const Destination& destination_;
  GdalDatasetPtr dataset_;
  bool is_geopackage_ = false;
  bool is_active_ = false;
  bool has_enabled_wal_ = false;
  int attached_file_count_ = 0;
};

}  // namespace indicarta
