#include <algorithm>
#include <bit>
#include <cctype>
#include <charconv>
#include <cmath>
#include <fstream>
#include <map>
#include <regex>
#include <span>
#include <sstream>

#include "core/model/saved_model.h"
#include "tests/core/composite_index/fixtures.h"
#include "tests/core/composite_index/random_index.h"
#include "tests/core/model/fixtures.h"

namespace indicarta::testing {
namespace {

SavedModel write_and_read(const SavedModel& model) { return read_model(write_model(model)); }

const CompositeIndexModel& get_index(const SavedModel& model) { return std::get<SavedIndexModel>(model.fit).index; }

/// Returns the saved members of `node` but its group values. Numbers are bit patterns, so that missing ones are equal.
auto list_saved_members(const IndexNode& node) {
  const NodeStatistics& statistics = node.statistics;
  const std::array numbers = {node.weight,   node.min_goalpost,       node.max_goalpost,       node.reference,
                              node.median,   node.lower_winsor_limit, node.upper_winsor_limit, statistics.mean,
                              statistics.sd, statistics.min,          statistics.max};
  return std::tuple(node.name, node.label, node.parent, node.inverted, node.denominator_column, node.transform,
                    node.scaling, node.aggregation, statistics.base_values,
                    std::bit_cast<std::array<std::uint64_t, numbers.size()>>(numbers));
}

void expect_equal_indices(const CompositeIndexModel& actual, const CompositeIndexModel& expected) {
  const auto list_settings = [](const CompositeIndexModel& index) {
    return std::tie(index.indicator_count, index.imputation, index.imputation_groups, index.weighting,
                    index.high_is_bad, index.class_breaks);
  };
  EXPECT_EQ(list_settings(actual), list_settings(expected));
  ASSERT_EQ(actual.get_node_count(), expected.get_node_count());
  for (const auto& [actual_node, expected_node] : std::views::zip(actual.nodes, expected.nodes)) {
    EXPECT_EQ(list_saved_members(actual_node), list_saved_members(expected_node));
    // A group without observed values is saved with the median, which is what it imputes.
    std::vector<double> group_values = expected_node.group_values;
    std::ranges::replace_if(group_values, [](double value) { return std::isnan(value); }, expected_node.median);
    EXPECT_EQ(actual_node.group_values, group_values);
  }
}

TEST(ModelRoundTrip, PreservesRandomTreesAndTheirScores) {
  constexpr int kUnitCount = 30;
  int tested_count = 0;
  for (Seed seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    IndexCase input = IndexGenerator(seed, kUnitCount).get_case();
    input.rows.front().node.label = "Qualità <&\">";
    CompositeIndexFit fit;
    if (capture_input_error([&] { return fit = input.fit_index(); })) continue;
    ++tested_count;
    SavedIndexModel expected;
    expected.index = fit.model;
    expected.population_field = "people";
    expected.group_field = "region";
    expected.time_field = "year";
    expected.base_period = "2020-Q1";
    expected.field_moments = fit_scaling(input.values);
    SavedModel model{.unit_count = kUnitCount, .fit = expected};
    for (Index j = 0; j < input.values.cols(); ++j) model.fields.push_back("x" + std::to_string(j));

    const auto actual = std::get<SavedIndexModel>(write_and_read(model).fit);
    expect_equal_indices(actual.index, expected.index);
    EXPECT_EQ(std::tie(actual.population_field, actual.group_field, actual.time_field, actual.base_period),
              std::tie(expected.population_field, expected.group_field, expected.time_field, expected.base_period));
    EXPECT_EQ(actual.field_moments.center, expected.field_moments.center);
    EXPECT_EQ(actual.field_moments.scale, expected.field_moments.scale);
    EXPECT_EQ(apply_composite_index(input.values, input.units, actual.index).node_scores, fit.scores.node_scores);
  }
  EXPECT_GT(tested_count, 40);
}

TEST(ModelRoundTrip, PreservesEveryIndexMethod) {
  for (const UniformIndex& index : make_uniform_indices()) {
    const SavedModel expected = make_index_model(make_index_options(5, index), 60);
    const SavedModel actual = write_and_read(expected);
    expect_equal_indices(get_index(actual), get_index(expected));
    EXPECT_EQ(actual.fields, expected.fields);
    EXPECT_EQ(actual.nodata, expected.nodata);
    EXPECT_EQ(actual.zero_values, expected.zero_values);
    EXPECT_FALSE(actual.is_unverified);
  }
}

TEST(ModelRoundTrip, PreservesSapcaModel) {
  const SavedModel model = make_sapca_model();
  const SavedModel restored_model = write_and_read(model);
  const auto& expected = std::get<SapcaModel>(model.fit);
  const auto& actual = std::get<SapcaModel>(restored_model.fit);
  EXPECT_EQ(restored_model.members, model.members);
  EXPECT_EQ(actual.neighbors, expected.neighbors);
  EXPECT_EQ(actual.spatial_weight, 0.2);
  EXPECT_EQ(actual.pca.scaling.scale, expected.pca.scaling.scale);
  EXPECT_EQ(actual.pca.scaling.center, expected.pca.scaling.center);
  EXPECT_EQ(actual.regimes[1].mean, expected.regimes[1].mean);
  EXPECT_EQ(actual.regimes[1].eigenvalues, expected.regimes[1].eigenvalues);
  EXPECT_EQ(actual.regimes[1].loadings, expected.regimes[1].loadings.leftCols(2));
}

TEST(ModelRoundTrip, PreservesPreprocessingAndClassBreaks) {
  const SavedModel model = make_preprocessing_model();
  const SavedModel restored_model = write_and_read(model);
  const PcaModel& expected = *model.find_pca();
  const PcaModel& actual = *restored_model.find_pca();
  EXPECT_EQ(actual.imputation.method, IndexImputation::kNeighbors);
  EXPECT_EQ(actual.imputation.medians, expected.imputation.medians);
  EXPECT_EQ(actual.imputation.neighbors, expected.imputation.neighbors);
  EXPECT_EQ(actual.normal_scores, expected.normal_scores);
  EXPECT_EQ(actual.original_moments.center, expected.original_moments.center);
  EXPECT_EQ(actual.original_moments.scale, expected.original_moments.scale);
  EXPECT_EQ(std::get<SapcaModel>(restored_model.fit).class_breaks, std::get<SapcaModel>(model.fit).class_breaks);
}

TEST(ModelRoundTrip, PreservesEveryFiniteDouble) {
  SavedModel model = make_index_model(make_index_options(5));
  std::vector<double>& class_breaks = std::get<SavedIndexModel>(model.fit).index.class_breaks;
  for (Seed seed = 0; seed < 20; ++seed) {
    class_breaks = {5e-324, 2.2250738585072014e-308, 1.7976931348623157e308, 1e23, 9007199254740992.0, 0.1};
    Random random(seed);
    while (class_breaks.size() < 1000) {
      const auto value = std::bit_cast<double>(random.next_bits());
      if (std::isfinite(value)) class_breaks.push_back(value);
    }
    std::ranges::sort(class_breaks);
    EXPECT_EQ(std::get<SavedIndexModel>(write_and_read(model).fit).index.class_breaks, class_breaks);
  }
}

TEST(ModelRoundTrip, PreservesOneMillionMembers) {
  SavedModel model = make_sapca_model();
  const Index initial_count = model.unit_count;
  model.unit_count = 1'000'000;
  for (Index i = initial_count; i < model.unit_count; ++i) model.members[i % 2].push_back(std::to_string(i));
  for (PcaResult& regime : std::get<SapcaModel>(model.fit).regimes) regime.unit_count = model.unit_count / 2;
  const std::string text = write_model(model);
  EXPECT_LT(text.size(), 15'000'000);
  EXPECT_TRUE(read_model(text).members == model.members);
}

/// Returns the text of a model file without whitespace and without its header, which depends on the release.
std::string extract_body(const std::string& text) {
  std::string body = text.substr(text.find("\"units\""));
  std::erase_if(body, [](unsigned char character) { return std::isspace(character) != 0; });
  return body;
}

std::string read_sample_model(const std::string& name) {
  std::ostringstream contents;
  contents << std::ifstream(find_sample_path("models/" + name + ".json")).rdbuf();
  return contents.str();
}

/// Returns the numbers of every occurrence of `key` in the JSON `text`. Its values are numbers, arrays of them or null.
std::vector<double> extract_numbers(const std::string& text, const std::string& key) {
  const std::string prefix = '"' + key + "\": ";
  std::vector<double> numbers;
  for (std::size_t position = text.find(prefix); position != std::string::npos;
       position = text.find(prefix, position)) {
    position += prefix.size();
    const std::size_t end = text.find_first_of(text[position] == '[' ? "]" : ",}", position);
    while ((position = text.find_first_of("-0123456789", position)) < end) {
      position = std::from_chars(&text[position], &text[end], numbers.emplace_back()).ptr - text.data();
    }
    position = end;
  }
  return numbers;
}

TEST(ModelRoundTrip, PreservesEveryNumberOfVersion1Indices) {
  for (const std::string suffix : {"", "_ampi", "_geometric", "_minmax"}) {
    SCOPED_TRACE(suffix);
    const std::string text = read_sample_model("v1_compositeindex" + suffix);
    const SavedModel model = read_model(text);
    const CompositeIndexModel& index = get_index(model);
    std::map<std::string, std::vector<double>> numbers = {{"class_breaks", index.class_breaks},
                                                          {"units", {static_cast<double>(model.unit_count)}}};
    for (const IndexNode& node : std::span(index.nodes).first(index.get_root()))
      numbers["weight"].push_back(node.weight);
    for (const IndexNode& node : std::span(index.nodes).first(index.indicator_count)) {
      const std::map<std::string, double> values = {
          {"median", index.imputation == IndexImputation::kSkip ? kMissing : node.median},
          {"lower_cap", node.lower_winsor_limit},
          {"upper_cap", node.upper_winsor_limit},
          {"mean", node.statistics.mean},
          {"sd", node.statistics.sd},
          {"min", node.statistics.min},
          {"max", node.statistics.max}};
      for (const auto& [key, value] : values)
        numbers[key].resize(numbers[key].size() + (std::isfinite(value) ? 1 : 0), value);
      numbers["base_values"].append_range(node.statistics.base_values);
    }
    for (const auto& [key, values] : numbers) EXPECT_EQ(values, extract_numbers(text, key)) << key;

    const SavedModel restored_model = write_and_read(model);
    expect_equal_indices(get_index(restored_model), index);
    EXPECT_EQ(restored_model.fields, model.fields);
    EXPECT_EQ(restored_model.members, model.members);
  }
}

TEST(ModelReader, RejectsUnknownDomainOfVersion1Index) {
  std::string text = replace_first(read_sample_model("v1_compositeindex_geometric"), R"("checksum": "\w+",)", "");
  text = replace_first(text, R"("domain": "crime")", R"("domain": "z")");
  expect_input_error(capture_input_error([&] { return read_model(text); }), ModelErrorCode::kCorruptFile,
                     R"("variables[0].domain" must be the name)");
}

TEST(ModelRoundTrip, PreservesVersion1PcaWithoutStandardization) {
  const std::string text = replace_first(read_sample_model("v1_pca"), R"("checksum": "\w+",)", "");
  const SavedModel model = read_model(std::regex_replace(text, std::regex(R"(("scale": -?)[\d.]+)"), "$011"));
  ASSERT_FALSE(model.find_pca()->is_scaled_by_moments());
  EXPECT_EQ(write_model(write_and_read(model)), write_model(model));
}

TEST(ModelRoundTrip, PreservesVersion1PcaFiles) {
  for (const std::string name : {"pca", "grouppca", "sapca"}) {
    const std::string text = read_sample_model("v1_" + name);
    std::string body = extract_body(write_model(read_model(text)));
    // The writer adds the keys of version 2, with values that change nothing.
    body = replace_first(body, R"("zero_values":\[\],)", "");
    body = replace_first(body, R"("missing":"skip","transform":"none",)", "");
    if (name != "pca") body = replace_first(body, R"("class_breaks":\[\],)", "");
    EXPECT_EQ(body, extract_body(text)) << name;
  }
}

TEST(ModelRoundTrip, PreservesVersion2Files) {
  for (const std::string name : {"v2_compositeindex", "v2_pca", "v2_grouppca", "v2_sapca"}) {
    const std::string text = read_sample_model(name);
    EXPECT_EQ(extract_body(write_model(read_model(text))), extract_body(text)) << name;
  }
}

TEST(ModelWriter, ThrowsOnInvalidModel) {
  SavedModel model = make_sapca_model();
  std::get<SapcaModel>(model.fit).regimes[0].mean(0) = kMissing;
  expect_input_error(capture_input_error([&] { return write_model(model); }), ModelErrorCode::kInvalidModel,
                     "regime 1");
}

}  // namespace
}  // namespace indicarta::testing
