#include <format>

#include "tests/support/algorithm_runner.h"

namespace indicarta::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

TEST(LocalMoranAlgorithm, StatisticAndClassesMatchReference) {
  Layer layer = read_sample("georgia.gpkg");
  layer.set_field("pc1", read_sample("georgia_getis_ord.csv").get_numbers("pc1"));
  const Layer expected = read_sample("georgia_local_moran.csv");
  const RunResult result = run_algorithm(
      "localmoran", {{"INPUT", write_temp_layer(layer)}, {"FIELD", "pc1"}, {"PERMUTATIONS", "0"}, {"FDR", "false"}});
  const Layer output = result.read_output_layer();
  EXPECT_LT(max_abs_difference(output.get_numbers("lisa_i"), expected.get_numbers("i_queen")), 1e-9);
  EXPECT_NEAR(result.get_number("MORAN_I"), expected.get_numbers("i_queen").mean(), 1e-9);

  const std::map<std::string, std::string> codes = {
      {"High-High", "HH"}, {"Low-Low", "LL"}, {"High-Low", "HL"}, {"Low-High", "LH"}};
  const Vector p_values = expected.get_numbers("p_queen");
  std::vector<std::string> classes = expected.get_texts("quadrant_queen");
  for (Index i = 0; i < p_values.size(); ++i) classes[i] = p_values(i) <= 0.05 ? codes.at(classes[i]) : "NS";
  EXPECT_EQ(output.get_texts("lisa_class"), classes);
}

TEST(LocalMoranAlgorithm, DetectsPlantedClustersAndOutliersAndWritesNullForIsland) {
  Layer layer = make_grid_layer(20, 20);
  layer.wkt.back() = "POLYGON ((0 0, 1000 0, 0 1000, 0 0))";
  Vector values = make_normal_matrix(400, 1, 1);
  auto grid = values.reshaped(20, 20);
  grid.block(2, 2, 5, 5).array() += 5;
  grid.block(12, 12, 5, 5).array() -= 5;
  grid(4, 4) = -3;
  grid(14, 14) = 3;
  layer.set_field("rate", values);
  const RunResult result = run_algorithm(
      "localmoran",
      {{"INPUT", write_temp_layer(layer)}, {"FIELD", "rate"}, {"OUTPUT_HTML_FILE", make_temp_path("report.html")}});
  const Layer output = result.read_output_layer();
  const std::vector<std::string> classes = output.get_texts("lisa_class");
  EXPECT_EQ(classes[3 * 20 + 3], "HH");
  EXPECT_EQ(classes[4 * 20 + 4], "LH");
  EXPECT_EQ(classes[13 * 20 + 13], "LL");
  EXPECT_EQ(classes[14 * 20 + 14], "HL");
  EXPECT_EQ(classes[3 * 20 + 15], "NS");
  for (const std::string field : {"lisa_i", "lisa_p", "lisa_class"}) EXPECT_EQ(output.at(399, field), Cell()) << field;
  EXPECT_THAT(result.log, AllOf(HasSubstr("At 95% confidence"), HasSubstr("Features without a result: 1.")));
  EXPECT_THAT(result.read_output_file("OUTPUT_HTML_FILE"),
              AllOf(HasSubstr("High-low outlier"), HasSubstr("#f4ada8"), HasSubstr("Mean of the neighbors")));
}

TEST(LocalTestAlgorithms, WarnOfTooFewPermutationsForTheirOwnLevel) {
  const auto get_log = [](const std::string& id, const std::string& permutation_count) {
    const Arguments arguments = {
        {"INPUT", find_sample_path("guerry.gpkg")}, {"FIELD", "Literacy"}, {"PERMUTATIONS", permutation_count}};
    return run_algorithm(id, arguments).log;
  };
  EXPECT_THAT(get_log("hotspots", "99"), HasSubstr("reach 99% confidence. Use at least 199."));
  EXPECT_THAT(get_log("localmoran", "19"), HasSubstr("reach 95% confidence. Use at least 39."));
  EXPECT_THAT(get_log("localmoran", "39"), Not(HasSubstr("too few")));
}

TEST(LocalTestAlgorithms, NameHubAndFindNoClusterInItsNoise) {
  // The parcels are apart from each other, and the last feature runs along all of them.
  Layer layer = make_grid_layer(201, 1);
  for (int i = 0; i < 200; ++i) {
    layer.wkt[i] = std::format("POLYGON (({0} 0, {1} 0, {1} 10, {0} 10, {0} 0))", 20 * i, 20 * i + 10);
  }
  layer.wkt.back() = "POLYGON ((0 0, 0 -5, 4000 -5, 4000 0, 0 0))";
  Vector values = make_normal_matrix(201, 1, 1);
  values(200) = 5;
  layer.set_field("x", values);
  const Arguments arguments = {{"INPUT", write_temp_layer(layer)}, {"FIELD", "x"}};
  const auto names_hub = AllOf(HasSubstr("1 feature is a hub: feature 201."), HasSubstr("whole layer is unreliable"));
  EXPECT_THAT(run_algorithm("hotspots", arguments).log, AllOf(names_hub, HasSubstr("contain 0 of the 200 features")));
  EXPECT_THAT(run_algorithm("localmoran", arguments).log, AllOf(names_hub, HasSubstr("contain 0 of the 201 features")));
}

}  // namespace
}  // namespace indicarta::testing
