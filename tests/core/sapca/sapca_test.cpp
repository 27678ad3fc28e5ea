#include "core/sapca/sapca.h"

#include <atomic>

#include <gmock/gmock.h>

#include "core/base/errors.h"
#include "core/stats/pca.h"
#include "tests/core/sapca/fixtures.h"
#include "tests/support/input_errors.h"

namespace indicarta::testing {
namespace {

struct ReferenceCase {
  std::string layer_name;
  int group_count;
  int component_count;
  double best_known_energy;
  double max_median_energy;
};

const std::vector<ReferenceCase> kReferenceCases = {
    // layer_name, group_count, component_count, best_known_energy, max_median_energy
    {"guerry", 3, 2, 4.814221, 4.82},
    {"georgia", 4, 2, -53.449785, -53.25},
    {"dublin", 4, 3, -146.614191, -146.2},
    {"us_counties", 5, 3, -281.194271, -270}};

class FitSapcaOnLayer : public ::testing::TestWithParam<ReferenceCase> {};

TEST_P(FitSapcaOnLayer, MedianEnergyIsNearBestKnown) {
  const auto& [layer_name, group_count, component_count, best_known_energy, max_median_energy] = GetParam();
  SKIP_WITHOUT(layer_name + ".gpkg");
  const auto [z, graph, sites, best_partition] = read_reference_problem(layer_name);
  ASSERT_NEAR(compute_reference_energy(z, graph, best_partition, component_count, 0.2), best_known_energy, 1e-6);
  std::vector<double> energies;
  for (Seed seed = 1; seed <= 5; ++seed) {
    const SapcaOptions options{.group_count = group_count,
                               .component_count = component_count,
                               .spatial_weight = 0.2,
                               .min_group_size = 10,
                               .validate = false,
                               .seed = seed};
    const SapcaResult result = fit_sapca(z, graph, sites, options);
    EXPECT_NEAR(result.energy, compute_reference_energy(z, graph, result.partition, component_count, 0.2), 1e-8);
    EXPECT_NEAR(result.energy, 0.8 * result.residual_sum - 0.2 * result.agreement_count, 1e-8);
    EXPECT_EQ(result.partition, relabel_by_size(result.partition));
    EXPECT_GE(result.partition.count_group_sizes().back(), 10);
    energies.push_back(result.energy);
  }
  std::ranges::sort(energies);
  EXPECT_LE(energies[2], max_median_energy);
}

INSTANTIATE_TEST_SUITE_P(, FitSapcaOnLayer, ::testing::ValuesIn(kReferenceCases),
                         [](const auto& info) { return info.param.layer_name; });

TEST(FitSapca, MatchesExhaustiveSearchOnTenUnits) {
  const SapcaOptions options{
      .group_count = 2, .component_count = 1, .spatial_weight = 0.2, .min_group_size = 3, .validate = false};
  for (Seed seed = 0; seed < 10; ++seed) {
    const RowMatrix z = make_normal_matrix(10, 3, seed);
    const Graph graph = make_random_graph(10, 0.2, seed);
    double min_energy = std::numeric_limits<double>::infinity();
    for_each_labeling(10, 2, [&](const auto& labels) {
      const Partition partition{.labels = labels, .group_count = 2};
      if (std::ranges::min(partition.count_group_sizes()) < 3) return;
      min_energy = std::min(min_energy, compute_reference_energy(z, graph, partition, 1, 0.2));
    });
    EXPECT_NEAR(fit_sapca(z, graph, make_grid_sites(5, 2), options).energy, min_energy, 1e-9) << seed;
  }
}

TEST(FitSapca, RecoversPlantedRegimesAcrossSeveralTiles) {
  const auto [z, graph, sites, true_regimes] =
      make_planted_problem({.column_count = 120, .row_count = 150, .regime_count = 5});
  const SapcaResult result = fit_sapca(z, graph, sites, {.group_count = 5, .effort = 0.1, .validate = false});
  EXPECT_EQ(result.component_count, 2);
  EXPECT_GT(mark_correct_labels(result.partition, true_regimes).mean(), 0.99);
  EXPECT_LE(result.energy, compute_reference_energy(z, graph, true_regimes, 2, result.spatial_weight));
}

TEST(FitSapca, EqualsGlobalPcaForOneGroup) {
  const auto [z, graph, sites, true_regimes] = make_planted_problem({});
  const SapcaResult result = fit_sapca(z, graph, sites, {.group_count = 1});
  EXPECT_EQ(result.component_count, count_kaiser_components(fit_pca(z).eigenvalues));
  EXPECT_NEAR(result.residual_sum, fit_pca(z).get_residual_sum(result.component_count), 1e-9);
  EXPECT_EQ(result.agreement_count, graph.get_link_count());
  EXPECT_NEAR(result.validation->heldout_share, result.validation->global_heldout_share, 1e-12);
  EXPECT_TRUE(std::isnan(result.validation->stability));
  EXPECT_EQ(result.validation->label_probabilities.minCoeff(), 1);
}

TEST(ParameterSelector, FollowsDocumentedRules) {
  constexpr int kVariableCount = 10;
  for (int factor_count = 1; factor_count <= 3; ++factor_count) {
    const auto [z, graph, sites, true_regimes] =
        make_planted_problem({.variable_count = kVariableCount, .factor_count = factor_count});
    const SapcaResult result = fit_sapca(z, graph, sites, {.group_count = 3, .effort = 0.01, .validate = false});
    EXPECT_EQ(result.component_count, factor_count);
    EXPECT_EQ(result.min_group_size, factor_count < 3 ? 11 : 12);
    const double boundary_cost = 10 * fit_pca(z).get_residual_sum(factor_count) / (kVariableCount - factor_count) /
                                 static_cast<double>(graph.get_link_count());
    EXPECT_NEAR(result.spatial_weight, boundary_cost / (2 + boundary_cost), 1e-12);
  }
}

TEST(ParameterSelector, IgnoresNoiseComponentsOfManyVariables) {
  const auto [z, graph, sites, true_regimes] = make_planted_problem(
      {.column_count = 15, .row_count = 16, .regime_count = 2, .variable_count = 60, .noise_share = 0.5});
  const SapcaResult result = fit_sapca(z, graph, sites, {.group_count = 2, .effort = 0.01});
  EXPECT_EQ(result.component_count, 2);
  EXPECT_EQ(result.verdict, SapcaVerdict::kRegimes);
}

/// The problem is large enough for a multilevel search.
class FitSapcaInvariance : public ::testing::Test {
 protected:
  static inline const SapcaOptions kOptions{.effort = 0.2, .max_group_count = 4};

  RegimeProblem problem_ = make_planted_problem({.column_count = 30, .row_count = 30, .noise_share = 0.5});
  SapcaResult expected_ = fit_sapca(problem_.z, problem_.graph, problem_.sites, kOptions);
};

TEST_F(FitSapcaInvariance, ResultIsIndependentOfThreadCount) {
  const SapcaResult result = fit_sapca(problem_.z, problem_.graph, problem_.sites, kOptions, Execution(7));
  EXPECT_EQ(result.partition, expected_.partition);
  EXPECT_EQ(result.energy, expected_.energy);
  EXPECT_EQ(result.test->z, expected_.test->z);
  EXPECT_EQ(result.validation->stability, expected_.validation->stability);
  EXPECT_EQ(result.validation->label_probabilities, expected_.validation->label_probabilities);
}

TEST_F(FitSapcaInvariance, ResultIsIndependentOfScale) {
  for (const double scale : {0x1p-30, 0x1p40}) {
    const SapcaResult result = fit_sapca(scale * problem_.z, problem_.graph, problem_.sites, kOptions);
    EXPECT_EQ(result.partition, expected_.partition);
    EXPECT_NEAR(result.test->z, expected_.test->z, 1e-4);
    EXPECT_LT(result.spatial_weight, 1);
  }
}

void expect_valid_result(const SapcaResult& result) {
  EXPECT_GE(result.partition.count_group_sizes().back(), result.min_group_size);
  EXPECT_GE(result.min_group_size, result.component_count + 2);
  EXPECT_TRUE(std::isfinite(result.energy));
  if (!result.validation) return;
  const RegimeValidation& validation = *result.validation;
  EXPECT_TRUE(std::isfinite(validation.heldout_share + validation.global_heldout_share));
  EXPECT_EQ(std::isfinite(validation.stability), result.partition.group_count > 1);
  EXPECT_TRUE((validation.label_probabilities.array() >= 0 && validation.label_probabilities.array() <= 1).all());
}

/// Returns centered values that, depending on `seed`, are normal, collinear, binary, badly scaled, nearly all equal, or
/// dominated by one outlier.
RowMatrix make_degenerate_values(int unit_count, int variable_count, Seed seed) {
  RowMatrix z = make_normal_matrix(unit_count, variable_count, seed);
  if (seed % 7 == 1) z.col(1) = -z.col(0);
  if (seed % 7 == 2) z = (z.array() > 0.8).cast<double>();
  if (seed % 7 == 3) z.col(0) *= 1e9;
  if (seed % 7 == 4) z.bottomRows(unit_count - 1).setZero();
  if (seed % 7 == 5) z.row(1) *= 1e5;
  z(0, 0) += 2;
  z.rowwise() -= z.colwise().mean().eval();
  return z;
}

TEST(FitSapca, ReturnsValidResultForDegenerateInputs) {
  constexpr std::array kMeanDegrees = {0.0, 0.5, 3.0, 40.0};
  for (Seed seed = 0; seed < 140; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const int unit_count_range = seed % 3 == 0 ? 12 : 70;
    const int unit_count = seed % 30 == 0 ? 700 : 3 + static_cast<int>(random.next_index(unit_count_range));
    const int variable_count = 2 + static_cast<int>(random.next_index(seed % 11 == 0 ? 20 : 4));
    const RowMatrix z = make_degenerate_values(unit_count, variable_count, seed);
    const double mean_degree = kMeanDegrees[random.next_index(kMeanDegrees.size())];
    const Graph graph = make_random_graph(unit_count, mean_degree / unit_count, seed);
    SapcaOptions options{.effort = 0.03, .max_group_count = 3, .seed = seed};
    if (random.next_index(4) > 0) options.group_count = 1 + random.next_index(std::min(unit_count / 3, 12));
    if (random.next_index(3) == 0) options.min_group_size = unit_count / options.group_count.value_or(1);
    if (random.next_index(3) == 0) options.spatial_weight = random.next_index(2) == 0 ? 0 : 0.999999;
    if (random.next_index(4) == 0) options.method = SapcaMethod::kAnnealing;
    const SapcaResult result = fit_sapca(z, graph, make_grid_sites(unit_count, 1), options);
    EXPECT_EQ(result.partition.group_count, options.group_count.value_or(result.partition.group_count));
    expect_valid_result(result);
  }
}

TEST(FitSapca, CanBeCancelledInEveryPhase) {
  const auto [z, graph, sites, true_regimes] = make_planted_problem({.column_count = 12, .row_count = 12});
  for (const auto method : {SapcaMethod::kGraphCut, SapcaMethod::kAnnealing}) {
    for (const double cancel_progress : {0.0, 0.3, 0.61, 0.9}) {
      std::atomic<double> progress = 0;
      const Execution execution(2, {.is_cancelled = [&] { return progress > cancel_progress; },
                                    .on_progress = [&](double fraction) { progress = fraction; }});
      const SapcaOptions options{.method = method, .max_group_count = 3};
      EXPECT_THROW(static_cast<void>(fit_sapca(z, graph, sites, options, execution)), Cancelled);
      EXPECT_LT(progress, cancel_progress + 0.25);
    }
  }
}

/// Expects an error for `z`, which must have 30 rows.
void expect_error(const RowMatrix& z, const SapcaOptions& options, SapcaErrorCode expected_code,
                  const std::string& expected_text) {
  expect_input_error([&] { return fit_sapca(z, make_grid_graph(5, 6), make_grid_sites(5, 6), options); }, expected_code,
                     expected_text);
}

TEST(FitSapca, ThrowsOnSingleVariable) {
  expect_error(make_normal_matrix(30, 1, 1), {}, SapcaErrorCode::kTooFewVariables, "at least 2 variables; got 1");
}

TEST(FitSapca, ThrowsOnConstantVariables) {
  expect_error(RowMatrix::Zero(30, 3), {}, SapcaErrorCode::kConstantVariables, "constant");
}

struct InvalidOptionsCase {
  std::string name;
  SapcaOptions options;
  SapcaErrorCode expected_code;
  std::string expected_text;
};

std::vector<InvalidOptionsCase> make_invalid_options_cases() {
  using enum SapcaErrorCode;
  return {{"ZeroGroups", {.group_count = 0}, kInvalidGroupCount, "[1, 100]; got 0"},
          {"TooManyGroups", {.group_count = 11}, kTooFewUnits, "need 33 usable rows"},
          {"TooLargeMinGroupSize", {.group_count = 3, .min_group_size = 11}, kTooFewUnits, "at least 11 units"},
          {"AsManyComponentsAsVariables", {.component_count = 8}, kInvalidComponentCount, "[1, 7]; got 8"},
          {"TooSmallMinGroupSize", {.component_count = 3, .min_group_size = 4}, kInvalidMinGroupSize, "at least 5"},
          {"SpatialWeightOfOne", {.spatial_weight = 1}, kInvalidSpatialWeight, "[0, 1); got 1"},
          {"NanSpatialWeight", {.spatial_weight = kMissing}, kInvalidSpatialWeight, "[0, 1)"},
          {"ZeroEffort", {.effort = 0}, kInvalidEffort, "(0, 1000]; got 0"},
          {"NegativeTemperature", {.initial_temperature = -1}, kInvalidInitialTemperature, "got -1"},
          {"CoolingFactorOfOne", {.cooling_factor = 1}, kInvalidCoolingFactor, "(0, 1); got 1"},
          {"TooLargeMaxGroupCount", {.max_group_count = 101}, kInvalidMaxGroupCount, "[1, 100]; got 101"},
          {"TooFewKrzanowskiLaiCandidates",
           {.max_group_count = 1, .criterion = GroupCriterion::kKrzanowskiLai},
           kTooFewCandidates,
           "allow only 2"}};
}

class FitSapcaThrowsOn : public ::testing::TestWithParam<InvalidOptionsCase> {};

TEST_P(FitSapcaThrowsOn, InvalidOptions) {
  const auto& [name, options, expected_code, expected_text] = GetParam();
  expect_error(make_planted_problem({.column_count = 5, .row_count = 6}).z, options, expected_code, expected_text);
}

INSTANTIATE_TEST_SUITE_P(, FitSapcaThrowsOn, ::testing::ValuesIn(make_invalid_options_cases()),
                         [](const auto& info) { return info.param.name; });

TEST(FitSapca, DominantVariablesGiveTheSameRegimesAtAnyScale) {
  // Two components absorb the two dominant variables, so the residuals converge as their scales grow.
  const RegimeProblem problem = make_planted_problem({.column_count = 15, .row_count = 12, .regime_count = 2});
  const auto fit_scaled_values = [&](double first_scale, double second_scale) {
    RowMatrix z = problem.z;
    z.col(1) *= first_scale;
    z.col(4) *= second_scale;
    return fit_sapca(z, problem.graph, problem.sites, {.group_count = 2, .component_count = 3, .validate = false});
  };
  const SapcaResult expected = fit_scaled_values(3e3, 1e3);
  const SapcaResult result = fit_scaled_values(1e11, 1e6);
  EXPECT_EQ(result.partition, expected.partition);
  EXPECT_NEAR(result.residual_sum / expected.residual_sum, 1, 1e-5);
  EXPECT_NEAR(result.energy / expected.energy, 1, 1e-4);
}

}  // namespace
}  // namespace indicarta::testing
