#include "core/sapca/search/coarsening.h"

#include <algorithm>
#include <ranges>

#include "core/clustering/hierarchical/hierarchy.h"
#include "core/sapca/moments.h"

namespace indicarta::sapca {
namespace {

/// The maximum number of doubles in the moments of all blocks, which is 32 MB.
constexpr double kMaxTotalMomentCount = 4e6;

/// With too few blocks for each group, the search has no freedom to shape the groups. The value is empirical.
constexpr int kMinBlocksPerGroup = 8;

/// Returns the edges of `graph` without their weights.
Graph drop_weights(const WeightedGraph& graph) {
  const auto targets = graph.edges | std::views::transform(&WeightedEdge::target);
  return {.row_offsets = graph.row_offsets, .column_indices = std::ranges::to<std::vector>(targets)};
}

}  // namespace

Coarsening::Coarsening(const WeightedGraph& unit_graph, int block_count, Seed seed) {
  // Evenly spaced rows are evenly spread in space if the rows follow a space-filling curve.
  const int unit_count = unit_graph.get_node_count();
  const Index shift = Random(seed, block_count).next_index(unit_count);
  std::vector<int> centers;
  centers.reserve(block_count);
  for (Index i = 0; i < block_count; ++i) centers.push_back(static_cast<int>((i * unit_count + shift) / block_count));
  blocks = partition_by_nearest_center(unit_graph, centers);
  graph = contract_graph(unit_graph, blocks);
}

Coarsening::Coarsening(const WeightedGraph& unit_graph, const RowMatrix& features, int block_count,
                       const Execution& execution) {
  const MergeTree tree =
      build_contiguous_hierarchy(features, drop_weights(unit_graph), Linkage::kWard, execution.without_progress());
  blocks = cut_tree(tree, std::max(block_count, tree.get_root_count()));
  graph = contract_graph(unit_graph, blocks);
}

std::vector<int> Coarsening::restrict_labels(std::span<const int> unit_labels) const {
  Eigen::MatrixXi votes = Eigen::MatrixXi::Zero(std::ranges::max(unit_labels) + 1, blocks.group_count);
  for (const auto [label, block] : std::views::zip(unit_labels, blocks.labels)) ++votes(label, block);
  std::vector<int> block_labels(blocks.group_count);
  for (int block = 0; block < blocks.group_count; ++block) votes.col(block).maxCoeff(&block_labels[block]);
  return block_labels;
}

std::vector<int> Coarsening::prolong_labels(std::span<const int> block_labels) const {
  const auto get_label = [&](int block) { return block_labels[block]; };
  return blocks.labels | std::views::transform(get_label) | std::ranges::to<std::vector>();
}

int clamp_block_count(double requested_count, int unit_count, Index variable_count, int group_count) {
  const double memory_limit = kMaxTotalMomentCount / static_cast<double>(get_moment_count(variable_count));
  const int limited_count = static_cast<int>(std::min(requested_count, memory_limit));
  return std::min(unit_count, std::max(limited_count, kMinBlocksPerGroup * group_count));
}

}  // namespace indicarta::sapca
