#include "core/gwpca/windows/kd_tree.h"

#include <algorithm>
#include <numbers>

namespace indicarta::gwpca {
namespace {

struct UnitSite {
  Point point;
  int unit = 0;
};

/// A total order: by the `primary` coordinate, then the `secondary` coordinate, then the unit index.
template <double Point::* primary, double Point::* secondary>
constexpr auto kSiteOrder = [](const UnitSite& left, const UnitSite& right) {
  if (left.point.*primary != right.point.*primary) return left.point.*primary < right.point.*primary;
  return std::pair(left.point.*secondary, left.unit) < std::pair(right.point.*secondary, right.unit);
};

/// Partitions `sites` along the longer side of their bounding box, so that the lowest `split_index` of them come first.
void split_along_longer_side(std::span<UnitSite> sites, Index split_index, bool is_geographic) {
  Box box;
  for (const UnitSite& site : sites) box.expand_to_include(site.point);
  // A degree of longitude shrinks with the cosine of the latitude.
  const double width_scale = is_geographic ? std::cos((box.low.y + box.high.y) * std::numbers::pi / 360) : 1;
  if (box.get_width() * width_scale >= box.get_height()) {
    std::nth_element(sites.begin(), sites.begin() + split_index, sites.end(), kSiteOrder<&Point::x, &Point::y>);
  } else {
    std::nth_element(sites.begin(), sites.begin() + split_index, sites.end(), kSiteOrder<&Point::y, &Point::x>);
  }
}

void expand_to_include(KdTree::Node& node, const Position& position) {
  for (int axis = 0; axis < 3; ++axis) {
    node.low[axis] = std::min(node.low[axis], position[axis]);
    node.high[axis] = std::max(node.high[axis], position[axis]);
  }
}

}  // namespace

QueryBatch::QueryBatch(std::span<const Position> positions, QueryKind query_kind, Index first_tree_row)
    : kind(query_kind), first_row(first_tree_row), query_count(static_cast<int>(positions.size())) {
  for (int lane = 0; lane < kBatchWidth; ++lane) {
    for (int axis = 0; axis < 3; ++axis) coordinates[axis][lane] = positions[std::min(lane, query_count - 1)][axis];
  }
}

KdTree::KdTree(const Sites& all_sites, std::span<const int> units, const Execution& execution)
    : unit_of_row(units.size()),
      sites{.points = std::vector<Point>(units.size()), .geographic = all_sites.geographic},
      positions(units.size()) {
  create_nodes();
  partition_units(all_sites, units, execution);
  compute_inner_node_bounds();
}

void KdTree::create_nodes() {
  nodes.push_back({.end = static_cast<int>(size())});
  level_offsets.push_back(0);
  while (level_offsets.back() < std::ssize(nodes)) {
    const int level_begin = level_offsets.back();
    const int level_end = static_cast<int>(nodes.size());
    level_offsets.push_back(level_end);
    for (int i = level_begin; i < level_end; ++i) {
      const Node node = nodes[i];
      if (node.size() <= kBatchWidth) continue;
      // Splitting between batches makes every leaf full, except the last.
      const int batch_count = (node.size() + kBatchWidth - 1) / kBatchWidth;
      const int split_row = node.begin + batch_count / 2 * kBatchWidth;
      nodes[i].first_child = static_cast<int>(nodes.size());
      nodes.push_back({.begin = node.begin, .end = split_row});
      nodes.push_back({.begin = split_row, .end = node.end});
    }
  }
}

void KdTree::partition_units(const Sites& all_sites, std::span<const int> units, const Execution& execution) {
  std::vector<UnitSite> unit_sites(units.size());
  std::ranges::transform(units, unit_sites.begin(), [&](int unit) { return UnitSite{all_sites.points[unit], unit}; });
  const auto partition_node = [&](Node& node) {
    const auto node_sites = std::span(unit_sites).subspan(node.begin, node.size());
    if (!node.is_leaf()) {
      split_along_longer_side(node_sites, nodes[node.first_child].size(), all_sites.geographic);
      return;
    }
    std::sort(node_sites.begin(), node_sites.end(), kSiteOrder<&Point::x, &Point::y>);
    node.low = all_sites.get_position(node_sites[0].point);
    node.high = node.low;
    for (int row = node.begin; row < node.end; ++row) {
      unit_of_row[row] = unit_sites[row].unit;
      sites.points[row] = unit_sites[row].point;
      positions[row] = all_sites.get_position(unit_sites[row].point);
      expand_to_include(node, positions[row]);
    }
  };
  constexpr Index kMaxTasksPerLevel = 64;
  for (Index level = 0; level + 1 < std::ssize(level_offsets); ++level) {
    const Index node_count = level_offsets[level + 1] - level_offsets[level];
    const Index block_size = 1 + node_count / kMaxTasksPerLevel;
    execution.without_progress().parallel_for_blocks(node_count, block_size, [&](Index begin, Index end, int) {
      for (Index i = begin; i < end; ++i) partition_node(nodes[level_offsets[level] + i]);
    });
  }
}

void KdTree::compute_inner_node_bounds() {
  for (Index i = std::ssize(nodes) - 1; i >= 0; --i) {
    Node& node = nodes[i];
    if (node.is_leaf()) continue;
    node.low = nodes[node.first_child].low;
    node.high = nodes[node.first_child].high;
    expand_to_include(node, nodes[node.first_child + 1].low);
    expand_to_include(node, nodes[node.first_child + 1].high);
  }
}

QueryBatch KdTree::get_batch(Index batch_index, QueryKind kind) const {
  const Index first_row = batch_index * kBatchWidth;
  const Index query_count = std::min<Index>(kBatchWidth, size() - first_row);
  return {std::span(positions).subspan(first_row, query_count), kind, first_row};
}

std::vector<Index> KdTree::sample_batches(Index max_batch_count) const {
  const Index stratum_count = std::min(max_batch_count, get_batch_count());
  std::vector<Index> batch_indices(stratum_count);
  for (Index i = 0; i < stratum_count; ++i) {
    const Index stratum_begin = i * get_batch_count() / stratum_count;
    const Index stratum_size = (i + 1) * get_batch_count() / stratum_count - stratum_begin;
    // The offset follows the golden-ratio sequence. A fixed offset would select the same corner of every node.
    batch_indices[i] = stratum_begin + static_cast<Index>(std::fmod(i * std::numbers::phi, 1) * stratum_size);
  }
  return batch_indices;
}

}  // namespace indicarta::gwpca
