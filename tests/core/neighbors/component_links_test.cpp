#include "core/neighbors/component_links.h"

#include <tuple>

#include <gmock/gmock.h>

#include "core/base/random.h"

namespace indicarta::testing {
namespace {

using UnitPairs = std::vector<std::pair<int, int>>;

/// Kruskal's algorithm on all pairs of units.
UnitPairs find_links_by_brute_force(const Sites& sites, std::vector<int> labels) {
  std::vector<std::tuple<double, int, int>> candidates;
  for (int a = 0; a < sites.size(); ++a) {
    for (int b = a + 1; b < sites.size(); ++b) {
      candidates.emplace_back(
          compute_squared_chord(sites.get_position(sites.points[a]), sites.get_position(sites.points[b])), a, b);
    }
  }
  std::ranges::sort(candidates);
  UnitPairs links;
  for (const auto& [squared_chord, a, b] : candidates) {
    if (labels[a] == labels[b]) continue;
    links.emplace_back(a, b);
    std::ranges::replace(labels, int{labels[a]}, int{labels[b]});
  }
  return links;
}

TEST(ComponentLinks, EqualKruskalWithTiesAndCoincidentSites) {
  Random random(1);
  for (const int grid_size : {1, 5, 30, 100000}) {
    for (const int component_count : {1, 2, 9, 400}) {
      const bool geographic = grid_size == 100000 && component_count != 2;
      const double spacing = geographic ? 1.0 / grid_size : 1;
      Sites sites{.geographic = geographic};
      Partition components{.group_count = component_count};
      for (int unit = 0; unit < 150; ++unit) {
        const double x = spacing * random.next_index(grid_size);
        const double y = spacing * random.next_index(grid_size);
        sites.points.push_back({360 * x - 180, 180 * y - 90});
        components.labels.push_back(static_cast<int>(random.next_index(component_count)));
      }
      EXPECT_EQ(find_component_links(sites, components, Execution(2)),
                find_links_by_brute_force(sites, components.labels))
          << grid_size << " " << component_count;
    }
  }
}

TEST(ComponentLinks, JoinTwoDistantGridsAtTheirFirstClosestPair) {
  constexpr int kSide = 100;
  Sites sites;
  Partition components{.group_count = 2};
  for (int unit = 0; unit < 2 * kSide * kSide; ++unit) {
    const int label = unit / (kSide * kSide);
    const int row = unit / kSide % kSide;
    sites.points.push_back({1e5 * label + unit % kSide, 1.0 * row});
    components.labels.push_back(label);
  }
  EXPECT_EQ(find_component_links(sites, components), (UnitPairs{{kSide - 1, kSide * kSide}}));
}

}  // namespace
}  // namespace indicarta::testing
