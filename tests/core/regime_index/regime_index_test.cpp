#include "core/regime_index/regime_index.h"

#include <cmath>

#include "core/base/errors.h"
#include "tests/support/samples.h"

namespace indicarta::testing {
namespace {

constexpr Index kUnitCount = 60;
constexpr Index kVariableCount = 5;

/// Random values in groups that have their own means and covariances, with their PCAs.
struct GroupedValues {
  GroupedValues(int group_count, Seed seed) : z(make_normal_matrix(kUnitCount, kVariableCount, seed)) {
    partition.group_count = group_count;
    for (int i = 0; i < kUnitCount; ++i) {
      const int group = i % group_count;
      partition.labels.push_back(group);
      z.row(i) = (z.row(i) * make_normal_matrix(kVariableCount, kVariableCount, 100 * seed + group)).array() + group;
    }
    fit_groups();
  }
  void fit_groups() {
    global_fit = fit_pca(z);
    fits = fit_group_pca(z, partition, global_fit);
  }
  [[nodiscard]] RegimeIndex compute_index(Index component_count) const {
    return compute_regime_index(z, partition, fits, global_fit, component_count);
  }
  [[nodiscard]] Vector compute_global_scores() const { return project_units(z, global_fit, 1).scores; }

  RowMatrix z;
  Partition partition;
  PcaResult global_fit;
  std::vector<PcaResult> fits;
};

TEST(RegimeIndex, EqualsGlobalScoreOfReconstruction) {
  for (Seed seed = 1; seed <= 4; ++seed) {
    const GroupedValues data(3, seed);
    const auto component_count = static_cast<Index>(seed);
    const RowMatrix scores = project_units(data.z, data.partition.labels, data.fits, component_count).scores;
    RowMatrix reconstruction(kUnitCount, kVariableCount);
    for (Index i = 0; i < kUnitCount; ++i) {
      const PcaResult& fit = data.fits[data.partition.labels[i]];
      reconstruction.row(i) = fit.mean + scores.row(i) * fit.loadings.leftCols(component_count).transpose();
    }
    const RowMatrix expected = project_units(reconstruction, data.global_fit, 1).scores;
    EXPECT_LT(max_abs_difference(data.compute_index(component_count).values, expected), 1e-12);
  }
}

TEST(RegimeIndex, EqualsGlobalScoreForOneGroupOrAllComponents) {
  const GroupedValues one_group(1, 1);
  EXPECT_LT(max_abs_difference(one_group.compute_index(2).values, one_group.compute_global_scores()), 1e-14);
  EXPECT_EQ(max_abs_difference(one_group.compute_index(2).weights.transpose(), one_group.global_fit.loadings.col(0)),
            0);
  const GroupedValues groups(3, 1);
  EXPECT_LT(max_abs_difference(groups.compute_index(kVariableCount).values, groups.compute_global_scores()), 1e-12);
}

TEST(RegimeIndex, IsInvariantToSignsAndRotationsOfGroupLoadings) {
  GroupedValues data(2, 1);
  const RegimeIndex expected = data.compute_index(2);
  data.fits[0].loadings *= -1;
  data.fits[1].loadings.leftCols(2) *= Matrix{{0.6, -0.8}, {0.8, 0.6}};
  const RegimeIndex actual = data.compute_index(2);
  EXPECT_LT(max_abs_difference(actual.values, expected.values), 1e-12);
  EXPECT_LT(max_abs_difference(actual.weights, expected.weights), 1e-14);
}

TEST(RegimeIndex, GivesNoWeightToComponentsWithoutVariance) {
  GroupedValues data(2, 1);
  // Only the first variable varies in group 0.
  for (Index i = 0; i < kUnitCount; i += 2) data.z.row(i).tail(kVariableCount - 1).setOnes();
  data.fit_groups();
  RowVector expected_weights = RowVector::Zero(kVariableCount);
  expected_weights(0) = data.global_fit.loadings(0, 0);
  EXPECT_LT(max_abs_difference(data.compute_index(3).weights.row(0), expected_weights), 1e-14);
}

TEST(RegimeIndex, IsMissingOnlyForUnitInNoGroup) {
  GroupedValues data(2, 1);
  Vector expected = data.compute_index(2).values;
  expected(7) = kMissing;
  data.partition.labels[7] = Partition::kNone;
  EXPECT_EQ(max_abs_difference(data.compute_index(2).values, expected), 0);
}

TEST(RegimeIndex, ThrowsOnOverflow) {
  GroupedValues data(2, 1);
  data.fits[1].mean.setConstant(1e308);
  data.global_fit.mean.setConstant(-1e308);
  EXPECT_THROW(std::ignore = data.compute_index(2), InputError);
}

TEST(IndexRanking, SkipsMissingValuesAndUsesGivenBreaks) {
  const IndexRanking ranking = rank_index(Vector{{5, kMissing, 1, 5, 9}}, std::vector<double>{1, 6});
  EXPECT_EQ(max_abs_difference(ranking.ranks, Vector{{2, kMissing, 4, 2, 1}}), 0);
  EXPECT_EQ(max_abs_difference(ranking.percentiles, Vector{{50, kMissing, 12.5, 50, 87.5}}), 0);
  EXPECT_EQ(max_abs_difference(ranking.classes, Vector{{2, kMissing, 1, 2, 3}}), 0);
}

TEST(IndexRanking, DefaultsToDeciles) {
  const Vector values = Vector::LinSpaced(30, 0, 29);
  EXPECT_EQ(max_abs_difference(rank_index(values).classes, (values.array() / 3).floor() + 1), 0);
}

}  // namespace
}  // namespace indicarta::testing
