#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "tests/support/samples.h"

/// Runs algorithms through the Processing registry of a real QGIS. Tests that use it need no QGIS header.
namespace indicarta::testing {

/// Parameter values by name, in the syntax of the command line.
using Arguments = std::map<std::string, std::string>;

struct RunResult {
  bool succeeded = false;
  /// The message of a failed run.
  std::string error;
  /// The informational messages and warnings, one on each line.
  std::string log;
  /// Each reported progress value, in percent.
  std::vector<double> progress;
  /// The outputs by name. The value of a layer or a file is its path.
  std::map<std::string, Cell> values;

  /// Returns NaN for NULL.
  [[nodiscard]] double get_number(const std::string& name) const;
  [[nodiscard]] std::string get_text(const std::string& name) const;
  [[nodiscard]] Layer read_output_layer(const std::string& name = "OUTPUT") const { return read_layer(get_text(name)); }
  /// Returns the contents of a file output.
  [[nodiscard]] std::string read_output_file(const std::string& name) const;
};

/// Runs the algorithm `id`, such as "pca". OUTPUT is a new temporary file unless it is given.
/// With `cancel_at`, the run is cancelled once its progress reaches that percentage.
[[nodiscard]] RunResult try_run_algorithm(const std::string& id, Arguments arguments,
                                          std::optional<double> cancel_at = {});
/// Like try_run_algorithm(), but throws if the run fails, which ends the test.
RunResult run_algorithm(const std::string& id, Arguments arguments);
/// Returns the error message of a run that must fail. Throws if the run succeeds.
[[nodiscard]] std::string get_error_message(const std::string& id, Arguments arguments);

/// Returns the path of `file_name` in a new, empty directory, which is removed when the tests end.
[[nodiscard]] std::string make_temp_path(const std::string& file_name);
/// Writes `layer` to a temporary file, and returns its path.
[[nodiscard]] inline std::string write_temp_layer(const Layer& layer, const std::string& file_name = "input.gpkg") {
  return write_layer(layer, make_temp_path(file_name));
}
/// Writes `contents` to a temporary file, and returns its path.
[[nodiscard]] std::string write_temp_file(const std::string& contents, const std::string& file_name);
[[nodiscard]] std::string read_file(const std::string& path);

/// Joins `names` with semicolons, as the value of FIELDS.
[[nodiscard]] std::string join_field_names(const std::vector<std::string>& names);
/// Adds INPUT and FIELDS of a sample layer, such as "guerry", to `arguments` unless they are already set.
[[nodiscard]] Arguments make_sample_arguments(const std::string& layer_name, Arguments arguments = {});

/// A raster output. Its bands are the fields of `cells`, in row-major order from the top left. No-data is NULL.
struct Raster {
  int column_count = 0;
  int row_count = 0;
  /// The six coefficients of GDAL's geotransform.
  std::vector<double> transform;
  Layer cells;
};
[[nodiscard]] Raster read_raster(const std::string& path);

}  // namespace indicarta::testing
