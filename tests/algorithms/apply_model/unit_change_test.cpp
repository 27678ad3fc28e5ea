#include <regex>

#include "tests/algorithms/apply_model/fixtures.h"

namespace indicarta::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

Layer scale_field(Layer layer, const std::string& field, double factor) {
  layer.set_field(field, layer.get_numbers(field) * factor);
  return layer;
}

Layer select_matching_rows(const Layer& layer, const std::string& field, const std::string& value) {
  const std::vector<std::string> texts = layer.get_texts(field);
  std::vector<int> rows;
  for (int row = 0; row < layer.size(); ++row) {
    if (texts[row] == value) rows.push_back(row);
  }
  return layer.select_rows(rows);
}

TEST(ApplyModelUnitChange, StopsForEveryKindOfModel) {
  const Layer layer = read_guerry_layer();
  const std::vector<std::pair<std::string, Arguments>> models = {{"compositeindex", {}},
                                                                 {"compositeindex", {{"WINSORIZE", "true"}}},
                                                                 {"pca", {}},
                                                                 {"pca", {{"STANDARDIZE", "false"}}},
                                                                 {"pca", {{"TRANSFORM", "normal_scores"}}},
                                                                 {"grouppca", {{"GROUP_FIELD", "Region"}}},
                                                                 {"sapca", {{"GROUPS", "2"}, {"UNIQUE_ID", "id"}}}};
  for (const auto& [id, arguments] : models) {
    const RunResult fitted = fit_and_save_model(id, make_sample_arguments("guerry", arguments));
    for (const double factor : {0.01, 100.0}) {
      EXPECT_THAT(get_apply_error(fitted, scale_field(layer, "Donations", factor)),
                  AllOf(HasSubstr("another unit of measurement"), HasSubstr("\"Donations\" (mean"),
                        Not(HasSubstr("\"Literacy\""))))
          << id;
    }
  }
}

/// Expects that the model in `model_path` accepts the Guerry layer, and stops if any of `fields` is divided by 100.
void expect_stop_for_each_field(const std::string& model_path, const std::vector<std::string>& fields) {
  const Layer layer = read_guerry_layer();
  EXPECT_THAT(run_algorithm("applymodel", {{"INPUT", write_temp_layer(layer)}, {"MODEL", model_path}}).log,
              Not(HasSubstr("unit of measurement")));
  for (const std::string& field : fields) {
    const Arguments arguments = {{"INPUT", write_temp_layer(scale_field(layer, field, 0.01))}, {"MODEL", model_path}};
    EXPECT_THAT(try_run_algorithm("applymodel", arguments).error, HasSubstr('"' + field + "\" (mean")) << model_path;
  }
}

TEST(ApplyModelUnitChange, StopsForEachFieldOfPcaWithoutStandardization) {
  const RunResult fitted = fit_and_save_model("pca", make_sample_arguments("guerry", {{"STANDARDIZE", "false"}}));
  expect_stop_for_each_field(fitted.get_text("OUTPUT_MODEL"), get_indicator_names("guerry"));

  const std::regex omitted_keys(
      R"re("(checksum|zero_values|missing|transform)": [^,]+,|,\s*"mean": [\d.]+,\s*"sd": [\d.]+)re");
  std::string text = std::regex_replace(fitted.read_output_file("OUTPUT_MODEL"), omitted_keys, "");
  text = std::regex_replace(text, std::regex(R"("version": 2)"), R"("version": 1)");
  expect_stop_for_each_field(write_temp_file(text, "version_1.json"), get_indicator_names("guerry"));
}

TEST(ApplyModelUnitChange, StopsForVersion1Files) {
  for (const std::string name : {"compositeindex", "compositeindex_ampi", "pca"}) {
    expect_stop_for_each_field(find_sample_path("models/v1_" + name + ".json"), {"Literacy"});
  }
}

TEST(ApplyModelUnitChange, StopsForDenominatorAndTransformedIndicator) {
  expect_stop_for_each_field(find_sample_path("models/v2_compositeindex.json"), {"Infants", "Suicides"});
}

TEST(ApplyModelUnitChange, OnlyWarnsWithoutStrict) {
  const RunResult fitted = fit_and_save_model("pca", make_sample_arguments("guerry"));
  EXPECT_THAT(apply_saved_model(fitted, scale_field(read_guerry_layer(), "Literacy", 0.1), {{"STRICT", "false"}}).log,
              HasSubstr("another unit of measurement"));
}

TEST(ApplyModelUnitChange, AcceptsGrowthOutliersAndSingleRows) {
  const RunResult fitted = fit_and_save_model("pca", make_sample_arguments("guerry"));
  Layer outlier_layer = read_guerry_layer();
  outlier_layer.at(5, "Donations") = 1234567.0;
  for (const Layer& layer :
       {scale_field(read_guerry_layer(), "Donations", 4.5), outlier_layer,
        scale_field(read_guerry_layer(), "Donations", 0.2), read_guerry_layer().select_rows({7})}) {
    EXPECT_THAT(apply_saved_model(fitted, layer).log, Not(HasSubstr("another unit of measurement")));
  }
}

TEST(ApplyModelUnitChange, AcceptsHomogeneousPartsOfSkewedLayer) {
  SKIP_WITHOUT("us_counties.gpkg");
  const Layer counties = read_sample("us_counties.gpkg");
  const RunResult fitted = fit_and_save_model("pca", make_sample_arguments("us_counties"));
  EXPECT_THAT(get_apply_error(fitted, scale_field(counties, "BLK90", 0.01)), HasSubstr("\"BLK90\" (mean"));
  for (const std::string state : {"Vermont", "Montana", "Mississippi"}) {
    EXPECT_THAT(apply_saved_model(fitted, select_matching_rows(counties, "state", state)).log,
                Not(HasSubstr("another unit of measurement")));
  }
}

}  // namespace
}  // namespace indicarta::testing
