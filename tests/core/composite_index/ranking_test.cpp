#include "core/composite_index/ranking.h"

#include <algorithm>
#include <cmath>

#include <gmock/gmock.h>

#include "core/base/random.h"

namespace indicarta::testing {
namespace {

using ::testing::ElementsAre;

std::vector<int> compute_classes(const Vector& values, int class_count, const Vector& populations = {}) {
  const Ranking ranking(values);
  return ranking.assign_classes(ranking.compute_class_breaks(class_count, populations));
}

TEST(Ranking, TiesShareBestRankAndMidpointPercentile) {
  const Ranking ranking(Vector{{5, 1, 3, 3, 0}});
  EXPECT_THAT(ranking.get_ranks(), ElementsAre(1, 4, 2, 2, 5));
  EXPECT_EQ(ranking.compute_percentiles(), (Vector{{90, 30, 60, 60, 10}}));
}

TEST(Ranking, TreatsValuesWithinToleranceAsTies) {
  const Vector values{{0.1 + 0.2, 0.3, 0.3 + 1e-10, 0}};
  ASSERT_NE(values(0), values(1));
  EXPECT_THAT(Ranking(values).get_ranks(), ElementsAre(2, 2, 1, 4));
  EXPECT_THAT(compute_classes(values, 2), ElementsAre(2, 2, 2, 1));
}

TEST(Ranking, ClassBreaksAreMidpointsOfAdjacentValues) {
  EXPECT_THAT(Ranking(Vector{{1, 2, 4, 8, 16, 32}}).compute_class_breaks(3, {}), ElementsAre(3, 12));
}

TEST(Ranking, ClassesDividePopulationEqually) {
  EXPECT_THAT(compute_classes(Vector{{1, 2, 3, 4, 5}}, 2, Vector{{10, 10, 10, 10, 40}}), ElementsAre(1, 1, 1, 1, 2));
  EXPECT_THAT(compute_classes(Vector{{1, 2, 3, 4}}, 2, Vector{{0, 5, 5, 0}}), ElementsAre(1, 1, 2, 2));
}

TEST(Ranking, AssignsTiedUnitsToClassContainingTheirMidpoint) {
  for (Seed seed = 0; seed < 300; ++seed) {
    Random random(seed);
    const Index unit_count = 1 + random.next_index(40);
    const int class_count = 2 + static_cast<int>(random.next_index(12));
    const Index distinct_count = 1 + random.next_index(50);
    Vector values(unit_count);
    for (double& value : values) value = static_cast<double>(random.next_index(distinct_count));
    const bool has_populations = seed % 2 == 1;
    Vector populations = Vector::Ones(unit_count);
    if (has_populations) {
      for (double& population : populations) population = std::pow(random.next_index(5), 3);
      populations(0) += 1;  // The total must be positive.
    }

    const std::vector<int> classes = compute_classes(values, class_count, has_populations ? populations : Vector());
    for (Index i = 0; i < unit_count; ++i) {
      const double lower_population = (values.array() < values(i)).select(populations, 0).sum();
      const double tied_population = (values.array() == values(i)).select(populations, 0).sum();
      const double midpoint = lower_population + tied_population / 2;
      const int expected_class = 1 + static_cast<int>(class_count * midpoint / populations.sum());
      ASSERT_EQ(classes[i], std::min(class_count, expected_class)) << "seed " << seed;
    }
  }
}

}  // namespace
}  // namespace indicarta::testing
