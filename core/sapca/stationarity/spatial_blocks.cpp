#include "core/sapca/stationarity/spatial_blocks.h"

#include <algorithm>
#include <utility>

namespace indicarta::sapca {
namespace {

struct UnitPosition {
  Position position{};
  int unit = 0;
};

int find_widest_axis(std::span<const UnitPosition> members) {
  Eigen::Array3d lower(members.front().position.data());
  Eigen::Array3d upper = lower;
  for (const UnitPosition& member : members) {
    lower = lower.min(Eigen::Array3d(member.position.data()));
    upper = upper.max(Eigen::Array3d(member.position.data()));
  }
  int axis = 0;
  (upper - lower).maxCoeff(&axis);
  return axis;
}

/// Splits `members` into `block_count` blocks, and appends them to `blocks` and their centers to `centers`.
void append_blocks(std::span<UnitPosition> members, Index block_count, SpatialBlocks& blocks,
                   std::vector<Position>& centers) {
  if (block_count == 1) {
    std::ranges::sort(members, {}, &UnitPosition::unit);
    // Offsets from the first member are summed, so that coincident members have exactly their position as the center.
    Position center = members.front().position;
    Eigen::Array3d offset_sum = Eigen::Array3d::Zero();
    for (const UnitPosition& member : members) {
      blocks.units.push_back(member.unit);
      offset_sum += Eigen::Array3d(member.position.data()) - Eigen::Array3d(center.data());
    }
    Eigen::Map<Eigen::Array3d>(center.data()) += offset_sum / static_cast<double>(members.size());
    centers.push_back(center);
    blocks.offsets.push_back(std::ssize(blocks.units));
    return;
  }
  const int axis = find_widest_axis(members);
  const Index lower_block_count = block_count / 2;
  const Index lower_unit_count = std::ssize(members) * lower_block_count / block_count;
  // The unit index breaks ties, so the split does not depend on the implementation of nth_element().
  std::ranges::nth_element(members, members.begin() + lower_unit_count, {},
                           [&](const UnitPosition& member) { return std::pair(member.position[axis], member.unit); });
  append_blocks(members.first(lower_unit_count), lower_block_count, blocks, centers);
  append_blocks(members.subspan(lower_unit_count), block_count - lower_block_count, blocks, centers);
}

Matrix compute_distance_ranks(const SpatialBlocks& blocks, std::span<const Position> centers) {
  const Index block_count = blocks.get_block_count();
  Matrix ranks(block_count, block_count);
  std::vector<std::pair<double, Index>> sorted(block_count);
  for (Index a = 0; a < block_count; ++a) {
    for (Index b = 0; b < block_count; ++b) sorted[b] = {compute_squared_chord(centers[a], centers[b]), b};
    std::ranges::sort(sorted, {}, &std::pair<double, Index>::first);
    Index visited_count = 0;
    Index closer_count = 0;
    double previous_distance = 0;
    for (const auto& [distance, b] : sorted) {
      if (distance > previous_distance) closer_count = visited_count;
      ranks(a, b) = static_cast<double>(closer_count);
      visited_count += std::ssize(blocks.get_units(b));
      previous_distance = distance;
    }
  }
  return ranks;
}

}  // namespace

SpatialBlocks build_spatial_blocks(const Sites& sites, Index min_block_size) {
  std::vector<UnitPosition> members(sites.size());
  for (int unit = 0; unit < sites.size(); ++unit) {
    members[unit] = {.position = sites.get_position(sites.points[unit]), .unit = unit};
  }
  SpatialBlocks blocks;
  std::vector<Position> centers;
  const Index block_size = std::max(min_block_size, (sites.size() + kMaxBlockCount - 1) / kMaxBlockCount);
  append_blocks(members, sites.size() / block_size, blocks, centers);
  blocks.distance_ranks = compute_distance_ranks(blocks, centers);
  return blocks;
}

}  // namespace indicarta::sapca
