#include "algorithms/clustering/error_advice.h"
#include "tests/algorithms/clustering/fixtures.h"

namespace indicarta::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

RunResult run_kmeans_on_guerry(const Arguments& arguments) {
  return run_algorithm("kmeans", make_sample_arguments("guerry", arguments));
}

std::string get_guerry_error(const Arguments& arguments) {
  return get_error_message("kmeans", make_sample_arguments("guerry", arguments));
}

/// Writes Guerry's layer with a field `start` that labels the five initial centers of the reference runs.
std::string write_guerry_with_start_field() {
  Layer layer = read_sample("guerry.gpkg");
  Vector start_labels = Vector::Constant(85, kMissing);
  start_labels(Eigen::seqN(0, 5, 21)) = Vector::LinSpaced(5, 1, 5);
  layer.set_field("start", start_labels);
  return write_temp_layer(layer);
}

/// Runs `arguments` from the initial centers of the reference runs, with a report.
RunResult run_from_reference_centers(Arguments arguments) {
  arguments.insert({{"INPUT", write_guerry_with_start_field()},
                    {"START_FIELD", "START"},
                    {"OUTPUT_HTML_FILE", make_temp_path("report.html")}});
  return run_kmeans_on_guerry(arguments);
}

/// Writes a layer whose fields `a` and `b` form four well separated clusters of 50 rows.
std::string write_four_cluster_layer() {
  Layer layer = make_grid_layer(20, 10);
  RowMatrix values = make_normal_matrix(200, 2, 1);
  for (Index i = 0; i < 200; ++i) values.row(i) += 12 * RowVector{{i % 2 == 0 ? 1.0 : 0.0, i % 4 < 2 ? 1.0 : 0.0}};
  layer.set_field("a", values.col(0));
  layer.set_field("b", values.col(1));
  return write_temp_layer(layer);
}

const Arguments kWishartReferenceArguments = {{"METHOD", "wishart"}, {"RADIUS", "2.5"}, {"MIN_SIZE", "6"}};

/// The parameter is the name of a layer.
class KMeansAlgorithmOnLayer : public ::testing::TestWithParam<std::string> {};

INSTANTIATE_TEST_SUITE_P(Layers, KMeansAlgorithmOnLayer, ::testing::Values("guerry", "us_counties"),
                         [](const auto& layer) { return layer.param; });

TEST_P(KMeansAlgorithmOnLayer, DefaultsFindBestKnownPartition) {
  const std::string& layer = GetParam();
  SKIP_WITHOUT(layer + ".gpkg");
  const RunResult result = run_algorithm("kmeans", make_sample_arguments(layer, {{"CLUSTERS", "5"}}));
  EXPECT_NEAR(result.get_number("WSS"), layer == "guerry" ? 253.122886527 : 15373.5928658, 1e-6);
  EXPECT_EQ(read_clusters(result), make_partition(read_sample(layer + "_kmeans_k5.csv").get_integers("best")));
  EXPECT_EQ(result.get_number("STARTS"), 100);
}

TEST(KMeansAlgorithm, StartFieldReproducesReferenceRuns) {
  const Layer reference = read_sample("guerry_kmeans_k5.csv");
  const std::map<std::string, Arguments> runs = {{"lloyd", {{"METHOD", "forgy"}}},
                                                 {"jancey_1_5", {{"METHOD", "jancey"}}},
                                                 {"jancey_2", {{"METHOD", "jancey"}, {"ALPHA", "2"}}},
                                                 {"wishart", kWishartReferenceArguments}};
  for (const auto& [column, arguments] : runs) {
    SCOPED_TRACE(column);
    const RunResult result = run_from_reference_centers(arguments);
    EXPECT_EQ(read_clusters(result), make_partition(reference.get_integers(column)));
    EXPECT_THAT(result.read_output_file("OUTPUT_HTML_FILE"), HasSubstr("From the starting groups"));
  }
}

TEST(KMeansAlgorithm, WishartReportsResidueAndDissolvedCluster) {
  const RunResult result = run_from_reference_centers(kWishartReferenceArguments);
  EXPECT_EQ(result.get_number("CLUSTERS"), 4);
  EXPECT_EQ(result.get_number("RESIDUE"), 11);
  EXPECT_NEAR(result.get_number("WSS"), 155.912773227, 1e-6);
  EXPECT_EQ(result.read_output_layer().get_numbers("distance").array().isNaN().count(), 11);
  EXPECT_THAT(result.log, HasSubstr("1 of the 5 clusters fell below 6 units"));
  EXPECT_THAT(result.read_output_file("OUTPUT_HTML_FILE"), HasSubstr("Residue (n = 11)"));
}

TEST(KMeansAlgorithm, LowersSumOfSquaresOfWardResult) {
  const RunResult ward_result = run_algorithm("hierarchical", make_sample_arguments("guerry", {{"CLUSTERS", "5"}}));
  const RunResult result =
      run_kmeans_on_guerry({{"INPUT", ward_result.get_text("OUTPUT")}, {"START_FIELD", "cluster"}});
  EXPECT_EQ(result.get_number("CLUSTERS"), 5);
  EXPECT_EQ(result.get_number("STARTS"), 1);
  EXPECT_LT(result.get_number("WSS"), ward_result.get_number("WSS"));
}

TEST(KMeansAlgorithm, SelectsTrueClusterCountWithEveryMethod) {
  const std::string input = write_four_cluster_layer();
  for (const std::string method : {"hartigan", "forgy", "jancey", "wishart"}) {
    SCOPED_TRACE(method);
    const RunResult result = run_algorithm("kmeans", {{"INPUT", input}, {"FIELDS", "a;b"}, {"METHOD", method}});
    EXPECT_THAT(read_clusters(result).count_group_sizes(), ElementsAre(50, 50, 50, 50));
    EXPECT_THAT(result.log, HasSubstr("well separated"));
  }
}

TEST(KMeansAlgorithm, SelectionStopsAtMaxGroupsAndAdvisesRaisingIt) {
  const RunResult result = run_algorithm("kmeans", {{"INPUT", write_four_cluster_layer()},
                                                    {"FIELDS", "a;b"},
                                                    {"MAX_GROUPS", "3"},
                                                    {"OUTPUT_HTML_FILE", make_temp_path("report.html")}});
  EXPECT_EQ(result.get_number("CLUSTERS"), 3);
  EXPECT_THAT(result.log, HasSubstr("raise MAX_GROUPS"));
}

TEST(KMeansAlgorithm, SelectionStopsAtDistinctRowCount) {
  const RunResult result =
      run_algorithm("kmeans", {{"INPUT", write_strip_layer(Vector{{0.1, 0.7, 0.1, 0.3, 0.7, 0.1}})},
                               {"FIELDS", "x"},
                               {"OUTPUT_HTML_FILE", make_temp_path("report.html")},
                               {"OUTPUT_PROFILE", make_temp_path("profile.gpkg")}});
  EXPECT_THAT(result.read_output_layer().get_integers("cluster"), ElementsAre(1, 2, 1, 3, 2, 1));
  EXPECT_EQ(result.get_number("WSS"), 0);
  EXPECT_EQ(result.read_output_layer("OUTPUT_PROFILE").get_numbers("centre"), (Vector{{0.1, 0.7, 0.3}}));
}

TEST(KMeansAlgorithm, RejectsMoreClustersThanRows) {
  EXPECT_THAT(get_guerry_error({{"CLUSTERS", "86"}}), HasSubstr("Lower CLUSTERS"));
}

TEST(KMeansAlgorithm, RejectsStartFieldWithUniqueValues) {
  EXPECT_THAT(get_guerry_error({{"START_FIELD", "id"}}), AllOf(HasSubstr("START_FIELD"), HasSubstr("85 distinct")));
}

TEST(KMeansAlgorithm, RejectsClusterCountThatConflictsWithStartField) {
  EXPECT_THAT(
      get_guerry_error({{"INPUT", write_guerry_with_start_field()}, {"START_FIELD", "start"}, {"CLUSTERS", "3"}}),
      HasSubstr("has 5 groups"));
}

TEST(KMeansAlgorithm, RejectsZeroRadius) {
  EXPECT_THAT(get_guerry_error({{"METHOD", "wishart"}, {"RADIUS", "0"}}), HasSubstr("got 0. Raise RADIUS"));
}

TEST(KMeansAlgorithm, RejectsRadiusThatDissolvesEveryCluster) {
  EXPECT_THAT(get_guerry_error({{"METHOD", "wishart"}, {"RADIUS", "0.01"}}), HasSubstr("Raise RADIUS"));
}

TEST(KMeansAlgorithm, WarnsIfNotConverged) {
  EXPECT_THAT(run_kmeans_on_guerry({{"CLUSTERS", "5"}, {"MAX_ITERATIONS", "1"}}).log, HasSubstr("did not converge"));
}

TEST(KMeansAlgorithm, WarnsOfUnusedWishartParameters) {
  EXPECT_THAT(run_kmeans_on_guerry({{"CLUSTERS", "5"}, {"MIN_SIZE", "9"}}).log, HasSubstr("no effect"));
}

// The parameter limits and the input validation prevent most of these errors, and the others need a very large layer.
TEST(ClusteringErrorAdvice, NamesParameterToChange) {
  EXPECT_THAT(get_clustering_advice(ClusteringErrorCode::kInvalidClusterCount), HasSubstr("CLUSTERS"));
  EXPECT_THAT(get_clustering_advice(ClusteringErrorCode::kDistanceOverflow), HasSubstr("STANDARDIZE"));
  EXPECT_THAT(get_hierarchy_advice(HierarchyErrorCode::kLinkageTooExpensive), HasSubstr("LINKAGE=ward"));
  EXPECT_THAT(get_hierarchy_advice(HierarchyErrorCode::kTooManyRows), HasSubstr("CONTIGUOUS"));
  EXPECT_THAT(get_kmeans_advice(KMeansErrorCode::kInvalidStartCount), HasSubstr("STARTS"));
  EXPECT_THAT(get_kmeans_advice(KMeansErrorCode::kInvalidAlpha), HasSubstr("ALPHA"));
  EXPECT_THAT(get_kmeans_advice(KMeansErrorCode::kFitTooExpensive), HasSubstr("CLUSTERS"));
  EXPECT_THAT(get_kmeans_advice(KMeansErrorCode::kSeriesTooExpensive), HasSubstr("MAX_GROUPS"));
}

TEST(KMeansAlgorithm, ReportOmitsSeriesThatWouldTakeHours) {
  Layer layer = make_grid_layer(25, 20);
  layer.set_field("x", make_normal_matrix(500, 1, 1));
  const RunResult result = run_algorithm("kmeans", {{"INPUT", write_temp_layer(layer)},
                                                    {"FIELDS", "x"},
                                                    {"CLUSTERS", "2"},
                                                    {"MAX_GROUPS", "50"},
                                                    {"STARTS", "10000"},
                                                    {"OUTPUT_HTML_FILE", make_temp_path("report.html")}});
  EXPECT_TRUE(result.log.contains("does not compare numbers of clusters"));
  EXPECT_EQ(result.read_output_layer().get_numbers("cluster").maxCoeff(), 2);
}

}  // namespace
}  // namespace indicarta::testing
