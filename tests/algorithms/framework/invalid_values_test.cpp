#include <ranges>

#include "core/base/partition.h"
#include "core/base/text.h"
#include "tests/algorithms/framework/all_algorithms.h"

namespace indicarta::testing {
namespace {

using ::testing::AllOf;
using ::testing::Each;
using ::testing::HasSubstr;
using ::testing::Not;

/// Returns `layer` with the numbers of `field` stored as text.
Layer convert_to_text(Layer layer, const std::string& field, char decimal_separator) {
  std::vector<std::string> cells;
  for (const double value : layer.get_numbers(field)) {
    cells.push_back(format_fixed(value, 4));
    std::ranges::replace(cells.back(), '.', decimal_separator);
  }
  layer.set_field(field, cells);
  return layer;
}

TEST_P(AllNumericAlgorithms, RowsWithMissingValuesDoNotAffectOtherRows) {
  Layer layer = convert_to_text(make_baseline_layer(), "x1", '.');
  const std::vector<int> incomplete_rows = {0, 17, 40, 77, 119};
  const std::vector<Cell> missing_values = {Cell(), " ", "NaN", "-9999.0", "N.D."};
  for (const auto& [row, cell] : std::views::zip(incomplete_rows, missing_values)) layer.at(row, "x1") = cell;
  std::vector<int> complete_rows = make_index_range(kBaselineUnitCount);
  std::erase_if(complete_rows, [&](int row) { return std::ranges::contains(incomplete_rows, row); });

  const RunResult result = run_on_layer(layer, {{"NODATA", "-9999; n.d."}});
  EXPECT_EQ(result.get_number("USED"), 115);
  EXPECT_EQ(result.get_number("SKIPPED"), 5);
  EXPECT_THAT(result.log, HasSubstr("5 with no value in \"x1\""));
  const Layer actual = read_new_fields(result);
  const Layer expected = read_new_fields(run_on_layer(make_baseline_layer().select_rows(complete_rows)));
  if (metadata_.has_raster_output) {
    expect_equal_cells(actual, expected);
  } else {
    expect_equal_cells(actual.select_rows(complete_rows), expected);
    EXPECT_THAT(actual.select_rows(incomplete_rows).rows, Each(Each(Cell())));
  }
}

TEST_P(AllNumericAlgorithms, RejectsUndeclaredSentinelUnlessNodataIsNone) {
  Layer layer = make_baseline_layer();
  layer.at(8, "x1") = -999.0;
  EXPECT_THAT(get_error_on_layer(layer), AllOf(HasSubstr("\"x1\""), HasSubstr("NODATA=-999")));
  EXPECT_EQ(run_on_layer(layer, {{"NODATA", "none"}}).get_number("USED"), kBaselineUnitCount);
}

TEST_P(AllNumericAlgorithms, ParsesNumbersStoredAsText) {
  Layer layer = convert_to_text(make_baseline_layer(), "x1", ',');
  layer = convert_to_text(layer, "x2", '.');
  layer.at(3, "x1") = " " + std::get<std::string>(layer.at(3, "x1")) + " ";
  expect_equal_to_baseline(run_on_layer(layer));
}

TEST_P(AllNumericAlgorithms, RejectsNonNumericText) {
  Layer layer = convert_to_text(make_baseline_layer(), "x1", '.');
  layer.at(5, "x1") = "about 12";
  EXPECT_THAT(get_error_on_layer(layer), AllOf(HasSubstr("\"x1\""), HasSubstr("\"about 12\""), HasSubstr("NODATA")));
}

TEST_P(AllNumericAlgorithms, RejectsAmbiguousDecimalSeparator) {
  Layer layer = make_baseline_layer();
  for (Index i = 0; i < layer.size(); ++i) layer.at(i, "x1") = std::to_string(i);
  layer.at(7, "x1") = "1,234";
  EXPECT_THAT(get_error_on_layer(layer), AllOf(HasSubstr("\"1,234\""), HasSubstr("DECIMAL")));
}

TEST_P(AllNumericAlgorithms, MatchesFieldNamesCaseInsensitively) {
  Layer layer = make_baseline_layer();
  layer.fields[layer.get_field_index("x1")] = "X1";
  EXPECT_EQ(run_on_layer(layer).get_number("USED"), kBaselineUnitCount);
}

TEST_P(AllNumericAlgorithms, RejectsUnknownField) {
  Layer layer = make_baseline_layer();
  layer.fields[layer.get_field_index("x1")] = "other";
  EXPECT_THAT(get_error_on_layer(layer), HasSubstr("\"x1\""));
}

TEST_P(AllNumericAlgorithms, RejectsFieldWithoutValues) {
  Layer layer = make_baseline_layer();
  layer.set_field("x1", Vector::Constant(kBaselineUnitCount, kMissing));
  EXPECT_THAT(get_error_on_layer(layer), HasSubstr("\"x1\""));
}

TEST_P(AllNumericAlgorithms, RejectsConstantFieldUnlessApplyingModel) {
  Layer layer = make_baseline_layer();
  layer.set_field("x1", Vector::Constant(kBaselineUnitCount, 20.1));
  if (has_parameter("MODEL")) {
    EXPECT_EQ(run_on_layer(layer).get_number("USED"), kBaselineUnitCount);
  } else {
    EXPECT_THAT(get_error_on_layer(layer), HasSubstr("\"x1\" is constant"));
  }
}

TEST_P(AllMultivariateAlgorithms, WarnsOfCollinearFields) {
  Layer layer = make_baseline_layer();
  layer.set_field("x4", 100 - layer.get_numbers("x1").array() - layer.get_numbers("x2").array());
  const RunResult result = run_with_all_outputs(layer);
  EXPECT_THAT(result.log, HasSubstr("collinear: x1, x2, x4."));
  expect_valid_output(result);
  // The eigenvalues of spatial PCA may be negative.
  if (has_parameter("OUTPUT_LOADINGS") && GetParam() != "spca") {
    EXPECT_GE(result.read_output_layer("OUTPUT_LOADINGS").get_numbers("eigenvalue").minCoeff(), 0);
  }
}

TEST_P(AllMultivariateAlgorithms, SupportsLocallyConstantField) {
  Layer layer = make_baseline_layer();
  for (Index i = 0; i < layer.size(); ++i) {
    if (layer.at(i, "zone") == Cell("west")) layer.at(i, "x3") = 20.0;
  }
  expect_valid_output(run_with_all_outputs(layer));
}

TEST_P(AllAlgorithms, SucceedsOrReportsInputErrorOnFewRows) {
  for (const int row_count : {0, 1, 2, 3, 4, 6, 9, 14}) {
    SCOPED_TRACE(row_count);
    const Layer layer = make_baseline_layer().select_rows(make_index_range(row_count));
    const RunResult result = try_run_algorithm(GetParam(), request_all_outputs(layer));
    // The message of an internal error asks the user to report it.
    EXPECT_THAT(result.error, Not(::testing::ContainsRegex("fault|[Ii]nternal error|Please report")));
    EXPECT_EQ(result.succeeded, result.error.empty());
    expect_no_foreign_parameters(result.error);
  }
}

TEST_P(AllTabularAlgorithms, ReadsCsvWithBomSemicolonsAndBlankRows) {
  Layer layer = make_baseline_layer();
  for (const std::string& field : variable_names_) layer = convert_to_text(layer, field, ',');
  std::string csv = "\xEF\xBB\xBF" + join_field_names(layer.fields) + "\r\n";
  for (Index i = 0; i < layer.size(); ++i) {
    for (const std::string& field : layer.fields) {
      csv += layer.get_texts(field)[i];
      csv += field == layer.fields.back() ? "\r\n" : ";";
    }
    if (i == 50) csv += "\r\n";
  }
  csv += ";;;;;\r\n;;;;;\r\n";
  const RunResult result = run_with_all_outputs({}, {{"INPUT", write_temp_file(csv, "table.csv")}});
  EXPECT_EQ(result.get_number("USED"), kBaselineUnitCount);
  // The blank rows have no id, so they are sorted first.
  Layer actual = read_new_fields(result);
  actual.rows.erase(actual.rows.begin(), actual.rows.end() - kBaselineUnitCount);
  expect_equal_cells(actual, read_new_fields(run_on_layer(make_baseline_layer())));
}

}  // namespace
}  // namespace indicarta::testing
