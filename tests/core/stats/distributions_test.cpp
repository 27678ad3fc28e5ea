#include "core/stats/distributions.h"

#include <cmath>
#include <limits>

#include <gtest/gtest.h>

namespace indicarta {
namespace {

TEST(NormalDistribution, MatchesTabulatedQuantile) {
  EXPECT_NEAR(compute_normal_quantile(0.975), 1.959963984540054, 1e-12);
  EXPECT_NEAR(compute_normal_upper_tail(1.959963984540054), 0.025, 1e-14);
}

TEST(FDistribution, MatchesClosedFormForTwoNumeratorDegreesOfFreedom) {
  // With d denominator degrees of freedom, P(F > f) = (1 + 2f/d)^(-d/2).
  const double upper_tail = std::pow(1.6, -5);
  EXPECT_NEAR(compute_f_upper_tail(3, 2, 10), upper_tail, 1e-14);
  EXPECT_NEAR(compute_f_quantile(1 - upper_tail, 2, 10), 3, 1e-12);
}

TEST(FDistribution, UpperTailIsExactAtEndsOfSupport) {
  EXPECT_EQ(compute_f_upper_tail(0, 2, 10), 1);
  EXPECT_EQ(compute_f_upper_tail(std::numeric_limits<double>::infinity(), 2, 10), 0);
}

}  // namespace
}  // namespace indicarta
