#include "core/sapca/search/labeling.h"

#include <gmock/gmock.h>

#include "core/sapca/search/coarsening.h"
#include "core/sapca/search/descent.h"
#include "core/sapca/search/refinement.h"
#include "tests/core/sapca/fixtures.h"

namespace indicarta::sapca {
namespace {

using namespace indicarta::testing;

TEST(Labeling, IncrementalEnergyMatchesDefinitionWithOneWayLinks) {
  constexpr int kUnitCount = 200;
  constexpr int kGroupCount = 18;
  constexpr double kSpatialWeight = 0.3;
  const RowMatrix z = make_normal_matrix(kUnitCount, 5, 1);
  const Graph graph = make_random_graph(kUnitCount, 0.02, 1);
  const WeightedGraph weighted_graph = make_weighted_graph(graph);
  const NodeSet units(weighted_graph, z);
  const EnergyParameters parameters{
      .group_count = kGroupCount, .component_count = 2, .boundary_cost = compute_boundary_cost(kSpatialWeight)};
  Labeling labeling(units, parameters, make_random_labels(kUnitCount, kGroupCount, 1));
  Random random(2);
  for (int step = 0; step < 30; ++step) {
    // The number of moves varies, so that both single and batched refits occur.
    for (int i = 0; i <= step % 6; ++i) {
      const auto label = static_cast<int>(random.next_index(kGroupCount));
      const auto unit = static_cast<int>(random.next_index(kUnitCount));
      labeling.move_node(unit, label);
    }
    labeling.refit_groups();
    const Partition partition{.labels = labeling.get_labels(), .group_count = kGroupCount};
    EXPECT_NEAR((1 - kSpatialWeight) * labeling.get_energy() - kSpatialWeight * graph.get_link_count(),
                compute_reference_energy(z, graph, partition, 2, kSpatialWeight), 1e-9);
  }
}

/// Half of the units are held out, and the blocks have random labels.
class CoarsenedNodeSet : public ::testing::Test {
 protected:
  static constexpr int kUnitCount = 150;
  static constexpr int kBlockCount = 20;
  static constexpr EnergyParameters kParameters{.group_count = 3, .component_count = 2, .boundary_cost = 0.7};

  [[nodiscard]] Matrix compute_costs(const NodeSet& nodes) const {
    return nodes.compute_costs(0, nodes.size(), block_labeling_.get_fits(), kParameters.component_count);
  }

  RowMatrix z_ = make_normal_matrix(kUnitCount, 6, 1);
  WeightedGraph graph_ = make_weighted_graph(make_random_graph(kUnitCount, 0.012, 2));
  std::vector<int> training_mask_ = make_random_labels(kUnitCount, 2, 3);
  NodeSet units_{graph_, z_, training_mask_};
  Coarsening coarsening_{graph_, kBlockCount, /*seed=*/1};
  NodeSet blocks_{coarsening_.graph, units_, coarsening_.blocks};
  Labeling block_labeling_{blocks_, kParameters, make_random_labels(kBlockCount, 3, 4)};
};

TEST_F(CoarsenedNodeSet, BlockEnergyEqualsUnitEnergy) {
  const Labeling unit_labeling(units_, kParameters, coarsening_.prolong_labels(block_labeling_.get_labels()));
  EXPECT_NEAR(unit_labeling.get_energy(), block_labeling_.get_energy(), 1e-9);
}

TEST_F(CoarsenedNodeSet, BlockCostsAreSumsOfUnitCosts) {
  const Matrix unit_costs = compute_costs(units_);
  Matrix expected = Matrix::Zero(kBlockCount, kParameters.group_count);
  for (int unit = 0; unit < kUnitCount; ++unit) expected.row(coarsening_.blocks.labels[unit]) += unit_costs.row(unit);
  EXPECT_LT(max_abs_difference(expected, compute_costs(blocks_)), 1e-10);
}

TEST_F(CoarsenedNodeSet, UnitCostsAreResidualsOrZeroIfHeldOut) {
  const Matrix costs = compute_costs(units_);
  const Vector residuals = project_units(z_, block_labeling_.get_fits()[1], kParameters.component_count).residuals;
  for (int unit = 0; unit < kUnitCount; ++unit) {
    EXPECT_NEAR(costs(unit, 1), training_mask_[unit] * residuals(unit), 1e-10);
  }
}

/// A random group, fitted with and without its last unit.
struct RankOneUpdate {
  explicit RankOneUpdate(Seed seed) : component_count(1 + static_cast<int>(seed % 3)), has_outlier(seed % 7 == 3) {
    const int unit_count = seed % 10 == 0 ? 400 : 6 + static_cast<int>(seed % 17);
    RowMatrix z = make_normal_matrix(unit_count, 5, seed);
    if (seed % 2 == 0) z.leftCols(component_count) *= 4;
    if (has_outlier) z.row(unit_count - 1) *= 10;
    unit_values = z.row(unit_count - 1);
    fit_with_unit = fit_pca(z);
    fit_without_unit = fit_pca(z, make_index_range(unit_count - 1));
    residual_increase =
        fit_with_unit.get_residual_sum(component_count) - fit_without_unit.get_residual_sum(component_count);
  }

  int component_count;
  bool has_outlier;
  RowVector unit_values;
  PcaResult fit_with_unit;
  PcaResult fit_without_unit;
  double residual_increase = 0;
};

TEST(ResidualChangeEstimator, LowerBoundDoesNotExceedExactChange) {
  for (Seed seed = 0; seed < 300; ++seed) {
    const RankOneUpdate update(seed);
    const double* values = update.unit_values.data();
    ResidualChangeEstimator estimator(update.component_count);
    const double increase = update.residual_increase;
    EXPECT_LE(estimator.compute_lower_bound(update.fit_without_unit, values, 1), increase + 1e-9) << seed;
    EXPECT_LE(estimator.compute_lower_bound(update.fit_with_unit, values, -1), -increase + 1e-9) << seed;
  }
}

TEST(ResidualChangeEstimator, IsAccurateInLargeGroups) {
  for (Seed seed = 0; seed < 300; seed += 10) {
    const RankOneUpdate update(seed);
    if (update.has_outlier) continue;
    ASSERT_EQ(update.fit_with_unit.unit_count, 400);
    const double* values = update.unit_values.data();
    ResidualChangeEstimator estimator(update.component_count);
    const double increase = update.residual_increase;
    EXPECT_NEAR(estimator.compute_lower_bound(update.fit_without_unit, values, 1), increase, 0.002 * increase);
    EXPECT_NEAR(estimator.compute_first_order_estimate(update.fit_with_unit, values, -1), -increase, 0.002 * increase);
  }
}

/// Runs each stage of the local search on random data, and records the energy after it. The parameter is the seed.
class LocalSearchStages : public ::testing::TestWithParam<Seed> {
 protected:
  static constexpr int kUnitCount = 60;
  static constexpr int kGroupCount = 4;

  void SetUp() override {
    run_descent(labeling_, 1e-3, {});
    descent_energy_ = labeling_.get_energy();
    refine_labels_batch(labeling_, {});
    batch_energy_ = labeling_.get_energy();
    refine_labels_exact(labeling_, 100'000, {});
  }

  RowMatrix z_ = make_normal_matrix(kUnitCount, 4, GetParam());
  WeightedGraph graph_ = make_weighted_graph(make_random_graph(kUnitCount, 0.05, GetParam()));
  NodeSet units_{graph_, z_};
  EnergyParameters parameters_{.group_count = kGroupCount,
                               .component_count = 2,
                               .boundary_cost = 0.1 * static_cast<double>(GetParam()),
                               .min_group_size = 8};
  Labeling labeling_{units_, parameters_, make_random_labels(kUnitCount, kGroupCount, GetParam())};
  double initial_energy_ = labeling_.get_energy();
  double descent_energy_ = 0;
  double batch_energy_ = 0;
};

TEST_P(LocalSearchStages, DecreaseEnergyWithinMinGroupSize) {
  EXPECT_LT(descent_energy_, initial_energy_);
  EXPECT_LE(batch_energy_, descent_energy_);
  EXPECT_LE(labeling_.get_energy(), batch_energy_);
  for (int group = 0; group < kGroupCount; ++group) EXPECT_GE(labeling_.get_size_surplus(group), 0);
}

TEST_P(LocalSearchStages, LeaveNoImprovingSingleMove) {
  for (int unit = 0; unit < kUnitCount; ++unit) {
    if (labeling_.get_size_surplus(labeling_.get_labels()[unit]) <= 0) continue;
    for (int label = 0; label < kGroupCount; ++label) {
      Labeling trial = labeling_;
      trial.move_node(unit, label);
      trial.refit_groups();
      EXPECT_GT(trial.get_energy(), labeling_.get_energy() - 1e-9);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, LocalSearchStages, ::testing::Range<Seed>(0, 12));

}  // namespace
}  // namespace indicarta::sapca
