#include "core/gwpca/windows/far_field.h"

#include <algorithm>
#include <numeric>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/gwpca/gwpca_types.h"
#include "core/gwpca/moments.h"
#include "core/gwpca/windows/chebyshev.h"

namespace indicarta::gwpca {
namespace {

constexpr int kGridSide = FarFieldApproximation::kGridSide;
constexpr int kGridPointCount = FarFieldApproximation::kGridPointCount;
constexpr int kCheckGridSide = FarFieldApproximation::kCheckGridSide;
constexpr int kPositionCount = FarFieldApproximation::kPositionCount;
constexpr int kNoSlot = FarFieldApproximation::kNoSlot;

/// Interpolating a node with fewer units would save little, because its grid has almost as many terms.
constexpr Index kMinInterpolatedNodeSize = kGridPointCount * 3 / 2;
/// A node with a coarse proxy point holds at least n / kMaxCoarseNodesPerLevel units. That bounds the memory of the
/// proxy sums, of which each thread of the stationarity test has its own copy.
constexpr Index kMaxCoarseNodesPerLevel = 16384;

using AxisInterpolator = ChebyshevInterpolator<kGridSide>;

const AxisInterpolator& get_axis_interpolator() {
  static const AxisInterpolator interpolator;
  return interpolator;
}

AxisInterpolator::Values evaluate_axis_basis(double t) {
  AxisInterpolator::Values basis;
  get_axis_interpolator().evaluate_basis(t, basis.data());
  return basis;
}

/// Returns the minimum size of a node with `proxy_count` proxy points for which all proxy sums fit in about 160 MB, or
/// in twice the size of z if that is more. A tree has about 2 n / s nodes with at least s units.
Index get_min_node_size_for_memory(const KdTree& tree, Index variable_count, int proxy_count) {
  const double max_value_count = std::max(2e7, 2.0 * tree.size() * variable_count);
  return static_cast<Index>(2.0 * tree.size() * proxy_count * get_moment_count(variable_count) / max_value_count);
}

/// Gives a slot to each node with at least `min_node_size` units, and returns the number of slots.
int assign_slots(const KdTree& tree, Index min_node_size, std::vector<int>& slot_of_node) {
  slot_of_node.assign(tree.nodes.size(), kNoSlot);
  int slot_count = 0;
  for (Index i = 0; i < std::ssize(tree.nodes); ++i) {
    if (tree.nodes[i].size() < min_node_size) continue;
    slot_of_node[i] = slot_count;
    ++slot_count;
  }
  return slot_count;
}

/// Maps the square [-1, 1]² to a node's bounding box in the layer's coordinates.
struct InterpolationGrid {
  Box box;

  [[nodiscard]] Point map_to_box(double s, double t) const {
    return {box.low.x + box.get_width() * (s + 1) / 2, box.low.y + box.get_height() * (t + 1) / 2};
  }
  [[nodiscard]] Point get_grid_point(int index) const {
    const auto& points = get_axis_interpolator().points;
    return map_to_box(points[index % kGridSide], points[index / kGridSide]);
  }
  [[nodiscard]] Point get_check_point(int index) const {
    const int row = index / kCheckGridSide;
    return map_to_box(index % kCheckGridSide - 1, row - 1);
  }
  /// Returns the basis polynomial of each grid point, evaluated at `point`.
  [[nodiscard]] Eigen::Matrix<double, kGridSide, kGridSide> evaluate_basis(Point point) const {
    const auto evaluate_axis = [](double offset, double length) {
      return evaluate_axis_basis(length > 0 ? 2 * offset / length - 1 : 0).matrix().eval();
    };
    return evaluate_axis(point.x - box.low.x, box.get_width()) *
           evaluate_axis(point.y - box.low.y, box.get_height()).transpose();
  }
};

/// Sets the `positions` of one slot.
void set_grid_positions(const Sites& sites, const InterpolationGrid& grid, Position* positions) {
  for (int i = 0; i < kGridPointCount; ++i) positions[i] = sites.get_position(grid.get_grid_point(i));
  for (int i = 0; i < FarFieldApproximation::kCheckPointCount; ++i) {
    positions[kGridPointCount + i] = sites.get_position(grid.get_check_point(i));
  }
}

/// Sets the proxy sums of a node from those of its children, or from the units of a child that has none. This is the
/// upward pass of a fast multipole method. `grids` is indexed by slot.
void compute_grid_sums(const KdTree& tree, const RowMatrix& z, Index node_index,
                       const std::vector<InterpolationGrid>& grids, FarFieldApproximation& far_field,
                       const Execution& execution) {
  const KdTree::Node& node = tree.nodes[node_index];
  const int slot = far_field.slot_of_node[node_index];

  // Each lane accumulates one grid point, so the grid takes several batches.
  constexpr int kBatchCount = kGridPointCount / kBatchWidth;
  std::vector<MomentSums> batch_sums(kBatchCount, MomentSums(z.cols()));
  BatchVector weights(kBatchCount * kGridPointCount);
  std::array<int, kGridPointCount> source_rows{};
  const auto set_source_weights = [&](int source_index, Point point) {
    const auto basis = grids[slot].evaluate_basis(point);
    for (int b = 0; b < kBatchCount; ++b) {
      weights[b * kGridPointCount + source_index] = SimdBatch::Map(basis.data() + b * kBatchWidth);
    }
  };
  const auto add_proxy_points = [&](int child_slot) {
    std::iota(source_rows.begin(), source_rows.end(), child_slot * kGridPointCount);
    for (int i = 0; i < kGridPointCount; ++i) set_source_weights(i, grids[child_slot].get_grid_point(i));
    for (int b = 0; b < kBatchCount; ++b) {
      batch_sums[b].add_sums(far_field.proxy_sums, source_rows, &weights[b * kGridPointCount]);
    }
  };
  const auto add_units = [&](const KdTree::Node& child) {
    for (int begin = child.begin; begin < child.end; begin += kGridPointCount) {
      execution.throw_if_cancelled();
      const auto chunk = std::span(source_rows).first(std::min(kGridPointCount, child.end - begin));
      std::iota(chunk.begin(), chunk.end(), begin);
      for (const int row : chunk) set_source_weights(row - begin, tree.sites.points[row]);
      for (int b = 0; b < kBatchCount; ++b) batch_sums[b].add_units(z, chunk, &weights[b * kGridPointCount]);
    }
  };

  for (const int child_index : {node.first_child, node.first_child + 1}) {
    if (const int child_slot = far_field.slot_of_node[child_index]; child_slot != kNoSlot) {
      add_proxy_points(child_slot);
    } else {
      add_units(tree.nodes[child_index]);
    }
  }
  for (int i = 0; i < kGridPointCount; ++i) {
    for (Index j = 0; j < far_field.proxy_sums.cols(); ++j) {
      far_field.proxy_sums(slot * kGridPointCount + i, j) = batch_sums[i / kBatchWidth].sums[j][i % kBatchWidth];
    }
  }
}

/// Sets `lane_sums` to moment sums of the units of `node`, where each lane sums different units. `values` is scratch
/// space for one batch of each variable.
void sum_node_in_lanes(const KdTree::Node& node, const RowMatrix& z, std::span<const int> permutation,
                       BatchVector& values, BatchVector& lane_sums) {
  std::ranges::fill(lane_sums, SimdBatch::Zero());
  for (int begin = node.begin; begin < node.end; begin += kBatchWidth) {
    gather_rows(z, [&](int lane) { return permutation[std::min(begin + lane, node.end - 1)]; }, values.data());
    SimdBatch weights = SimdBatch::Zero();
    weights.head(std::min(kBatchWidth, node.end - begin)).setOnes();
    accumulate_moments(values.data(), z.cols(), weights, lane_sums.data());
  }
}

}  // namespace

SimdBatch estimate_interpolation_error(const SimdBatch* weights) {
  static const std::array<AxisInterpolator::Values, kCheckGridSide> check_bases = {
      evaluate_axis_basis(-1), evaluate_axis_basis(0), evaluate_axis_basis(1)};
  SimdBatch max_error = SimdBatch::Zero();
  for (int column = 0; column < kCheckGridSide; ++column) {
    // Interpolate along x in each grid row first, and then along y.
    std::array<SimdBatch, kGridSide> row_values;
    for (int j = 0; j < kGridSide; ++j) {
      SimdBatch sum = SimdBatch::Zero();
      for (int i = 0; i < kGridSide; ++i) sum += weights[j * kGridSide + i] * check_bases[column][i];
      row_values[j] = sum;
    }
    for (int row = 0; row < kCheckGridSide; ++row) {
      SimdBatch error = weights[kGridPointCount + row * kCheckGridSide + column];
      for (int j = 0; j < kGridSide; ++j) error -= row_values[j] * check_bases[row][j];
      max_error = max_error.max(error.abs());
    }
  }
  return max_error;
}

FarFieldApproximation build_interpolated_far_field(const KdTree& tree, const RowMatrix& z, const Execution& execution) {
  FarFieldApproximation far_field{.mode = WindowMode::kInterpolated};
  const Index min_node_size =
      std::max(kMinInterpolatedNodeSize, get_min_node_size_for_memory(tree, z.cols(), kGridPointCount));
  const int slot_count = assign_slots(tree, min_node_size, far_field.slot_of_node);
  const Index sum_count = get_moment_count(z.cols());
  const double bytes_per_slot = 1.0 * sizeof(double) * kGridPointCount * sum_count;
  require_memory(slot_count * bytes_per_slot, tr("Summing wide windows"), GwpcaErrorCode::kFarFieldExceedsMemory);
  far_field.positions.resize(slot_count * kPositionCount);
  far_field.proxy_sums.resize(slot_count * kGridPointCount, sum_count);

  std::vector<InterpolationGrid> grids(slot_count);
  for (Index level = std::ssize(tree.level_offsets) - 2; level >= 0; --level) {
    const int level_begin = tree.level_offsets[level];
    execution.without_progress().parallel_for(tree.level_offsets[level + 1] - level_begin, [&](Index i, int) {
      const Index node_index = level_begin + i;
      const int slot = far_field.slot_of_node[node_index];
      if (slot == kNoSlot) return;
      const KdTree::Node& node = tree.nodes[node_index];
      grids[slot].box = compute_bounds(std::span(tree.sites.points).subspan(node.begin, node.size()));
      set_grid_positions(tree.sites, grids[slot], &far_field.positions[slot * kPositionCount]);
      compute_grid_sums(tree, z, node_index, grids, far_field, execution);
    });
  }
  far_field.proxy_masses = far_field.proxy_sums.col(0);
  return far_field;
}

FarFieldApproximation build_coarse_far_field(const KdTree& tree, Index variable_count) {
  FarFieldApproximation far_field{.mode = WindowMode::kCoarse};
  const Index min_node_size = std::max({Index{kBatchWidth}, tree.size() / kMaxCoarseNodesPerLevel,
                                        get_min_node_size_for_memory(tree, variable_count, 1)});
  const int slot_count = assign_slots(tree, min_node_size, far_field.slot_of_node);
  far_field.positions.resize(slot_count);
  for (Index i = 0; i < std::ssize(tree.nodes); ++i) {
    const int slot = far_field.slot_of_node[i];
    if (slot != kNoSlot) far_field.positions[slot] = tree.nodes[i].get_center();
  }
  return far_field;
}

void compute_coarse_sums(const KdTree& tree, const FarFieldApproximation& far_field, const RowMatrix& z,
                         std::span<const int> permutation, RowMatrix& proxy_sums, const Execution& execution) {
  constexpr Index kNodesPerCancellationCheck = 256;
  const std::vector<int>& slots = far_field.slot_of_node;
  proxy_sums.resize(std::ssize(far_field.positions), get_moment_count(z.cols()));
  BatchVector values(z.cols());
  BatchVector lane_sums(proxy_sums.cols());
  for (Index i = std::ssize(tree.nodes) - 1; i >= 0; --i) {
    if (i % kNodesPerCancellationCheck == 0) execution.throw_if_cancelled();
    if (slots[i] == kNoSlot) continue;
    const KdTree::Node& node = tree.nodes[i];
    auto node_sums = proxy_sums.row(slots[i]);
    if (!node.is_leaf() && slots[node.first_child] != kNoSlot && slots[node.first_child + 1] != kNoSlot) {
      node_sums = proxy_sums.row(slots[node.first_child]) + proxy_sums.row(slots[node.first_child + 1]);
    } else {
      sum_node_in_lanes(node, z, permutation, values, lane_sums);
      for (Index j = 0; j < proxy_sums.cols(); ++j) node_sums[j] = lane_sums[j].sum();
    }
  }
}

}  // namespace indicarta::gwpca
