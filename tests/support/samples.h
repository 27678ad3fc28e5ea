#pragma once

#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "core/base/matrix.h"
#include "core/base/random.h"
#include "tests/support/layer.h"

/// Skips the test unless find_sample_path() finds the layer or reference file.
#define SKIP_WITHOUT(file) \
  if (::indicarta::testing::find_sample_path(file).empty()) GTEST_SKIP() << (file) << " is not in INDICARTA_SAMPLES"

namespace indicarta::testing {

/// Returns the absolute path of a file of the repository.
[[nodiscard]] std::string get_source_path(const std::string& relative_path);

/// Returns the path of a layer or a reference file, such as "guerry.gpkg", or an empty string if it is absent. Files
/// that cannot be redistributed are searched for in the directory that the CMake variable INDICARTA_SAMPLES names.
[[nodiscard]] std::string find_sample_path(const std::string& file_name);
[[nodiscard]] inline Layer read_sample(const std::string& file_name) { return read_layer(find_sample_path(file_name)); }

/// Returns the indicator fields of "guerry", "georgia", "dublin", "us_counties", "rome" or "italy".
[[nodiscard]] std::vector<std::string> get_indicator_names(const std::string& layer_name);
/// Returns the z-scores of a sample layer's indicators.
[[nodiscard]] RowMatrix read_sample_z_scores(const std::string& layer_name);

/// Returns independent standard normal values.
[[nodiscard]] RowMatrix make_normal_matrix(Index row_count, Index column_count, Seed seed);

/// Returns the largest absolute difference. It is infinite if the sizes differ, or if an entry is missing in only one.
[[nodiscard]] double max_abs_difference(const Matrix& actual, const Matrix& expected);
/// Like max_abs_difference(), but each column of `actual` is negated if that reduces its difference.
[[nodiscard]] double max_abs_difference_up_to_sign(const Matrix& actual, const Matrix& expected);

}  // namespace indicarta::testing
