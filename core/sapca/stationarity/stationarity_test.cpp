#include "core/sapca/stationarity/stationarity_test.h"

#include <algorithm>
#include <stdexcept>

#include "core/autocorrelation/replication_detector.h"
#include "core/sapca/stationarity/block_similarity.h"
#include "core/sapca/stationarity/lag_filter.h"
#include "core/sapca/stationarity/pair_weights.h"
#include "core/sapca/stationarity/score_transforms.h"
#include "core/sapca/stationarity/spatial_blocks.h"
#include "core/stats/distributions.h"
#include "core/stats/scaling.h"

namespace indicarta {
namespace {

/// Strong spatial dependence raises the rate of false positives to almost three times the level. In simulations of 121
/// units, this level keeps that rate at about 2%, and the power against autocorrelated regimes above 75%.
constexpr double kSignificanceLevel = 0.0075;
/// With fewer units, most pairs share a neighbor and cannot be compared.
constexpr Index kMinUnitCount = 40;
/// The variance of the statistic allows for any dependence within a block. Autocorrelated layers therefore get blocks
/// of at least this size, about one neighborhood, or as near to it as leaves kMinBlockCount blocks. Smaller blocks are
/// not centered, since that costs each block one unit's information.
constexpr Index kRobustBlockSize = 8;
/// With fewer blocks, the distances between them are too coarse to exclude the close pairs and to weight the others.
constexpr Index kMinBlockCount = 75;
/// The replication detector samples units. A fixed seed makes the test a function of the data alone.
constexpr Seed kReplicationSeed = 1;

/// Returns the columns of `z` that are neither constant nor among the ascending `replicated_variables`.
std::vector<int> select_tested_variables(const RowMatrix& z, const std::vector<int>& replicated_variables) {
  std::vector<int> variables = make_index_range(z.cols());
  std::erase_if(variables, [&](int j) {
    return std::ranges::binary_search(replicated_variables, j) || (z.col(j).array() == z(0, j)).all();
  });
  return variables;
}

/// Removes the part of a shift of the mean that the lags leave, which would be significant on large layers.
void subtract_block_means(RowMatrix& values, const sapca::SpatialBlocks& blocks) {
  for (Index block = 0; block < blocks.get_block_count(); ++block) {
    const std::span<const int> units = blocks.get_units(block);
    RowVector mean = RowVector::Zero(values.cols());
    for (const int unit : units) mean += values.row(unit);
    mean /= static_cast<double>(units.size());
    for (const int unit : units) values.row(unit) -= mean;
  }
}

/// Returns the smaller of the statistics for the z-scores `scores` and for their normal scores, or nothing if too few
/// pairs can be compared. Skewness can mimic a change of loadings in the former, and a shift of the mean in the latter.
std::optional<double> compute_stationarity_z(RowMatrix scores, const Graph& graph, const Sites& sites,
                                             const Execution& execution) {
  const Execution step_execution = execution.without_progress();
  RowMatrix normal_scores = sapca::compute_standardized_normal_scores(scores, step_execution);
  const Graph linked_graph = sapca::make_lag_graph(graph, sites, step_execution);
  const bool is_autocorrelated = sapca::has_autocorrelation(normal_scores, linked_graph, step_execution);
  const Index min_block_size = is_autocorrelated ? std::min(sites.size() / kMinBlockCount, kRobustBlockSize) : 1;
  const sapca::SpatialBlocks blocks = sapca::build_spatial_blocks(sites, min_block_size);
  const std::optional<Matrix> weights =
      sapca::compute_pair_weights(blocks, linked_graph, scores.cols(), is_autocorrelated);
  if (!weights) return std::nullopt;
  execution.report_progress(0.5);
  const auto compute_z = [&](RowMatrix values) {
    if (is_autocorrelated) {
      values = sapca::compute_lag_residuals(std::move(values), linked_graph, step_execution);
      if (min_block_size == kRobustBlockSize) subtract_block_means(values, blocks);
    }
    return sapca::compute_similarity_z(*weights,
                                       sapca::compute_block_similarities(std::move(values), blocks, step_execution));
  };
  const double standard_score_z = compute_z(std::move(scores));
  const double normal_score_z = compute_z(std::move(normal_scores));
  execution.report_progress(1);
  return std::min(standard_score_z, normal_score_z);
}

}  // namespace

StationarityTest test_loading_stationarity(const RowMatrix& z, const Graph& graph, const Sites& sites,
                                           const Execution& execution) {
  if (!z.allFinite()) throw std::invalid_argument("test_loading_stationarity: z must be finite.");
  StationarityTest test;
  test.significance_level = kSignificanceLevel;
  if (z.rows() < kMinUnitCount) return test;
  test.replicated_variables = ReplicationDetector(z, graph, kReplicationSeed).find_replicated_variables();
  const std::vector<int> variables = select_tested_variables(z, test.replicated_variables);
  if (variables.size() < 2) {
    test.outcome = StationarityOutcome::kReplicatedValues;
    return test;
  }
  RowMatrix scores = compute_z_scores(z(Eigen::placeholders::all, variables));
  const std::optional<double> statistic = compute_stationarity_z(std::move(scores), graph, sites, execution);
  if (!statistic) return test;
  test.z = *statistic;
  test.p_value = compute_normal_upper_tail(test.z);
  test.outcome =
      test.p_value <= kSignificanceLevel ? StationarityOutcome::kNonstationary : StationarityOutcome::kStationary;
  return test;
}

}  // namespace indicarta
