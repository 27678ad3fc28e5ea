#include "core/regime_index/intervals.h"

#include <gtest/gtest.h>

#include "core/composite_index/ranking.h"
#include "core/regime_index/regime_index.h"
#include "tests/support/samples.h"

namespace indicarta::testing {
namespace {

constexpr int kRankedUnitCount = 200;

/// A sample from a population with one factor, and its fits as one group.
struct OneFactorSample {
  explicit OneFactorSample(Seed seed)
      : z(2 * make_normal_matrix(kRankedUnitCount, 1, seed) * get_true_loadings().transpose() +
          make_normal_matrix(kRankedUnitCount, 4, seed + 1000)),
        fits{fit_pca(z)} {
    for (int part = 0; part < kSubsampleCount; ++part) {
      Partition subsample = partition;
      for (int unit = part; unit < kRankedUnitCount; unit += kSubsampleCount) subsample.labels[unit] = Partition::kNone;
      PcaResult fit = fit_pca(z, subsample.list_group_members().front());
      // The sign of a subsample's loadings must not matter.
      if (part % 2 == 1) fit.loadings *= -1;
      subsample_fits.push_back({.partition = subsample, .group_fits = {fit}, .global_fit = fit});
    }
  }

  static Vector get_true_loadings() { return Eigen::Vector4d(1, 2, 2, 4) / 5; }
  [[nodiscard]] IntervalInputs get_inputs() const { return {z, partition, fits, fits.front(), 1, subsample_fits}; }

  RowMatrix z;
  Partition partition{.labels = std::vector<int>(kRankedUnitCount), .group_count = 1};
  std::vector<PcaResult> fits;
  std::vector<SubsampleFit> subsample_fits;
};

constexpr int kSampleCount = 150;

TEST(Intervals, CoverTrueLoadingsNineTimesInTen) {
  double covered_count = 0;
  for (Seed seed = 0; seed < kSampleCount; ++seed) {
    const OneFactorSample sample(seed);
    const RowMatrix margins = compute_loading_margins(sample.get_inputs(), 0);
    const Vector errors = sample.fits[0].loadings.col(0) - OneFactorSample::get_true_loadings();
    covered_count += static_cast<double>((errors.array().abs() <= margins.row(0).transpose().array()).count());
    // The weights of a single group are its loadings.
    EXPECT_LT(max_abs_difference(compute_weight_margins(sample.get_inputs()), margins), 1e-12);
  }
  EXPECT_NEAR(covered_count / (4 * kSampleCount), 0.9, 0.04);
}

TEST(Intervals, CoverRanksByTrueLoadingsNineTimesInTen) {
  double covered_count = 0;
  for (Seed seed = 0; seed < kSampleCount; ++seed) {
    const OneFactorSample sample(seed);
    const RankIntervals intervals = compute_rank_intervals(sample.get_inputs());
    const Ranking true_ranking(sample.z * OneFactorSample::get_true_loadings());
    for (int unit = 0; unit < kRankedUnitCount; ++unit) {
      const int rank = true_ranking.get_ranks()[unit];
      if (intervals.low[unit] <= rank && rank <= intervals.high[unit]) ++covered_count;
    }
  }
  // Ranks are integers, so the coverage is somewhat above the nominal level.
  const double coverage = covered_count / (kRankedUnitCount * kSampleCount);
  EXPECT_GT(coverage, 0.88);
  EXPECT_LT(coverage, 0.98);
}

TEST(Intervals, SpanRanksInBothRegimesOfUnitThatChangesRegime) {
  // The first variable carries the global component. Group 0 varies along it, and group 1 across it.
  RowMatrix z(6, 2);
  z << -9, 0, 0, 0, 9, 0, 1, -2, 1, 2, -8, 0;
  const Partition partition{.labels = {0, 0, 0, 1, 1, 1}, .group_count = 2};
  const std::vector<PcaResult> fits = {fit_pca(z, std::array{0, 1, 2}), fit_pca(z, std::array{3, 4})};
  const PcaResult global_fit = fit_pca(z);
  std::vector<SubsampleFit> subsample_fits(kSubsampleCount, {partition, fits, global_fit});
  subsample_fits[3].partition.labels[5] = 0;
  const RankIntervals intervals = compute_rank_intervals({z, partition, fits, global_fit, 1, subsample_fits});
  // Unit 5 ties with its group for rank 2. In group 0 it falls to rank 5, below unit 1.
  EXPECT_EQ(intervals.low, (std::vector{6, 4, 1, 2, 2, 2}));
  EXPECT_EQ(intervals.high, (std::vector{6, 5, 1, 2, 2, 5}));
}

}  // namespace
}  // namespace indicarta::testing
