#include "tests/support/algorithm_runner.h"

#include <fstream>
#include <ranges>
#include <sstream>

#include <gdal_priv.h>

namespace indicarta::testing {

double RunResult::get_number(const std::string& name) const {
  if (!values.contains(name)) throw std::runtime_error("the run has no output named " + name);
  return std::holds_alternative<std::monostate>(values.at(name)) ? kMissing : std::get<double>(values.at(name));
}

std::string RunResult::get_text(const std::string& name) const {
  if (!values.contains(name)) throw std::runtime_error("the run has no output named " + name);
  return std::get<std::string>(values.at(name));
}

std::string RunResult::read_output_file(const std::string& name) const { return read_file(get_text(name)); }

RunResult run_algorithm(const std::string& id, Arguments arguments) {
  RunResult result = try_run_algorithm(id, std::move(arguments));
  if (!result.succeeded) throw std::runtime_error(id + " failed: " + result.error);
  return result;
}

std::string get_error_message(const std::string& id, Arguments arguments) {
  const RunResult result = try_run_algorithm(id, std::move(arguments));
  if (result.succeeded) throw std::runtime_error(id + " succeeded, but an error was expected");
  return result.error;
}

std::string write_temp_file(const std::string& contents, const std::string& file_name) {
  std::string path = make_temp_path(file_name);
  std::ofstream(path, std::ios::binary) << contents;
  return path;
}

std::string read_file(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path);
  std::ostringstream contents;
  contents << file.rdbuf();
  return contents.str();
}

std::string join_field_names(const std::vector<std::string>& names) {
  return names | std::views::join_with(';') | std::ranges::to<std::string>();
}

Arguments make_sample_arguments(const std::string& layer_name, Arguments arguments) {
  arguments.insert({{"INPUT", find_sample_path(layer_name + ".gpkg")},
                    {"FIELDS", join_field_names(get_indicator_names(layer_name))}});
  return arguments;
}

Raster read_raster(const std::string& path) {
  const GDALDatasetUniquePtr file(GDALDataset::Open(path.c_str(), GDAL_OF_RASTER));
  if (!file) throw std::runtime_error("cannot read " + path);
  Raster raster{
      .column_count = file->GetRasterXSize(), .row_count = file->GetRasterYSize(), .transform = std::vector<double>(6)};
  GDALGetGeoTransform(file.get(), raster.transform.data());
  raster.cells.crs = get_authority_code(file->GetSpatialRef());
  for (GDALRasterBand* band : file->GetBands()) {
    Vector values(raster.column_count * raster.row_count);
    const CPLErr status = band->RasterIO(GF_Read, 0, 0, raster.column_count, raster.row_count, values.data(),
                                         raster.column_count, raster.row_count, GDT_Float64, 0, 0, nullptr);
    if (status != CE_None) throw std::runtime_error("cannot read the cells of " + path);
    if (values.hasNaN()) throw std::runtime_error(path + " contains NaN instead of the no-data value");
    raster.cells.set_field(band->GetDescription(), (values.array() == band->GetNoDataValue()).select(kMissing, values));
  }
  return raster;
}

}  // namespace indicarta::testing
