#include "core/regions/corner_contacts.h"

#include <algorithm>
#include <array>

namespace indicarta::regions {
namespace {

bool has_edge(const NodeGraph& units, int unit, int other_unit) {
  return std::ranges::binary_search(units.get_edges(unit), other_unit, {}, &Edge::target);
}

bool is_corner_contact(const NodeGraph& units, const Sites& sites, int first, int second) {
  if (units.get_edges(first).size() > units.get_edges(second).size()) std::swap(first, second);
  std::array<int, 2> common_neighbors{};
  int common_count = 0;
  for (const Edge& edge : units.get_edges(first)) {
    if (!has_edge(units, second, edge.target)) continue;
    if (common_count == 2) return false;
    common_neighbors[common_count] = edge.target;
    ++common_count;
  }
  const auto [third, fourth] = common_neighbors;
  if (common_count < 2 || !has_edge(units, third, fourth)) return false;
  const auto get_length = [&](int a, int b) {
    return sites.compute_distance(sites.points[std::min(a, b)], sites.points[std::max(a, b)]);
  };
  return get_length(first, second) + get_length(third, fourth) >
         std::max(get_length(first, third) + get_length(second, fourth),
                  get_length(first, fourth) + get_length(second, third));
}

}  // namespace

void discount_corner_contacts(NodeGraph& units, const Sites& sites, const Execution& execution) {
  execution.parallel_for_blocks(units.get_node_count(), kNodesPerPoll, [&](Index begin, Index end, int /*worker*/) {
    for (auto unit = static_cast<int>(begin); unit < end; ++unit) {
      for (Index index = units.row_offsets[unit]; index < units.row_offsets[unit + 1]; ++index) {
        Edge& edge = units.edges[index];
        if (is_corner_contact(units, sites, unit, edge.target)) edge.link_count = 0;
      }
    }
  });
}

}  // namespace indicarta::regions
