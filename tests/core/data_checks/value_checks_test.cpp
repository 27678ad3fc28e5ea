#include <algorithm>
#include <functional>
#include <map>

#include <gmock/gmock.h>

#include "core/base/partition.h"
#include "core/data_checks/aggregate_rows.h"
#include "core/data_checks/sentinels.h"
#include "tests/support/samples.h"

namespace indicarta::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using Values = std::vector<double>;
using Generator = std::function<double(Random&)>;

double draw_rate(Random& random) { return std::round(150 + 30 * random.next_normal()) / 10; }
double draw_rating(Random& random) { return 1 + random.next_index(5); }
double draw_count(Random& random) { return std::round(std::exp(5 + random.next_normal())); }

Vector generate_values(const Generator& generator, Index row_count, Seed seed = 1) {
  Random random(seed);
  Vector values(row_count);
  for (double& value : values) value = generator(random);
  return values;
}

Values list_sentinels(const Vector& values) {
  return find_sentinels(values).sentinels | std::views::transform(&ValueCount::value) | std::ranges::to<std::vector>();
}

TEST(Sentinels, FindsEveryPlantedValue) {
  const std::vector<Values> code_lists = {{-99999999, -99997}, {-9, -8, -6}, {-666666666},   {-1},
                                          {97, 98, 99},        {54321},      {-9, 99, 9999}, {-4321},
                                          {-999.9, 999.9}};
  for (const Generator& generator : {Generator(draw_rate), Generator(draw_rating)}) {
    for (const Values& codes : code_lists) {
      for (const Index planted_count : {12, 120}) {
        Vector values = generate_values(generator, 200);
        for (Index i = 0; i < planted_count; ++i) values(i) = codes[i % codes.size()];
        EXPECT_EQ(list_sentinels(values), codes) << planted_count;
      }
    }
  }
}

TEST(Sentinels, FindsEightAndNineInRatings) {
  Vector values = generate_values(draw_rating, 100);
  values.head(5) << 8, 9, 9, 9, 9;
  EXPECT_THAT(list_sentinels(values), ElementsAre(8, 9));
}

TEST(Sentinels, ReportsSingleConventionalValueButNoOutlier) {
  Vector values = generate_values(draw_rate, 100);
  values.head(4) << -9999, 512, kMissing, 99999;
  EXPECT_THAT(list_sentinels(values), ElementsAre(-9999, 99999));
}

TEST(DataChecks, RarelyStopOnOrdinaryDistributions) {
  const std::map<std::string, Generator> generators = {
      {"rate", draw_rate},
      {"rating", draw_rating},
      {"count", draw_count},
      {"small count", [](Random& random) { return std::floor(-2 * std::log(1 - random.next_uniform())); }},
      {"signed rating", [](Random& random) { return draw_rating(random) - 2; }},
      {"change", [](Random& random) { return std::round(3 + 2 * random.next_normal()); }},
      {"binary", [](Random& random) { return random.next_index(2); }},
      {"zero-inflated", [](Random& random) { return random.next_index(2) * (100 + draw_rate(random)); }},
      {"log count", [](Random& random) { return std::log(random.next_index(2) * 1000 * draw_count(random) + 1); }},
      {"capped", [](Random& random) { return std::min(100.0, draw_count(random)); }},
      {"top-coded", [](Random& random) { return std::min(999.0, draw_count(random)); }},
      {"thousands", [](Random& random) { return 1000 * draw_rating(random) + (random.next_index(20) == 19 ? 1 : 0); }}};
  int stop_count = 0;
  std::string stopped_names;
  for (const auto& [name, generator] : generators) {
    for (Seed seed = 0; seed < 40; ++seed) {
      const Vector values = generate_values(generator, 5 + 5 * seed, seed);
      if (list_sentinels(values).empty() && find_aggregate_rows(values, {}).rows.empty()) continue;
      ++stop_count;
      stopped_names += name + " ";
    }
  }
  EXPECT_LE(stop_count, 1) << stopped_names;
}

TEST(Sentinels, AcceptsValueOfCapitalRegion) {
  const Values region_values = {21400, 23900, 22100, 25800, 24300, 20700, 196500};
  EXPECT_THAT(list_sentinels(generate_values([&](Random& random) { return region_values[random.next_index(7)]; }, 300)),
              IsEmpty());
}

/// A total, 3 regions, 9 districts and their members, each before the rows that it sums. Every cell is rounded.
struct Hierarchy {
  explicit Hierarchy(Index variable_count) : values(200, variable_count) {
    append_row(3);
    values.conservativeResize(row_count, variable_count);
    values = values.array().round();
  }

  RowVector append_row(int level) {
    const int row = row_count++;
    RowVector sums = RowVector::Zero(values.cols());
    if (level == 0) {
      for (double& value : sums) value = 5000 * std::exp(random.next_normal());
    } else {
      aggregate_rows.push_back(row);
      const Index member_count = level == 1 ? 3 + random.next_index(6) : 3;
      for (Index i = 0; i < member_count; ++i) sums += append_row(level - 1);
    }
    values.row(row) = sums;
    return sums;
  }

  RowMatrix values;
  std::vector<int> aggregate_rows;
  int row_count = 0;
  Random random{7};
};

TEST(AggregateRows, FindsNestedSubtotalsInAnyOrder) {
  for (const Index variable_count : {1, 3, 12}) {
    const Hierarchy table(variable_count);
    const auto find_in_order = [&](const std::vector<int>& order, const std::vector<std::vector<int>>& groupings) {
      auto rows = find_aggregate_rows(table.values(order, Eigen::placeholders::all), groupings, Execution(3)).rows;
      for (int& row : rows) row = order[row];
      std::ranges::sort(rows);
      return rows;
    };
    std::vector<int> order = make_index_range(table.row_count);
    EXPECT_EQ(find_in_order(order, {}), table.aggregate_rows);
    std::ranges::reverse(order);
    EXPECT_EQ(find_in_order(order, {}), table.aggregate_rows);
    Random(3).shuffle(order);
    EXPECT_EQ(find_in_order(order, {order}), table.aggregate_rows);
  }
}

TEST(AggregateRows, ToleratesSuppressedCells) {
  Hierarchy table(4);
  table.values(3, 0) = table.values(4, 1) = table.values(table.row_count - 1, 2) = kMissing;
  EXPECT_EQ(find_aggregate_rows(table.values, {}).rows, table.aggregate_rows);
}

TEST(AggregateRows, FindsTotalOfShuffledTableWithoutCodes) {
  const Hierarchy table(3);
  std::vector<int> order = make_index_range(table.row_count);
  Random(3).shuffle(order);
  const AggregateRows result = find_aggregate_rows(table.values(order, Eigen::placeholders::all), {});
  ASSERT_EQ(result.rows.size(), 1);
  EXPECT_EQ(order[result.rows[0]], 0);
  EXPECT_TRUE(result.has_unidentified_subtotals);
}

TEST(AggregateRows, AcceptsPercentileRanks) {
  std::vector<int> ranks = make_index_range(500);
  Random(1).shuffle(ranks);
  Vector values(500);
  for (Index i = 0; i < 500; ++i) values(i) = ranks[i] / 499.0;
  EXPECT_THAT(find_aggregate_rows(values, {}).rows, IsEmpty());
}

TEST(AggregateRows, AcceptsRatesOfRareEventsSortedByPopulation) {
  Random random(1);
  Vector rates(2000);
  for (Index i = 0; i < rates.size(); ++i) {
    const Index population = 3000 + i / 3;
    rates(i) = 1e5 * random.next_index(4) / static_cast<double>(population);
  }
  for (const double scale : {1.0, 100.0, 1e6}) {
    EXPECT_THAT(find_aggregate_rows((scale * rates).array().round() / scale, {}).rows, IsEmpty()) << scale;
  }
}

TEST(MeanRow, FindsRoundedMeans) {
  RowMatrix values = make_normal_matrix(40, 4, /*seed=*/2);
  EXPECT_EQ(find_mean_row(values), std::nullopt);
  values = (100 * values).array().round() / 100;
  values.row(39) = (100 * values.topRows(39).colwise().mean()).array().round() / 100;
  EXPECT_EQ(find_mean_row(values), 39);
}

}  // namespace
}  // namespace indicarta::testing
