#include <algorithm>
#include <ranges>

#include "core/base/text.h"
#include "core/report/charts/row_frame.h"
#include "core/report/layout.h"

namespace indicarta::report {
namespace {

/// Returns the indices of the leaves in depth-first order, in which no branches cross.
std::vector<int> compute_leaf_order(const Dendrogram& chart) {
  const auto leaf_count = static_cast<int>(chart.leaves.size());
  std::vector<bool> has_parent(leaf_count + chart.merges.size());
  for (const Dendrogram::Merge& merge : chart.merges) {
    has_parent[merge.left] = true;
    has_parent[merge.right] = true;
  }
  // The stack starts with the root of each tree.
  auto stack = make_index_range(std::ssize(has_parent));
  std::erase_if(stack, [&](int node) { return has_parent[node]; });
  std::vector<int> order;
  while (!stack.empty()) {
    const int node = stack.back();
    stack.pop_back();
    if (node < leaf_count) {
      order.push_back(node);
    } else {
      const Dendrogram::Merge& merge = chart.merges[node - leaf_count];
      stack.push_back(merge.right);
      stack.push_back(merge.left);
    }
  }
  return order;
}

std::string format_leaf_label(const Dendrogram::Leaf& leaf) {
  if (!leaf.label.empty()) return leaf.label;
  return leaf.size == 1 ? tr("1 unit") : tr("%1 units", leaf.size);
}

/// Draws a dot for each leaf and a bracket for each merge. A subtree within one group has the color of that group.
void draw_tree(const Dendrogram& chart, std::span<const int> leaf_order, const RowPage& page,
               std::vector<Mark>& marks) {
  constexpr double kLeafDiameter = 6;
  constexpr double kBranchWidth = 1.5;
  struct Node {
    Point position;
    int group = Partition::kNone;
  };
  const auto add_mark = [&](const Path& path, int group, double stroke_width) {
    const Color color = group < 0 ? kMutedColor : get_category_color(group);
    marks.push_back({.path = path, .stroke = color, .stroke_width = stroke_width});
  };

  std::vector<Node> nodes(leaf_order.size());
  for (Index row = 0; row < std::ssize(leaf_order); ++row) {
    const int leaf_index = leaf_order[row];
    const Node leaf{.position = page.convert_to_pixels(row, 0), .group = chart.leaves[leaf_index].group};
    nodes[leaf_index] = leaf;
    add_mark(Path().add_dot(leaf.position), leaf.group, kLeafDiameter);
  }
  for (const Dendrogram::Merge& merge : chart.merges) {
    const Node left = nodes[merge.left];
    const Node right = nodes[merge.right];
    const double x = page.scale.can_show(merge.height) ? page.scale.convert_to_pixel(merge.height)
                                                       : std::max(left.position.x, right.position.x);
    const int group = left.group == right.group ? left.group : Partition::kNone;
    nodes.push_back({.position = {x, (left.position.y + right.position.y) / 2}, .group = group});
    add_mark(Path().add_segment({x, left.position.y}, {x, right.position.y}), group, kBranchWidth);
    for (const Node& child : {left, right}) {
      add_mark(Path().add_segment(child.position, {x, child.position.y}), child.group, kBranchWidth);
    }
  }
}

}  // namespace

Figure lay_out_figure(const Dendrogram& chart, const SizeBudget&) {
  const std::vector<int> leaf_order = compute_leaf_order(chart);
  const auto format_label = [&](int leaf_index) { return format_leaf_label(chart.leaves[leaf_index]); };
  const auto labels = leaf_order | std::views::transform(format_label) | std::ranges::to<std::vector>();
  Vector heights(std::ssize(chart.merges));
  std::ranges::transform(chart.merges, heights.data(), &Dendrogram::Merge::height);
  const RowFrame frame{.caption = chart.caption,
                       .scale = Scale(chart.axis, heights, ZeroBaseline::kYes),
                       .labels = labels,
                       .is_paginated = false};
  return lay_out_rows(frame, std::ssize(labels), [&](const RowPage& page, std::vector<Mark>& marks) {
    draw_tree(chart, leaf_order, page, marks);
  });
}

}  // namespace indicarta::report
