#include <format>

#include "tests/support/algorithm_runner.h"

namespace indicarta::testing {
namespace {

using ::testing::AllOf;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::Ge;
using ::testing::HasSubstr;

constexpr int kStripColumnCount = 9;
constexpr double kCellArea = 1e6;

/// Returns 9 × 4 squares in three strips of 4, 3 and 2 columns, which differ in `a`. The field `people` is 10 in each.
Layer make_strip_layer() {
  Layer layer = make_grid_layer(kStripColumnCount, 4);
  Vector values = 0.1 * make_normal_matrix(layer.size(), 1, 3);
  for (Index i = 0; i < layer.size(); ++i) {
    const Index column = i % kStripColumnCount;
    values(i) += column < 4 ? 20 : column < 7 ? 30 : 24;
  }
  layer.set_field("a", values);
  layer.set_field("people", Vector::Constant(layer.size(), 10));
  return layer;
}

Arguments make_region_arguments(const Layer& layer, Arguments arguments) {
  arguments.insert({{"INPUT", write_temp_layer(layer)}, {"FIELDS", "a"}});
  return arguments;
}

std::string get_region_error(Arguments arguments, const Layer& layer = make_strip_layer()) {
  return get_error_message("regions", make_region_arguments(layer, std::move(arguments)));
}

/// Returns the sum of `field` for each value of the field `region`.
std::vector<double> sum_field_by_region(const Layer& output, const std::string& field) {
  const std::vector<int> regions = output.get_integers("region");
  const Vector values = output.get_numbers(field);
  std::vector<double> totals(std::ranges::max(regions));
  for (Index i = 0; i < output.size(); ++i) totals[regions[i] - 1] += values(i);
  return totals;
}

TEST(Regions, FindsPlantedStripsAndDissolvesThem) {
  const Layer input = make_strip_layer();
  const RunResult result =
      run_algorithm("regions", make_region_arguments(input, {{"REGIONS", "3"},
                                                             {"BOUND_FIELD", "people"},
                                                             {"OUTPUT_REGIONS", make_temp_path("regions.gpkg")},
                                                             {"OUTPUT_PROFILE", make_temp_path("profile.csv")}}));
  const Layer output = result.read_output_layer();
  const std::vector<int> labels = output.get_integers("region");
  const std::vector<int> colors = output.get_integers("color_id");
  for (Index i = 0; i < output.size(); ++i) {
    const Index column = i % kStripColumnCount;
    EXPECT_EQ(labels[i], column < 4 ? 1 : column < 7 ? 2 : 3);
    if (column > 0) {
      EXPECT_EQ(colors[i] == colors[i - 1], labels[i] == labels[i - 1]);
    }
  }

  const Layer regions = result.read_output_layer("OUTPUT_REGIONS");
  EXPECT_EQ(regions.crs, input.crs);
  EXPECT_THAT(regions.get_integers("region"), ElementsAre(1, 2, 3));
  EXPECT_THAT(regions.get_integers("size"), ElementsAre(16, 12, 8));
  EXPECT_THAT(regions.get_integers("total"), ElementsAre(160, 120, 80));
  const Shapes shapes = regions.get_shapes();
  ASSERT_THAT(shapes.unit_offsets, ElementsAre(0, 1, 2, 3));
  const Vector sizes = regions.get_numbers("size");
  const Vector means = regions.get_numbers("mean_a");
  const std::vector<double> sums = sum_field_by_region(output, "a");
  for (Index region = 0; region < 3; ++region) {
    EXPECT_DOUBLE_EQ(compute_ring_moments(shapes.get_path(region)).area, sizes(region) * kCellArea);
    EXPECT_NEAR(means(region), sums[region] / sizes(region), 1e-12);
  }
  const Layer profile = result.read_output_layer("OUTPUT_PROFILE");
  EXPECT_THAT(profile.get_integers("region"), ElementsAre(1, 2, 3));
  EXPECT_LT(max_abs_difference(profile.get_numbers("centre"), means), 1e-9);

  const Vector values = input.get_numbers("a");
  double within_ss = 0;
  for (Index i = 0; i < values.size(); ++i) within_ss += std::pow(values(i) - means(labels[i] - 1), 2);
  const double total_ss = (values.array() - values.mean()).square().sum();
  EXPECT_EQ(result.get_number("REGIONS"), 3);
  EXPECT_NEAR(result.get_number("EXPLAINED"), 1 - within_ss / total_ss, 1e-12);
  EXPECT_NEAR(result.get_number("WSS"), within_ss / total_ss * static_cast<double>(values.size() - 1), 1e-9);
}

TEST(Regions, MakesAsManyRegionsAsReachTheBound) {
  const RunResult result = run_algorithm(
      "regions", make_region_arguments(make_strip_layer(), {{"BOUND_FIELD", "people"}, {"MIN_BOUND", "40"}}));
  EXPECT_EQ(result.get_number("REGIONS"), 9);
  EXPECT_THAT(sum_field_by_region(result.read_output_layer(), "people"), Each(40));
  EXPECT_THAT(result.log, HasSubstr("allow no more regions"));
}

TEST(Regions, RefusesImpossibleBoundWithLargestFeasibleOne) {
  Arguments arguments = {{"REGIONS", "5"}, {"BOUND_FIELD", "people"}, {"MIN_BOUND", "100"}};
  // One of five regions has at most seven of the 36 squares.
  EXPECT_THAT(get_region_error(arguments), AllOf(HasSubstr(" 70"), HasSubstr("Lower MIN_BOUND")));
  arguments["MIN_BOUND"] = "70";
  const RunResult result = run_algorithm("regions", make_region_arguments(make_strip_layer(), arguments));
  EXPECT_THAT(sum_field_by_region(result.read_output_layer(), "people"), AllOf(Each(Ge(70)), ::testing::SizeIs(5)));
}

TEST(Regions, RejectsIncompleteParameters) {
  EXPECT_THAT(get_region_error({}), HasSubstr("Neither REGIONS nor MIN_BOUND"));
  EXPECT_THAT(get_region_error({{"BOUND_FIELD", "people"}}), HasSubstr("Neither REGIONS nor MIN_BOUND"));
  EXPECT_THAT(get_region_error({{"MIN_BOUND", "40"}}), HasSubstr("BOUND_FIELD is not set"));
  EXPECT_THAT(get_region_error({{"REGIONS", "37"}}), HasSubstr("Lower REGIONS"));
}

TEST(Regions, CountsMissingPopulationAsZeroAndRejectsNegativeOne) {
  const Arguments arguments = {{"BOUND_FIELD", "people"}, {"MIN_BOUND", "180"}};
  Layer layer = make_strip_layer();
  layer.at(3, "people") = {};
  const RunResult result = run_algorithm("regions", make_region_arguments(layer, arguments));
  EXPECT_EQ(result.get_number("REGIONS"), 1);
  EXPECT_EQ(result.get_number("SKIPPED"), 0);
  EXPECT_THAT(result.log, HasSubstr("counts as 0 for BOUND_FIELD"));
  layer.at(3, "people") = -3.0;
  EXPECT_THAT(get_region_error(arguments, layer), HasSubstr("BOUND_FIELD cannot be negative"));
}

TEST(Regions, AssignsIncompleteUnitOnlyWithImputation) {
  Layer layer = make_strip_layer();
  layer.at(10, "a") = {};
  const auto get_region = [&](const std::string& method) {
    const Arguments arguments = make_region_arguments(layer, {{"REGIONS", "3"}, {"MISSING", method}});
    return run_algorithm("regions", arguments).read_output_layer().at(10, "region");
  };
  EXPECT_EQ(get_region("skip"), Cell());
  EXPECT_EQ(get_region("neighbors"), Cell(1.0));
}

TEST(Regions, ReportsPopulationOfSkippedRows) {
  Layer layer = make_strip_layer();
  layer.at(10, "a") = {};
  const RunResult result =
      run_algorithm("regions", make_region_arguments(layer, {{"BOUND_FIELD", "people"}, {"MIN_BOUND", "180"}}));
  EXPECT_THAT(result.log,
              AllOf(HasSubstr("10 (2.8%) of the total of \"people\""), HasSubstr("1 skipped row is in no region")));
}

TEST(Regions, ReportsThatNeighborsNeedNotTouch) {
  const auto get_log = [](const std::string& rule) {
    return run_algorithm("regions", make_region_arguments(make_strip_layer(), {{"REGIONS", "3"}, {"NEIGHBORS", rule}}))
        .log;
  };
  EXPECT_THAT(get_log("distance"), HasSubstr("separate pieces"));
  EXPECT_THAT(get_log("rook"), ::testing::Not(HasSubstr("separate pieces")));
}

TEST(Regions, JoinsSmallIslandToNearestRegionAndNamesIt) {
  Layer layer = make_strip_layer();
  const Box bounds = compute_bounds(layer.get_shapes().points);
  // The first square becomes an island east of the third strip.
  layer.wkt[0] = std::format("POLYGON(({0} {1},{2} {1},{2} {3},{0} {3},{0} {1}))", bounds.high.x + 3000, bounds.low.y,
                             bounds.high.x + 4000, bounds.low.y + 1000);
  std::vector<std::string> names(layer.size(), "Mainland");
  names[0] = "Capri";
  layer.set_field("name", names);
  const RunResult result = run_algorithm(
      "regions",
      make_region_arguments(
          layer, {{"REGIONS", "3"}, {"BOUND_FIELD", "people"}, {"MIN_BOUND", "50"}, {"LABEL_FIELD", "name"}}));
  const std::vector<int> labels = result.read_output_layer().get_integers("region");
  EXPECT_EQ(labels[0], labels[kStripColumnCount - 1]);
  EXPECT_THAT(result.log, ::testing::ContainsRegex("nearest region: Capri.* to region 3"));
}

TEST(Regions, CollectsPointsIntoMultipoints) {
  Layer layer = make_strip_layer();
  for (Index i = 0; i < layer.size(); ++i) {
    layer.wkt[i] = std::format("POINT({} {})", 4'000'000 + 1000 * (i % kStripColumnCount),
                               3'000'000 + 1000 * (i / kStripColumnCount));
  }
  const RunResult result = run_algorithm(
      "regions", make_region_arguments(layer, {{"REGIONS", "3"}, {"OUTPUT_REGIONS", make_temp_path("regions.shp")}}));
  const Shapes shapes = result.read_output_layer("OUTPUT_REGIONS").get_shapes();
  EXPECT_EQ(shapes.kind, ShapeKind::kPoints);
  EXPECT_THAT(shapes.unit_offsets, ElementsAre(0, 16, 28, 36));
}

TEST(Regions, DividesItalyIntoFewerRegionsThanItHasParts) {
  SKIP_WITHOUT("italy.gpkg");
  const RunResult result = run_algorithm(
      "regions", make_sample_arguments("italy", {{"REGIONS", "20"}, {"EFFORT", "0.2"}, {"MISSING", "neighbors"}}));
  EXPECT_THAT(result.log, HasSubstr("21 disconnected parts"));
  EXPECT_EQ(result.get_number("REGIONS"), 20);
  const Layer output = result.read_output_layer();
  EXPECT_LT(4 * (output.get_numbers("region").array() == 1).count(), output.size());
}

}  // namespace
}  // namespace indicarta::testing
