#include <map>
#include <sstream>

#include "core/clustering/hierarchical/hierarchy.h"
#include "core/clustering/kmeans/kmeans.h"
#include "core/clustering/validity.h"
#include "tests/core/clustering/fixtures.h"

namespace indicarta::testing {
namespace {

void expect_equal_heights(const MergeTree& tree, const Vector& expected_heights) {
  ASSERT_EQ(std::ssize(tree.merges), expected_heights.size());
  for (Index i = 0; i < expected_heights.size(); ++i) {
    ASSERT_NEAR(tree.merges[i].height / expected_heights(i), 1, 1e-9) << i;
  }
}

/// Compares with values from R, SciPy and scikit-learn, for five clusters. The parameter is the name of a layer.
class ClusteringReference : public ::testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    SKIP_WITHOUT(GetParam() + ".gpkg");
    z_ = read_sample_z_scores(GetParam());
  }

  static bool is_guerry() { return GetParam() == "guerry"; }
  static Layer read_reference(const std::string& name) { return read_sample(GetParam() + "_" + name + ".csv"); }
  static Partition read_partition(const std::string& name, const std::string& column) {
    return make_partition(read_reference(name).get_integers(column));
  }
  /// Returns this layer's rows of a summary table in which `field` equals `value`. Guerry has summary files of its own,
  /// and the other layers share one.
  static Layer read_summary_rows(const std::string& name, const std::string& field, const std::string& value) {
    const Layer summary =
        is_guerry() ? read_reference(name) : select_matching_rows(read_sample(name + ".csv"), "layer", GetParam());
    return select_matching_rows(summary, field, value);
  }

  RowMatrix z_;
};

INSTANTIATE_TEST_SUITE_P(Layers, ClusteringReference, ::testing::Values("guerry", "us_counties"),
                         [](const auto& layer) { return layer.param; });

TEST_P(ClusteringReference, AgglomerativeLinkagesMatch) {
  using enum Linkage;
  const std::map<std::string, Linkage> linkages = {
      {"single", kSingle}, {"complete", kComplete}, {"average", kAverage}, {"weighted", kWeighted},
      {"median", kMedian}, {"centroid", kCentroid}, {"ward", kWard}};
  for (const auto& [name, linkage] : linkages) {
    SCOPED_TRACE(name);
    const MergeTree tree = build_hierarchy(z_, linkage);
    const Partition partition = cut_tree(tree, 5);
    expect_equal_heights(tree, read_reference("merge_heights").get_numbers(name));
    EXPECT_EQ(partition, read_partition("hierarchical_k5", name));
    const Layer expected = read_summary_rows("linkage_summary", "linkage", name);
    EXPECT_EQ(choose_cluster_count_by_height_gap(tree), expected.get_integers("k_longest_gap").at(0));
    EXPECT_NEAR(compute_cluster_anova(z_, partition).within_ss.sum() / expected.get_numbers("wss_k5")(0), 1, 1e-9);
  }
}

TEST(DivisiveReference, MatchesOnGuerry) {
  const MergeTree tree = build_hierarchy(read_sample_z_scores("guerry"), Linkage::kDivisive);
  expect_equal_heights(tree, read_sample("guerry_merge_heights.csv").get_numbers("diana"));
  EXPECT_EQ(cut_tree(tree, 5), make_partition(read_sample("guerry_hierarchical_k5.csv").get_integers("diana")));
}

TEST_P(ClusteringReference, ContiguousWardMatches) {
  // Each row lists the ids of its neighbors, which count from 1.
  const auto neighbor_lists = read_reference("neighbours").get_texts("queen");
  std::vector<std::pair<int, int>> edges;
  for (int unit = 0; unit < z_.rows(); ++unit) {
    std::istringstream stream(neighbor_lists[unit]);
    for (const int id : std::views::istream<int>(stream)) edges.emplace_back(unit, id - 1);
  }
  const MergeTree tree = build_contiguous_hierarchy(z_, build_symmetric_graph(z_.rows(), edges), Linkage::kWard);
  expect_equal_heights(tree, read_reference("merge_heights").get_numbers("ward_queen"));
  EXPECT_EQ(cut_tree(tree, 5), read_partition("regions_k5", "ward_queen"));
}

TEST_P(ClusteringReference, KMeansFromFixedCentersMatches) {
  using enum KMeansMethod;
  const RowMatrix initial_centers = z_(Eigen::seqN(0, 5, (z_.rows() - 1) / 4), Eigen::placeholders::all);
  const std::map<std::string, KMeansOptions> runs = {
      {"hartigan", {.method = kHartigan}},
      {"lloyd", {.method = kForgy}},
      {"jancey_1_5", {.method = kJancey}},
      {"jancey_2", {.method = kJancey, .alpha = 2}},
      {"wishart", {.method = kWishart, .radius = is_guerry() ? 2.5 : 3, .min_cluster_size = is_guerry() ? 6 : 250}}};
  for (const auto& [name, options] : runs) {
    SCOPED_TRACE(name);
    const KMeansResult result = fit_kmeans_from_centers(z_, initial_centers, options);
    const Layer expected = read_summary_rows("kmeans_summary", "run", name);
    EXPECT_EQ(result.partition, read_partition("kmeans_k5", name));
    EXPECT_NEAR(result.wss / expected.get_numbers("wss")(0), 1, 1e-9);
    EXPECT_EQ(result.iteration_count, expected.get_integers("iterations").at(0));
    EXPECT_TRUE(result.converged);
  }
}

TEST_P(ClusteringReference, DefaultKMeansFindsBestKnownPartition) {
  const Partition best_partition = read_partition("kmeans_k5", "best");
  const double best_wss = is_guerry() ? 253.122886527 : 15373.5928658;
  const Seed seed_count = is_guerry() ? 50 : 3;
  for (Seed seed = 1; seed <= seed_count; ++seed) {
    const KMeansResult result = fit_kmeans(z_, {.cluster_count = 5, .seed = seed});
    EXPECT_NEAR(result.wss, best_wss, 1e-6) << seed;
    EXPECT_EQ(result.partition, best_partition);
  }
}

TEST_P(ClusteringReference, AnovaMatches) {
  for (const auto& [name, partition] : {std::pair("kmeans_best", read_partition("kmeans_k5", "best")),
                                        std::pair("ward", read_partition("hierarchical_k5", "ward"))}) {
    const ClusterAnova anova = compute_cluster_anova(z_, partition);
    const Layer expected = read_summary_rows("cluster_anova", "partition", name);
    ASSERT_EQ(expected.get_texts("variable"), get_indicator_names(GetParam()));
    EXPECT_LT(max_abs_difference(anova.between_ss, expected.get_numbers("ss_between")), 1e-7);
    EXPECT_LT(max_abs_difference(anova.within_ss, expected.get_numbers("ss_within")), 1e-7);
    EXPECT_EQ(anova.within_df, expected.get_integers("df_within")[0]);
    for (Index j = 0; j < z_.cols(); ++j) {
      const AnovaRow row = anova.compute_row(j);
      const double expected_p_value = expected.get_numbers("p")(j);
      EXPECT_NEAR(row.f_statistic / expected.get_numbers("f")(j), 1, 1e-9);
      EXPECT_NEAR(row.p_value, expected_p_value, 1e-8 * expected_p_value + 1e-300);
    }
  }
}

TEST_P(ClusteringReference, ValidityCurveOfWardMatches) {
  const MergeTree tree = build_hierarchy(z_, Linkage::kWard);
  std::vector<Partition> cuts;
  for (int k = 1; k <= 11; ++k) cuts.push_back(cut_tree(tree, k));
  const auto curve = compute_validity_curve(z_, cuts, /*min_cluster_count=*/1, /*seed=*/1);
  // The reference has 2 to 10 clusters.
  const RowMatrix expected = read_summary_rows("cluster_indices", "partition", "ward")
                                 .get_matrix({"k", "wss", "calinski_harabasz", "silhouette", "krzanowski_lai"});
  ASSERT_EQ(expected.rows(), 9);
  for (Index i = 0; i < expected.rows(); ++i) {
    const auto& [cluster_count, wss, calinski_harabasz, krzanowski_lai, silhouette] = curve[i + 1];
    const RowVector actual{{static_cast<double>(cluster_count), wss, calinski_harabasz, silhouette, krzanowski_lai}};
    EXPECT_LT(max_abs_difference(actual.cwiseQuotient(expected.row(i)), RowVector::Ones(5)), 1e-9);
  }
}

TEST_P(ClusteringReference, ValidityIndicesOfKMeansMatch) {
  const Partition partition = read_partition("kmeans_k5", "best");
  const Layer expected = read_summary_rows("cluster_indices", "partition", "kmeans_best");
  EXPECT_NEAR(compute_mean_silhouette(z_, partition, 1), expected.get_numbers("silhouette")(0), 1e-10);
  EXPECT_NEAR(compute_cluster_anova(z_, partition).compute_calinski_harabasz(),
              expected.get_numbers("calinski_harabasz")(0), 1e-8);
}

}  // namespace
}  // namespace indicarta::testing
