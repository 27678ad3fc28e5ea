#include "core/base/rounding.h"

#include <gtest/gtest.h>

namespace indicarta::testing {
namespace {

TEST(NiceNumbers, RoundsToAdjacentNiceNumbers) {
  struct Case {
    double value;
    double lower;
    double upper;
  };
  for (const auto [value, lower, upper] : {Case{1, 1, 1},
                                           {1.5, 1, 2},
                                           {20, 20, 20},
                                           {499, 200, 500},
                                           {500, 500, 500},
                                           {0.07, 0.05, 0.1},
                                           {9999, 5e3, 1e4}}) {
    EXPECT_DOUBLE_EQ(round_down_to_nice_number(value), lower) << value;
    EXPECT_DOUBLE_EQ(round_up_to_nice_number(value), upper) << value;
  }
}

}  // namespace
}  // namespace indicarta::testing
