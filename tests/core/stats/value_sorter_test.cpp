#include "core/stats/value_sorter.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/base/partition.h"
#include "tests/support/samples.h"

namespace indicarta::testing {
namespace {

TEST(ValueSorter, MatchesStableSortForAnyDistribution) {
  // Each transform maps standard normal values to one distribution.
  const std::map<std::string, double (*)(double)> transforms = {
      {"normal", [](double x) { return x; }},
      {"many ties", [](double x) { return std::round(3 * x); }},
      {"wide exponent range", [](double x) { return std::exp(100 * x); }},
      {"tight cluster with outliers", [](double x) { return x > 2.5 ? 1e15 : 1 + 1e-13 * x; }},
      {"several tight clusters", [](double x) { return std::round(x) + 1e-9 * std::sin(1e4 * x); }},
      {"range that overflows", [](double x) { return std::tanh(x) * 1.7e308; }},
      {"subnormal", [](double x) { return x * 1e-320; }},
      {"constant", [](double) { return 7.0; }}};
  ValueSorter sorter;
  // The sizes lie on both sides of the thresholds for the insertion sort and for the partition into buckets.
  for (const Index size : {0, 1, 2, 24, 25, 1000, 140000}) {
    for (const auto& [name, transform] : transforms) {
      SCOPED_TRACE(name + ", size " + std::to_string(size));
      const Vector values = make_normal_matrix(size, 1, size).unaryExpr(transform);
      std::vector<int> expected_order = make_index_range(size);
      std::ranges::stable_sort(expected_order, {}, [&](int i) { return values(i); });
      sorter.sort_values(values);
      ASSERT_EQ(sorter.get_order(), expected_order);
      for (Index i = 0; i < size; ++i) ASSERT_EQ(sorter.get_sorted_values()[i], values(expected_order[i]));
    }
  }
}

}  // namespace
}  // namespace indicarta::testing
