#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "algorithms/framework/algorithm.h"
#include "tests/support/algorithm_runner.h"

namespace indicarta::testing {

/// The properties of an input layer for which the documentation specifies NULL results.
struct NullConditions {
  /// The row of a feature without neighbors, in the order of `id`.
  std::optional<Index> island_row;
  /// The largest proportion of a raster's cells that may be no-data because they are far from all features.
  double max_no_data_share = 0;
};

/// The fixture of the tests that run for every registered algorithm, so that a new algorithm is tested automatically.
/// The test parameter is the algorithm's id.
class AllAlgorithms : public ::testing::TestWithParam<std::string> {
 public:
  static constexpr int kBaselineColumnCount = 12;
  static constexpr int kBaselineUnitCount = 120;

 protected:
  AllAlgorithms();

  /// Returns a grid of squares, so distances are tied. It has the fields `id`, `zone` (text) and x1 … x4, whose
  /// correlations differ between the two zones.
  [[nodiscard]] static Layer make_zoned_layer(int column_count, int row_count);
  /// Returns the zoned layer of 12 × 10 squares, which most tests modify.
  [[nodiscard]] static Layer make_baseline_layer();

  [[nodiscard]] bool has_parameter(const std::string& name) const;
  /// Adds the algorithm's required parameters to `arguments`. `layer` is the input unless INPUT is given, and a MODEL
  /// is fitted on `training_layer_`.
  [[nodiscard]] Arguments add_required_arguments(const Layer& layer, Arguments arguments = {}) const;
  /// Like add_required_arguments(), but also requests every optional table and file.
  [[nodiscard]] Arguments request_all_outputs(const Layer& layer, Arguments arguments = {}) const;
  RunResult run_on_layer(const Layer& layer, Arguments arguments = {}) const;
  RunResult run_with_all_outputs(const Layer& layer, Arguments arguments = {}) const;
  /// Returns the message of a run that must fail, and applies expect_no_foreign_parameters() to it.
  [[nodiscard]] std::string get_error_on_layer(const Layer& layer, Arguments arguments = {}) const;

  /// Returns the new fields of OUTPUT, with the rows in the order of `id`, or the bands of a raster.
  [[nodiscard]] Layer read_new_fields(const RunResult& result) const;
  /// Compares the cells by position. Numbers may differ by `tolerance` × (1 + their magnitude).
  static void expect_equal_cells(const Layer& actual, const Layer& expected, double tolerance = 0);
  /// Compares the new fields with those of a run with default parameters on the baseline layer.
  void expect_equal_to_baseline(const RunResult& result, double tolerance = 0) const;
  /// Expects that no new field or band has an undocumented NULL, and that each varies unless it may be constant. The
  /// plugin writes every non-finite number as NULL, so a numerical failure appears as one.
  void expect_valid_output(const RunResult& result, const NullConditions& null_conditions = {}) const;
  /// Expects that `message` names no parameter that only other algorithms have.
  void expect_no_foreign_parameters(const std::string& message) const;

  std::unique_ptr<Algorithm> algorithm_;
  AlgorithmMetadata metadata_;
  std::vector<std::string> variable_names_ = {"x1", "x2", "x3", "x4"};
  Layer training_layer_ = make_baseline_layer();
};

/// The algorithms that read numeric fields.
class AllNumericAlgorithms : public AllAlgorithms {};
/// The algorithms that estimate something from several variables.
class AllMultivariateAlgorithms : public AllAlgorithms {};
/// The algorithms that require geometry.
class AllSpatialAlgorithms : public AllAlgorithms {};
/// The algorithms that do not require geometry.
class AllTabularAlgorithms : public AllAlgorithms {};
/// The algorithms whose OUTPUT is the input with new fields.
class AllVectorAlgorithms : public AllAlgorithms {};

}  // namespace indicarta::testing
