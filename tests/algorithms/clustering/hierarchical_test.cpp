#include "core/neighbors/contiguity.h"
#include "tests/algorithms/clustering/fixtures.h"

namespace indicarta::testing {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

const std::vector<std::string> kLinkages = {"ward",   "complete", "average", "weighted",
                                            "median", "centroid", "single",  "divisive"};

RunResult run_on_guerry(const Arguments& arguments) {
  return run_algorithm("hierarchical", make_sample_arguments("guerry", arguments));
}

/// Returns `arguments` for contiguous clustering of a strip that a skipped row splits into two connected components.
Arguments make_split_strip_arguments(Arguments arguments = {}) {
  arguments.insert(
      {{"INPUT", write_strip_layer(Vector{{1, 2, 9, kMissing, 1}})}, {"FIELDS", "x"}, {"CONTIGUOUS", "true"}});
  return arguments;
}

/// Returns `arguments` for contiguous clustering of Italy. The fields have no NULLs, so it has 21 connected components.
Arguments make_contiguous_italy_arguments(Arguments arguments) {
  arguments.insert({{"FIELDS", "log_density;income;paying_pct;tax_rate"}, {"CONTIGUOUS", "true"}});
  return make_sample_arguments("italy", arguments);
}

/// Returns the subgraph of the edges whose two ends are in the same group of `partition`.
Graph select_internal_edges(const Graph& graph, const Partition& partition) {
  std::vector<std::pair<int, int>> edges;
  for (int unit = 0; unit < graph.get_unit_count(); ++unit) {
    for (const int neighbor : graph.get_neighbors(unit)) {
      if (partition.labels[unit] == partition.labels[neighbor]) edges.emplace_back(unit, neighbor);
    }
  }
  return build_symmetric_graph(graph.get_unit_count(), edges);
}

TEST(HierarchicalAlgorithm, MatchesReferenceForEveryLinkage) {
  const Layer expected_labels = read_sample("guerry_hierarchical_k5.csv");
  const Layer expected_heights = read_sample("guerry_merge_heights.csv");
  for (const std::string& linkage : kLinkages) {
    SCOPED_TRACE(linkage);
    const RunResult result =
        run_on_guerry({{"LINKAGE", linkage}, {"CLUSTERS", "5"}, {"OUTPUT_TREE", make_temp_path("tree.gpkg")}});
    const std::string column = linkage == "divisive" ? "diana" : linkage;
    EXPECT_EQ(read_clusters(result), make_partition(expected_labels.get_integers(column)));
    const Vector heights = result.read_output_layer("OUTPUT_TREE").get_numbers("height");
    EXPECT_LT(max_abs_difference(heights, expected_heights.get_numbers(column)), 1e-9);
  }
}

/// The parameter is the name of a layer.
class HierarchicalAlgorithmOnLayer : public ::testing::TestWithParam<std::string> {};

INSTANTIATE_TEST_SUITE_P(Layers, HierarchicalAlgorithmOnLayer, ::testing::Values("guerry", "us_counties"),
                         [](const auto& layer) { return layer.param; });

TEST_P(HierarchicalAlgorithmOnLayer, ContiguousWardMatchesReference) {
  const std::string& layer = GetParam();
  SKIP_WITHOUT(layer + ".gpkg");
  const RunResult result =
      run_algorithm("hierarchical", make_sample_arguments(layer, {{"CONTIGUOUS", "true"}, {"CLUSTERS", "5"}}));
  EXPECT_EQ(read_clusters(result), make_partition(read_sample(layer + "_regions_k5.csv").get_integers("ward_queen")));
  EXPECT_NEAR(result.get_number("WSS"), layer == "guerry" ? 290.216866272 : 21527.2665963, 1e-6);
}

TEST(HierarchicalAlgorithm, TreeTableNumbersLeavesByFeatureId) {
  const RunResult result =
      run_algorithm("hierarchical", {{"INPUT", write_strip_layer(Vector{{10, kMissing, 1, 13, 0}})},
                                     {"FIELDS", "x"},
                                     {"STANDARDIZE", "false"},
                                     {"LINKAGE", "single"},
                                     {"OUTPUT_TREE", make_temp_path("tree.gpkg")}});
  const RowMatrix tree = result.read_output_layer("OUTPUT_TREE")
                             .get_matrix({"left", "right", "height", "size", "node", "left_fid", "right_fid"});
  const RowMatrix expected_tree{{1, 3, 1, 2, 4, 3, 5}, {0, 2, 3, 2, 5, 1, 4}, {4, 5, 9, 4, 6, kMissing, kMissing}};
  EXPECT_EQ(max_abs_difference(tree, expected_tree), 0);
  EXPECT_EQ(result.get_number("CLUSTERS"), 2);
  const Vector expected_distances{{1.5, kMissing, 0.5, 1.5, 0.5}};
  EXPECT_EQ(max_abs_difference(result.read_output_layer().get_numbers("distance"), expected_distances), 0);
}

TEST(HierarchicalAlgorithm, ProfileHasCentersInOriginalUnitsAndReferenceAnova) {
  const RunResult result =
      run_on_guerry({{"CLUSTERS", "5"}, {"INVERT", "Literacy"}, {"OUTPUT_PROFILE", make_temp_path("profile.gpkg")}});
  const Layer profile = result.read_output_layer("OUTPUT_PROFILE");
  const Layer output = result.read_output_layer();
  const Layer reference = select_matching_rows(read_sample("guerry_cluster_anova.csv"), "partition", "ward");
  ASSERT_EQ(profile.size(), 30);
  const Vector f_statistics = profile.get_numbers("f");
  EXPECT_TRUE(std::ranges::is_sorted(f_statistics, std::greater()));
  for (Index row = 0; row < profile.size(); ++row) {
    const std::string variable = profile.get_texts("variable")[row];
    const Vector membership =
        (output.get_numbers("cluster").array() == profile.get_numbers("cluster")(row)).cast<double>();
    EXPECT_EQ(profile.get_numbers("size")(row), membership.sum());
    const double expected_center = membership.dot(output.get_numbers(variable)) / membership.sum();
    EXPECT_NEAR(profile.get_numbers("centre")(row), expected_center, 1e-8);
    const Layer expected = select_matching_rows(reference, "variable", variable);
    EXPECT_NEAR(f_statistics(row), expected.get_numbers("f")(0), 1e-8);
    EXPECT_NEAR(profile.get_numbers("p")(row) / expected.get_numbers("p")(0), 1, 1e-8);
    EXPECT_NEAR(profile.get_numbers("ms_between")(row), expected.get_numbers("ss_between")(0) / 4, 1e-8);
    EXPECT_NEAR(profile.get_numbers("ms_within")(row), expected.get_numbers("ss_within")(0) / 80, 1e-8);
  }
}

TEST(HierarchicalAlgorithm, ValueOutputsMatchReference) {
  const RunResult result = run_on_guerry({{"CLUSTERS", "5"}, {"INVERT", "Literacy"}});
  EXPECT_NEAR(result.read_output_layer().get_numbers("distance").squaredNorm(), result.get_number("WSS"), 1e-9);
  // The total sum of squares of 6 standardized variables on 85 rows is 6 * 84.
  EXPECT_NEAR(result.get_number("EXPLAINED"), 1 - 261.049983907 / 504, 1e-9);
  EXPECT_NEAR(result.get_number("SILHOUETTE"), 0.163629309556, 1e-9);
}

TEST(HierarchicalAlgorithm, ReportShowsDendrogramAndValidityIndices) {
  const RunResult result = run_on_guerry({{"OUTPUT_HTML_FILE", make_temp_path("report.html")}});
  EXPECT_EQ(result.get_number("CLUSTERS"), 2);
  // The numbers are the Calinski-Harabasz index of 2 clusters, and the Krzanowski-Lai indices of 8 and 10.
  EXPECT_THAT(result.read_output_file("OUTPUT_HTML_FILE"),
              AllOf(HasSubstr("The last 47 of the 84 merges"), HasSubstr("Cut: 2 clusters"), HasSubstr(">23.37<"),
                    HasSubstr(">2.703<"), HasSubstr(">1.021<"), HasSubstr("descriptive")));
}

TEST(HierarchicalAlgorithm, AcceptsExactlyTheFeasibleClusterCounts) {
  // There are 4 rows, of which 2 are distinct. Only contiguous clustering can separate identical rows.
  const std::string input = write_strip_layer(Vector{{1, 1, 5, 1}});
  for (const auto& [contiguous, max_cluster_count] : {std::pair("false", 2), std::pair("true", 4)}) {
    Arguments arguments = {{"INPUT", input}, {"FIELDS", "x"}, {"CONTIGUOUS", contiguous}};
    for (int cluster_count = 1; cluster_count <= max_cluster_count; ++cluster_count) {
      arguments["CLUSTERS"] = std::to_string(cluster_count);
      arguments["OUTPUT_HTML_FILE"] = make_temp_path("report.html");
      const RunResult result = run_algorithm("hierarchical", arguments);
      EXPECT_EQ(read_clusters(result).group_count, cluster_count);
      EXPECT_THAT(result.read_output_file("OUTPUT_HTML_FILE"), Not(ContainsRegex("[ >\"-](nan|inf)[ <\"%)]")));
    }
    arguments["CLUSTERS"] = std::to_string(max_cluster_count + 1);
    EXPECT_THAT(get_error_message("hierarchical", arguments), HasSubstr("Lower CLUSTERS"));
  }
}

TEST(HierarchicalAlgorithm, SummaryDoesNotCallSingletonsOverlapping) {
  EXPECT_THAT(run_on_guerry({{"CLUSTERS", "85"}}).log,
              AllOf(HasSubstr("Each of the 85 units is a cluster of its own."), Not(HasSubstr("overlap"))));
}

TEST(HierarchicalAlgorithm, ChoosesClusterCountOnDisconnectedGraph) {
  EXPECT_EQ(run_algorithm("hierarchical", make_split_strip_arguments()).get_number("CLUSTERS"), 3);
}

TEST(HierarchicalAlgorithm, RejectsFewerClustersThanConnectedComponents) {
  EXPECT_THAT(get_error_message("hierarchical", make_split_strip_arguments({{"CLUSTERS", "1"}})),
              HasSubstr("at least 2 clusters"));
}

TEST(HierarchicalAlgorithm, NearestNeighborsConnectComponents) {
  const Arguments arguments =
      make_split_strip_arguments({{"CLUSTERS", "1"}, {"NEIGHBORS", "nearest"}, {"NEAREST", "2"}});
  EXPECT_EQ(run_algorithm("hierarchical", arguments).get_number("CLUSTERS"), 1);
}

TEST(HierarchicalAlgorithm, RejectsContiguousDivisiveLinkage) {
  EXPECT_THAT(get_error_message("hierarchical", make_split_strip_arguments({{"LINKAGE", "divisive"}})),
              AllOf(HasSubstr("LINKAGE=ward"), HasSubstr("CONTIGUOUS=false")));
}

TEST(HierarchicalAlgorithm, ReportsMinimumClusterCountOfItaly) {
  SKIP_WITHOUT("italy.gpkg");
  EXPECT_THAT(get_error_message("hierarchical", make_contiguous_italy_arguments({{"CLUSTERS", "5"}})),
              HasSubstr("at least 21 clusters"));
}

TEST(HierarchicalAlgorithm, UsesCompleteRowsOfItalyWithEveryLinkage) {
  SKIP_WITHOUT("italy.gpkg");
  for (const std::string& linkage : kLinkages) {
    const Arguments arguments = make_sample_arguments("italy", {{"LINKAGE", linkage}, {"CLUSTERS", "5"}});
    EXPECT_EQ(run_algorithm("hierarchical", arguments).get_number("USED"), 6503) << linkage;
  }
}

TEST(HierarchicalAlgorithm, ContiguousClustersOfItalyAreConnected) {
  SKIP_WITHOUT("italy.gpkg");
  const Graph graph = build_contiguity_graph(read_sample("italy.gpkg").get_shapes(), {}).graph;
  for (const std::string& linkage : kLinkages) {
    if (linkage == "divisive") continue;
    SCOPED_TRACE(linkage);
    const Arguments arguments = make_contiguous_italy_arguments({{"LINKAGE", linkage}, {"CLUSTERS", "30"}});
    const Partition regions = read_clusters(run_algorithm("hierarchical", arguments));
    EXPECT_EQ(regions.group_count, 30);
    EXPECT_EQ(find_connected_components(select_internal_edges(graph, regions)), regions);
  }
}

}  // namespace
}  // namespace indicarta::testing
