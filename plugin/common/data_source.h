#pragma once

#include <QString>
#include <optional>
#include <span>
#include <vector>

#include <qgscoordinatereferencesystem.h>

class QgsFeatureSource;
class QgsVectorLayer;

namespace indicarta {

/// Returns the path of the file in the same directory that differs from `path` only in its extension, `suffix`.
[[nodiscard]] QString replace_suffix(const QString& path, const QString& suffix);

/// Identifies a file, a table in a file, or a table on a database server.
struct DataSource {
  /// Either name is empty if the connection's default applies. The host is not stored, because one server can have many
  /// host names.
  struct Server {
    QString database;
    QString schema;
  };

  /// This is empty for a table on a server and for a memory layer.
  QString file;
  /// An empty name means the whole file.
  QString table;
  std::optional<Server> server;
  /// Whether this is an input that GDAL's CSV driver reads. `file` may then be a virtual path into an archive.
  bool is_csv = false;
  /// The CRS of an input that QGIS does not assign to its layer: see get_input_crs().
  QgsCoordinateReferenceSystem unassigned_crs;

  /// Returns the URI of the file or its table for QGIS's OGR provider.
  [[nodiscard]] QString get_ogr_uri() const { return table.isEmpty() ? file : file + "|layername=" + table; }
  /// Returns whether writing to this source may overwrite `other`. The relation is symmetric.
  [[nodiscard]] bool overlaps(const DataSource& other) const;
};

/// Returns the source that `uri` names for the data provider `provider`. It opens no file and no connection.
[[nodiscard]] DataSource parse_data_source(const QString& provider, const QString& uri);

/// Returns the files and tables that store the data of `layer`, followed by those of the layers that it joins or
/// queries, transitively. They include the tables behind an SQL query, a filter, or a view in a file.
[[nodiscard]] std::vector<DataSource> find_underlying_sources(const QgsVectorLayer& layer);

/// Returns the CRS of `input`, whose data are in `sources`. QGIS treats a layer of geometry collections as not spatial,
/// and gives it no CRS although its data provider has one.
[[nodiscard]] QgsCoordinateReferenceSystem get_input_crs(const QgsFeatureSource& input,
                                                         std::span<const DataSource> sources);

/// Returns `text` without the passwords of the URIs and connection strings in it.
[[nodiscard]] QString remove_passwords(QString text);

/// Returns a name for `layer`, whose data are in `source`, that is safe to show in a report. Processing names a layer
/// that it opens itself after its URI, which for a server or a URL may contain a password.
[[nodiscard]] QString get_display_name(const QgsVectorLayer& layer, const DataSource& source);

}  // namespace indicarta
