#include "core/sapca/search/node_set.h"

#include <algorithm>
#include <ranges>

#include "core/stats/simd_batch.h"

namespace indicarta::sapca {

NodeSet::NodeSet(const WeightedGraph& graph, const RowMatrix& z, std::vector<int> unit_counts)
    : graph_(&graph), z_(&z), unit_counts_(std::move(unit_counts)) {}

NodeSet::NodeSet(const WeightedGraph& graph, const NodeSet& units, const Partition& blocks)
    : graph_(&graph),
      z_(units.z_),
      unit_counts_(blocks.group_count),
      block_moments_(RowMatrix::Zero(blocks.group_count, get_moment_count(get_variable_count()))) {
  for (int unit = 0; unit < units.size(); ++unit) {
    const int block = blocks.labels[unit];
    units.add_to_moments(unit, 1, block_moments_.row(block));
    unit_counts_[block] += units.unit_counts_[unit];
  }
}

Matrix NodeSet::compute_costs(int begin, int end, std::span<const PcaResult> fits, int component_count) const {
  if (has_blocks()) {
    Matrix coefficients(block_moments_.cols(), std::ssize(fits));
    for (Index k = 0; k < coefficients.cols(); ++k) {
      coefficients.col(k) = compute_distance_coefficients(fits[k], component_count);
    }
    // With so few columns, a general matrix product would spend most of its time copying the moments.
    return block_moments_.middleRows(begin, end - begin).lazyProduct(coefficients);
  }
  Matrix costs = compute_subspace_distances(*z_, begin, end, fits, component_count);
  for (int unit = begin; unit < end; ++unit) {
    if (unit_counts_[unit] == 0) costs.row(unit - begin).setZero();
  }
  return costs;
}

Matrix compute_subspace_distances(const RowMatrix& z, int begin, int end, std::span<const PcaResult> fits,
                                  int component_count) {
  // The units are transposed into panels, in which each column is a SimdBatch with one unit in each lane.
  using Panel = Eigen::Array<double, kBatchWidth, Eigen::Dynamic>;
  const Index variable_count = z.cols();
  Matrix result(end - begin, std::ssize(fits));
  Panel values = Panel::Zero(kBatchWidth, variable_count);
  Panel centered(kBatchWidth, variable_count);
  const auto is_graded = fits | std::views::transform(is_graded_fit) | std::ranges::to<std::vector>();
  for (int first_unit = begin; first_unit < end; first_unit += kBatchWidth) {
    const int unit_count = std::min(kBatchWidth, end - first_unit);
    values.topRows(unit_count) = z.middleRows(first_unit, unit_count);
    for (Index k = 0; k < result.cols(); ++k) {
      SimdBatch squared_distances = SimdBatch::Zero();
      for (Index j = 0; j < variable_count; ++j) {
        centered.col(j) = values.col(j) - fits[k].mean(j);
        squared_distances += centered.col(j).square();
      }
      const auto compute_squared_scores = [&](Index component) -> SimdBatch {
        SimdBatch scores = SimdBatch::Zero();
        for (Index j = 0; j < variable_count; ++j) scores += centered.col(j) * fits[k].loadings(j, component);
        return scores.square();
      };
      if (is_graded[k]) {
        squared_distances.setZero();
        for (Index j = component_count; j < variable_count; ++j) squared_distances += compute_squared_scores(j);
      } else {
        for (Index j = 0; j < component_count; ++j) squared_distances -= compute_squared_scores(j);
      }
      // A copy of a fixed size is one store, whereas the other is a call of memmove().
      if (unit_count == kBatchWidth) {
        result.col(k).segment<kBatchWidth>(first_unit - begin) = squared_distances;
      } else {
        result.col(k).tail(unit_count) = squared_distances.head(unit_count);
      }
    }
  }
  return result;
}

}  // namespace indicarta::sapca
