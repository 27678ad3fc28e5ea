#include <cmath>

#include "core/base/partition.h"
#include "core/neighbors/contiguity.h"
#include "tests/support/algorithm_runner.h"

namespace indicarta::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

const std::vector<std::string> kFieldNames = {"a", "b", "c", "d", "e", "f"};
constexpr int kGridSide = 20;
constexpr int kUnitCount = kGridSide * kGridSide;

struct BandedLayerOptions {
  /// Each of these vertical bands has its own loadings.
  int band_count = 1;
  /// The standard deviation of the two factors. At 0 the layer is pure noise.
  double factor_scale = 0;
  Seed seed = 1;
};

Layer make_banded_layer(const BandedLayerOptions& options) {
  const auto [band_count, factor_scale, seed] = options;
  Layer layer = make_grid_layer(kGridSide, kGridSide);
  RowMatrix values = 0.4 * make_normal_matrix(kUnitCount, 6, seed);
  const RowMatrix factors = factor_scale * make_normal_matrix(kUnitCount, 2, seed + 100);
  for (int unit = 0; unit < kUnitCount; ++unit) {
    const int band = unit % kGridSide * band_count / kGridSide;
    values.row(unit) += factors.row(unit) * make_normal_matrix(2, 6, 1000 * seed + band).colwise().normalized();
  }
  for (int j = 0; j < 6; ++j) layer.set_field(kFieldNames[j], values.col(j));
  return layer;
}

std::string find_best_method(const Layer& layer, Arguments arguments = {}) {
  arguments.insert({{"INPUT", write_temp_layer(layer)}, {"FIELDS", join_field_names(kFieldNames)}});
  return run_algorithm("compare", arguments).get_text("BEST");
}

TEST(CompareAlgorithm, SelectsPcaForPureNoise) {
  for (const Seed seed : {1, 2}) EXPECT_EQ(find_best_method(make_banded_layer({.seed = seed})), "pca") << seed;
}

TEST(CompareAlgorithm, SelectsPcaForOneSetOfLoadings) {
  for (const Seed seed : {1, 2}) {
    EXPECT_EQ(find_best_method(make_banded_layer({.factor_scale = 1, .seed = seed})), "pca") << seed;
  }
}

TEST(CompareAlgorithm, SelectsSapcaForPlantedRegimes) {
  for (const Seed seed : {1, 2}) {
    EXPECT_EQ(find_best_method(make_banded_layer({.band_count = 3, .factor_scale = 1, .seed = seed})), "sapca") << seed;
  }
}

TEST(CompareAlgorithm, SelectsGwpcaForSmoothTrendsWithVaryingLoadings) {
  Layer layer = make_banded_layer({.band_count = 3, .factor_scale = 1, .seed = 4});
  for (int j = 0; j < 6; ++j) {
    // Each field gets a plane wave in another direction.
    Vector values = layer.get_numbers(kFieldNames[j]);
    for (int row = 0; row < kGridSide; ++row) {
      for (int column = 0; column < kGridSide; ++column) {
        values(kGridSide * row + column) += 2 * std::sin(0.5 * (column * std::cos(j) + row * std::sin(j)));
      }
    }
    layer.set_field(kFieldNames[j], values);
  }
  EXPECT_EQ(find_best_method(layer, {{"GROUPS", "2"}, {"COMPONENTS", "1"}}), "gwpca");
}

/// Runs `compare` on a sample layer, and checks its outputs against those of the separate algorithms.
class SampleComparison {
 public:
  SampleComparison(std::string layer_name, std::string bandwidth)
      : layer_name_(std::move(layer_name)), bandwidth_(std::move(bandwidth)) {
    const RunResult result = run_on_layer("compare", {{"GROUPS", "3"},
                                                      {"COMPONENTS", "2"},
                                                      {"BANDWIDTH", bandwidth_},
                                                      {"OUTPUT_TABLE", make_temp_path("table.gpkg")}});
    output_ = result.read_output_layer();
    table_ = result.read_output_layer("OUTPUT_TABLE");
    used_count_ = static_cast<Index>(result.get_number("USED"));
  }

  [[nodiscard]] const Layer& get_output() const { return output_; }
  [[nodiscard]] const Layer& get_table() const { return table_; }
  [[nodiscard]] Index get_used_count() const { return used_count_; }

  /// Returns the value of `field` in the row of OUTPUT_TABLE for `method` and `component_count`.
  [[nodiscard]] double get_share(const std::string& field, const std::string& method, int component_count) const {
    const auto methods = table_.get_texts("method");
    const Index first_row = std::ranges::find(methods, method) - methods.begin();
    return table_.get_numbers(field)(first_row + component_count - 1);
  }

  void expect_equal_to_pca() const {
    const RunResult pca = run_on_layer("pca", {{"COMPONENTS", "2"}});
    EXPECT_NEAR(get_share("explained", "pca", 2), pca.get_number("EXPLAINED"), 1e-9);
    expect_equal_scores("global1", pca);
  }

  void expect_equal_to_kmeans_then_grouppca() const {
    const std::string clustered_path = run_on_layer("kmeans", {{"CLUSTERS", "3"}}).get_text("OUTPUT");
    const RunResult grouppca =
        run_on_layer("grouppca", {{"INPUT", clustered_path}, {"GROUP_FIELD", "cluster"}, {"COMPONENTS", "2"}});
    EXPECT_NEAR(get_share("explained", "kmeans_pca", 2), grouppca.get_number("EXPLAINED"), 1e-9);
    expect_equal_scores("cluster1", grouppca);
  }

  void expect_equal_to_sapca() const {
    const RunResult sapca = run_on_layer("sapca", {{"GROUPS", "3"}, {"COMPONENTS", "2"}});
    EXPECT_NEAR(get_share("explained", "sapca", 2), sapca.get_number("EXPLAINED"), 1e-9);
    EXPECT_NEAR(get_share("heldout", "sapca", 2), sapca.get_number("HELDOUT"), 1e-9);
    EXPECT_NEAR(get_share("heldout", "pca", 2), sapca.get_number("HELDOUT_GLOBAL"), 1e-9);
    expect_equal_scores("regime1", sapca);
  }

  void expect_equal_to_gwpca() const {
    expect_equal_scores("gw1", run_on_layer("gwpca", {{"BANDWIDTH", bandwidth_}, {"SIMULATIONS", "0"}}));
  }

 private:
  [[nodiscard]] RunResult run_on_layer(const std::string& algorithm_id, const Arguments& arguments) const {
    return run_algorithm(algorithm_id, make_sample_arguments(layer_name_, arguments));
  }

  void expect_equal_scores(const std::string& field, const RunResult& expected) const {
    const Vector expected_scores = expected.read_output_layer().get_numbers("score1");
    EXPECT_LT(max_abs_difference(output_.get_numbers(field), expected_scores), 1e-9) << field;
  }

  std::string layer_name_;
  std::string bandwidth_;
  Layer output_;
  Layer table_;
  Index used_count_ = 0;
};

class CompareOnGeorgia : public ::testing::Test {
 protected:
  SampleComparison comparison_{"georgia", "60"};
};

TEST_F(CompareOnGeorgia, TableHasRowForEachMethodAndComponentCount) {
  EXPECT_THAT(comparison_.get_table().get_texts("method"),
              ElementsAre("pca", "pca", "kmeans_pca", "kmeans_pca", "sapca", "sapca", "gwpca", "gwpca"));
  EXPECT_THAT(comparison_.get_table().get_integers("components"), ElementsAre(1, 2, 1, 2, 1, 2, 1, 2));
}

TEST_F(CompareOnGeorgia, MatchesPca) {
  const double expected_share = read_sample("georgia_pca_eigen.csv").get_numbers("proportion")(0);
  EXPECT_NEAR(comparison_.get_share("explained", "pca", 1), expected_share, 1e-8);
  comparison_.expect_equal_to_pca();
}

TEST_F(CompareOnGeorgia, MatchesKmeansThenGroupPca) { comparison_.expect_equal_to_kmeans_then_grouppca(); }

TEST_F(CompareOnGeorgia, MatchesSapca) { comparison_.expect_equal_to_sapca(); }

TEST_F(CompareOnGeorgia, MatchesGwpca) {
  const double expected_share = read_sample("georgia_gwpca_bisquare_adaptive_60.csv").get_numbers("prop1").mean();
  EXPECT_NEAR(comparison_.get_share("within", "gwpca", 1), expected_share, 1e-8);
  comparison_.expect_equal_to_gwpca();
}

TEST(CompareAlgorithm, MatchesSeparateAlgorithmsOnLayerWithIslandsAndMissingValues) {
  SKIP_WITHOUT("italy.gpkg");
  const SampleComparison comparison("italy", "100");
  const Layer& output = comparison.get_output();
  const RowMatrix indicators = output.get_matrix(get_indicator_names("italy"));
  std::vector<int> complete_rows = make_index_range(output.size());
  std::erase_if(complete_rows, [&](int row) { return indicators.row(row).hasNaN(); });
  const Layer used_rows = output.select_rows(complete_rows);
  const Graph graph = build_contiguity_graph(used_rows.get_shapes()).graph;
  const auto is_island = [&](int unit) { return graph.get_degree(unit) == 0; };
  ASSERT_TRUE(std::ranges::any_of(make_index_range(graph.get_unit_count()), is_island));

  EXPECT_EQ(comparison.get_used_count(), 6503);
  EXPECT_TRUE(used_rows.get_matrix({"global1", "cluster1", "regime1", "gw1"}).allFinite());
  EXPECT_TRUE(comparison.get_table().get_matrix({"explained", "heldout"}).allFinite());
  comparison.expect_equal_to_pca();
  comparison.expect_equal_to_kmeans_then_grouppca();
  comparison.expect_equal_to_sapca();
  comparison.expect_equal_to_gwpca();
}

std::string get_error_on_guerry(const Arguments& arguments) {
  return get_error_message("compare", make_sample_arguments("guerry", arguments));
}

TEST(CompareAlgorithm, RejectsBandwidthAboveRowCount) {
  EXPECT_THAT(get_error_on_guerry({{"BANDWIDTH", "86"}}),
              AllOf(HasSubstr("85 usable rows; got 86"), HasSubstr("Lower BANDWIDTH")));
}

TEST(CompareAlgorithm, RejectsTooManyComponents) {
  EXPECT_THAT(get_error_on_guerry({{"COMPONENTS", "6"}}), AllOf(HasSubstr("got 6"), HasSubstr("Set COMPONENTS")));
}

TEST(CompareAlgorithm, RejectsTooManyGroupsForCrossValidation) {
  EXPECT_THAT(get_error_on_guerry({{"GROUPS", "14"}, {"COMPONENTS", "3"}}),
              AllOf(HasSubstr("5-fold cross-validation"), HasSubstr("Lower GROUPS or COMPONENTS")));
}

TEST(CompareAlgorithm, AdvisesOnlyItsOwnParametersForSapcaErrors) {
  EXPECT_THAT(get_error_on_guerry({{"GROUPS", "30"}}),
              AllOf(HasSubstr("there are 85. Lower GROUPS or COMPONENTS"), Not(HasSubstr("MIN_SIZE"))));
}

}  // namespace
}  // namespace indicarta::testing
