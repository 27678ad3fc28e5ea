// Tests the regime index, MISSING and their saved models in `sapca`, and in `grouppca`, which shares the code.
#include "core/base/partition.h"
#include "tests/algorithms/apply_model/fixtures.h"

namespace indicarta::testing {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::Not;

Arguments make_regime_arguments(Arguments arguments = {}) {
  arguments.insert(
      {{"GROUPS", "2"}, {"COMPONENTS", "2"}, {"EFFORT", "0.1"}, {"VALIDATE", "false"}, {"UNIQUE_ID", "dept"}});
  return make_sample_arguments("guerry", arguments);
}

RowMatrix get_variable_fields(const Layer& output, const std::string& prefix) {
  std::vector<std::string> fields = get_indicator_names("guerry");
  for (std::string& field : fields) field.insert(0, prefix);
  return output.get_matrix(fields);
}

TEST(SapcaIndex, FollowsFromScoresAndLoadingsInOutput) {
  const Layer output = run_algorithm("sapca", make_regime_arguments()).read_output_layer();
  const Vector global_scores = output.get_numbers("global1");
  const Vector global_loadings = (read_sample_z_scores("guerry").transpose() * global_scores).normalized();
  const RowMatrix first_loadings = get_variable_fields(output, "l1_");
  const RowMatrix second_loadings = get_variable_fields(output, "l2_");
  const Vector first_cosines = first_loadings * global_loadings;
  const Vector second_cosines = second_loadings * global_loadings;
  const Vector regimes = output.get_numbers("regime");
  Vector expected = first_cosines.cwiseProduct(output.get_numbers("score1")) +
                    second_cosines.cwiseProduct(output.get_numbers("score2"));
  for (const double regime : {1, 2}) {
    const Vector is_member = (regimes.array() == regime).cast<double>();
    expected += is_member * is_member.dot(global_scores) / is_member.sum();
  }
  EXPECT_LT(max_abs_difference(output.get_numbers("idx"), expected), 1e-10);
  const RowMatrix expected_weights =
      first_cosines.asDiagonal() * first_loadings + second_cosines.asDiagonal() * second_loadings;
  EXPECT_LT(max_abs_difference(get_variable_fields(output, "w_"), expected_weights), 1e-10);
}

TEST(SapcaIndex, EqualsGlobalScoreForOneRegime) {
  const Layer output = run_algorithm("sapca", make_regime_arguments({{"GROUPS", "1"}})).read_output_layer();
  EXPECT_LT(max_abs_difference(output.get_numbers("idx"), output.get_numbers("global1")), 1e-14);
}

TEST(SapcaIndex, HasRanksAndClassesOfCompositeIndex) {
  const Layer output = run_algorithm("sapca", make_regime_arguments()).read_output_layer();
  Layer layer = read_guerry_layer();
  layer.set_field("a", output.get_numbers("idx"));
  layer.set_field("b", output.get_numbers("idx"));
  const Layer expected =
      run_algorithm("compositeindex", {{"INPUT", write_temp_layer(layer)}, {"FIELDS", "a;b"}, {"SIMULATIONS", "0"}})
          .read_output_layer();
  const std::vector<std::string> fields = {"idx_rank", "idx_pct", "idx_class"};
  EXPECT_EQ(max_abs_difference(output.get_matrix(fields), expected.get_matrix(fields)), 0);
}

TEST(SapcaIndex, SavedModelFixesClassesAndNormalScores) {
  const RunResult fitted = fit_and_save_model("sapca", make_regime_arguments({{"TRANSFORM", "normal_scores"}}));
  const std::vector<int> rows = {3, 50, 20};
  const RunResult applied = apply_saved_model(fitted, read_guerry_layer().select_rows(rows));
  const Layer output = applied.read_output_layer();
  const std::vector<std::string> fields = {"idx", "idx_class", "score1", "global1"};
  const Layer expected = fitted.read_output_layer().select_rows(rows);
  EXPECT_EQ(max_abs_difference(output.get_matrix(fields), expected.get_matrix(fields)), 0);
  EXPECT_EQ(output.get_numbers("idx_rank").maxCoeff(), 3);
  EXPECT_LT(output.get_field_index("new_unit"), output.get_field_index("idx"));
  // The means are compared in original units, not with those of the normal scores.
  EXPECT_THAT(applied.log, AllOf(Not(HasSubstr("Check that their unit")), Not(HasSubstr("no class breaks"))));
}

TEST(SapcaIndex, SavedModelClampsNormalScoreBeyondBaseRange) {
  const RunResult fitted = fit_and_save_model("sapca", make_regime_arguments({{"TRANSFORM", "normal_scores"}}));
  Layer layer = read_guerry_layer();
  Index max_row = 0;
  const double max_value = layer.get_numbers("Donations").maxCoeff(&max_row);
  layer.at(max_row, "Donations") = 10 * max_value;
  const RunResult applied = apply_saved_model(fitted, layer);
  EXPECT_EQ(applied.read_output_layer().get_numbers("idx"), fitted.read_output_layer().get_numbers("idx"));
  EXPECT_THAT(applied.log, HasSubstr("highest normal score: Donations (1)"));
}

TEST(SapcaIndex, Version1ModelClassifiesScoredLayer) {
  const std::string input_path = write_temp_layer(make_incomplete_guerry_layer().select_rows(make_index_range(21)));
  for (const std::string name : {"v1_sapca", "v1_grouppca"}) {
    const RunResult applied =
        run_algorithm("applymodel", {{"INPUT", input_path}, {"MODEL", find_sample_path("models/" + name + ".json")}});
    // One of the 21 rows is skipped, so each decile has two.
    const Layer output = applied.read_output_layer();
    const Vector expected_classes = 11 - (output.get_numbers("idx_rank").array() / 2).ceil();
    EXPECT_EQ(output.get_numbers("idx").array().isFinite().count(), 20) << name;
    EXPECT_EQ(max_abs_difference(output.get_numbers("idx_class"), expected_classes), 0) << name;
    EXPECT_THAT(applied.log, HasSubstr("deciles of this layer"));
  }
}

TEST(GroupPcaIndex, StylesByIndexAndNamesGroupWithLowWeights) {
  // The indicators a and b rise together in the large group, and oppose each other in the small one.
  Layer layer = make_grid_layer(100, 1);
  const RowMatrix values = make_normal_matrix(layer.size(), 2, /*seed=*/1);
  Vector b = values.col(0) + 0.1 * values.col(1);
  b.tail(20) *= -1;
  std::vector<std::string> groups(80, "large");
  groups.resize(100, "small");
  layer.set_field("a", values.col(0));
  layer.set_field("b", b);
  layer.set_field("g", groups);
  const std::string style_path = make_temp_path("output.qml");
  const RunResult result = run_algorithm("grouppca", {{"INPUT", write_temp_layer(layer)},
                                                      {"FIELDS", "a;b"},
                                                      {"GROUP_FIELD", "g"},
                                                      {"OUTPUT", style_path.substr(0, style_path.size() - 3) + "shp"},
                                                      {"OUTPUT_HTML_FILE", make_temp_path("report.html")}});
  EXPECT_THAT(result.log, AllOf(HasSubstr("idx measures: small (|w| = 0.0"), Not(HasSubstr("large (|w|"))));
  EXPECT_THAT(result.read_output_file("OUTPUT_HTML_FILE"), HasSubstr("The deciles of the index"));
  EXPECT_THAT(read_file(style_path), HasSubstr("attr=\"idx\""));
}

TEST(SapcaImputation, EqualsRunOnLayerWithImputedValues) {
  // On a row of squares, the neighbors of a unit are the previous and the next one.
  Layer layer = make_grid_layer(41, 1);
  const RowMatrix values = make_normal_matrix(layer.size(), 3, /*seed=*/2);
  Vector incomplete = Vector::LinSpaced(41, 0, 40).array().square();
  incomplete.segment(30, 3).setConstant(kMissing);
  incomplete(5) = kMissing;
  layer.set_field("a", values.col(0));
  layer.set_field("b", values.col(1));
  const auto run_sapca = [&](const Vector& c, const std::string& method) {
    layer.set_field("c", c);
    return run_algorithm("sapca", {{"INPUT", write_temp_layer(layer)},
                                   {"FIELDS", "a;b;c"},
                                   {"GROUPS", "2"},
                                   {"VALIDATE", "false"},
                                   {"MISSING", method}});
  };
  constexpr double kMedian = 19 * 19;
  const std::vector<int> missing_rows = {5, 30, 31, 32};
  const std::map<std::string, Vector> imputed_values = {{"median", Vector::Constant(4, kMedian)},
                                                        {"neighbors", Vector{{26, 29 * 29, kMedian, 33 * 33}}}};
  for (const auto& [method, expected_values] : imputed_values) {
    Vector complete = incomplete;
    complete(missing_rows) = expected_values;
    const RunResult result = run_sapca(incomplete, method);
    const Layer actual = result.read_output_layer();
    const Layer expected = run_sapca(complete, "skip").read_output_layer();
    EXPECT_EQ(actual.get_numbers("global1"), expected.get_numbers("global1")) << method;
    EXPECT_EQ(actual.get_numbers("imputed"), Vector(incomplete.array().isNaN().cast<double>())) << method;
    EXPECT_THAT(expected.fields, Not(Contains("imputed")));
    EXPECT_THAT(result.log, HasSubstr(method == "median" ? "With the median: c (4)" : "From neighbors: c (3)"));
  }
}

TEST(SapcaImputation, SavedModelImputesMedianOfBaseLayer) {
  const RunResult fitted = fit_and_save_model("sapca", make_regime_arguments({{"MISSING", "median"}}));
  Layer layer = read_guerry_layer().sort_by_field("Literacy");
  // The last of these rows has the median of the 85 values, and the others lie below it.
  layer = layer.select_rows(make_index_range(43));
  const Vector expected = apply_saved_model(fitted, layer).read_output_layer().get_numbers("idx");
  layer.at(42, "Literacy") = {};
  const Layer output = apply_saved_model(fitted, layer).read_output_layer();
  EXPECT_EQ(output.get_numbers("idx"), expected);
  EXPECT_EQ(output.get_numbers("imputed")(42), 1);
}

}  // namespace
}  // namespace indicarta::testing
