// Access to files with several layers, independently of the plugin's code.
#pragma once

#include <filesystem>
#include <format>
#include <stdexcept>

#include <ogrsf_frmts.h>

#include "tests/support/small_layer.h"

namespace indicarta::testing {

/// `arguments` default to those of the small layer.
inline RunResult run_pca(const Arguments& arguments = {}) {
  return run_algorithm("pca", make_small_layer_arguments(arguments));
}

inline std::string get_pca_error(const Arguments& arguments) {
  return get_error_message("pca", make_small_layer_arguments(arguments));
}

inline std::string make_geopackage_uri(const std::string& path, const std::string& table) {
  return std::format("ogr:dbname='{}' table=\"{}\" (geom)", path, table);
}

inline GDALDatasetUniquePtr open_dataset(const std::string& path, unsigned access = GDAL_OF_READONLY) {
  return GDALDatasetUniquePtr(GDALDataset::Open(path.c_str(), GDAL_OF_VECTOR | access));
}

inline std::vector<std::string> list_layer_names(const std::string& path) {
  std::vector<std::string> names;
  const GDALDatasetUniquePtr dataset = open_dataset(path);
  for (OGRLayer* layer : dataset->GetLayers()) names.emplace_back(layer->GetName());
  return names;
}

/// Returns the path of a new file in the format of `driver`, which has the small layer under each of `layer_names`.
inline std::string write_container(const std::string& file_name, const char* driver,
                                   const std::vector<std::string>& layer_names) {
  std::string path = make_temp_path(file_name);
  const GDALDatasetUniquePtr source = open_dataset(write_temp_layer(make_small_layer()));
  CPLStringList options;
  if (std::string_view(driver) == "SQLite") options.SetNameValue("SPATIALITE", "YES");
  const GDALDatasetUniquePtr target(
      GetGDALDriverManager()->GetDriverByName(driver)->Create(path.c_str(), 0, 0, 0, GDT_Unknown, options.List()));
  for (const std::string& name : layer_names) target->CopyLayer(source->GetLayer(0), name.c_str());
  return path;
}

/// Executes `statement`, and returns the first value of its result, or an empty string if there is none.
inline std::string query_value(GDALDataset& dataset, const std::string& statement) {
  CPLErrorReset();
  OGRLayer* result = dataset.ExecuteSQL(statement.c_str(), nullptr, nullptr);
  if (CPLGetLastErrorType() == CE_Failure) throw std::runtime_error(CPLGetLastErrorMsg());
  if (result == nullptr) return {};
  OGRFeatureUniquePtr row(result->GetNextFeature());
  std::string value = row ? row->GetFieldAsString(0) : "";
  row.reset();
  dataset.ReleaseResultSet(result);
  return value;
}

inline std::string query_value(const std::string& path, const std::string& statement) {
  return query_value(*open_dataset(path, GDAL_OF_UPDATE), statement);
}

/// Returns the contents of each file in and below `directory` by its path. A directory has no contents.
inline std::map<std::string, std::string> read_directory(const std::filesystem::path& directory) {
  std::map<std::string, std::string> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(directory)) {
    files[entry.path()] = entry.is_directory() ? "" : read_file(entry.path());
  }
  return files;
}

}  // namespace indicarta::testing
