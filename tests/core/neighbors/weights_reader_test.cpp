#include "core/neighbors/weights_reader.h"

#include <filesystem>
#include <format>
#include <fstream>
#include <sstream>

#include "core/neighbors/gal_writer.h"
#include "core/neighbors/graph_operations.h"
#include "core/neighbors/knn.h"
#include "core/neighbors/neighbor_error_code.h"
#include "core/neighbors/weights_matching.h"
#include "tests/support/input_errors.h"
#include "tests/support/samples.h"

namespace indicarta::testing {
namespace {

using ::testing::ElementsAre;
using Ids = std::vector<std::string>;

constexpr int kNone = Partition::kNone;

Sites make_uniform_sites(int site_count, Seed seed) {
  Random random(seed);
  Sites sites{.points = std::vector<Point>(site_count)};
  for (Point& point : sites.points) point = {1.0 * random.next_index(1 << 20), 1.0 * random.next_index(1 << 20)};
  return sites;
}

std::string format_gwt(const Graph& graph) {
  std::string text = std::format("0 {} layer id\n", graph.get_unit_count());
  for (int unit = 0; unit < graph.get_unit_count(); ++unit) {
    for (const int neighbor : graph.get_neighbors(unit)) text += std::format("{} {} 1\n", unit, neighbor);
  }
  return text;
}

TEST(WeightsReader, ReadsFilesOfSpdepAndLibpysal) {
  // The third of the six squares is an island.
  const Ids codes = {"300000", "100000", "7", "1200000", "50", "60"};
  const Graph expected = build_symmetric_graph(6, {{{0, 1}, {0, 3}, {1, 4}, {1, 5}, {3, 4}}});
  int file_count = 0;
  for (const auto& entry : std::filesystem::directory_iterator(get_source_path("tests/data/weights"))) {
    SCOPED_TRACE(entry.path().filename());
    const WeightsFile file = read_weights_file((std::ostringstream() << std::ifstream(entry.path()).rdbuf()).str());
    const bool has_ids = entry.path().stem().string().ends_with("_ids");
    const std::optional<RowNumberMatch> row_match = match_row_numbers(file, 6);
    ASSERT_EQ(row_match.has_value(), !has_ids);
    EXPECT_EQ(extract_subgraph(file.graph, has_ids ? match_weights_ids(file.ids, codes) : row_match->file_units),
              expected);
    EXPECT_EQ(file.self_link_count + file.repeated_link_count + file.zero_weight_count, 0);
    ++file_count;
  }
  EXPECT_EQ(file_count, 8);
}

TEST(WeightsReader, AcceptsEveryLayout) {
  for (const std::string text :
       {"3\na 1\nb\nb 1\na\nc 0\n\n", "\xef\xbb\xbf 0  3  layer  id\r\n a\t1\r\n b\r\nb 1\r\na \r\nc 0\r\n\r\n\x1a",
        "3\ra 1\rb\rb 1\ra\rc 0", "\n3\n\na 3\nb a b\n\nb 1\na\nc 0\n", "3\na b 0\nb a -1.5E-07\nc c 0.0\n",
        "1 3 layer id\na b      1,5\na b NA\nb a 2\nc c 1\n"}) {
    const WeightsFile file = read_weights_file(text);
    EXPECT_THAT(file.ids, ElementsAre("a", "b", "c")) << text;
    EXPECT_EQ(file.graph, build_symmetric_graph(3, {{std::pair(0, 1)}})) << text;
  }
}

TEST(WeightsReader, CountsIgnoredContents) {
  const WeightsFile file = read_weights_file("3\na a 1\nb b 0\na b 0.0\nb a 1\nb a 2\nb a 3");
  EXPECT_EQ(std::tuple(file.self_link_count, file.zero_weight_count, file.repeated_link_count), std::tuple(1, 1, 2));
  EXPECT_FALSE(file.has_final_newline);
}

TEST(WeightsReader, ReadsIdFieldOfHeader) {
  for (const auto& [header, field] : std::map<std::string, std::string>{{"1", ""},
                                                                        {"0 1 layer", ""},
                                                                        {"0 1 \"my layer\"", ""},
                                                                        {"0 1 my layer.shp POLY_ID", "POLY_ID"},
                                                                        {"0 1 \"my layer\" area code", "area code"}}) {
    EXPECT_EQ(read_weights_file(header + "\n1 0\n").id_field, field) << header;
  }
}

TEST(WeightsReader, NamesLineOfDamage) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {" \n", "is empty"},
      {"from,to\n1,2\n", "line 1: expected a GAL or GWT header"},
      {"0 -2 layer id\n", "line 1"},
      {"99999999999\n1 0\n", "line 1"},
      {"2\n", "line 1: the file ends after its header"},
      {"2\n1 1\n2\n", "line 3: the file ends after 1 of the 2 entries"},
      {"2\r\n1 1\r\n2\r\n2 1\r\n", "line 4: the file ends before the 1 neighbor that line 4 declares for \"2\""},
      {"2\n1 2\n2\n2 1\n1\n", "line 3: expected the 2 neighbors"},
      {"2\n1 1\n2\n2 x\n1\n", "line 4: expected an id"},
      {"2\n1 1\n9\n2 1\n9\n", "line 3: the neighbor \"9\" has no entry"},
      {"2\n1 0\n\n1 0\n\n", "line 4: the id \"1\" has a second entry"},
      {"1\n1 0\n\n2 0\n\n", "line 4: expected the end of the file"},
      {"2\n1 2 1\n2 1\n", "line 3: expected two ids"},
      {"2\n1 2 1\n2 1 x\n", "line 3: expected two ids"},
      {"2\n1 2 1\n2 3 1\n", "line 3: with \"3\", there are more ids"},
      {std::string("2\n1\0", 4), "line 2: it has a null byte"}};
  for (const auto& [text, message] : cases) {
    expect_input_error([&] { return read_weights_file(text); }, WeightsFileErrorCode::kMalformed, message);
  }
}

TEST(WeightsReader, ReadsBackAsymmetricGal) {
  const Graph graph = build_knn_graph(make_uniform_sites(30, 1), 3);
  Ids ids;
  for (int row = 0; row < 30; ++row) ids.push_back(std::format("São Paulo\u00a0{}", row));
  const WeightsFile file = read_weights_file(format_gal(graph, make_index_range(30), ids, "town name"));
  EXPECT_EQ(extract_subgraph(file.graph, match_weights_ids(file.ids, ids)), graph);
}

TEST(WeightsMatching, EquatesFormsOfIntegerUnlessAmbiguous) {
  EXPECT_THAT(match_weights_ids(Ids{"1001", "7.0", "007e", "0"}, Ids{"000", "7", "01001", "7e"}),
              ElementsAre(3, 1, 0, kNone));
  EXPECT_THAT(match_weights_ids(Ids{"01", "1"}, Ids{"1", "01"}), ElementsAre(1, 0));
  EXPECT_THAT(match_weights_ids(Ids{"1", "2"}, Ids{"01", "001", "2.5"}), ElementsAre(kNone, kNone, kNone));
  EXPECT_EQ(expand_scientific_id("1.25e+07"), "12500000");
  for (const std::string id : {"1.25e+01", "1e+99", "12e+03", "e+1", "1E5"}) EXPECT_EQ(expand_scientific_id(id), id);
}

TEST(WeightsMatching, InfersFirstRowNumberFromHeaderIfEndsAreIslands) {
  EXPECT_THAT(match_row_numbers(read_weights_file("0 3 unknown unknown\n1 2 1\n"), 3)->file_units,
              ElementsAre(0, 1, kNone));
  EXPECT_THAT(match_row_numbers(read_weights_file("0 3 Unknown Unknown\n1 2 1\n"), 3)->file_units,
              ElementsAre(kNone, 0, 1));
  EXPECT_FALSE(match_row_numbers(read_weights_file("3\n0 3 1\n"), 3));
  EXPECT_FALSE(match_row_numbers(read_weights_file("3\n1 2 1\n"), 4));
}

TEST(WeightsMatching, DetectsCutAfterAnyLineOfGwt) {
  const Graph nearest = build_knn_graph(make_uniform_sites(40, 2), 4);
  for (const Graph& graph : {nearest, symmetrize_graph(nearest)}) {
    const std::string text = format_gwt(graph);
    EXPECT_FALSE(is_probably_truncated(read_weights_file(text)));
    for (std::size_t end = text.size() / 2; end < text.size() - 1; ++end) {
      if (text[end] != '\n') continue;
      EXPECT_TRUE(is_probably_truncated(read_weights_file(text.substr(0, end + 1)))) << end;
    }
  }
}

TEST(WeightsMatching, DetectsCutWithinLastIdOfGal) {
  const Graph graph = symmetrize_graph(build_knn_graph(make_uniform_sites(99, 3), 4));
  Ids ids;
  for (int row = 0; row < 99; ++row) ids.push_back(std::to_string(row + 1));
  const std::string text = format_gal(graph, make_index_range(99), ids, "id");
  EXPECT_FALSE(is_probably_truncated(read_weights_file(text.substr(0, text.size() - 1))));
  EXPECT_TRUE(is_probably_truncated(read_weights_file(text.substr(0, text.size() - 2))));
}

TEST(WeightsMatching, DetectsPermutedUnits) {
  for (Seed seed = 0; seed < 10; ++seed) {
    Sites sites = make_uniform_sites(60, seed);
    const Graph graph = build_knn_graph(sites, 5);
    EXPECT_TRUE(has_local_links(symmetrize_graph(graph), sites));
    Random(seed).shuffle(sites.points);
    EXPECT_FALSE(has_local_links(graph, sites));
  }
}

}  // namespace
}  // namespace indicarta::testing
