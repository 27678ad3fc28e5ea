#include "tests/core/composite_index/random_index.h"

#include <array>
#include <map>
#include <tuple>

#include "core/composite_index/contributions.h"
#include "core/composite_index/sensitivity.h"
#include "core/composite_index/uncertainty.h"

namespace indicarta::testing {
namespace {

using enum UncertaintyFactor;

/// Calls `check_fit` with each of `case_count` random cases and its fit. A case may be rejected only if the reference
/// implementation finds an undefined score.
void check_random_fits(int case_count, int unit_count, const auto& check_fit) {
  int rejected_count = 0;
  for (int seed = 0; seed < case_count && !::testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    const IndexCase input = IndexGenerator(seed, unit_count).get_case();
    CompositeIndexFit fit;
    if (const auto error = capture_input_error([&] { fit = input.fit_index(); })) {
      const auto is_undefined = [&](int row) { return !NaiveIndex(input).compute_scores(row).allFinite(); };
      EXPECT_TRUE(std::ranges::any_of(make_index_range(std::ssize(input.rows)), is_undefined)) << error->what();
      ++rejected_count;
    } else {
      check_fit(input, fit);
    }
  }
  EXPECT_LE(rejected_count, case_count / 5);
}

TEST(RandomIndex, MatchesNaiveImplementation) {
  check_random_fits(300, 40, [](const IndexCase& input, const CompositeIndexFit& fit) {
    const NaiveIndex naive(input);
    for (int node = 0; node < fit.model.get_node_count(); ++node) {
      const Vector expected = naive.compute_scores(get_generated_row(fit.model.nodes[node]));
      ASSERT_LT(max_abs_difference(fit.scores.node_scores.col(node), expected), 1e-8) << fit.model.nodes[node].name;
    }
    EXPECT_EQ(fit.scores.ranks, rank_by_counting(naive.compute_index(), input.units));
  });
}

TEST(RandomIndex, ApplyingModelReproducesFitBitwise) {
  check_random_fits(200, 40, [](const IndexCase& input, const CompositeIndexFit& fit) {
    const IndexScores scores = apply_composite_index(input.values, input.units, fit.model);
    EXPECT_EQ(max_abs_difference(scores.node_scores, fit.scores.node_scores), 0);
    EXPECT_EQ(scores.ranks, fit.scores.ranks);
    EXPECT_EQ(scores.classes, fit.scores.classes);
  });
}

TEST(RandomIndex, ContributionsSumToIndex) {
  int linear_count = 0;
  int logarithmic_count = 0;
  check_random_fits(600, 30, [&](const IndexCase&, const CompositeIndexFit& fit) {
    const std::optional<Contributions> contributions = find_contributions(fit.model);
    if (!contributions || contributions->has_penalty) return;
    Vector sum = Vector::Zero(30);
    for (int j = 0; j < fit.model.indicator_count; ++j) sum += contributions->compute_values(fit.scores, j);
    Vector expected = fit.scores.index;
    if (contributions->is_logarithmic) expected = (expected.array() > 0).select(expected.array().log(), kMissing);
    EXPECT_LT(max_abs_difference(sum, expected), 1e-9);
    ++(contributions->is_logarithmic ? logarithmic_count : linear_count);
  });
  EXPECT_GT(linear_count, 20);
  EXPECT_GT(logarithmic_count, 5);
}

/// Returns `input` with the scalings and the aggregations of `tree`.
IndexCase copy_methods(IndexCase input, const IndexTree& tree) {
  for (const IndexNode& node : tree.nodes) {
    IndexRow& row = input.rows[get_generated_row(node)];
    row.scaling = node.scaling;
    if (row.aggregation) row.aggregation = node.aggregation;
  }
  return input;
}

TEST(RandomIndex, ScenarioRanksMatchNaiveRefit) {
  constexpr int kCaseCount = 150;
  Random random(1);
  int compared_count = 0;
  check_random_fits(kCaseCount, 30, [&](const IndexCase& input, const CompositeIndexFit& fit) {
    const CompositeIndexModel& model = fit.model;
    std::vector<IndexVariant> variants;
    for (const bool swap_aggregations : {false, true}) {
      variants.push_back(make_variant(model, fit.scores, input.units, std::nullopt, swap_aggregations, {}));
      for (const IndexScaling scaling : list_alternative_scalings(model)) {
        variants.push_back(make_variant(model, fit.scores, input.units, scaling, swap_aggregations, {}));
      }
    }
    std::vector<Scenario> scenarios;
    for (const IndexVariant& variant : variants) {
      Vector factors(model.get_node_count());
      for (double& factor : factors) factor = 0.5 + random.next_uniform();
      const Index omitted = random.next_index(model.indicator_count);
      if (model.compute_overall_weights()(omitted) < 0.99) factors(omitted) = 0;
      scenarios.push_back({.variant = &variant, .weight_factors = factors});
    }
    std::vector<Vector> indices(scenarios.size());
    ScenarioEvaluator(model, fit.scores, input.units, nullptr).compute_indices(scenarios, indices, {});
    for (std::size_t s = 0; s < scenarios.size(); ++s) {
      ASSERT_TRUE(indices[s].allFinite());
      std::vector<double> row_factors(model.nodes.size());
      for (int node = 0; node < model.get_node_count(); ++node) {
        row_factors[get_generated_row(model.nodes[node])] = scenarios[s].weight_factors(node);
      }
      const IndexCase changed_input = copy_methods(input, variants[s].model);
      const Vector expected = NaiveIndex(changed_input, row_factors).compute_index();
      if (!expected.allFinite()) continue;
      EXPECT_EQ(rank_by_counting(indices[s], input.units), rank_by_counting(expected, input.units)) << "scenario " << s;
      ++compared_count;
    }
  });
  EXPECT_GT(compared_count, 2 * kCaseCount);
}

auto simulate_all_factors(const IndexCase& input, const CompositeIndexFit& fit, const Execution& execution) {
  const UncertaintyOptions options{.simulation_count = 4,
                                   .factors = {kWeights, kScaling, kImputation, kAggregation, kIndicators}};
  const ScenarioSampler sampler(input.values, input.units, fit, options, execution);
  const RankUncertainty uncertainty = simulate_rank_uncertainty(sampler, execution);
  std::vector<double> totals;
  for (const SobolIndices& indices : estimate_sobol_indices(sampler, execution)) totals.push_back(indices.total);
  return std::tuple(fit.scores.node_scores, uncertainty.rank_low, uncertainty.rank_high, uncertainty.p_top, totals);
}

TEST(RandomIndex, IsIndependentOfThreadCount) {
  const Execution execution(3);
  check_random_fits(8, 2100, [&](const IndexCase& input, const CompositeIndexFit& fit) {
    EXPECT_TRUE(simulate_all_factors(input, input.fit_index(execution), execution) ==
                simulate_all_factors(input, fit, {}));
  });
}

/// One level for each of scaling, aggregation and omitted indicator, with the mean rank shift that they cause.
struct FactorCell {
  std::array<int, 3> levels;
  double shift;
};

/// Returns the mean of the variances of the shift within the sets of cells that have the same `compute_key`.
double compute_conditional_variance(const std::vector<FactorCell>& cells, const auto& compute_key) {
  std::map<std::array<int, 3>, std::vector<double>> groups;
  for (const FactorCell& cell : cells) groups[compute_key(cell.levels)].push_back(cell.shift);
  double square_sum = 0;
  for (const auto& [key, shifts] : groups) {
    const Eigen::ArrayXd values = Vector::Map(shifts.data(), std::ssize(shifts));
    square_sum += (values - values.mean()).square().sum();
  }
  return square_sum / static_cast<double>(cells.size());
}

/// `input` must be a flat mean of four indicators, with the root last.
std::vector<FactorCell> enumerate_factor_cells(IndexCase input) {
  using enum IndexScaling;
  const std::vector<int> fitted_ranks = rank_by_counting(NaiveIndex(input).compute_index(), {});
  std::vector<FactorCell> cells;
  for (int cell = 0; cell < 3 * 2 * 4; ++cell) {
    const std::array levels = {cell % 3, cell / 3 % 2, cell / 6};
    const bool is_geometric = levels[1] == 1;
    const std::array scalings = {kMinMax, kPercentile, is_geometric ? kMinMax : kZScore};
    for (int j = 0; j < 4; ++j) input.rows[j].scaling = scalings[levels[0]];
    input.rows[4].aggregation = is_geometric ? IndexAggregation::kGeometric : IndexAggregation::kMean;
    std::vector<double> factors(5, 1);
    factors[levels[2]] = 0;
    const std::vector<int> ranks = rank_by_counting(NaiveIndex(input, factors).compute_index(), {});
    double shift_sum = 0;
    for (std::size_t i = 0; i < ranks.size(); ++i) shift_sum += std::abs(ranks[i] - fitted_ranks[i]);
    cells.push_back({.levels = levels, .shift = shift_sum / static_cast<double>(ranks.size())});
  }
  return cells;
}

TEST(SobolIndices, MatchEnumerationOfDiscreteFactors) {
  IndexCase input{.values = make_correlated_values(24, 4, 1).array().square()};
  for (int j = 0; j < 5; ++j) {
    input.rows.push_back(make_row("n" + std::to_string(j), j < 4 ? 4 : IndexNode::kNone));
    input.rows[j].scaling = j < 4 ? IndexScaling::kMinMax : IndexScaling::kNone;
  }
  input.rows[4].aggregation = IndexAggregation::kMean;
  const std::vector<FactorCell> cells = enumerate_factor_cells(input);
  const double variance = compute_conditional_variance(cells, [](auto) { return std::array<int, 3>(); });

  const CompositeIndexFit fit = input.fit_index();
  const UncertaintyOptions options{.simulation_count = 10000, .factors = {kScaling, kAggregation, kIndicators}};
  const std::vector<SobolIndices> indices =
      estimate_sobol_indices(ScenarioSampler(input.values, input.units, fit, options, {}));
  ASSERT_EQ(indices.size(), 3);
  for (int k = 0; k < 3; ++k) {
    const auto select_factor = [&](std::array<int, 3> levels) { return std::array{levels[k], 0, 0}; };
    const auto select_other_factors = [&](std::array<int, 3> levels) {
      levels[k] = 0;
      return levels;
    };
    // The standard error of each estimate is about 0.01.
    EXPECT_EQ(indices[k].factor, options.factors[k]);
    EXPECT_NEAR(indices[k].first_order, 1 - compute_conditional_variance(cells, select_factor) / variance, 0.03);
    EXPECT_NEAR(indices[k].total, compute_conditional_variance(cells, select_other_factors) / variance, 0.03);
  }
}

}  // namespace
}  // namespace indicarta::testing
