#include "core/report/legend.h"

#include <gmock/gmock.h>

#include "tests/support/samples.h"

namespace indicarta {
namespace {

TEST(HexColor, HasSixLowercaseDigits) { EXPECT_EQ(format_hex_color(0x0072b2), "#0072b2"); }

TEST(QuantileLegend, ClassesHaveEqualCounts) {
  Vector values = testing::make_normal_matrix(1001, 1, /*seed=*/1);
  values(7) = kMissing;
  const Legend legend = make_quantile_legend(values, Ramp::kSequential);
  // The first count is that of the values in no class.
  std::vector<int> counts(6);
  for (const double value : values) ++counts.at(legend.find_class(value) + 1);
  EXPECT_THAT(counts, ::testing::ElementsAre(1, 200, 200, 200, 200, 200));
}

TEST(QuantileLegend, MergesClassesWithTiedBreaks) {
  const Legend legend = make_quantile_legend(Vector{{1, 1, 1, 1, 2}}, Ramp::kSequential);
  EXPECT_EQ(legend.classes.size(), 2);
  EXPECT_EQ(legend.classes.at(0).label, "1");
  EXPECT_EQ(legend.classes.at(1).label, "over 1 to 2");
  EXPECT_EQ(legend.find_class(1), 0);
  EXPECT_EQ(legend.find_class(2), 1);
}

TEST(QuantileLegend, AddsDigitsToDistinguishCloseBreaks) {
  const Legend legend = make_quantile_legend(Vector{{1.00001, 1.00002}}, Ramp::kSequential, /*class_count=*/1);
  EXPECT_EQ(legend.classes.at(0).label, "1.00001 to 1.00002");
}

}  // namespace
}  // namespace indicarta
