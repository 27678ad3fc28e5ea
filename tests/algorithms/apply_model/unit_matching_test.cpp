#include "tests/algorithms/apply_model/fixtures.h"

namespace indicarta::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

/// Returns a grid of 12 columns and 6 rows. b is positively correlated with a in the seven western columns, and
/// negatively in the others.
Layer make_two_regime_layer() {
  constexpr int kColumnCount = 12;
  Layer layer = make_grid_layer(kColumnCount, 6);
  const RowMatrix noise = make_normal_matrix(layer.size(), 2, 1);
  Vector b_values(layer.size());
  for (Index i = 0; i < layer.size(); ++i) {
    const double slope = i % kColumnCount < 7 ? 1 : -1;
    b_values(i) = slope * noise(i, 0) + 0.05 * noise(i, 1);
  }
  layer.set_field("a", noise.col(0));
  layer.set_field("b", b_values);
  return layer;
}

struct UnitValues {
  double id = 0;
  double a = 0;
  double b = 0;
};

void replace_unit(Layer& layer, Index row, const UnitValues& unit) {
  layer.at(row, "id") = unit.id;
  layer.at(row, "a") = unit.a;
  layer.at(row, "b") = unit.b;
}

TEST(UnitMatching, KnownUnitsKeepRegimeAndNewUnitsMinimizeEnergy) {
  Layer layer = make_two_regime_layer();
  const RunResult fitted = fit_and_save_model("sapca", {{"INPUT", write_temp_layer(layer)},
                                                        {"FIELDS", "a;b"},
                                                        {"GROUPS", "2"},
                                                        {"COMPONENTS", "1"},
                                                        {"SPATIAL_WEIGHT", "0.05"},
                                                        {"UNIQUE_ID", "id"}});
  std::vector<int> expected_regimes = fitted.read_output_layer().get_integers("regime");
  const int west_regime = expected_regimes[13];
  const int east_regime = expected_regimes[22];
  ASSERT_NE(west_regime, east_regime);

  // A known unit in the west keeps its regime, although its values fit only the east.
  replace_unit(layer, 13, {.id = 14, .a = 3, .b = -3});
  // A new unit in the west with the same values is assigned to the east.
  replace_unit(layer, 38, {.id = 901, .a = 3, .b = -3});
  expected_regimes[38] = east_regime;
  // New units whose values fit both regimes are assigned to that of their neighbors.
  replace_unit(layer, 22, {.id = 902, .a = 0, .b = 0});
  replace_unit(layer, 52, {.id = 903, .a = 0, .b = 0});
  expected_regimes[52] = west_regime;

  const RunResult applied = apply_saved_model(fitted, layer);
  EXPECT_EQ(applied.read_output_layer().get_integers("regime"), expected_regimes);
  EXPECT_EQ(applied.get_number("NEW_UNITS"), 3);
  EXPECT_EQ(applied.get_number("LOST_UNITS"), 3);
  EXPECT_EQ(applied.read_output_layer().get_numbers("new_unit").sum(), 3);
  EXPECT_THAT(applied.log,
              AllOf(HasSubstr("New units (3): 901, 902, 903"), HasSubstr("Lost units (3)"), HasSubstr("39")));
}

TEST(UnitMatching, IgnoresLeadingZerosUnlessAmbiguous) {
  Layer layer = make_grid_layer(6, 1);
  layer.set_field("a", Vector{{1, 2, 3, 4, 6, 9}});
  layer.set_field("b", Vector{{1, 3, 2, 5, 4, 7}});
  layer.set_field("code", {"001", "020", "300", "04", "004", "0x"});
  const RunResult fitted =
      fit_and_save_model("pca", {{"INPUT", write_temp_layer(layer)}, {"FIELDS", "a;b"}, {"UNIQUE_ID", "code"}});
  layer.set_field("code", {"1", "20", "0300", "4", "5", "x"});
  const RunResult applied = apply_saved_model(fitted, layer);
  EXPECT_EQ(applied.read_output_layer().get_numbers("new_unit"), (Vector{{0, 0, 0, 1, 1, 1}}));
  EXPECT_EQ(applied.get_number("LOST_UNITS"), 3);
}

TEST(UnitMatching, WarnsIfNoIdentifierMatches) {
  const RunResult fitted = fit_and_save_model(
      "compositeindex", make_sample_arguments("guerry", {{"UNIQUE_ID", "dept"}, {"MISSING", "median"}}));
  EXPECT_THAT(apply_saved_model(fitted, read_guerry_layer(), {{"UNIQUE_ID", "name"}}).log,
              HasSubstr("No value of \"name\" is in the model"));
}

}  // namespace
}  // namespace indicarta::testing
