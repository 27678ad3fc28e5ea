#include "core/stats/normal_scores.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "tests/support/samples.h"

namespace indicarta::testing {
namespace {

double compute_normal_cdf(double z) { return std::erfc(-z / std::numbers::sqrt2) / 2; }

/// Returns the share of `values` below `value`, with equal ones counting half.
double count_share_below(const Vector& values, double value) {
  const auto doubled_count = (values.array() < value).count() + (values.array() <= value).count();
  return static_cast<double>(doubled_count) / static_cast<double>(2 * values.size());
}

TEST(NormalScores, AreNormalQuantilesOfMeanRanks) {
  for (Seed seed = 1; seed <= 5; ++seed) {
    // Rounding causes ties.
    const Vector values = (5 * make_normal_matrix(150, 1, seed).array().exp()).round();
    const NormalScoreTable table = fit_normal_scores(values);
    ASSERT_LT(std::ssize(table.values), values.size());
    for (const double value : values) {
      EXPECT_NEAR(compute_normal_cdf(table.compute_score(value)), count_share_below(values, value), 1e-14);
    }
    EXPECT_EQ(fit_normal_scores(values.reverse()), table);
    EXPECT_EQ(fit_normal_scores(values.array().cube()).scores, table.scores);
  }
}

TEST(NormalScores, IgnoreAndPreserveMissingValues) {
  const NormalScoreTable table = fit_normal_scores(Vector{{3, kMissing, 1, 7}});
  EXPECT_EQ(table, fit_normal_scores(Vector{{3, 1, 7}}));
  EXPECT_TRUE(std::isnan(table.compute_score(kMissing)));
}

TEST(NormalScores, InterpolateBetweenKnotsAndClampBeyondThem) {
  const NormalScoreTable table = fit_normal_scores(Vector{{1, 3, 7}});
  constexpr double kUpperScore = 0.967421566101701;  // The normal quantile of 5 / 6.
  EXPECT_NEAR(table.compute_score(4), kUpperScore / 4, 1e-14);
  EXPECT_NEAR(table.compute_score(2), -kUpperScore / 2, 1e-14);
  EXPECT_EQ(table.compute_score(1e300), table.compute_score(7));
  EXPECT_EQ(table.compute_score(-1e300), table.compute_score(1));
}

TEST(NormalScores, LargeTableIsThinnedWithBoundedError) {
  // A third of the values are tied at 0, and the others span many orders of magnitude.
  Vector values = (8 * make_normal_matrix(30'000, 1, 1).array()).exp();
  values.head(10'000).setZero();
  const NormalScoreTable table = fit_normal_scores(values);
  EXPECT_LT(table.values.size(), 3000);
  std::ranges::sort(values);
  double previous_score = table.compute_score(0);
  EXPECT_NEAR(compute_normal_cdf(previous_score), 1.0 / 6, 1e-14);
  for (Index i = 10'000; i < values.size(); ++i) {
    const double score = table.compute_score(values(i));
    const double probability = (static_cast<double>(i) + 0.5) / static_cast<double>(values.size());
    ASSERT_GE(score, previous_score) << i;
    ASSERT_LE(compute_normal_cdf(score - 0.002), probability) << i;
    ASSERT_GE(compute_normal_cdf(score + 0.002), probability) << i;
    previous_score = score;
  }
}

TEST(NormalScores, ScoreIsIndependentOfOtherRowsAndThreadCount) {
  const RowMatrix values = make_normal_matrix(5000, 2, 1);
  const std::vector tables = {fit_normal_scores(values.col(0).head(50)), fit_normal_scores(values.col(1).head(70))};
  const RowMatrix scores = apply_normal_scores(values, tables, Execution(3));
  EXPECT_EQ(scores(4999, 1), tables[1].compute_score(values(4999, 1)));
  EXPECT_EQ(max_abs_difference(apply_normal_scores(values.bottomRows(1001), tables), scores.bottomRows(1001)), 0);
}

}  // namespace
}  // namespace indicarta::testing
