#include "tests/support/algorithm_runner.h"

namespace indicarta::testing {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

struct GroupSize {
  std::string name;
  int unit_count = 0;
};

/// Returns a layer with random values in the fields a, b and c. The field g holds the groups, in consecutive rows.
Layer make_grouped_layer(const std::vector<GroupSize>& groups) {
  std::vector<std::string> group_names;
  for (const auto& [name, unit_count] : groups) group_names.insert(group_names.end(), unit_count, name);
  Layer layer = make_grid_layer(static_cast<int>(group_names.size()), 1);
  const RowMatrix values = make_normal_matrix(layer.size(), 3, /*seed=*/1);
  layer.set_field("a", values.col(0));
  layer.set_field("b", values.col(0) + values.col(1));
  layer.set_field("c", values.col(2));
  layer.set_field("g", group_names);
  return layer;
}

Arguments make_grouped_arguments(const Layer& layer, int component_count) {
  return {{"INPUT", write_temp_layer(layer)},
          {"FIELDS", "a;b;c"},
          {"GROUP_FIELD", "g"},
          {"COMPONENTS", std::to_string(component_count)},
          {"OUTPUT_LOADINGS", make_temp_path("loadings.gpkg")},
          {"OUTPUT_HTML_FILE", make_temp_path("report.html")}};
}

/// Finds the dominant eigenvector of `covariance` by power iteration. Its sign agrees with that of `initial_vector`.
Vector find_dominant_eigenvector(const Matrix& covariance, const Vector& initial_vector) {
  constexpr int kIterationCount = 3000;
  Vector eigenvector = initial_vector;
  for (int i = 0; i < kIterationCount; ++i) eigenvector = (covariance * eigenvector).normalized();
  return eigenvector;
}

TEST(GroupPcaAlgorithm, MatchesPowerIterationOnEachGroupOfLayerZScores) {
  constexpr Index kRegionCount = 5;
  constexpr Index kVariableCount = 6;
  constexpr Index kRowsPerGroup = 2 * kVariableCount;
  constexpr Index kCheckedVariable = 3;
  const RunResult result = run_algorithm(
      "grouppca", make_sample_arguments("guerry", {{"GROUP_FIELD", "region"},
                                                   {"COMPONENTS", "2"},
                                                   {"OUTPUT_LOADINGS", make_temp_path("loadings.gpkg")}}));
  const Layer output = result.read_output_layer();
  const Layer table = result.read_output_layer("OUTPUT_LOADINGS");
  ASSERT_EQ(table.size(), kRegionCount * kRowsPerGroup);
  const Vector loadings = table.get_numbers("loading");
  const std::string checked_field = get_indicator_names("guerry")[kCheckedVariable];
  const RowMatrix z = read_sample_z_scores("guerry");
  const Vector global_direction = z.transpose() * output.get_numbers("global1");
  const auto regions = output.get_texts("region");

  for (Index first_row = 0; first_row < table.size(); first_row += kRowsPerGroup) {
    const std::string region = table.get_texts("group")[first_row];
    std::vector<int> members;
    for (int i = 0; i < output.size(); ++i) {
      if (regions[i] == region) members.push_back(i);
    }
    const Matrix group_z = z(members, Eigen::placeholders::all);
    const Matrix centered = group_z.rowwise() - group_z.colwise().mean();
    const Matrix covariance = centered.transpose() * centered / (std::ssize(members) - 1);
    const Vector expected_loadings = find_dominant_eigenvector(covariance, global_direction);

    const Layer group = output.select_rows(members);
    EXPECT_LT(max_abs_difference(loadings.segment(first_row, kVariableCount), expected_loadings), 1e-9);
    EXPECT_NEAR(table.get_numbers("eigenvalue")(first_row), expected_loadings.dot(covariance * expected_loadings),
                1e-9);
    EXPECT_LT(max_abs_difference(group.get_numbers("score1"), centered * expected_loadings), 1e-9);
    EXPECT_NEAR(group.get_numbers("l1_" + checked_field)(0), expected_loadings(kCheckedVariable), 1e-9);
    EXPECT_EQ(group.get_numbers("l2_" + checked_field)(0), loadings(first_row + kVariableCount + kCheckedVariable));
    const Vector squared_norms =
        group.get_numbers("residual") + group.get_matrix({"score1", "score2"}).rowwise().squaredNorm();
    EXPECT_LT(max_abs_difference(squared_norms, centered.rowwise().squaredNorm()), 1e-9);
  }
  EXPECT_NEAR(result.get_number("EXPLAINED"), 1 - output.get_numbers("residual").sum() / z.squaredNorm(), 1e-12);
}

TEST(GroupPcaAlgorithm, WritesOnlyGlobalScoreForUndersizedGroups) {
  const Layer layer = make_grouped_layer({{"few", 3}, {"enough", 4}, {"many", 30}, {"one", 1}});
  const RunResult result = run_algorithm("grouppca", make_grouped_arguments(layer, /*component_count=*/2));
  const Layer output = result.read_output_layer();
  EXPECT_TRUE(output.get_numbers("global1").allFinite());
  for (const char* field : {"score1", "score2", "residual", "l1_a", "l2_c", "idx", "idx_rank", "idx_class", "w_b"}) {
    EXPECT_TRUE(output.get_numbers(field).segment(3, 34).allFinite()) << field;
    EXPECT_EQ(output.get_numbers(field).array().isNaN().count(), 4) << field;
  }
  // The table has two groups, two components and three variables.
  EXPECT_EQ(result.read_output_layer("OUTPUT_LOADINGS").size(), 2 * 2 * 3);
  EXPECT_THAT(result.log, HasSubstr("Their 4 rows get global1"));
  EXPECT_THAT(result.log, HasSubstr("few (n = 3), one (n = 1)"));
  EXPECT_THAT(result.log, HasSubstr("very uncertain: enough (n = 4)"));
  EXPECT_GT(result.get_number("EXPLAINED"), result.get_number("EXPLAINED_GLOBAL"));
}

TEST(GroupPcaAlgorithm, ThrowsOnOnlyUndersizedGroups) {
  const Layer layer = make_grouped_layer({{"x", 3}, {"y", 2}, {"z", 3}});
  EXPECT_THAT(get_error_message("grouppca", make_grouped_arguments(layer, /*component_count=*/2)),
              HasSubstr("the largest has 3"));
}

TEST(GroupPcaAlgorithm, WritesNullLoadingsForConstantGroup) {
  Layer layer = make_grouped_layer({{"constant", 10}, {"constant c", 10}, {"varying", 10}});
  for (Index i = 0; i < 20; ++i) layer.at(i, "c") = 0.3;
  for (Index i = 0; i < 10; ++i) {
    layer.at(i, "a") = 0.1;
    layer.at(i, "b") = 0.1;
  }
  const RunResult result = run_algorithm("grouppca", make_grouped_arguments(layer, /*component_count=*/2));
  const Layer output = result.read_output_layer();
  EXPECT_TRUE(output.get_matrix({"score1", "score2", "residual"}).topRows(10).isZero(0));
  EXPECT_TRUE(output.get_numbers("l1_a").head(10).array().isNaN().all());
  EXPECT_NEAR(output.get_numbers("l2_c")(10), 0, 1e-12);
  EXPECT_THAT(result.read_output_file("OUTPUT_HTML_FILE"), Not(ContainsRegex("[ >-]nan[ <%]")));
}

TEST(GroupPcaAlgorithm, FitsThousandsOfGroupsAndTruncatesReport) {
  constexpr int kGroupCount = 2000;
  constexpr int kGroupSize = 4;
  std::vector<GroupSize> groups(kGroupCount);
  for (int i = 0; i < kGroupCount; ++i) groups[i] = {.name = "district " + std::to_string(i), .unit_count = kGroupSize};
  const RunResult result =
      run_algorithm("grouppca", make_grouped_arguments(make_grouped_layer(groups), /*component_count=*/1));
  const Vector scores = result.read_output_layer().get_numbers("score1");
  EXPECT_LT(scores.reshaped(kGroupSize, kGroupCount).colwise().sum().cwiseAbs().maxCoeff(), 1e-12);
  EXPECT_EQ(result.read_output_layer("OUTPUT_LOADINGS").size(), kGroupCount * 3);
  const std::string html = result.read_output_file("OUTPUT_HTML_FILE");
  EXPECT_LT(html.size(), 3'000'000);
  EXPECT_THAT(html, HasSubstr("Only the 24 largest of the 2000 groups"));
}

}  // namespace
}  // namespace indicarta::testing
