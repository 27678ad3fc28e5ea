#include <cmath>

#include "tests/support/algorithm_runner.h"

namespace indicarta::testing {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr int kSmallRegimeSize = 192;
constexpr int kLargeRegimeSize = 384;

/// Runs an algorithm on a 24 × 24 grid whose fields a to d share one factor. If `regime_count` is 2, the signs of c and
/// d are reversed in the first kSmallRegimeSize cells.
RunResult run_on_one_factor_layer(int regime_count, Arguments arguments = {},
                                  const std::string& algorithm_id = "sapca") {
  Layer layer = make_grid_layer(24, 24);
  const RowMatrix normal_values = make_normal_matrix(layer.size(), 5, 1);
  const std::vector<std::string> fields = {"a", "b", "c", "d"};
  for (int j = 0; j < 4; ++j) {
    Vector values = normal_values.col(4) + 0.4 * normal_values.col(j);
    if (regime_count == 2 && j >= 2) values.head(kSmallRegimeSize) *= -1;
    layer.set_field(fields[j], values);
  }
  arguments.insert({{"INPUT", write_temp_layer(layer)},
                    {"FIELDS", join_field_names(fields)},
                    {"OUTPUT_HTML_FILE", make_temp_path("report.html")}});
  return run_algorithm(algorithm_id, arguments);
}

TEST(SapcaAlgorithm, RecoversPlantedRegimes) {
  const RunResult result = run_on_one_factor_layer(2);
  ASSERT_EQ(result.get_number("GROUPS"), 2);
  EXPECT_EQ(result.get_text("VERDICT"), "regimes");
  EXPECT_GT(result.get_number("STABILITY"), 0.9);
  EXPECT_NEAR(result.get_number("P_VALUE"), std::erfc(result.get_number("LOADINGS_Z") / std::sqrt(2)) / 2, 1e-12);
  const Layer output = result.read_output_layer();
  EXPECT_GT(output.get_numbers("regime").head(kSmallRegimeSize).mean(), 1.95);
  EXPECT_LT(output.get_numbers("regime").tail(kLargeRegimeSize).mean(), 1.05);
  EXPECT_GT(output.get_numbers("regime_p").mean(), 0.9);
  EXPECT_LT(output.get_numbers("l1_a")(0) * output.get_numbers("l1_d")(0), 0);
  EXPECT_GT(result.get_number("HELDOUT"), result.get_number("HELDOUT_GLOBAL"));
}

TEST(SapcaAlgorithm, DescribesEachRegime) {
  const RunResult result = run_on_one_factor_layer(2);
  EXPECT_THAT(result.log, HasSubstr("The 2 regimes survive the omission of a tenth of the rows"));
  // The global component is close to that of the large regime, so the small one has little of it.
  EXPECT_THAT(result.log,
              ContainsRegex("Regime 2 has 19. units, 33% of the layer. Its center lies toward the bottom of the map. "
                            "Its means are close to the layer's.[^\n]* gives less weight to"));
  const std::string html = result.read_output_file("OUTPUT_HTML_FILE");
  for (const char* expected_text :
       {"Verdict: regimes", "Regime 2, doubtful", "Evidence for the verdict", "90% intervals", "Congruence",
        "Held-out share", "Scree plot", "own units", "How to read"}) {
    EXPECT_THAT(html, HasSubstr(expected_text));
  }
}

TEST(SapcaAlgorithm, WritesIntervalsAroundRanksAndLoadings) {
  for (const int regime_count : {1, 2}) {
    const RunResult result =
        run_on_one_factor_layer(regime_count, {{"OUTPUT_LOADINGS", make_temp_path("loadings.csv")}});
    const Layer output = result.read_output_layer();
    const Vector ranks = output.get_numbers("idx_rank");
    EXPECT_GE((ranks - output.get_numbers("rank_low")).minCoeff(), 0);
    EXPECT_GE((output.get_numbers("rank_high") - ranks).minCoeff(), 0);
    EXPECT_GT((output.get_numbers("rank_high") - output.get_numbers("rank_low")).mean(), 1);
    const Layer table = result.read_output_layer("OUTPUT_LOADINGS");
    for (const Vector& margins : {Vector(table.get_numbers("loading") - table.get_numbers("loading_low")),
                                  Vector(table.get_numbers("loading_high") - table.get_numbers("loading"))}) {
      EXPECT_GT(margins.minCoeff(), 0.001);
      EXPECT_LT(margins.maxCoeff(), 0.1);
    }
  }
}

TEST(SapcaAlgorithm, ReturnsGlobalPcaForStationaryLayer) {
  const RunResult result = run_on_one_factor_layer(1);
  EXPECT_EQ(result.get_text("VERDICT"), "stationary");
  EXPECT_EQ(result.get_number("GROUPS"), 1);
  EXPECT_THAT(result.log, HasSubstr("One set of weights serves"));
  const Layer output = result.read_output_layer();
  EXPECT_EQ(output.get_numbers("score1"), output.get_numbers("global1"));
  EXPECT_GT(result.get_number("P_VALUE"), 0.0075);
  EXPECT_TRUE(std::isnan(result.get_number("STABILITY")));
}

TEST(SapcaAlgorithm, CallsForcedRegimesDescriptive) {
  for (const Arguments& arguments : {Arguments{{"GROUPS", "3"}}, Arguments{{"CRITERION", "krzanowski_lai"}}}) {
    const RunResult result = run_on_one_factor_layer(1, arguments);
    EXPECT_GT(result.get_number("EXPLAINED"), result.get_number("EXPLAINED_GLOBAL"));
    EXPECT_EQ(result.get_text("VERDICT"), "stationary");
    EXPECT_THAT(result.read_output_file("OUTPUT_HTML_FILE"), HasSubstr("Verdict: stationary (descriptive map only)"));
  }
}

TEST(SapcaAlgorithm, OmitsValidationOutputsIfValidateIsOff) {
  const RunResult result = run_on_one_factor_layer(2, {{"GROUPS", "2"}, {"VALIDATE", "false"}});
  EXPECT_EQ(result.get_text("VERDICT"), "untestable");
  EXPECT_TRUE(result.read_output_layer().get_matrix({"regime_p", "rank_low", "rank_high"}).array().isNaN().all());
  for (const char* name : {"HELDOUT", "STABILITY", "P_VALUE", "LOADINGS_Z"})
    EXPECT_TRUE(std::isnan(result.get_number(name))) << name;
}

TEST(SapcaAlgorithm, DoesNotCallOneRegimeSufficientIfItWasTheOnlyCandidate) {
  EXPECT_THAT(run_on_one_factor_layer(2, {{"MAX_GROUPS", "1"}}).log,
              AllOf(HasSubstr("Omit GROUPS and MAX_GROUPS"), Not(HasSubstr("weights serves"))));
}

TEST(SapcaAlgorithm, AgreesWithCompare) {
  for (const int regime_count : {1, 2}) {
    const RunResult comparison = run_on_one_factor_layer(regime_count, {}, "compare");
    EXPECT_EQ(comparison.get_text("VERDICT"), run_on_one_factor_layer(regime_count).get_text("VERDICT"));
    EXPECT_EQ(comparison.get_text("BEST"), regime_count == 1 ? "pca" : "sapca");
  }
}

TEST(SapcaAlgorithm, NamesRegionalTaxRateOfItaly) {
  SKIP_WITHOUT("italy.gpkg");
  const RunResult result =
      run_algorithm("sapca", make_sample_arguments("italy", {{"FIELDS", "tax_rate;reg_surtax;income;paying_pct"}}));
  EXPECT_EQ(result.get_text("VERDICT"), "regimes");
  EXPECT_THAT(result.log, HasSubstr("for larger units: reg_surtax."));
}

}  // namespace
}  // namespace indicarta::testing
