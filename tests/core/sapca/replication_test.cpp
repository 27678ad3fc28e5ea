#include <gmock/gmock.h>

#include "core/sapca/sapca.h"
#include "core/stats/scaling.h"
#include "tests/core/sapca/fixtures.h"

namespace indicarta::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

constexpr int kGridSide = 24;

/// Returns z-scores with one set of loadings on a square grid. They are constant within blocks of `block_side` ×
/// `block_side` cells, apart from noise with the standard deviation `noise_scale`.
RowMatrix make_block_constant_values(int block_side, double noise_scale, Seed seed) {
  constexpr int kUnitCount = kGridSide * kGridSide;
  const RowMatrix loadings = make_normal_matrix(2, 6, seed);
  const RowMatrix block_values =
      make_normal_matrix(kUnitCount, 2, seed + 1) * loadings + 0.6 * make_normal_matrix(kUnitCount, 6, seed + 2);
  RowMatrix values = noise_scale * make_normal_matrix(kUnitCount, 6, seed + 3);
  for (int i = 0; i < kUnitCount; ++i) {
    values.row(i) += block_values.row(i / kGridSide / block_side * kGridSide + i % kGridSide / block_side);
  }
  return compute_z_scores(values);
}

/// Gives the first `variable_count` variables the values of one unit in each block of 3 × 3 cells, plus slight noise.
void replicate_within_blocks(RowMatrix& z, Index variable_count, int column_count, Seed seed) {
  const RowMatrix original = z;
  const RowMatrix noise = 0.003 * make_normal_matrix(z.rows(), variable_count, seed);
  for (Index i = 0; i < z.rows(); ++i) {
    const Index block_corner = i / column_count / 3 * 3 * column_count + i % column_count / 3 * 3;
    z.row(i).head(variable_count) = original.row(block_corner).head(variable_count) + noise.row(i);
  }
}

TEST(SapcaReplication, IsUntestableForBlockConstantData) {
  const Sites sites = make_grid_sites(kGridSide, kGridSide);
  const Graph graph = make_grid_graph(kGridSide, kGridSide);
  for (const auto& [block_side, noise_scale] : {std::pair(2, 0.0), {3, 0.0}, {3, 0.1}, {6, 0.0}, {6, 0.1}}) {
    const RowMatrix z = make_block_constant_values(block_side, noise_scale, block_side);
    const SapcaResult result = fit_sapca(z, graph, sites, {.group_count = 4, .effort = 0.01});
    EXPECT_EQ(result.verdict, SapcaVerdict::kUntestable) << block_side << " " << noise_scale;
  }
}

TEST(SapcaReplication, SelectsOneGroupForBlockConstantData) {
  const SapcaResult result = fit_sapca(make_block_constant_values(3, 0, 9), make_grid_graph(kGridSide, kGridSide),
                                       make_grid_sites(kGridSide, kGridSide), {.effort = 0.01, .max_group_count = 5});
  EXPECT_EQ(result.partition.group_count, 1);
}

TEST(SapcaReplication, ExcludesReplicatedVariablesFromLoadingsTest) {
  for (Seed seed = 1; seed <= 4; ++seed) {
    auto [z, graph, sites, true_regimes] = make_planted_problem(
        {.column_count = 48, .row_count = 48, .regime_count = 1, .variable_count = 10, .seed = seed});
    replicate_within_blocks(z, 6, 48, seed);
    const SapcaResult result = fit_sapca(z, graph, sites, {.group_count = 4, .effort = 0.001});
    EXPECT_THAT(result.test->replicated_variables, ElementsAre(0, 1, 2, 3, 4, 5));
    EXPECT_EQ(result.verdict, SapcaVerdict::kStationary) << seed;
  }
}

TEST(SapcaReplication, DetectsRegimesInRemainingVariables) {
  auto [z, graph, sites, true_regimes] = make_planted_problem({.column_count = 24, .row_count = 27});
  replicate_within_blocks(z, 2, 24, 1);
  // Ties that are as frequent between distant units as between neighbors are not replicates.
  z.col(6) = z.col(6).cwiseMax(0);
  z.col(7) = z.col(7).array().round();
  const SapcaResult result = fit_sapca(compute_z_scores(z), graph, sites, {.effort = 0.01, .max_group_count = 4});
  EXPECT_THAT(result.test->replicated_variables, ElementsAre(0, 1));
  EXPECT_EQ(result.partition.group_count, 3);
  EXPECT_EQ(result.verdict, SapcaVerdict::kRegimes);
}

TEST(SapcaReplication, IsUntestableIfOnlyOneVariableRemains) {
  auto [z, graph, sites, true_regimes] =
      make_planted_problem({.column_count = 24, .variable_count = 2, .factor_count = 1});
  replicate_within_blocks(z, 1, 24, 1);
  EXPECT_EQ(fit_sapca(z, graph, sites, {.group_count = 2, .effort = 0.001}).verdict, SapcaVerdict::kUntestable);
}

TEST(SapcaReplication, IgnoresWellSeparatedRegimes) {
  auto [z, graph, sites, true_regimes] =
      make_planted_problem({.variable_count = 3, .factor_count = 1, .noise_share = 0.01});
  for (Index i = 0; i < z.rows(); ++i) z(i, 0) += 8 * true_regimes.labels[i];
  const SapcaResult result =
      fit_sapca(compute_z_scores(z), graph, sites, {.group_count = 3, .component_count = 1, .effort = 0.05});
  EXPECT_FALSE(result.has_replicated_units);
  EXPECT_EQ(result.verdict, SapcaVerdict::kRegimes);
}

class SapcaReplicationOnLayer : public ::testing::TestWithParam<std::string> {};

TEST_P(SapcaReplicationOnLayer, FindsNoReplicates) {
  SKIP_WITHOUT(GetParam() + ".gpkg");
  const RegimeProblem problem = read_reference_problem(GetParam());
  const SapcaResult result = fit_sapca(problem.z, problem.graph, problem.sites, {.group_count = 3, .effort = 0.001});
  EXPECT_FALSE(result.has_replicated_units);
  EXPECT_THAT(result.test->replicated_variables, IsEmpty());
}

INSTANTIATE_TEST_SUITE_P(, SapcaReplicationOnLayer, ::testing::Values("guerry", "georgia", "dublin", "us_counties"),
                         [](const auto& info) { return info.param; });

}  // namespace
}  // namespace indicarta::testing
