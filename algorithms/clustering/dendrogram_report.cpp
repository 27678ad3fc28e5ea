#include "algorithms/clustering/dendrogram_report.h"

#include <set>

#include "algorithms/common/unit_ids.h"
#include "core/base/text.h"

namespace indicarta {
namespace {

/// Merges are added to the chart until it has this many leaves, beyond which their labels are not legible.
constexpr Index kMaxLeafCount = 48;

/// The part of a tree that is drawn.
struct TruncatedDendrogram {
  /// The merges that create this node and all higher nodes are drawn.
  int first_drawn_node = 0;
  /// The lower nodes that are drawn as leaves: the children of drawn merges, and roots.
  std::set<int> leaves;
  /// The number of trees of the forest that are not drawn at all.
  Index omitted_tree_count = 0;
};

TruncatedDendrogram truncate_dendrogram(const MergeTree& tree) {
  TruncatedDendrogram truncated{.first_drawn_node = tree.get_node_count()};
  while (truncated.first_drawn_node > tree.unit_count && std::ssize(truncated.leaves) < kMaxLeafCount) {
    --truncated.first_drawn_node;
    const auto& merge = tree.get_merge(truncated.first_drawn_node);
    truncated.leaves.erase(truncated.first_drawn_node);
    truncated.leaves.insert({merge.left, merge.right});
  }
  // The root of a tree without a drawn merge becomes an unconnected leaf, up to the same limit.
  std::vector<bool> has_parent(tree.get_node_count());
  for (const auto& merge : tree.merges) {
    has_parent[merge.left] = true;
    has_parent[merge.right] = true;
  }
  for (int node = truncated.first_drawn_node - 1; node >= 0; --node) {
    if (has_parent[node]) continue;
    if (std::ssize(truncated.leaves) < kMaxLeafCount) {
      truncated.leaves.insert(node);
    } else {
      ++truncated.omitted_tree_count;
    }
  }
  return truncated;
}

/// Returns a height above every merge before the cut and below every merge after it, if there is one.
std::optional<double> find_cut_height(const MergeTree& tree, int cluster_count) {
  const auto merges_before = std::span(tree.merges).first(tree.unit_count - cluster_count);
  const auto merges_after = std::span(tree.merges).subspan(merges_before.size());
  if (merges_after.empty()) return std::nullopt;
  const double lower =
      merges_before.empty() ? 0 : std::ranges::max(merges_before, {}, &MergeTree::Merge::height).height;
  const double upper = std::ranges::min(merges_after, {}, &MergeTree::Merge::height).height;
  return lower < upper ? std::optional((lower + upper) / 2) : std::nullopt;
}

/// Returns the chart's leaf for `node`. It has a cluster's color if the cut does not split it, and a unit's name if it
/// is a single unit.
report::Dendrogram::Leaf make_chart_leaf(const RunContext& context, const MergeTree& tree, const Partition& partition,
                                         int node) {
  int first_unit = node;
  while (!tree.is_leaf(first_unit)) first_unit = tree.get_merge(first_unit).left;
  const bool is_within_cluster = node < 2 * tree.unit_count - partition.group_count;
  return {.size = tree.get_cluster_size(node),
          .group = is_within_cluster ? partition.labels[first_unit] : Partition::kNone,
          .label = tree.is_leaf(node) ? context.get_unit_name(node) : ""};
}

std::string make_caption(const MergeTree& tree, const TruncatedDendrogram& truncated, bool has_unmarked_cut) {
  std::string caption = truncated.first_drawn_node == tree.unit_count
                            ? tr("The whole tree.")
                            : tr("The last %1 of the %2 merges. A number is the count of units in that branch.",
                                 tree.get_node_count() - truncated.first_drawn_node, tree.merges.size());
  caption += " " + tr("Long branches indicate distinct clusters.");
  if (has_unmarked_cut) {
    caption += " " + tr("The cut follows the order of the merges. It has no single height, because later merges are "
                        "not all higher than earlier ones.");
  }
  if (tree.get_root_count() > 1) {
    caption += " " + tr("Each of the %1 disconnected parts has its own tree.", tree.get_root_count());
  }
  if (truncated.omitted_tree_count > 0) caption += " " + tr("%1 of them are not drawn.", truncated.omitted_tree_count);
  return caption;
}

}  // namespace

Table make_tree_table(RunContext& context, const ScaledDataset& dataset, const MergeTree& tree) {
  // The table numbers the leaves by feature id, and keeps the numbers of the other nodes.
  const auto layer_order = get_layer_order(dataset);
  auto output_nodes = make_index_range(tree.get_node_count());
  for (int rank = 0; rank < tree.unit_count; ++rank) output_nodes[layer_order[rank]] = rank;
  const std::vector<std::string> ids = get_unit_ids(context, dataset, /*id_field=*/"");
  const auto get_feature_id = [&](int node) {
    return tree.is_leaf(node) ? static_cast<double>(std::stoll(ids[node])) : kMissing;
  };

  RowMatrix rows(tree.merges.size(), 7);
  for (Index i = 0; i < rows.rows(); ++i) {
    auto [left, right, height, size] = tree.merges[i];
    if (output_nodes[left] > output_nodes[right]) std::swap(left, right);
    rows.row(i) << output_nodes[left], output_nodes[right], height, size, static_cast<double>(tree.unit_count + i),
        get_feature_id(left), get_feature_id(right);
  }
  using enum ColumnType;
  return {.columns = {{"left", rows.col(0), kInteger},
                      {"right", rows.col(1), kInteger},
                      {"height", rows.col(2)},
                      {"size", rows.col(3), kInteger},
                      {"node", rows.col(4), kInteger},
                      {"left_fid", rows.col(5), kInteger},
                      {"right_fid", rows.col(6), kInteger}}};
}

report::Section make_dendrogram_section(const RunContext& context, const MergeTree& tree, const Partition& partition) {
  const TruncatedDendrogram truncated = truncate_dendrogram(tree);
  report::Dendrogram chart{.axis = {.title = tr("Height")}};
  // This maps each drawn node of `tree` to its node in `chart`.
  std::map<int, int> chart_nodes;
  for (const int node : truncated.leaves) {
    chart_nodes[node] = static_cast<int>(chart.leaves.size());
    chart.leaves.push_back(make_chart_leaf(context, tree, partition, node));
  }
  for (int node = truncated.first_drawn_node; node < tree.get_node_count(); ++node) {
    const auto& merge = tree.get_merge(node);
    chart_nodes[node] = static_cast<int>(chart.leaves.size() + chart.merges.size());
    chart.merges.push_back({chart_nodes.at(merge.left), chart_nodes.at(merge.right), merge.height});
  }

  const auto cut_height = find_cut_height(tree, partition.group_count);
  if (cut_height)
    chart.axis.marker = {.value = *cut_height, .label = tr("Cut: %1 {1|cluster|clusters}", partition.group_count)};
  const bool has_unmarked_cut = !cut_height && partition.group_count > tree.get_root_count();
  chart.caption = make_caption(tree, truncated, has_unmarked_cut);
  return {.title = tr("Dendrogram"), .blocks = {std::move(chart)}};
}

}  // namespace indicarta
