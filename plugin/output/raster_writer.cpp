#include "plugin/output/raster_writer.h"

#include <QFileInfo>
#include <array>

#include "core/base/errors.h"
#include "plugin/common/gdal_error_handler.h"
#include "plugin/common/gdal_handles.h"
#include "plugin/common/qt_strings.h"

namespace indicarta {
namespace {

/// No result can have this value: variances, shares and counts are not negative, and loadings are in [-1, 1].
constexpr double kNoDataValue = -9999;

void set_georeferencing(GDALDatasetH dataset, const CellGrid& grid, const QgsCoordinateReferenceSystem& crs) {
  std::array transform = {grid.top_left.x, grid.cell_size, 0.0, grid.top_left.y, 0.0, -grid.cell_size};
  GDALSetGeoTransform(dataset, transform.data());
  if (crs.isValid()) GDALSetProjection(dataset, crs.toWkt(Qgis::CrsWktVariant::PreferredGdal).toUtf8().constData());
}

/// Writes and flushes all cells of `band`, and returns whether it succeeded.
bool write_band(GDALRasterBandH band, const Vector& values) {
  Vector cells = values.array().isFinite().select(values, kNoDataValue);
  const int column_count = GDALGetRasterBandXSize(band);
  const int row_count = GDALGetRasterBandYSize(band);
  const CPLErr status = GDALRasterIO(band, GF_Write, 0, 0, column_count, row_count, cells.data(), column_count,
                                     row_count, GDT_Float64, 0, 0);
  return status == CE_None && GDALFlushRasterCache(band) == CE_None;
}

}  // namespace

void validate_raster_format(const Destination& destination) {
  const QFileInfo file(destination.get_target().file);
  if (list_raster_suffixes().contains(file.suffix(), Qt::CaseInsensitive)) return;
  throw InputError(tr("%1 must be a GeoTIFF file; got \"%2\". Use a name that ends in .tif.", destination.get_name(),
                      from_qt(file.fileName())));
}

void write_raster(const CellGrid& grid, const std::vector<Column>& bands, const std::string& prefix,
                  const QgsCoordinateReferenceSystem& crs, Destination& destination, const Execution& execution) {
  constexpr std::array<const char*, 3> kCreationOptions = {"INTERLEAVE=BAND", "BIGTIFF=IF_NEEDED", nullptr};
  const int band_count = static_cast<int>(bands.size());
  const QString path = destination.prepare_file_path();
  const ScopedGdalErrorHandler gdal_errors;
  GdalDatasetPtr dataset(GDALCreate(GDALGetDriverByName("GTiff"), path.toUtf8().constData(),
                                    static_cast<int>(grid.column_count), static_cast<int>(grid.row_count), band_count,
                                    GDT_Float64, kCreationOptions.data()));
  if (!dataset) destination.throw_write_error(gdal_errors.get_first_error());
  set_georeferencing(dataset.get(), grid, crs);
  for (int i = 0; i < band_count; ++i) {
    GDALRasterBandH band = GDALGetRasterBand(dataset.get(), i + 1);
    GDALSetDescription(band, (prefix + bands[i].name).c_str());
    GDALSetRasterNoDataValue(band, kNoDataValue);
  }
  for (int i = 0; i < band_count; ++i) {
    execution.report_progress(static_cast<double>(i) / band_count);
    GDALRasterBandH band = GDALGetRasterBand(dataset.get(), i + 1);
    if (!write_band(band, bands[i].values)) destination.throw_write_error(gdal_errors.get_first_error());
  }
  dataset.reset();
  if (gdal_errors.has_error()) destination.throw_write_error(gdal_errors.get_first_error());
}

}  // namespace indicarta
