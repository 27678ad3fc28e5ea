// Tests that the help, the reference pages and the error messages agree with the declared parameters and outputs.
#include <filesystem>
#include <format>

#include "core/base/partition.h"
#include "tests/algorithms/framework/all_algorithms.h"
#include "tests/algorithms/framework/parameter_names.h"

namespace indicarta::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::IsEmpty;
using ::testing::Not;

/// Returns whether `words` names `field` or its series: score1 stands for score2, and l1_ for l1_ followed by any of
/// `variable_names`.
bool has_field_name(const NameSet& words, const std::string& field, const std::vector<std::string>& variable_names) {
  for (const std::string& variable : variable_names) {
    if (field.ends_with("_" + variable)) return words.contains(field.substr(0, field.size() - variable.size()));
  }
  const std::string prefix = field.substr(0, field.find_last_not_of("0123456789") + 1);
  const bool is_numbered = prefix != field;
  return words.contains(field) || (is_numbered && words.contains(prefix + "1"));
}

/// Returns the length of the comment or string literal at the start of `source`, or of a character literal that could
/// be mistaken for the start of one. Returns 1 for any other text.
std::size_t get_token_length(std::string_view source) {
  const auto measure_through = [&](std::string_view terminator) {
    return std::min(source.find(terminator, 2), source.size()) + terminator.size();
  };
  if (source.starts_with("//")) return measure_through("\n");
  if (source.starts_with("/*")) return measure_through("*/");
  if (source.starts_with("R\"")) {
    const std::string_view delimiter = source.substr(2, source.find('(') - 2);
    return measure_through(std::format("){}\"", delimiter));
  }
  if (source.starts_with("'\"'")) return 3;
  if (source.starts_with("'\\")) return 4;
  if (!source.starts_with('"')) return 1;
  std::size_t end = 1;
  while (end < source.size() && source[end] != '"') end += source[end] == '\\' ? 2 : 1;
  return end + 1;
}

/// Returns the string literals of the C++ `source`, with their quotes.
std::vector<std::string> extract_string_literals(std::string_view source) {
  std::vector<std::string> literals;
  while (!source.empty()) {
    const std::string_view token = source.substr(0, get_token_length(source));
    if (token.starts_with('"') || token.starts_with("R\"")) literals.emplace_back(token);
    source.remove_prefix(token.size());
  }
  return literals;
}

TEST(StringLiteralScanner, SkipsCommentsAndCharacterLiterals) {
  const std::string source = "f(\"a\\\"b\", '\"', '\\\"', 1'000); // \"c\"\n/* \"d\" */ g(R\"x(e\")x\", \"//f\");";
  EXPECT_THAT(extract_string_literals(source), ElementsAre("\"a\\\"b\"", "R\"x(e\")x\"", "\"//f\""));
}

TEST(CoreSources, StringLiteralsNameNoProcessingParameter) {
  const NameSet parameter_names = list_all_parameter_names();
  const std::filesystem::path core_directory = get_source_path("core");
  Index literal_count = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(core_directory)) {
    const std::filesystem::path& path = entry.path();
    if (path.extension() != ".cpp" && path.extension() != ".h") continue;
    for (const std::string& literal : extract_string_literals(read_file(path.string()))) {
      ++literal_count;
      EXPECT_THAT(find_names(literal, parameter_names), IsEmpty())
          << "core/" << path.lexically_relative(core_directory).generic_string() << ": " << literal;
    }
  }
  EXPECT_GT(literal_count, 0);
}

TEST_P(AllAlgorithms, HasCompleteMetadata) {
  EXPECT_THAT(metadata_.name, Not(IsEmpty()));
  EXPECT_THAT(metadata_.tags, Not(IsEmpty()));
  EXPECT_THAT(metadata_.summary, EndsWith("."));
  EXPECT_THAT(metadata_.help, Not(IsEmpty()));
  EXPECT_THAT(metadata_.output_title, Not(IsEmpty()));
}

TEST_P(AllAlgorithms, HasHelpSentenceForEachParameter) {
  for (const Parameter& parameter : algorithm_->get_parameters()) {
    const ParameterDescription& description = parameter.description;
    EXPECT_THAT(description.title, Not(IsEmpty())) << description.name;
    // The last sentence has no period if it ends with a command-line example.
    EXPECT_TRUE(description.help.ends_with('.') || description.help.contains(". ")) << description.name;
    EXPECT_GT(description.help.size(), description.title.size()) << description.name;
  }
}

TEST_P(AllAlgorithms, HasAtMostSevenBasicInputs) {
  int basic_input_count = 1;  // INPUT is added by the plugin.
  for (const Parameter& parameter : algorithm_->get_parameters()) {
    const bool is_output =
        parameter.kind == Parameter::Kind::kTableOutput || parameter.kind == Parameter::Kind::kFileOutput;
    if (!is_output && !parameter.description.advanced) ++basic_input_count;
  }
  EXPECT_LE(basic_input_count, 7);
}

TEST_P(AllAlgorithms, HelpNamesEachNewField) {
  NameSet help_words;
  for (const std::string& paragraph : metadata_.help) help_words.merge(extract_words(paragraph));
  const Layer new_fields = read_new_fields(run_on_layer(make_baseline_layer()));
  ASSERT_THAT(new_fields.fields, Not(IsEmpty()));
  for (const std::string& field : new_fields.fields) {
    EXPECT_TRUE(has_field_name(help_words, field, variable_names_)) << "the help omits " << field;
  }
}

TEST_P(AllAlgorithms, ReferencePageNamesEachParameterAndOutput) {
  const std::string pages = read_file(get_source_path("docs/algorithms/" + GetParam() + ".md")) +
                            read_file(get_source_path("docs/input.md")) + read_file(get_source_path("docs/output.md"));
  const auto expect_documented = [&](const std::string& name) {
    EXPECT_TRUE(pages.contains('`' + name + '`')) << "the reference page omits " << name;
  };
  for (const Parameter& parameter : algorithm_->get_parameters()) expect_documented(parameter.description.name);
  for (const OutputDescription& output : algorithm_->get_outputs()) expect_documented(output.name);
}

TEST_P(AllAlgorithms, ErrorsOnExcessiveCountsNameNoForeignParameter) {
  // An empty layer fails in every algorithm, and each of these counts is too large for 14 rows.
  const Layer layer = make_baseline_layer().select_rows(make_index_range(14));
  expect_no_foreign_parameters(get_error_message(GetParam(), add_required_arguments(layer.select_rows({}))));
  for (const std::string name : {"BANDWIDTH", "CLUSTERS", "COMPONENTS", "GROUPS", "MIN_SIZE", "REGIONS"}) {
    if (!has_parameter(name)) continue;
    SCOPED_TRACE(name);
    expect_no_foreign_parameters(try_run_algorithm(GetParam(), add_required_arguments(layer, {{name, "20"}})).error);
  }
}

}  // namespace
}  // namespace indicarta::testing
