#include "tests/algorithms/clustering/fixtures.h"

namespace indicarta::testing {
namespace {

constexpr int kClusterCount = 5;

/// Returns the mean of each cluster of `partition`.
RowMatrix compute_means(const RowMatrix& points, const Partition& partition) {
  const auto members = partition.list_group_members();
  RowMatrix means(partition.group_count, points.cols());
  for (int k = 0; k < partition.group_count; ++k) {
    means.row(k) = points(members[k], Eigen::placeholders::all).colwise().mean();
  }
  return means;
}

/// Assigns each point to its nearest center, or to Partition::kNone if that is farther than `radius`.
Partition assign_to_nearest_centers(const RowMatrix& points, const RowMatrix& centers,
                                    double radius = std::numeric_limits<double>::infinity()) {
  Partition partition{.group_count = static_cast<int>(centers.rows())};
  for (const auto point : points.rowwise()) {
    int nearest = 0;
    const double distance = (centers.rowwise() - point).rowwise().norm().minCoeff(&nearest);
    partition.labels.push_back(distance <= radius ? nearest : Partition::kNone);
  }
  return partition;
}

/// Checks the defining property of each k-means method on a real layer, whose name is the parameter. The expected
/// values are computed from the layer's attributes, without the clustering or scaling code of the product.
class KMeansMethods : public ::testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    SKIP_WITHOUT(GetParam() + ".gpkg");
    layer_ = read_sample(GetParam() + ".gpkg");
    const RowMatrix values = layer_.get_matrix(get_indicator_names(GetParam()));
    usable_rows_ = make_index_range(values.rows());
    std::erase_if(usable_rows_, [&](int row) { return values.row(row).hasNaN(); });
    z_ = values(usable_rows_, Eigen::placeholders::all);
    for (auto column : z_.colwise()) {
      column.array() -= column.mean();
      column /= std::sqrt(column.squaredNorm() / static_cast<double>(z_.rows() - 1));
    }
  }

  static RunResult run_method(const std::string& method, Arguments arguments = {}) {
    arguments.insert({{"METHOD", method}, {"CLUSTERS", std::to_string(kClusterCount)}});
    return run_algorithm("kmeans", make_sample_arguments(GetParam(), arguments));
  }

  /// Returns the clusters of the usable rows, and expects the other rows to have none.
  [[nodiscard]] Partition read_usable_clusters(const RunResult& result) const {
    const Vector labels = result.read_output_layer().get_numbers("cluster");
    const Vector usable_labels = labels(usable_rows_);
    EXPECT_EQ(result.get_number("USED"), GetParam() == "italy" ? 6503 : 85);
    EXPECT_EQ(labels.array().isNaN().count(), layer_.size() - z_.rows());
    if (usable_labels.hasNaN()) throw std::runtime_error("The field cluster is NULL in a usable row.");
    return make_partition(std::vector<int>(usable_labels.begin(), usable_labels.end()));
  }

  /// Expects CLUSTERS, RESIDUE and WSS to describe `partition`.
  void expect_consistent_outputs(const RunResult& result, const Partition& partition) const {
    const RowMatrix means = compute_means(z_, partition);
    double expected_wss = 0;
    for (Index i = 0; i < z_.rows(); ++i) {
      const int label = partition.labels[i];
      if (label != Partition::kNone) expected_wss += (z_.row(i) - means.row(label)).squaredNorm();
    }
    EXPECT_EQ(partition.group_count, kClusterCount);
    EXPECT_EQ(result.get_number("CLUSTERS"), kClusterCount);
    EXPECT_EQ(result.get_number("RESIDUE"), std::ranges::count(partition.labels, Partition::kNone));
    EXPECT_NEAR(result.get_number("WSS"), expected_wss, 1e-10 * expected_wss);
  }

  /// Returns the indices into `z_` of the initial centers of make_start_arguments().
  [[nodiscard]] auto get_start_units() const { return Eigen::seqN(0, kClusterCount, z_.rows() / kClusterCount); }

  /// Returns `arguments` with an INPUT whose START_FIELD labels the units of get_start_units().
  [[nodiscard]] Arguments make_start_arguments(Arguments arguments = {}) const {
    Vector usable_labels = Vector::Constant(z_.rows(), kMissing);
    usable_labels(get_start_units()) = Vector::LinSpaced(kClusterCount, 1, kClusterCount);
    Vector labels = Vector::Constant(layer_.size(), kMissing);
    labels(usable_rows_) = usable_labels;
    Layer table{.fields = layer_.fields, .rows = layer_.rows};
    table.set_field("start", labels);
    arguments.insert({{"INPUT", write_temp_layer(table)}, {"START_FIELD", "start"}});
    return arguments;
  }

  /// Returns the partition after `iteration_count` assignments, between which each center moves `alpha` times the way
  /// to the mean of its cluster.
  [[nodiscard]] Partition compute_relaxed_lloyd(double alpha, int iteration_count) const {
    RowMatrix centers = z_(get_start_units(), Eigen::placeholders::all);
    for (int i = 1; i < iteration_count; ++i) {
      const RowMatrix means = compute_means(z_, assign_to_nearest_centers(z_, centers));
      centers += alpha * (means - centers);
    }
    return relabel_by_size(assign_to_nearest_centers(z_, centers));
  }

  Layer layer_;
  /// The rows of `layer_` without missing indicators, and their z-scores.
  std::vector<int> usable_rows_;
  RowMatrix z_;
};

INSTANTIATE_TEST_SUITE_P(Layers, KMeansMethods, ::testing::Values("guerry", "italy"),
                         [](const auto& layer) { return layer.param; });

TEST_P(KMeansMethods, HartiganLeavesNoMoveThatLowersSumOfSquares) {
  // The best of many starts can be the global optimum for any method, so a single start is checked too.
  for (const Arguments& arguments : {Arguments(), make_start_arguments()}) {
    const RunResult result = run_method("hartigan", arguments);
    const Partition partition = read_usable_clusters(result);
    expect_consistent_outputs(result, partition);
    EXPECT_EQ(result.get_number("RESIDUE"), 0);
    EXPECT_LT(compute_max_move_gain(z_, partition, compute_means(z_, partition), /*updates_means=*/true), 1e-9);
  }
}

TEST_P(KMeansMethods, ForgyAndJanceyAssignEveryUnitToNearestMean) {
  for (const std::string method : {"forgy", "jancey"}) {
    SCOPED_TRACE(method);
    const RunResult result = run_method(method);
    const Partition partition = read_usable_clusters(result);
    expect_consistent_outputs(result, partition);
    EXPECT_TRUE(partition == assign_to_nearest_centers(z_, compute_means(z_, partition)));
  }
}

TEST_P(KMeansMethods, ForgyMovesCentersToMeansAndJanceyAlphaTimesAsFar) {
  const Partition expected_forgy = compute_relaxed_lloyd(/*alpha=*/1, /*iteration_count=*/3);
  const Partition expected_jancey = compute_relaxed_lloyd(/*alpha=*/1.5, /*iteration_count=*/3);
  ASSERT_FALSE(expected_forgy == expected_jancey);
  const Arguments arguments = make_start_arguments({{"MAX_ITERATIONS", "3"}});
  EXPECT_TRUE(read_usable_clusters(run_method("forgy", arguments)) == expected_forgy);
  EXPECT_TRUE(read_usable_clusters(run_method("jancey", arguments)) == expected_jancey);
}

TEST_P(KMeansMethods, WishartAssignsExactlyUnitsWithinRadiusOfMean) {
  // Guerry has few outliers, so it gets a radius below the default to ensure a residue.
  const RunResult result = run_method("wishart", GetParam() == "guerry" ? Arguments{{"RADIUS", "2.5"}} : Arguments());
  const Partition partition = read_usable_clusters(result);
  expect_consistent_outputs(result, partition);
  EXPECT_GT(result.get_number("RESIDUE"), 0);
  EXPECT_GE(std::ranges::min(partition.count_group_sizes()), result.get_number("MIN_SIZE"));
  EXPECT_TRUE(partition == assign_to_nearest_centers(z_, compute_means(z_, partition), result.get_number("RADIUS")));
}

}  // namespace
}  // namespace indicarta::testing
