#include "core/composite_index/uncertainty.h"

#include <algorithm>
#include <map>

#include "core/neighbors/contiguity.h"
#include "tests/core/composite_index/fixtures.h"

namespace indicarta::testing {
namespace {

RankUncertainty simulate_fit(const RowMatrix& values, const IndexUnits& units, const CompositeIndexFit& fit,
                             const UncertaintyOptions& options, const Execution& execution = {}) {
  return simulate_rank_uncertainty(ScenarioSampler(values, units, fit, options, execution.without_progress()),
                                   execution);
}

/// Returns the weights that one simulation of `model` draws, for the default seed and weight noise.
std::vector<double> draw_weights(const CompositeIndexModel& model, int simulation_index) {
  Random random(1, simulation_index);
  std::vector<double> weights;
  weights.reserve(model.nodes.size());
  for (const IndexNode& node : model.nodes) weights.push_back(node.weight * (1.25 - random.next_uniform() / 2));
  return weights;
}

/// A reference implementation, which fits a new index for each simulation and stores every rank. If there are
/// periods, they must be the even and the odd rows.
RankUncertainty simulate_by_refitting(const RowMatrix& values, const IndexUnits& units, UniformIndex index,
                                      const CompositeIndexModel& model, const std::vector<IndexScaling>& scalings,
                                      int simulation_count) {
  const Index unit_count = values.rows();
  std::vector<std::vector<int>> ranks_by_unit(unit_count);
  RankUncertainty result{.p_top = Vector::Zero(unit_count), .p_bottom = Vector::Zero(unit_count)};
  for (int s = 0; s < simulation_count; ++s) {
    index.weights = draw_weights(model, s);
    index.scaling = scalings[s % scalings.size()];
    const IndexScores scores = fit_composite_index(values, units, make_index_options(5, index)).scores;
    for (Index i = 0; i < unit_count; ++i) {
      int higher_count = 0;
      for (Index k = 0; k < unit_count; ++k) {
        const bool is_same_period = units.period_rows.empty() || k % 2 == i % 2;
        higher_count += is_same_period && scores.index(k) > scores.index(i) + 1e-11 ? 1 : 0;
      }
      ranks_by_unit[i].push_back(1 + higher_count);
      if (scores.classes[i] == index.class_count) result.p_top(i) += 1.0 / simulation_count;
      if (scores.classes[i] == 1) result.p_bottom(i) += 1.0 / simulation_count;
    }
  }
  const int tail_position = (simulation_count - 1) / 20;
  for (std::vector<int>& ranks : ranks_by_unit) {
    std::ranges::sort(ranks);
    result.rank_low.push_back(ranks[tail_position]);
    result.rank_high.push_back(ranks.rbegin()[tail_position]);
  }
  return result;
}

/// `units` must have 53 rows.
void expect_equal_to_refitting(IndexUnits units) {
  constexpr int kSimulationCount = 99;
  const std::map<IndexAggregation, std::size_t> expected_scaling_counts = {
      {IndexAggregation::kMean, 3}, {IndexAggregation::kGeometric, 2}, {IndexAggregation::kAmpi, 1}};
  RowMatrix values = make_correlated_values(53, 5, 1);
  values.row(3) = values.row(4);  // These two units are tied in every simulation.
  for (UniformIndex index : make_uniform_indices()) {
    index.class_count = 4;
    units.populations = index.domains.empty() ? Vector() : Vector::LinSpaced(53, 0, 52);
    const CompositeIndexFit fit = fit_composite_index(values, units, make_index_options(5, index));
    const ScenarioSampler sampler(values, units, fit, {.simulation_count = kSimulationCount}, {});
    const RankUncertainty actual = simulate_rank_uncertainty(sampler);
    std::vector<IndexScaling> scalings = sampler.get_alternative_scalings();
    scalings.insert(scalings.begin(), index.scaling);
    EXPECT_EQ(scalings.size(), expected_scaling_counts.at(index.aggregation));
    const RankUncertainty expected = simulate_by_refitting(values, units, index, fit.model, scalings, kSimulationCount);
    EXPECT_EQ(actual.rank_low, expected.rank_low);
    EXPECT_EQ(actual.rank_high, expected.rank_high);
    EXPECT_LT(max_abs_difference(actual.p_top, expected.p_top), 1e-12);
    EXPECT_LT(max_abs_difference(actual.p_bottom, expected.p_bottom), 1e-12);
  }
}

TEST(RankUncertainty, MatchesRefittingEverySimulation) { expect_equal_to_refitting({}); }

TEST(RankUncertainty, MatchesRefittingWithBasePeriod) {
  IndexUnits units;
  units.period_rows.resize(2);
  for (int row = 0; row < 53; ++row) units.period_rows[row % 2].push_back(row);
  units.base_rows = units.period_rows[0];
  expect_equal_to_refitting(units);
}

TEST(RankUncertainty, IntervalEqualsRankWithoutPerturbation) {
  const RowMatrix values = make_correlated_values(100, 4, 2);
  const CompositeIndexFit fit = fit_composite_index(values, {}, make_index_options(4));
  const RankUncertainty uncertainty = simulate_fit(
      values, {}, fit, {.simulation_count = 5, .weight_noise = 0, .factors = {UncertaintyFactor::kWeights}});
  EXPECT_EQ(uncertainty.rank_low, fit.scores.ranking.get_ranks());
  EXPECT_EQ(uncertainty.rank_high, fit.scores.ranking.get_ranks());
  EXPECT_EQ(uncertainty.p_top.sum(), 10);
}

/// Returns the results of 60 simulations of 3,000 units as a tuple, so that they can be compared.
auto simulate_large_layer(Seed seed, int thread_count) {
  const RowMatrix values = make_correlated_values(3000, 4, 3);
  const CompositeIndexFit fit = fit_composite_index(values, {}, make_index_options(4));
  const RankUncertainty uncertainty =
      simulate_fit(values, {}, fit, {.simulation_count = 60, .seed = seed}, Execution(thread_count));
  return std::tuple(uncertainty.rank_low, uncertainty.rank_high, uncertainty.p_top, uncertainty.p_bottom);
}

TEST(RankUncertainty, IsIndependentOfThreadCount) {
  EXPECT_TRUE(simulate_large_layer(1, 1) == simulate_large_layer(1, 3));
}

TEST(RankUncertainty, DependsOnSeed) { EXPECT_FALSE(simulate_large_layer(1, 1) == simulate_large_layer(2, 1)); }

TEST(RankUncertainty, StopsWhenCancelled) {
  const RowMatrix values = make_correlated_values(100, 4, 4);
  const CompositeIndexFit fit = fit_composite_index(values, {}, make_index_options(4));
  double progress = 0;
  const Execution execution(1, {.is_cancelled = [&] { return progress > 0.5; },
                                .on_progress = [&](double fraction) { progress = fraction; }});
  EXPECT_THROW(std::ignore = simulate_fit(values, {}, fit, {}, execution), Cancelled);
  EXPECT_LT(progress, 0.6);
}

/// Removes 5% of the `complete_values` at random and imputes them. Expects that the 90% interval holds the rank in the
/// complete data for 85 to 95% of the affected units, and that their intervals are wider than those of the others.
void expect_calibrated_intervals(const RowMatrix& complete_values, const IndexUnits& units,
                                 IndexImputation imputation) {
  const CompositeIndexOptions options = make_index_options(
      static_cast<int>(complete_values.cols()), {.weighting = IndexWeighting::kEqual, .imputation = imputation});
  const std::vector<int> true_ranks = fit_composite_index(complete_values, units, options).scores.ranks;
  RowMatrix values = complete_values;
  Random random(1);
  for (double& value : values.reshaped()) value = random.next_uniform() < 0.05 ? kMissing : value;
  const CompositeIndexFit fit = fit_composite_index(values, units, options);
  const auto convert_to_array = [](const std::vector<int>& integers) -> Eigen::ArrayXd {
    return Eigen::ArrayXi::Map(integers.data(), std::ssize(integers)).cast<double>();
  };
  const Eigen::ArrayXd is_imputed = convert_to_array(fit.scores.imputed_counts).min(1);
  for (const auto& factors : {UncertaintyOptions().factors, {UncertaintyFactor::kImputation}}) {
    const RankUncertainty uncertainty = simulate_fit(values, units, fit, {.simulation_count = 99, .factors = factors});
    const Eigen::ArrayXd low = convert_to_array(uncertainty.rank_low);
    const Eigen::ArrayXd high = convert_to_array(uncertainty.rank_high);
    const Eigen::ArrayXd ranks = convert_to_array(true_ranks);
    EXPECT_NEAR((low <= ranks && ranks <= high).select(is_imputed, 0).sum() / is_imputed.sum(), 0.9, 0.05);
    const auto compute_mean_width = [&](const Eigen::ArrayXd& mask) {
      return ((high - low) * mask).sum() / mask.sum();
    };
    EXPECT_GT(compute_mean_width(is_imputed), 1.2 * compute_mean_width(1 - is_imputed));
  }
}

TEST(ImputedRankIntervals, AreCalibratedForGroupMeans) {
  RowMatrix values = make_correlated_values(3000, 8, 1);
  IndexUnits units{.imputation_groups = {.group_count = 3}, .imputation_labels = {"a", "b", "c"}};
  for (int i = 0; i < values.rows(); ++i) {
    units.imputation_groups.labels.push_back(i % 3);
    values.row(i) += i % 3 * RowVector::LinSpaced(8, 1, 500);
  }
  expect_calibrated_intervals(values, units, IndexImputation::kGroupMean);
}

TEST(ImputedRankIntervals, AreCalibratedForNeighborsInUsCounties) {
  SKIP_WITHOUT("us_counties.gpkg");
  const Layer layer = read_sample("us_counties.gpkg");
  const auto graph = build_contiguity_graph(layer.get_shapes()).graph;
  expect_calibrated_intervals(layer.get_matrix(get_indicator_names("us_counties")), {.graph = graph},
                              IndexImputation::kNeighbors);
}

TEST(ImputedRankIntervals, AreCalibratedForMediansInItaly) {
  SKIP_WITHOUT("italy.gpkg");
  const RowMatrix values = read_sample("italy.gpkg").get_matrix(get_indicator_names("italy"));
  std::vector<int> complete_rows = make_index_range(values.rows());
  std::erase_if(complete_rows, [&](int row) { return values.row(row).hasNaN(); });
  expect_calibrated_intervals(values(complete_rows, Eigen::indexing::all), {}, IndexImputation::kMedian);
}

}  // namespace
}  // namespace indicarta::testing
