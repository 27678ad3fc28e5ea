#pragma once

#include <QFileInfo>
#include <memory>
#include <string>

#include <qgsprocessingcontext.h>
#include <qgsprocessingparameters.h>

#include "plugin/common/data_source.h"

namespace indicarta {

class StagedServerTable;
class StagingDirectory;

/// What is stored with a layer beside its data. Either member is empty if the layer has none.
struct LayerAnnotations {
  /// The default style.
  QString qml;
  /// The abstract of the metadata.
  QString abstract;
};

/// The target of one output parameter.
///
/// A file, or a table in a GeoPackage or SpatiaLite file, is staged: it is written to a file in a temporary directory,
/// and replaces the target only in commit_outputs(). A PostgreSQL table is written under a temporary name likewise. A
/// run that fails or is cancelled therefore leaves the target unchanged. Other targets are written directly.
class Destination {
 public:
  /// `value` is the user's value for `parameter`. Throws InputError if the target cannot be written.
  Destination(const QgsProcessingDestinationParameter& parameter, const QVariant& value, QgsProcessingContext& context);
  /// Deletes the staged data unless it has been committed.
  ~Destination();
  Destination(const Destination&) = delete;
  Destination& operator=(const Destination&) = delete;

  /// Returns the name of the parameter, such as "OUTPUT".
  [[nodiscard]] std::string get_name() const { return parameter_.name().toStdString(); }
  [[nodiscard]] bool is_raster() const;

  /// Returns the value that the run returns for this output. It is empty if the output was not requested.
  [[nodiscard]] const QString& get_identifier() const { return identifier_; }
  void set_identifier(const QString& identifier) { identifier_ = identifier; }
  [[nodiscard]] const DataSource& get_target() const { return target_; }
  /// Returns whether the output is written to a staging directory.
  [[nodiscard]] bool is_staged() const { return is_staged_; }
  /// Returns whether the target is one table of a GeoPackage or SQLite file, whose other tables are preserved.
  [[nodiscard]] bool is_database_table() const { return is_staged_ && !target_.table.isEmpty(); }
  /// Returns whether the user named that table, instead of giving a plain path.
  [[nodiscard]] bool has_explicit_table() const { return has_explicit_table_; }
  /// Returns whether the target is a GeoPackage in a ZIP archive.
  [[nodiscard]] bool is_zipped() const;
  /// Returns the name of the layer in a staged vector file.
  [[nodiscard]] QString get_layer_name() const;
  /// Returns whether features are appended to an existing layer.
  [[nodiscard]] bool is_appending() const { return layer_definition_.useRemapping(); }
  /// Returns whether writing modifies the user's data immediately and permanently.
  [[nodiscard]] bool is_irreversible() const { return !is_staged_ && !is_postgres_table() && provider_ != "memory"; }

  /// Returns the user's further options, such as the field mapping for appending.
  [[nodiscard]] const QgsProcessingOutputLayerDefinition& get_layer_definition() const { return layer_definition_; }
  /// Returns the text encoding of a vector output.
  [[nodiscard]] QString get_encoding() const;
  /// These return the data provider and the URI with which QGIS opens a vector target.
  [[nodiscard]] const QString& get_provider() const { return provider_; }
  [[nodiscard]] const QString& get_uri() const { return uri_; }
  [[nodiscard]] const QString& get_geometry_column() const { return geometry_column_; }
  /// Returns the name of the GDAL driver of a vector file, or an empty string for other targets.
  [[nodiscard]] const QString& get_driver() const { return driver_; }

  [[nodiscard]] const LayerAnnotations& get_annotations() const { return annotations_; }
  void set_annotations(LayerAnnotations annotations) { annotations_ = std::move(annotations); }

  /// Returns the temporary file to write, with the name of its table if it is a database. It is the same for every
  /// call, and requires is_staged(). Other files in its directory are committed with it.
  [[nodiscard]] DataSource prepare_staging();
  /// Returns the path to which a raster or a text file is written: the temporary file, if the target is staged.
  [[nodiscard]] QString prepare_file_path() { return is_staged_ ? prepare_staging().file : identifier_; }
  /// Returns the destination for Processing's own sink. It requires that the target is not staged.
  [[nodiscard]] QString prepare_sink_identifier();
  /// Returns what has been written to the staging directory so far.
  [[nodiscard]] QFileInfoList list_staged_files() const;
  /// Returns the path that one of those files will have.
  [[nodiscard]] QString get_final_path(const QFileInfo& staged_file) const;
  /// Returns the path that keeps the target's file `path` while it is being changed.
  [[nodiscard]] QString get_backup_path(const QString& path);
  /// Writes `contents` to the file `path`, which is a part of this output.
  void write_file(const QString& path, const QByteArray& contents) const;
  /// Replaces a PostgreSQL table by the one that has been written. It does nothing for any other target.
  void commit_server_table();
  /// Makes Processing load the output after the run, and returns its entry. Returns null if that was not requested.
  QgsProcessingContext::LayerDetails* schedule_layer_loading(QgsProcessingContext& context) const;

  /// Throws an InputError that names the output and the target. `cause` is a clause without a final period.
  [[noreturn]] void throw_write_error(const std::string& cause) const;
  /// Throws an InputError because writing would destroy `victim`, which is a noun phrase.
  [[noreturn]] void throw_overwrite_error(const std::string& victim) const;

 private:
  [[nodiscard]] bool is_postgres_table() const { return provider_ == "postgres" && target_.server && !is_appending(); }
  [[nodiscard]] const StagingDirectory& prepare_staging_directory();
  [[nodiscard]] QString get_staged_file_name() const;
  void parse_vector_target();
  /// Selects the driver, and normalizes the target to the file and table that will be written. `is_provider_uri` means
  /// that the user gave a URI such as "ogr:dbname=...", which adds a table, instead of a plain path.
  void select_vector_format(bool is_provider_uri);
  void validate_writable() const;

  const QgsProcessingDestinationParameter& parameter_;
  QgsProcessingOutputLayerDefinition layer_definition_;
  QString identifier_;
  DataSource target_;
  QString provider_;
  QString uri_;
  QString geometry_column_ = "geom";
  QString driver_;
  bool is_staged_ = true;
  bool has_explicit_table_ = false;
  /// The extension that selects the format of the staged file, if that of the target does not.
  QString staged_suffix_;
  LayerAnnotations annotations_;
  std::unique_ptr<StagingDirectory> staging_directory_;
  std::unique_ptr<StagedServerTable> server_table_;
};

}  // namespace indicarta
