#include "tests/algorithms/framework/all_algorithms.h"

#include <set>

#include "algorithms/registry.h"
#include "tests/algorithms/framework/parameter_names.h"

namespace indicarta::testing {
namespace {

using ::testing::IsEmpty;

bool has_declared_parameter(const Algorithm& algorithm, const std::string& name) {
  return std::ranges::any_of(algorithm.get_parameters(),
                             [&](const Parameter& parameter) { return parameter.description.name == name; });
}

auto select_algorithm_ids(bool (*predicate)(const Algorithm&)) {
  std::vector<std::string> ids;
  for (const AlgorithmFactory make_algorithm : get_algorithm_factories()) {
    const auto algorithm = make_algorithm();
    if (predicate(*algorithm)) ids.push_back(algorithm->get_metadata().id);
  }
  return ::testing::ValuesIn(ids);
}

std::string get_test_name(const ::testing::TestParamInfo<std::string>& info) { return info.param; }

bool is_any(const Algorithm&) { return true; }
bool is_numeric(const Algorithm& algorithm) { return has_declared_parameter(algorithm, "NODATA"); }
bool is_multivariate(const Algorithm& algorithm) { return has_declared_parameter(algorithm, "FIELDS"); }
bool is_spatial(const Algorithm& algorithm) { return algorithm.get_metadata().needs_geometry; }
bool is_tabular(const Algorithm& algorithm) { return !is_spatial(algorithm); }
bool has_vector_output(const Algorithm& algorithm) { return !algorithm.get_metadata().has_raster_output; }

std::vector<Index> find_null_rows(const Layer& layer, const std::string& field) {
  std::vector<Index> rows;
  for (Index row = 0; row < layer.size(); ++row) {
    if (std::holds_alternative<std::monostate>(layer.at(row, field))) rows.push_back(row);
  }
  return rows;
}

/// Returns the number of distinct values of `field`, excluding NULL.
Index count_distinct_values(const Layer& layer, const std::string& field) {
  std::set<Cell> values;
  for (Index row = 0; row < layer.size(); ++row) values.insert(layer.at(row, field));
  values.erase(Cell());
  return std::ssize(values);
}

/// Returns whether `field` is computed from a feature's neighbors, so that it is NULL for an island.
bool is_null_for_island(const std::string& field) {
  return field.starts_with("gi_") || field.starts_with("lisa_") || field.starts_with("lag");
}

/// Returns whether a correct run may give every feature the same value of `field`, which is one of `new_fields`.
bool can_be_constant(const Layer& new_fields, const std::string& field) {
  // No value is imputed, the graph is connected, points have equally many nearest neighbors, or no feature is
  // significant.
  if (NameSet{"imputed", "component", "n_neighbor", "gi_bin", "lisa_class"}.contains(field)) return true;
  // One variable may have the largest loading everywhere.
  if (field.starts_with("winner")) return true;
  // SA-PCA may select a single regime, which has a single set of loadings.
  const bool has_single_regime = new_fields.has_field("regime") && count_distinct_values(new_fields, "regime") == 1;
  const bool is_weight = field.starts_with("l1_") || field.starts_with("l2_") || field.starts_with("w_");
  return has_single_regime && (field.starts_with("regime") || is_weight);
}

}  // namespace

INSTANTIATE_TEST_SUITE_P(Registry, AllAlgorithms, select_algorithm_ids(is_any), get_test_name);
INSTANTIATE_TEST_SUITE_P(Registry, AllNumericAlgorithms, select_algorithm_ids(is_numeric), get_test_name);
INSTANTIATE_TEST_SUITE_P(Registry, AllMultivariateAlgorithms, select_algorithm_ids(is_multivariate), get_test_name);
INSTANTIATE_TEST_SUITE_P(Registry, AllSpatialAlgorithms, select_algorithm_ids(is_spatial), get_test_name);
INSTANTIATE_TEST_SUITE_P(Registry, AllTabularAlgorithms, select_algorithm_ids(is_tabular), get_test_name);
INSTANTIATE_TEST_SUITE_P(Registry, AllVectorAlgorithms, select_algorithm_ids(has_vector_output), get_test_name);

AllAlgorithms::AllAlgorithms() {
  for (const AlgorithmFactory make_algorithm : get_algorithm_factories()) {
    auto algorithm = make_algorithm();
    if (algorithm->get_metadata().id == GetParam()) algorithm_ = std::move(algorithm);
  }
  metadata_ = algorithm_->get_metadata();
}

Layer AllAlgorithms::make_zoned_layer(int column_count, int row_count) {
  Layer layer = make_grid_layer(column_count, row_count);
  const RowMatrix noise = make_normal_matrix(layer.size(), 5, 11);
  const RowVector west_loadings{{1, 0.8, 0.6, 0.2}};
  const RowVector east_loadings{{1, -0.6, 0.3, 0.9}};
  RowMatrix values = 0.4 * noise.leftCols(4);
  std::vector<std::string> zones;
  for (Index i = 0; i < layer.size(); ++i) {
    const bool is_west = i % column_count <= column_count / 2;
    const double factor_score = noise(i, 4);
    values.row(i) += factor_score * (is_west ? west_loadings : east_loadings);
    zones.emplace_back(is_west ? "west" : "east");
  }
  layer.set_field("zone", zones);
  // The values are rounded to four decimals, which every file format preserves.
  for (Index j = 0; j < 4; ++j) {
    layer.set_field("x" + std::to_string(j + 1), ((values.col(j).array() + 20) * 1e4).round() / 1e4);
  }
  return layer;
}

Layer AllAlgorithms::make_baseline_layer() {
  return make_zoned_layer(kBaselineColumnCount, kBaselineUnitCount / kBaselineColumnCount);
}

bool AllAlgorithms::has_parameter(const std::string& name) const { return has_declared_parameter(*algorithm_, name); }

Arguments AllAlgorithms::add_required_arguments(const Layer& layer, Arguments arguments) const {
  if (!arguments.contains("INPUT")) arguments["INPUT"] = write_temp_layer(layer);
  if (has_parameter("FIELDS")) arguments.insert({"FIELDS", join_field_names(variable_names_)});
  if (has_parameter("FIELD")) arguments.insert({"FIELD", variable_names_.front()});
  if (GetParam() == "grouppca") arguments.insert({"GROUP_FIELD", "zone"});
  if (has_parameter("REGIONS")) arguments.insert({"REGIONS", "2"});
  if (has_parameter("MODEL")) {
    const Arguments training_arguments = {{"INPUT", write_temp_layer(training_layer_)},
                                          {"FIELDS", join_field_names(variable_names_)},
                                          {"OUTPUT_MODEL", make_temp_path("model.json")}};
    arguments.insert({"MODEL", run_algorithm("pca", training_arguments).get_text("OUTPUT_MODEL")});
  }
  return arguments;
}

Arguments AllAlgorithms::request_all_outputs(const Layer& layer, Arguments arguments) const {
  for (const Parameter& parameter : algorithm_->get_parameters()) {
    const std::string& name = parameter.description.name;
    if (parameter.kind == Parameter::Kind::kTableOutput) arguments.insert({name, make_temp_path("table.gpkg")});
    if (parameter.kind == Parameter::Kind::kFileOutput) arguments.insert({name, make_temp_path("file.txt")});
  }
  if (has_parameter("SUMMARY_FIELD")) arguments.insert({"SUMMARY_FIELD", "zone"});
  if (has_parameter("UNIQUE_ID")) arguments.insert({"UNIQUE_ID", "id"});
  arguments.insert({"OUTPUT_HTML_FILE", make_temp_path("report.html")});
  return add_required_arguments(layer, std::move(arguments));
}

RunResult AllAlgorithms::run_on_layer(const Layer& layer, Arguments arguments) const {
  return run_algorithm(GetParam(), add_required_arguments(layer, std::move(arguments)));
}

RunResult AllAlgorithms::run_with_all_outputs(const Layer& layer, Arguments arguments) const {
  return run_algorithm(GetParam(), request_all_outputs(layer, std::move(arguments)));
}

std::string AllAlgorithms::get_error_on_layer(const Layer& layer, Arguments arguments) const {
  std::string message = get_error_message(GetParam(), add_required_arguments(layer, std::move(arguments)));
  expect_no_foreign_parameters(message);
  return message;
}

Layer AllAlgorithms::read_new_fields(const RunResult& result) const {
  if (metadata_.has_raster_output) return read_raster(result.get_text("OUTPUT")).cells;
  Layer layer = result.read_output_layer();
  // A CSV input gives text ids, which must be sorted as numbers.
  layer.set_field("id", layer.get_numbers("id"));
  layer = layer.sort_by_field("id");
  // The row numbers, which some outputs add, are no result.
  const Index input_field_count = std::ssize(training_layer_.fields) + (layer.has_field("row_id") ? 1 : 0);
  layer.fields.erase(layer.fields.begin(), layer.fields.begin() + input_field_count);
  for (auto& row : layer.rows) row.erase(row.begin(), row.begin() + input_field_count);
  return layer;
}

void AllAlgorithms::expect_equal_cells(const Layer& actual, const Layer& expected, double tolerance) {
  ASSERT_EQ(actual.size(), expected.size());
  ASSERT_EQ(actual.fields.size(), expected.fields.size());
  for (Index i = 0; i < expected.size(); ++i) {
    for (std::size_t j = 0; j < expected.fields.size(); ++j) {
      const auto* actual_number = std::get_if<double>(&actual.rows[i][j]);
      const auto* expected_number = std::get_if<double>(&expected.rows[i][j]);
      if (actual_number != nullptr && expected_number != nullptr) {
        ASSERT_NEAR(*actual_number, *expected_number, tolerance * (1 + std::abs(*expected_number)))
            << expected.fields[j] << " in row " << i;
      } else {
        ASSERT_EQ(actual.rows[i][j], expected.rows[i][j]) << expected.fields[j] << " in row " << i;
      }
    }
  }
}

void AllAlgorithms::expect_equal_to_baseline(const RunResult& result, double tolerance) const {
  static std::map<std::string, Layer> baselines;
  if (!baselines.contains(GetParam())) baselines[GetParam()] = read_new_fields(run_on_layer(make_baseline_layer()));
  expect_equal_cells(read_new_fields(result), baselines[GetParam()], tolerance);
}

void AllAlgorithms::expect_valid_output(const RunResult& result, const NullConditions& null_conditions) const {
  const Layer new_fields = read_new_fields(result);
  ASSERT_THAT(new_fields.fields, ::testing::Not(IsEmpty()));
  // A no-data cell of a raster is no-data in every band.
  std::vector<Index> no_data_cells;
  if (metadata_.has_raster_output) {
    no_data_cells = find_null_rows(new_fields, new_fields.fields.front());
    EXPECT_LE(no_data_cells.size(), null_conditions.max_no_data_share * new_fields.size()) << "no-data cells";
  }
  for (const std::string& field : new_fields.fields) {
    std::vector<Index> expected_null_rows = no_data_cells;
    if (null_conditions.island_row && is_null_for_island(field)) expected_null_rows = {*null_conditions.island_row};
    EXPECT_EQ(find_null_rows(new_fields, field), expected_null_rows) << "the rows in which " << field << " is NULL";
    if (!can_be_constant(new_fields, field)) {
      EXPECT_GT(count_distinct_values(new_fields, field), 1) << field << " is constant";
    }
  }
}

void AllAlgorithms::expect_no_foreign_parameters(const std::string& message) const {
  EXPECT_THAT(find_names(message, list_foreign_parameter_names(*algorithm_)), IsEmpty()) << message;
}

}  // namespace indicarta::testing
