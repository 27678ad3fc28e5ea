#include <cmath>

#include "core/stats/scaling.h"
#include "tests/algorithms/composite_index/fixtures.h"

namespace indicarta::testing {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

/// Adds the input of a worked example. a has mean 4, sd 4 and range 8. b is inverted, and has mean 20, sd 10 and range
/// 20. Their weights are 3 and 1.
Arguments make_example_arguments(Arguments arguments) {
  arguments.insert({{"INPUT", write_temp_file("a,b\n0,10\n4,30\n8,20\n", "table.csv")},
                    {"FIELDS", "a;b"},
                    {"INVERT", "b"},
                    {"WEIGHTING", "custom"},
                    {"INDICATORS", "A,,3,b,,1"}});
  return arguments;
}

/// Returns a row of six squares with the fields a and b.
Layer make_strip_layer(const Vector& a_values) {
  Layer layer = make_grid_layer(6, 1);
  layer.set_field("a", a_values);
  layer.set_field("b", Vector{{1, 2, 3, 4, 5, 7}});
  return layer;
}

/// Returns the arguments for an index of the fields a and b of `layer`.
Arguments make_layer_arguments(const Layer& layer, Arguments arguments = {}) {
  arguments.insert({{"INPUT", write_temp_layer(layer)}, {"FIELDS", "a;b"}});
  return arguments;
}

TEST(CompositeIndexAlgorithm, PcaWeightsAreSquaredLoadings) {
  const Layer layer = run_index(make_sample_arguments("guerry", {{"WEIGHTING", "pca"}})).read_output_layer();
  const Layer loadings =
      run_algorithm("pca", make_sample_arguments("guerry", {{"OUTPUT_LOADINGS", make_temp_path("loadings.csv")}}))
          .read_output_layer("OUTPUT_LOADINGS");
  const Vector expected = read_sample_z_scores("guerry") * loadings.get_numbers("loading").head(6).cwiseAbs2();
  EXPECT_LT(max_abs_difference(layer.get_numbers("idx"), expected), 1e-12);
}

TEST(CompositeIndexAlgorithm, DefaultsGiveMeanZScoreWithRanksAndDeciles) {
  constexpr int kUnitCount = 85;
  const Layer layer = run_index(make_sample_arguments("guerry")).read_output_layer();
  const Vector expected = read_sample_z_scores("guerry").rowwise().mean();
  EXPECT_LT(max_abs_difference(layer.get_numbers("idx"), expected), 1e-12);
  for (Index i = 0; i < kUnitCount; ++i) {
    const auto lower_count = static_cast<double>((expected.array() < expected(i)).count());
    EXPECT_EQ(layer.get_numbers("idx_rank")(i), kUnitCount - lower_count);
    EXPECT_NEAR(layer.get_numbers("idx_pct")(i), 100 * (lower_count + 0.5) / kUnitCount, 1e-12);
    EXPECT_EQ(layer.get_numbers("idx_class")(i), 1 + std::floor(10 * (lower_count + 0.5) / kUnitCount));
  }
  EXPECT_EQ(layer.get_numbers("imputed").sum(), 0);
}

TEST(CompositeIndexAlgorithm, DefaultsGiveRankIntervalsAndClassProbabilities) {
  const Layer layer = run_index(make_sample_arguments("guerry")).read_output_layer();
  EXPECT_GE((layer.get_numbers("idx_rank") - layer.get_numbers("rank_low")).minCoeff(), 0);
  EXPECT_GE((layer.get_numbers("rank_high") - layer.get_numbers("idx_rank")).minCoeff(), 0);
  // Of 85 units, the top decile has 9 and the bottom decile has 8.
  EXPECT_NEAR(layer.get_numbers("p_top").sum(), 9, 0.05);
  EXPECT_NEAR(layer.get_numbers("p_bottom").sum(), 8, 0.05);
}

TEST(CompositeIndexAlgorithm, IndexAndContributionsMatchWorkedExampleForEveryMethod) {
  const auto compute_geometric_mean = [](double a, double b) { return std::pow(a, 0.75) * std::pow(b, 0.25); };
  const Vector ampi_mean{{85, 92.5, 122.5}};
  const Vector ampi_penalty{{675 / 85.0, 168.75 / 92.5, 168.75 / 122.5}};
  const std::vector<std::pair<Arguments, Vector>> cases = {
      {{}, Vector{{-0.5, -0.25, 0.75}}},
      {{{"SCALING", "minmax"}}, Vector{{25, 37.5, 87.5}}},
      {{{"SCALING", "percentile"}}, Vector{{2, 2.5, 4.5}} * 100 / 6},
      {{{"SCALING", "minmax"}, {"AGGREGATION", "geometric"}},
       Vector{{compute_geometric_mean(1, 100), compute_geometric_mean(50.5, 1), compute_geometric_mean(100, 50.5)}}},
      {{{"SCALING", "percentile"}, {"AGGREGATION", "geometric"}},
       Vector{{compute_geometric_mean(1, 5), compute_geometric_mean(3, 1), compute_geometric_mean(5, 3)}} * 100 / 6},
      {{{"AGGREGATION", "ampi"}}, ampi_mean - ampi_penalty},
      {{{"AGGREGATION", "ampi"}, {"HIGH_MEANS", "bad"}}, ampi_mean + ampi_penalty}};
  for (auto [arguments, expected] : cases) {
    SCOPED_TRACE(::testing::PrintToString(arguments));
    const Layer layer = run_index(make_example_arguments(arguments)).read_output_layer();
    EXPECT_LT(max_abs_difference(layer.get_numbers("idx"), expected), 1e-12);
    if (arguments["AGGREGATION"] == "geometric") expected = expected.array().log();
    EXPECT_LT(max_abs_difference(sum_contributions(layer), expected), 1e-12);
  }
}

TEST(CompositeIndexAlgorithm, WritesScoresOfCaseInsensitiveDomains) {
  const Arguments arguments = {{"FIELDS", "Crime_pers;Crime_prop;Literacy"},
                               {"WEIGHTING", "equal"},
                               {"INDICATORS", "Literacy,school,,Crime_pers,Safety,,Crime_prop,safety,"}};
  const Layer layer = run_index(make_sample_arguments("guerry", arguments)).read_output_layer();
  const RowMatrix z = read_sample_z_scores("guerry");
  EXPECT_LT(max_abs_difference(layer.get_numbers("d_Safety"), (z.col(0) + z.col(1)) / 2), 1e-12);
  EXPECT_LT(max_abs_difference(layer.get_numbers("d_school"), z.col(2)), 1e-12);
  EXPECT_LT(max_abs_difference(layer.get_numbers("idx"), (z.col(0) + z.col(1)) / 4 + z.col(2) / 2), 1e-12);
}

Layer make_incomplete_layer() { return make_strip_layer(Vector{{2, kMissing, 8, 9, kMissing, kMissing}}); }

/// Expects that the incomplete layer with MISSING=`method` has the index of a layer whose field a is `expected_values`.
void expect_imputed_values(const std::string& method, const Vector& expected_values) {
  const RunResult result = run_index(make_layer_arguments(make_incomplete_layer(), {{"MISSING", method}}));
  const Layer actual = result.read_output_layer();
  const Layer expected = run_index(make_layer_arguments(make_strip_layer(expected_values))).read_output_layer();
  EXPECT_LT(max_abs_difference(actual.get_numbers("idx"), expected.get_numbers("idx")), 1e-12);
  EXPECT_THAT(actual.get_integers("imputed"), ElementsAre(0, 1, 0, 0, 1, 1));
  EXPECT_THAT(result.log, HasSubstr("3 of 6 rows had missing values"));
}

TEST(CompositeIndexAlgorithm, SkipsIncompleteRows) {
  EXPECT_EQ(run_index(make_layer_arguments(make_incomplete_layer(), {{"MISSING", "skip"}})).get_number("SKIPPED"), 3);
}

TEST(CompositeIndexAlgorithm, ImputesFromNeighbors) { expect_imputed_values("neighbors", Vector{{2, 5, 8, 9, 9, 8}}); }

TEST(CompositeIndexAlgorithm, ImputesWithMedian) { expect_imputed_values("median", Vector{{2, 8, 8, 9, 8, 8}}); }

/// Returns the arguments for a table without geometry, in which one of four rows has no values.
Arguments make_incomplete_table_arguments(const std::string& imputation_method) {
  return {{"INPUT", write_temp_file("a,b\n1,2\n,\n3,5\n4,4\n", "table.csv")},
          {"FIELDS", "a;b"},
          {"MISSING", imputation_method}};
}

TEST(CompositeIndexAlgorithm, WarnsOfFullyImputedRowsAndEmptyClassesInTable) {
  EXPECT_THAT(run_index_with_report(make_incomplete_table_arguments("median")).log,
              AllOf(HasSubstr("no value at all"), HasSubstr("classes are empty")));
}

TEST(CompositeIndexAlgorithm, ThrowsOnNeighborImputationWithoutGeometry) {
  EXPECT_THAT(get_error_message("compositeindex", make_incomplete_table_arguments("neighbors")), HasSubstr("polygons"));
}

/// Returns the arguments for two classes of six units, whose index is in ascending order.
Arguments make_population_arguments(const Vector& populations) {
  Layer layer = make_strip_layer(Vector{{1, 2, 3, 4, 5, 6}});
  layer.set_field("people", populations);
  return make_layer_arguments(layer, {{"CLASSES", "2"}, {"POPULATION", "people"}});
}

TEST(CompositeIndexAlgorithm, ClassesDividePopulationEqually) {
  const RunResult result = run_index(make_population_arguments(Vector{{10, 10, kMissing, 10, 10, 40}}));
  EXPECT_THAT(result.read_output_layer().get_integers("idx_class"), ElementsAre(1, 1, 1, 1, 1, 2));
  EXPECT_THAT(result.read_output_layer().get_integers("p_top"), ElementsAre(0, 0, 0, 0, 0, 1));
  EXPECT_THAT(result.log, HasSubstr("1 row has no \"people\""));
}

TEST(CompositeIndexAlgorithm, ThrowsOnNegativePopulation) {
  EXPECT_THAT(get_error_message("compositeindex", make_population_arguments(Vector{{1, 2, -3, 4, 5, 6}})),
              HasSubstr("cannot be negative"));
}

TEST(CompositeIndexAlgorithm, ThrowsOnZeroTotalPopulation) {
  EXPECT_THAT(get_error_message("compositeindex", make_population_arguments(Vector::Zero(6))),
              HasSubstr("is 0 or missing"));
}

/// Returns a layer whose field a has the values 1 … 49 and one outlier.
Layer make_outlier_layer() {
  Layer layer = make_grid_layer(10, 5);
  Vector a_values = Vector::LinSpaced(50, 1, 50);
  layer.set_field("b", a_values.array().sqrt().matrix());
  a_values(49) = 4000;
  layer.set_field("a", a_values);
  return layer;
}

TEST(CompositeIndexAlgorithm, WarnsOfHeavyTails) {
  EXPECT_THAT(run_index(make_layer_arguments(make_outlier_layer())).log, HasSubstr("dominate these indicators: a"));
}

TEST(CompositeIndexAlgorithm, WinsorizationEqualsClampingInput) {
  Layer layer = make_outlier_layer();
  const RunResult result = run_index(make_layer_arguments(layer, {{"WINSORIZE", "true"}}));
  EXPECT_THAT(result.log, AllOf(HasSubstr("winsorized: a (1)"), Not(HasSubstr("dominate"))));
  layer.set_field("a", layer.get_numbers("a").cwiseMin(49));
  const Vector expected = compute_z_scores(layer.get_matrix({"a", "b"})).rowwise().mean();
  EXPECT_LT(max_abs_difference(result.read_output_layer().get_numbers("idx"), expected), 1e-12);
}

TEST(CompositeIndexAlgorithm, WarnsOfIndicatorsThatContradictTheirDirection) {
  EXPECT_THAT(run_index(make_sample_arguments("guerry")).log,
              AllOf(HasSubstr("contradict their declared direction"), HasSubstr("Literacy (correlation -")));
}

TEST(CompositeIndexAlgorithm, DoesNotAdviseInvertingWeaklyCorrelatedPoverty) {
  SKIP_WITHOUT("published/svi_2020_pennsylvania.csv");
  const std::string path = find_sample_path("published/svi_2020_pennsylvania.csv");
  std::vector<std::string> fields = read_layer(path).fields;
  std::erase_if(fields, [](const std::string& field) { return !field.starts_with("EP_"); });
  for (const std::string weighting : {"equal", "pca"}) {
    const RunResult result =
        run_index({{"INPUT", path}, {"FIELDS", join_field_names(fields)}, {"WEIGHTING", weighting}});
    EXPECT_THAT(result.log, Not(ContainsRegex("contradict[^\n]*EP_POV150")));
  }
}

TEST(CompositeIndexReport, DoesNotPraiseHighestClassIfHighMeansBad) {
  for (const std::string aggregation : {"mean", "geometric", "ampi", "sum"}) {
    const RunResult result = run_index_with_report(make_sample_arguments("guerry", {{"HIGH_MEANS", "bad"},
                                                                                    {"AGGREGATION", aggregation},
                                                                                    {"SCALING", "minmax"},
                                                                                    {"SIMULATIONS", "19"},
                                                                                    {"SUMMARY_FIELD", "region"},
                                                                                    {"PROFILE_UNITS", "#1"}}));
    const std::string text = read_report_text(result) + result.log;
    EXPECT_THAT(text, AllOf(HasSubstr("worst-off class"), HasSubstr("1 is the worst off")));
    // "Best off" describes the lowest class.
    EXPECT_THAT(text, Not(ContainsRegex(".{0,40} ([Tt]op |[Bb]est[ .,;][^o]|highest class).{0,40}")));
  }
}

TEST(CompositeIndexReport, ContainsEverySection) {
  const RunResult result = run_index_with_report(make_sample_arguments("guerry", {{"WEIGHTING", "pca"}}));
  const std::string html = result.read_output_file("OUTPUT_HTML_FILE");
  for (const char* fragment :
       {"Method", "squared loadings", "Cronbach", "KMO", "opposite to declared", "Class of the index",
        "Highest and lowest units", "contribution", "cutoff of the highest class", "Leaving out"}) {
    EXPECT_THAT(html, HasSubstr(fragment));
  }
  const Layer layer = result.read_output_layer().sort_by_field("idx_rank");
  EXPECT_THAT(html, HasSubstr("1. " + layer.get_texts("name").front()));
  EXPECT_THAT(html, HasSubstr(std::to_string(layer.get_integers("rank_low").back()) + " to 85"));
}

TEST(CompositeIndexReport, OmitsRankIntervalsWithoutSimulations) {
  const RunResult result = run_index_with_report(make_sample_arguments("guerry", {{"SIMULATIONS", "0"}}));
  EXPECT_FALSE(result.read_output_layer().has_field("rank_low"));
  EXPECT_THAT(result.read_output_file("OUTPUT_HTML_FILE"), Not(HasSubstr("Rank interval")));
}

TEST(CompositeIndexReport, ShowsUndefinedStatisticsForConstantIndex) {
  const RunResult result = run_index_with_report({{"INPUT", write_temp_file("a,b\n1,9\n2,8\n4,6\n", "table.csv")},
                                                  {"FIELDS", "a;b"},
                                                  {"OUTPUT_MODEL", make_temp_path("model.json")}});
  EXPECT_THAT(result.read_output_layer().get_integers("idx_rank"), ElementsAre(1, 1, 1));
  EXPECT_THAT(result.read_output_file("OUTPUT_HTML_FILE"), AllOf(HasSubstr("undefined"), Not(HasSubstr(">nan"))));
}

TEST(CompositeIndexAlgorithm, DoesNotAdviseWinsorizingTiedExtremes) {
  Layer layer = make_outlier_layer();
  layer.set_field("a", Vector::NullaryExpr(50, [](Index i) { return i < 3 ? 1.0 : 0.0; }));
  for (const std::string winsorize : {"false", "true"}) {
    EXPECT_THAT(run_index(make_layer_arguments(layer, {{"WINSORIZE", winsorize}})).log,
                AllOf(HasSubstr("Ties prevent"), Not(HasSubstr("WINSORIZE limits")), Not(HasSubstr("Even after"))));
  }
}

}  // namespace
}  // namespace indicarta::testing
