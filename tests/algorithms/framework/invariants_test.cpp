#include <filesystem>
#include <future>

#include <cpl_minixml.h>

#include "core/base/partition.h"
#include "tests/algorithms/framework/all_algorithms.h"

namespace indicarta::testing {
namespace {

using ::testing::Each;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

/// Expects well-formed XML with a chart, and without scripts, network resources or non-finite numbers.
void expect_valid_report(const std::string& html) {
  EXPECT_TRUE(CPLXMLTreeCloser(CPLParseXMLString(html.c_str()))) << "the report is not well-formed";
  EXPECT_THAT(html, HasSubstr("<svg"));
  for (const char* forbidden :
       {"<script", " src=", "href=\"http", "url(http", "@import", ">nan<", "\"nan\"", ">inf<"}) {
    EXPECT_FALSE(html.contains(forbidden)) << forbidden;
  }
}

Index count_files_in_parent_directory(const std::string& path) {
  return std::ranges::distance(std::filesystem::directory_iterator(std::filesystem::path(path).parent_path()));
}

/// Returns the arguments with which the algorithm `id` takes a few seconds at most on 20,000 units.
Arguments get_large_layer_arguments(const std::string& id) {
  const std::map<std::string, Arguments> arguments_by_id = {
      {"compare", {{"GROUPS", "2"}, {"COMPONENTS", "1"}, {"BANDWIDTH", "60"}}},
      {"compositeindex", {{"SIMULATIONS", "99"}}},
      {"gwpca", {{"BANDWIDTH", "60"}, {"SIMULATIONS", "3"}}},
      {"gwpcagrid", {{"BANDWIDTH", "60"}}},
      {"kmeans", {{"CLUSTERS", "4"}, {"STARTS", "3"}}},
      {"sapca", {{"GROUPS", "2"}, {"COMPONENTS", "1"}, {"EFFORT", "0.1"}}}};
  return arguments_by_id.contains(id) ? arguments_by_id.at(id) : Arguments();
}

TEST_P(AllAlgorithms, WritesEveryOutputWithDefaultParameters) {
  const Arguments arguments = request_all_outputs(make_baseline_layer());
  const RunResult result = run_algorithm(GetParam(), arguments);
  expect_valid_output(result);
  expect_equal_to_baseline(result);
  EXPECT_EQ(result.get_number("USED"), kBaselineUnitCount);
  EXPECT_EQ(result.get_number("SKIPPED"), 0);
  for (const auto& [name, path] : arguments) {
    if (!name.starts_with("OUTPUT")) continue;
    EXPECT_EQ(result.get_text(name), path);
    EXPECT_GT(std::filesystem::file_size(path), 0) << name;
  }
  EXPECT_TRUE(std::ranges::is_sorted(result.progress));
  EXPECT_EQ(result.progress.back(), 100);
  EXPECT_THAT(result.log, ::testing::ContainsRegex("Reading: [0-9.]+ s"));
  EXPECT_THAT(result.log, Not(HasSubstr("ignored")));
  const std::string html = result.read_output_file("OUTPUT_HTML_FILE");
  expect_valid_report(html);
  EXPECT_THAT(html, HasSubstr("All 120 rows were used."));
  EXPECT_THAT(html, HasSubstr("with seed 1."));
}

TEST_P(AllAlgorithms, IsIndependentOfThreadCountWithDefaultParameters) {
  for (const char* thread_count : {"1", "7"}) {
    expect_equal_to_baseline(run_on_layer(make_baseline_layer(), {{"THREADS", thread_count}}));
  }
}

TEST_P(AllAlgorithms, IsIndependentOfThreadCountOnLargeLayer) {
  // The largest blocks of a parallel loop have 8,192 rows, so each loop over these 20,000 has at least three tasks.
  static const std::string input_path = write_temp_layer(make_zoned_layer(160, 125));
  const auto run_with_threads = [&](const std::string& thread_count) {
    Arguments arguments = get_large_layer_arguments(GetParam());
    arguments.insert({{"INPUT", input_path}, {"THREADS", thread_count}});
    return run_on_layer({}, arguments);
  };
  RunResult serial = run_with_threads("1");
  RunResult parallel = run_with_threads("7");
  expect_equal_cells(read_new_fields(parallel), read_new_fields(serial));
  serial.values.erase("OUTPUT");
  parallel.values.erase("OUTPUT");
  EXPECT_EQ(parallel.values, serial.values);
}

TEST_P(AllAlgorithms, IsIndependentOfRowOrder) {
  std::vector<int> rows = make_index_range(kBaselineUnitCount);
  Random(3).shuffle(rows);
  expect_equal_to_baseline(run_on_layer(make_baseline_layer().select_rows(rows)));
}

TEST_P(AllAlgorithms, IsIndependentOfConcurrentRun) {
  auto concurrent_run =
      std::async(std::launch::async, run_algorithm, GetParam(), add_required_arguments(make_baseline_layer()));
  const RunResult result = run_on_layer(make_baseline_layer());
  expect_equal_to_baseline(concurrent_run.get());
  expect_equal_to_baseline(result);
}

TEST_P(AllNumericAlgorithms, IsInvariantToScaleOfVariable) {
  training_layer_.set_field("x1", training_layer_.get_numbers("x1") * 1024);
  expect_equal_to_baseline(run_on_layer(training_layer_), 1e-9);
}

TEST_P(AllAlgorithms, CancellationPreservesExistingOutput) {
  const std::string contents = "existing contents";
  const std::string output_path = write_temp_file(contents, metadata_.has_raster_output ? "old.tif" : "old.gpkg");
  const Arguments arguments = request_all_outputs(make_baseline_layer(), {{"OUTPUT", output_path}});
  for (const double cancel_percent : {0, 10, 50, 80, 98}) {
    SCOPED_TRACE(cancel_percent);
    const RunResult result = try_run_algorithm(GetParam(), arguments, cancel_percent);
    EXPECT_FALSE(result.succeeded);
    EXPECT_THAT(result.error, ::testing::ContainsRegex("cancell?ed"));
    EXPECT_EQ(read_file(output_path), contents);
    EXPECT_EQ(count_files_in_parent_directory(output_path), 1);
    EXPECT_EQ(count_files_in_parent_directory(arguments.at("OUTPUT_HTML_FILE")), 0);
  }
}

TEST_P(AllAlgorithms, RejectsOutputThatOverwritesInput) {
  const std::string input_path = write_temp_layer(make_baseline_layer());
  const std::string original_contents = read_file(input_path);
  const std::string output_name = metadata_.has_raster_output ? "OUTPUT_HTML_FILE" : "OUTPUT";
  EXPECT_THAT(get_error_on_layer({}, {{"INPUT", input_path}, {output_name, input_path}}),
              ::testing::ContainsRegex("would (replace|overwrite) the input"));
  EXPECT_TRUE(read_file(input_path) == original_contents);
}

TEST_P(AllAlgorithms, RejectsTwoOutputsWithSamePath) {
  const std::string path = make_temp_path(metadata_.has_raster_output ? "both.tif" : "both.gpkg");
  EXPECT_THAT(get_error_on_layer(make_baseline_layer(), {{"OUTPUT", path}, {"OUTPUT_HTML_FILE", path}}),
              ::testing::ContainsRegex("would (replace|overwrite) OUTPUT"));
  EXPECT_EQ(count_files_in_parent_directory(path), 0);
}

TEST_P(AllVectorAlgorithms, PreservesFeaturesAndResultsInEveryFormat) {
  constexpr int kPointsPerRing = 5;
  const Layer input = make_baseline_layer();
  for (const std::string extension : {"gpkg", "shp", "geojson", "fgb"}) {
    SCOPED_TRACE(extension);
    const RunResult result = run_on_layer(
        {}, {{"INPUT", write_temp_layer(input, "in." + extension)}, {"OUTPUT", make_temp_path("out." + extension)}});
    const Layer output = result.read_output_layer().sort_by_field("id");
    EXPECT_EQ(output.crs, input.crs);
    EXPECT_EQ(output.get_texts("zone"), input.get_texts("zone"));
    EXPECT_LT(max_abs_difference(output.get_matrix(variable_names_), input.get_matrix(variable_names_)), 1e-13);
    auto points = output.get_shapes().points;
    if (extension == "shp") {
      // A Shapefile stores exterior rings clockwise.
      for (auto ring = points.begin(); ring != points.end(); ring += kPointsPerRing) {
        std::reverse(ring, ring + kPointsPerRing);
      }
    }
    EXPECT_EQ(points, input.get_shapes().points);
    expect_equal_to_baseline(result, 1e-12);
  }
}

TEST_P(AllVectorAlgorithms, AddsSuffixOnFieldNameCollision) {
  const RunResult first_result = run_on_layer(make_baseline_layer());
  const std::string field = read_new_fields(first_result).fields.front();
  const Layer second_output = run_on_layer({}, {{"INPUT", first_result.get_text("OUTPUT")}}).read_output_layer();
  EXPECT_EQ(second_output.get_texts(field + "_2"), second_output.get_texts(field));
}

TEST_P(AllVectorAlgorithms, AddsPrefixToEveryNewField) {
  const RunResult result = run_on_layer(make_baseline_layer(), {{"PREFIX", "p_"}});
  EXPECT_THAT(read_new_fields(result).fields, Each(StartsWith("p_")));
}

TEST_P(AllAlgorithms, EscapesFieldNamesAndValuesInReport) {
  const std::vector<std::string> names = {"<script>a&b", "say \"hi\" {{ x }}", "доход 収入", "it's 100%1"};
  for (std::size_t j = 0; j < names.size(); ++j) {
    training_layer_.fields[training_layer_.get_field_index(variable_names_[j])] = names[j];
  }
  variable_names_ = names;
  for (Index i = 0; i < training_layer_.size(); ++i) {
    Cell& zone = training_layer_.at(i, "zone");
    if (zone == Cell("west")) zone = "</svg><script>\"&";
  }
  const RunResult result = run_with_all_outputs(training_layer_);
  expect_valid_output(result);
  const std::string html = result.read_output_file("OUTPUT_HTML_FILE");
  expect_valid_report(html);
  if (has_parameter("NODATA")) {
    EXPECT_THAT(html, HasSubstr("&lt;script&gt;a&amp;b"));
  }
}

}  // namespace
}  // namespace indicarta::testing
