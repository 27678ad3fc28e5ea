#include "tests/support/algorithm_runner.h"

namespace indicarta::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

/// Returns three squares in a row, and an island.
Layer make_town_layer() {
  Layer layer = make_grid_layer(6, 1).select_rows({5, 2, 1, 0});
  layer.set_field("name", std::vector<std::string>{"Yeu", "Le Mans", "Évry", "Aix"});
  return layer;
}

TEST(NeighborsAlgorithm, WritesReferenceListsAsGal) {
  const Layer lists = read_sample("guerry_neighbours.csv");
  std::string expected = "0 85 layer id\n";
  for (Index i = 0; i < lists.size(); ++i) {
    const std::string neighbor_ids = lists.get_texts("queen")[i];
    expected += lists.get_texts("id")[i] + " " + std::to_string(std::ranges::count(neighbor_ids, ' ') + 1) + "\n" +
                neighbor_ids + "\n";
  }
  const RunResult result = run_algorithm(
      "neighbors",
      {{"INPUT", find_sample_path("guerry.gpkg")}, {"UNIQUE_ID", "ID"}, {"OUTPUT_GAL", make_temp_path("w.gal")}});
  EXPECT_EQ(result.read_output_file("OUTPUT_GAL"), expected);
  EXPECT_EQ(result.get_number("PAIRS"), 210);
  EXPECT_EQ(result.get_number("PARTS"), 1);
}

/// Runs the algorithm on make_town_layer(), and writes the optional `output` to a file named `file_name`.
RunResult run_on_towns(const std::string& output, const std::string& file_name) {
  return run_algorithm(
      "neighbors",
      {{"INPUT", write_temp_layer(make_town_layer())}, {"UNIQUE_ID", "name"}, {output, make_temp_path(file_name)}});
}

TEST(NeighborsAlgorithm, ReportsDegreesComponentsAndIslands) {
  const RunResult result = run_on_towns("OUTPUT_HTML_FILE", "r.html");
  EXPECT_THAT(result.read_output_layer().get_integers("n_neighbor"), ElementsAre(0, 1, 2, 1));
  EXPECT_THAT(result.read_output_layer().get_integers("component"), ElementsAre(2, 1, 1, 1));
  EXPECT_EQ(result.get_number("PAIRS"), 2);
  EXPECT_EQ(result.get_number("ISLANDS"), 1);
  EXPECT_EQ(result.get_number("PARTS"), 2);
  EXPECT_THAT(result.read_output_file("OUTPUT_HTML_FILE"), AllOf(HasSubstr("None (island)"), HasSubstr("Yeu")));
}

TEST(NeighborsAlgorithm, ReplacesSpacesInGalIds) {
  const RunResult result = run_on_towns("OUTPUT_GAL", "w.gal");
  EXPECT_EQ(result.read_output_file("OUTPUT_GAL"),
            "0 4 layer name\nYeu 0\n\nLe_Mans 1\nÉvry\nÉvry 2\nLe_Mans Aix\nAix 1\nÉvry\n");
  EXPECT_THAT(result.log, HasSubstr("\"Le Mans\" are written as \"Le_Mans\""));
}

TEST(NeighborsAlgorithm, WritesOneLinePerPair) {
  const Layer links = run_on_towns("OUTPUT_LINKS", "links.gpkg").read_output_layer("OUTPUT_LINKS");
  EXPECT_THAT(links.get_texts("from_id"), ElementsAre("Le Mans", "Évry"));
  EXPECT_THAT(links.get_texts("to_id"), ElementsAre("Évry", "Aix"));
  EXPECT_THAT(links.get_integers("distance"), ElementsAre(1000, 1000));
  EXPECT_EQ(links.crs, "EPSG:3035");
}

TEST(NeighborsAlgorithm, RejectsIdsWithSameGalToken) {
  Layer layer = make_town_layer();
  layer.at(0, "name") = "Le_Mans";
  EXPECT_THAT(get_error_message(
                  "neighbors",
                  {{"INPUT", write_temp_layer(layer)}, {"UNIQUE_ID", "name"}, {"OUTPUT_GAL", make_temp_path("w.gal")}}),
              AllOf(HasSubstr("Le Mans"), HasSubstr("UNIQUE_ID")));
}

TEST(NeighborsAlgorithm, NamesParameterIfThereAreTooFewUnits) {
  EXPECT_THAT(
      get_error_message("neighbors", {{"INPUT", write_temp_layer(make_town_layer())}, {"NEIGHBORS", "nearest"}}),
      HasSubstr("only 4 usable features. Lower NEAREST."));
}

TEST(NeighborsAlgorithm, WarnsIfMostUnitsAreIslands) {
  const Layer layer = make_grid_layer(5, 1).select_rows({0, 2, 4});
  EXPECT_THAT(run_algorithm("neighbors", {{"INPUT", write_temp_layer(layer)}}).log, HasSubstr("raise TOLERANCE"));
}

TEST(NeighborsAlgorithm, DrawsDirectedLinksAcrossAntimeridian) {
  Layer layer = make_grid_layer(3, 1);
  layer.crs = "EPSG:4326";
  layer.wkt = {"POINT (179.5 0)", "POINT (-179.5 0)", "POINT (170 0)"};
  const RunResult result = run_algorithm(
      "neighbors",
      {{"INPUT", write_temp_layer(layer)}, {"NEAREST", "1"}, {"OUTPUT_LINKS", make_temp_path("links.gpkg")}});
  const Layer links = result.read_output_layer("OUTPUT_LINKS");
  EXPECT_EQ(result.get_number("PAIRS"), 2);
  EXPECT_THAT(links.get_texts("from_id"), ElementsAre("1", "3"));
  EXPECT_THAT(links.get_integers("mutual"), ElementsAre(1, 0));
  EXPECT_NEAR(links.get_numbers("distance")(0), 111195.08, 0.01);
  EXPECT_THAT(links.wkt[0], HasSubstr(",180.5 0"));
}

TEST(NeighborsAlgorithm, CountsComponentsOfItaly) {
  SKIP_WITHOUT("italy.gpkg");
  const RunResult result = run_algorithm("neighbors", {{"INPUT", find_sample_path("italy.gpkg")}});
  EXPECT_EQ(result.get_number("PARTS"), 21);
  EXPECT_EQ(result.get_number("ISLANDS"), 14);
}

}  // namespace
}  // namespace indicarta::testing
