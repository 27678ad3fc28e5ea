#include <filesystem>

#include "tests/algorithms/apply_model/fixtures.h"

namespace indicarta::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

std::string make_pca_model_text() {
  return fit_and_save_model("pca", make_sample_arguments("guerry")).read_output_file("OUTPUT_MODEL");
}

/// Replaces the first occurrence of `original`. Throws std::out_of_range if there is none.
std::string replace_substring(std::string text, const std::string& original, const std::string& replacement) {
  text.replace(text.find(original), original.size(), replacement);
  return text;
}

/// Returns the arguments that apply a model file with `model_text` to the Guerry layer.
Arguments make_model_arguments(const std::string& model_text) {
  return {{"INPUT", find_sample_path("guerry.gpkg")}, {"MODEL", write_temp_file(model_text, "model.json")}};
}

std::string get_model_error(const std::string& model_text) {
  return get_error_message("applymodel", make_model_arguments(model_text));
}

TEST(ApplyModelFile, ThrowsOnTruncatedFile) {
  const std::string text = make_pca_model_text();
  EXPECT_THAT(get_model_error(text.substr(0, text.size() / 2)),
              AllOf(HasSubstr("truncated"), HasSubstr("Set MODEL to an intact copy")));
}

TEST(ApplyModelFile, ThrowsOnNewerVersion) {
  EXPECT_THAT(get_model_error(replace_substring(make_pca_model_text(), "\"version\": 2", "\"version\": 9")),
              AllOf(HasSubstr("newer"), HasSubstr("Update the plugin")));
}

TEST(ApplyModelFile, ThrowsOnChecksumMismatch) {
  EXPECT_THAT(get_model_error(replace_substring(make_pca_model_text(), "\"centre\": 1", "\"centre\": 2")),
              AllOf(HasSubstr("do not match its checksum"), HasSubstr("delete its \"checksum\" line")));
}

TEST(ApplyModelFile, ThrowsOnUnknownFormat) {
  EXPECT_THAT(get_model_error(read_file(find_sample_path("guerry.gpkg"))),
              AllOf(HasSubstr("not an Indicarta"), HasSubstr("Set MODEL")));
}

TEST(ApplyModelFile, WarnsIfChecksumLineIsDeleted) {
  std::string text = make_pca_model_text();
  const std::size_t line_begin = text.find("\"checksum\"");
  text.erase(line_begin, text.find('\n', line_begin) - line_begin);
  EXPECT_THAT(run_algorithm("applymodel", make_model_arguments(text)).log, HasSubstr("may have been edited"));
}

TEST(ApplyModelFile, ModelsOfEveryReleaseReproduceRecordedScores) {
  const std::string input_path = write_temp_layer(make_incomplete_guerry_layer());
  int model_count = 0;
  for (const auto& entry : std::filesystem::directory_iterator(find_sample_path("models"))) {
    const std::filesystem::path& model_path = entry.path();
    if (model_path.extension() != ".json") continue;
    ++model_count;
    const Layer actual =
        run_algorithm("applymodel", {{"INPUT", input_path}, {"MODEL", model_path.string()}}).read_output_layer();
    const Layer expected = read_layer(std::filesystem::path(model_path).replace_extension(".csv").string());
    for (const std::string& field : expected.fields) {
      EXPECT_LT(max_abs_difference(actual.get_numbers(field), expected.get_numbers(field)), 1e-9)
          << model_path << " " << field;
    }
  }
  EXPECT_GE(model_count, 11);
}

}  // namespace
}  // namespace indicarta::testing
