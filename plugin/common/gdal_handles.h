// RAII wrappers for GDAL's C API. The plugin uses none of GDAL's C++ classes, because their ABI differs between the
// GDAL versions that one QGIS version is built with. The test `gdal_imports` checks this.
#pragma once

#include <QStringList>
#include <array>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>

#include <cpl_conv.h>
#include <cpl_string.h>
#include <cpl_vsi.h>
#include <gdal.h>
#include <ogr_api.h>
#include <ogr_srs_api.h>

namespace indicarta {

template <auto ReleaseFunction>
struct GdalDeleter {
  void operator()(auto* handle) const { static_cast<void>(ReleaseFunction(handle)); }
};

template <typename Handle, auto ReleaseFunction>
using GdalPtr = std::unique_ptr<std::remove_pointer_t<Handle>, GdalDeleter<ReleaseFunction>>;

using GdalDatasetPtr = GdalPtr<GDALDatasetH, GDALClose>;
using OgrFeaturePtr = GdalPtr<OGRFeatureH, OGR_F_Destroy>;
using OgrFieldDefinitionPtr = GdalPtr<OGRFieldDefnH, OGR_Fld_Destroy>;
using SpatialReferencePtr = GdalPtr<OGRSpatialReferenceH, OSRRelease>;
using VsiFilePtr = GdalPtr<VSILFILE*, VSIFCloseL>;
/// Owns a null-terminated array of strings. A null pointer is a valid empty list.
using CplStringListPtr = GdalPtr<char**, CSLDestroy>;

[[nodiscard]] inline CplStringListPtr make_cpl_string_list(const QStringList& strings) {
  char** list = nullptr;
  for (const QString& text : strings) list = CSLAddString(list, text.toUtf8().constData());
  return CplStringListPtr(list);
}

/// Returns a view of the strings of `list`, without the terminating null pointer.
[[nodiscard]] inline std::span<char* const> get_strings(const CplStringListPtr& list) {
  return {list.get(), static_cast<std::size_t>(CSLCount(list.get()))};
}

/// Returns null on failure. `allowed_drivers` is a null-terminated array of driver names, or null to allow any driver.
[[nodiscard]] inline GdalDatasetPtr open_vector_dataset(const QString& path, unsigned access = GDAL_OF_READONLY,
                                                        const char* const* allowed_drivers = nullptr) {
  return GdalDatasetPtr(
      GDALOpenEx(path.toUtf8().constData(), GDAL_OF_VECTOR | access, allowed_drivers, nullptr, nullptr));
}

[[nodiscard]] inline std::string_view get_driver_name(GDALDatasetH dataset) {
  return GDALGetDriverShortName(GDALGetDatasetDriver(dataset));
}

/// The drivers of the files that are databases, as an argument for open_vector_dataset().
inline constexpr std::array<const char*, 3> kDatabaseDrivers = {"GPKG", "SQLite", nullptr};

/// Returns whether `path` is an existing GeoPackage or SQLite file that is not in an archive.
[[nodiscard]] inline bool is_database_file(const QString& path) {
  return !path.endsWith(".zip", Qt::CaseInsensitive) &&
         GDALIdentifyDriverEx(path.toUtf8().constData(), 0, kDatabaseDrivers.data(), nullptr) != nullptr;
}

/// Returns the names of the vector layers of `dataset`, except system tables and QGIS's table of styles.
[[nodiscard]] inline QStringList list_layer_names(GDALDatasetH dataset) {
  QStringList names;
  for (int i = 0; i < GDALDatasetGetLayerCount(dataset); ++i) {
    if (GDALDatasetIsLayerPrivate(dataset, i) != 0) continue;
    names << QString::fromUtf8(OGR_L_GetName(GDALDatasetGetLayer(dataset, i)));
  }
  names.removeAll("layer_styles");
  return names;
}

[[nodiscard]] inline bool has_rasters(GDALDatasetH dataset) {
  return GDALGetRasterCount(dataset) > 0 || CSLCount(GDALGetMetadata(dataset, "SUBDATASETS")) > 0;
}

/// Executes `statement`, and returns the first column of its result, if it has one. Errors go to GDAL's error handler.
[[nodiscard]] inline QStringList query_first_column(GDALDatasetH dataset, const QString& statement) {
  QStringList values;
  OGRLayerH result = GDALDatasetExecuteSQL(dataset, statement.toUtf8().constData(), nullptr, nullptr);
  if (result == nullptr) return values;
  while (const OgrFeaturePtr row{OGR_L_GetNextFeature(result)}) {
    // GDAL presents an integer primary key as the feature id, not as a field.
    const bool has_field = OGR_F_GetFieldCount(row.get()) > 0;
    values << (has_field ? QString::fromUtf8(OGR_F_GetFieldAsString(row.get(), 0))
                         : QString::number(OGR_F_GetFID(row.get())));
  }
  GDALDatasetReleaseResultSet(dataset, result);
  return values;
}

/// Enlarges the page cache of the SQLite and GeoPackage files that the current thread opens during its lifetime, unless
/// the user has configured a size. With SQLite's default of 2 MB, storing a large spatial index reads and writes the
/// same pages repeatedly.
class ScopedSqliteCacheSize {
 public:
  ScopedSqliteCacheSize() {
    if (overrides_default_) CPLSetThreadLocalConfigOption(kOptionName, kMegabytes);
  }
  ~ScopedSqliteCacheSize() {
    if (overrides_default_) CPLSetThreadLocalConfigOption(kOptionName, nullptr);
  }
  ScopedSqliteCacheSize(const ScopedSqliteCacheSize&) = delete;
  ScopedSqliteCacheSize& operator=(const ScopedSqliteCacheSize&) = delete;

 private:
  static constexpr const char* kOptionName = "OGR_SQLITE_CACHE";
  static constexpr const char* kMegabytes = "32";

  bool overrides_default_ = CPLGetConfigOption(kOptionName, nullptr) == nullptr;
};

}  // namespace indicarta
