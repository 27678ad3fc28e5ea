#include "core/stats/rand_index.h"

#include <gtest/gtest.h>

#include "core/base/partition.h"
#include "core/base/random.h"

namespace indicarta::testing {
namespace {

using Labels = std::vector<int>;

TEST(AdjustedRandIndex, MatchesValuesInScikitLearnDocumentation) {
  EXPECT_DOUBLE_EQ(compute_adjusted_rand_index(Labels{0, 0, 1, 1}, Labels{1, 1, 0, 0}), 1);
  EXPECT_NEAR(compute_adjusted_rand_index(Labels{0, 0, 1, 2}, Labels{0, 0, 1, 1}), 4.0 / 7, 1e-15);
  EXPECT_DOUBLE_EQ(compute_adjusted_rand_index(Labels{0, 0, 0, 0}, Labels{0, 1, 2, 3}), 0);
  EXPECT_NEAR(compute_adjusted_rand_index(Labels{0, 0, 1, 1}, Labels{0, 1, 0, 1}), -0.5, 1e-15);
}

TEST(AdjustedRandIndex, MatchesCountOfPairsAndIgnoresUnlabeledUnits) {
  for (Seed seed = 0; seed < 20; ++seed) {
    Random random(seed);
    Labels first(40);
    Labels second(40);
    for (int unit = 0; unit < 40; ++unit) {
      first[unit] = static_cast<int>(random.next_index(5)) + Partition::kNone;
      second[unit] = random.next_uniform() < 0.5 ? first[unit] : static_cast<int>(random.next_index(3));
    }
    // The rows and the columns say whether a pair shares a group in the first and in the second labeling.
    Eigen::Matrix2d pairs = Eigen::Matrix2d::Zero();
    for (int i = 0; i < 40; ++i) {
      for (int j = 0; j < i; ++j) {
        if (std::min({first[i], first[j], second[i], second[j]}) == Partition::kNone) continue;
        ++pairs(first[i] == first[j] ? 1 : 0, second[i] == second[j] ? 1 : 0);
      }
    }
    const double expected = 2 * (pairs(0, 0) * pairs(1, 1) - pairs(0, 1) * pairs(1, 0)) /
                            (pairs.row(0).sum() * pairs.col(1).sum() + pairs.col(0).sum() * pairs.row(1).sum());
    EXPECT_NEAR(compute_adjusted_rand_index(first, second), expected, 1e-12) << seed;
  }
}

}  // namespace
}  // namespace indicarta::testing
