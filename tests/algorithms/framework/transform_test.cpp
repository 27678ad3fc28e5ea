// Tests TRANSFORM, and the advice to use it, in every algorithm that has it.
#include <format>

#include "core/base/partition.h"
#include "core/stats/distributions.h"
#include "tests/algorithms/framework/all_algorithms.h"

namespace indicarta::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

Vector compute_normal_scores_by_counting(const Vector& values) {
  return values.unaryExpr([&](double value) {
    const auto doubled_count = (values.array() < value).count() + (values.array() <= value).count();
    return compute_normal_quantile(static_cast<double>(doubled_count) / static_cast<double>(2 * values.size()));
  });
}

class AllTransformingAlgorithms : public AllAlgorithms {
 protected:
  /// Returns the baseline layer with a log-normal x2.
  static Layer make_skewed_layer() {
    Layer layer = make_baseline_layer();
    layer.set_field("x2", (3 * (layer.get_numbers("x2").array() - 20)).exp());
    return layer;
  }
};

INSTANTIATE_TEST_SUITE_P(Registry, AllTransformingAlgorithms,
                         ::testing::Values("pca", "grouppca", "spca", "sapca", "gwpca", "gwpcagrid", "compare",
                                           "hierarchical", "kmeans"),
                         [](const auto& test) { return test.param; });

TEST_P(AllTransformingAlgorithms, NormalScoresEqualRunOnConvertedLayer) {
  const Layer layer = make_skewed_layer();
  Layer converted = layer;
  for (const std::string& name : variable_names_) {
    converted.set_field(name, compute_normal_scores_by_counting(layer.get_numbers(name)));
  }
  const RunResult actual = run_on_layer(layer, {{"TRANSFORM", "normal_scores"}, {"INVERT", "x3"}});
  const RunResult expected = run_on_layer(converted, {{"INVERT", "x3"}});
  expect_equal_cells(read_new_fields(actual), read_new_fields(expected));
  EXPECT_THAT(actual.log, AllOf(HasSubstr("converted to normal scores"), Not(HasSubstr("TRANSFORM="))));
  EXPECT_THAT(expected.log, Not(HasSubstr("normal")));
}

TEST_P(AllTransformingAlgorithms, SummaryNamesSkewedFieldAndRemedy) {
  const RunResult result = run_on_layer(make_skewed_layer(), {{"OUTPUT_HTML_FILE", make_temp_path("report.html")}});
  const std::string html = result.read_output_file("OUTPUT_HTML_FILE");
  // The summary precedes the first section, which has the warnings.
  const std::string summary = html.substr(0, html.find("Data used"));
  EXPECT_THAT(summary,
              AllOf(HasSubstr("x2 (skewness"), Not(HasSubstr("x1 (skewness")), HasSubstr("TRANSFORM=normal_scores")));
}

/// Returns 200 rows of independent normal values in the fields a, b and c.
Layer make_normal_layer() {
  Layer layer = make_grid_layer(20, 10);
  const RowMatrix values = make_normal_matrix(layer.size(), 3, /*seed=*/5);
  layer.set_field("a", values.col(0));
  layer.set_field("b", values.col(1));
  layer.set_field("c", values.col(2));
  return layer;
}

RunResult run_pca(const Layer& layer) {
  return run_algorithm("pca", {{"INPUT", write_temp_layer(layer)}, {"FIELDS", "a;b;c"}, {"COMPONENTS", "1"}});
}

TEST(TransformSummary, NamesDominantRowAndShareWithoutIt) {
  Layer layer = make_normal_layer();
  const double expected_share = run_pca(layer.select_rows(make_index_range(199))).get_number("EXPLAINED");
  for (const char* field : {"a", "b", "c"}) layer.at(199, field) = 500.0;
  EXPECT_THAT(run_pca(layer).log, AllOf(HasSubstr("feature 200"), HasSubstr("of the total variance"),
                                        HasSubstr(std::format("and {:.1f}% without", 100 * expected_share))));
}

TEST(TransformSummary, NamesRowThatDominatesOneOfManyFields) {
  Layer layer = make_grid_layer(20, 10);
  const RowMatrix values = make_normal_matrix(layer.size(), 20, /*seed=*/5);
  std::vector<std::string> names;
  for (Index j = 0; j < values.cols(); ++j) {
    names.push_back(std::format("x{}", j));
    layer.set_field(names.back(), values.col(j));
  }
  layer.at(49, "x7") = 500.0;
  const RunResult result =
      run_algorithm("pca", {{"INPUT", write_temp_layer(layer)}, {"FIELDS", join_field_names(names)}});
  EXPECT_THAT(result.log, AllOf(HasSubstr("feature 50"), HasSubstr("of the variance of x7")));
}

TEST(TransformSummary, OmitsBinaryFieldAndSmallLayer) {
  Layer layer = make_normal_layer();
  EXPECT_THAT(run_pca(layer.select_rows(make_index_range(6))).log, Not(HasSubstr("TRANSFORM")));
  // The skewness is 4.2, but normal scores of two distinct values change nothing.
  Vector flags = Vector::Zero(layer.size());
  flags.head(10).setOnes();
  layer.set_field("c", flags);
  EXPECT_THAT(run_pca(layer).log, Not(HasSubstr("TRANSFORM")));
}

TEST(Transform, ClusterCentersStayInOriginalUnits) {
  const RunResult result =
      run_algorithm("kmeans", make_sample_arguments("guerry", {{"FIELDS", "Donations"},
                                                               {"CLUSTERS", "3"},
                                                               {"TRANSFORM", "normal_scores"},
                                                               {"OUTPUT_PROFILE", make_temp_path("profile.gpkg")}}));
  const Layer output = result.read_output_layer();
  const Vector is_member = (output.get_numbers("cluster").array() == 1).cast<double>();
  EXPECT_NEAR(result.read_output_layer("OUTPUT_PROFILE").get_numbers("centre")(0),
              is_member.dot(output.get_numbers("Donations")) / is_member.sum(), 1e-8);
}

}  // namespace
}  // namespace indicarta::testing
