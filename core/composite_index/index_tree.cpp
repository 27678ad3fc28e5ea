#include "core/composite_index/index_tree.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "core/base/errors.h"
#include "core/base/partition.h"
#include "core/base/text.h"
#include "core/composite_index/error_code.h"
#include "core/composite_index/scaling.h"

namespace indicarta {
namespace {

using enum CompositeIndexErrorCode;

/// Returns the number of ancestors of each row.
std::vector<int> compute_depths(const std::vector<IndexRow>& rows) {
  std::vector<int> depths(rows.size());
  for (int row = 0; row < std::ssize(rows); ++row) {
    int ancestor = row;
    while (rows[ancestor].node.parent != IndexNode::kNone) {
      ancestor = rows[ancestor].node.parent;
      ++depths[row];
      // After this many steps, the path has entered its cycle.
      if (depths[row] > std::ssize(rows)) {
        throw InputError(tr("%1 is its own ancestor. Correct its parent.", rows[ancestor].node.description));
      }
    }
  }
  const auto deepest = std::ranges::max_element(depths);
  if (*deepest >= kMaxIndexDepth) {
    throw InputError(tr("%1 is at level %2 below the index, and the limit is %3.",
                        rows[deepest - depths.begin()].node.description, *deepest, kMaxIndexDepth - 1));
  }
  return depths;
}

void validate_single_root(const std::vector<IndexRow>& rows) {
  const IndexNode* root = nullptr;
  for (const IndexRow& row : rows) {
    if (row.node.parent != IndexNode::kNone) continue;
    if (root != nullptr) {
      throw InputError(tr("An index has one root, but both %1 and %2 have children and no parent. Give one a parent.",
                          root->description, row.node.description));
    }
    root = &row.node;
  }
}

/// Returns whether the score of `node` reaches an AMPI through unscaled aggregates only.
bool enters_ampi(const IndexTree& tree, int node) {
  for (int ancestor = tree.nodes[node].parent; ancestor != IndexNode::kNone; ancestor = tree.nodes[ancestor].parent) {
    if (tree.nodes[ancestor].aggregation == IndexAggregation::kAmpi) return true;
    if (!tree.nodes[ancestor].is_identity()) return false;
  }
  return false;
}

void select_ampi_scaling(IndexTree& tree, int indicator, bool is_default) {
  IndexNode& node = tree.nodes[indicator];
  if (!enters_ampi(tree, indicator)) return;
  if (node.scaling == IndexScaling::kZScore || node.scaling == IndexScaling::kMinMax)
    node.scaling = IndexScaling::kAmpi;
  if (is_default && node.has_rank_scaling()) {
    throw InputError(kAmpiWithPercentiles,
                     tr("AMPI has its own min-max scaling, and cannot use percentiles or ranks."));
  }
}

/// An aggregate of weight 0 needs a score too, so its children count equally if they all have weight 0 as well.
void equalize_unused_weights(IndexTree& tree, int aggregate) {
  const std::vector<int> children = tree.list_children(aggregate);
  const auto has_zero_weight = [&](int node) { return tree.nodes[node].weight == 0; };
  if (aggregate == tree.get_root() || !has_zero_weight(aggregate) || !std::ranges::all_of(children, has_zero_weight))
    return;
  for (const int child : children) tree.nodes[child].weight = 1;
}

void validate_goalposts(const IndexNode& node) {
  if (node.scaling == IndexScaling::kGoalposts && !node.has_both_goalposts()) {
    throw InputError(kMissingGoalposts,
                     tr("%1 is scaled by goalposts, so it needs a min and a max.", node.description));
  }
  if (node.min_goalpost >= node.max_goalpost) {
    throw InputError(
        tr("The min of %1 must be below its max; got %2 and %3. To reverse the scale, set its direction "
           "to -1.",
           node.description, node.min_goalpost, node.max_goalpost));
  }
  for (const double value : {node.min_goalpost, node.max_goalpost, node.reference}) {
    if (std::isnan(value) || std::isfinite(transform_value(node.transform, value))) continue;
    throw InputError(tr("%1 is transformed by a logarithm, which is undefined for its min, max or reference of %2.",
                        node.description, value));
  }
  if (!std::isnan(node.reference) && node.scaling != IndexScaling::kAmpi) {
    throw InputError(
        tr("%1 has a reference, which only AMPI's scaling uses. Remove it, or aggregate by ampi.", node.description));
  }
}

void validate_children(const IndexTree& tree, int aggregate) {
  const IndexNode& parent = tree.nodes[aggregate];
  double weight_sum = 0;
  for (const int child : tree.list_children(aggregate)) {
    const IndexNode& node = tree.nodes[child];
    if (node.weight < 0) {
      throw InputError(kNegativeWeight, tr("%1 has a negative weight: %2.", node.description, node.weight));
    }
    weight_sum += std::isnan(node.weight) ? 1 : node.weight;
    if (parent.aggregation == IndexAggregation::kGeometric && node.scaling == IndexScaling::kZScore) {
      throw InputError(kGeometricMeanOfZScores,
                       tr("A geometric mean needs positive values, and the z-scores of %1 are negative below the mean.",
                          node.description));
    }
  }
  if (!std::isnormal(weight_sum)) {
    throw InputError(kInvalidWeightSum, tr("The weights within %1 sum to %2, so they cannot be normalized.",
                                           parent.description, weight_sum));
  }
}

}  // namespace

bool IndexTree::has_aggregation(IndexAggregation aggregation) const {
  return std::ranges::contains(std::span(nodes).subspan(indicator_count), aggregation, &IndexNode::aggregation);
}

std::vector<int> IndexTree::list_children(int node) const {
  std::vector<int> children = make_index_range(node);
  std::erase_if(children, [&](int other) { return nodes[other].parent != node; });
  return children;
}

Vector IndexTree::compute_overall_weights() const {
  Vector child_totals = Vector::Zero(get_node_count());
  Vector weights = Vector::Ones(get_node_count());
  for (int node = 0; node < get_root(); ++node) {
    const bool is_plain_sum =
        !is_indicator(node) && nodes[node].aggregation == IndexAggregation::kSum && nodes[node].is_identity();
    weights(node) = nodes[node].weight * (is_plain_sum ? child_totals(node) : 1);
    child_totals(nodes[node].parent) += weights(node);
  }
  for (int node = get_root() - 1; node >= 0; --node) {
    weights(node) *= weights(nodes[node].parent) / child_totals(nodes[node].parent);
  }
  return weights;
}

IndexTree build_index_tree(const std::vector<IndexRow>& rows, const IndexDefaults& defaults) {
  const std::vector<int> depths = compute_depths(rows);
  validate_single_root(rows);
  std::vector<bool> has_children(rows.size());
  for (const IndexRow& row : rows) {
    if (row.node.parent != IndexNode::kNone) has_children[row.node.parent] = true;
  }
  std::vector<int> order = make_index_range(std::ssize(rows));
  std::ranges::stable_sort(order, {}, [&](int row) { return has_children[row] ? kMaxIndexDepth - depths[row] : 0; });
  std::vector<int> row_nodes(rows.size());
  for (int node = 0; node < std::ssize(order); ++node) row_nodes[order[node]] = node;

  IndexTree tree;
  for (const int row : order) {
    IndexNode& node = tree.nodes.emplace_back(rows[row].node);
    if (node.parent != IndexNode::kNone) node.parent = row_nodes[node.parent];
    node.scaling = rows[row].scaling.value_or(has_children[row] ? IndexScaling::kNone : defaults.scaling);
    if (has_children[row]) {
      node.aggregation = rows[row].aggregation.value_or(defaults.aggregation);
    } else {
      ++tree.indicator_count;
    }
  }
  for (int j = 0; j < tree.indicator_count; ++j) select_ampi_scaling(tree, j, !rows[order[j]].scaling);
  for (int node = tree.indicator_count; node < tree.get_node_count(); ++node) equalize_unused_weights(tree, node);
  validate_tree(tree);
  return tree;
}

void validate_tree(const IndexTree& tree) {
  if (const int aggregate_count = tree.get_node_count() - tree.indicator_count; aggregate_count > kMaxAggregateCount) {
    throw InputError(tr("The index has %1 aggregates, and the limit is %2.", aggregate_count, kMaxAggregateCount));
  }
  for (int node = 0; node < tree.get_node_count(); ++node) {
    validate_goalposts(tree.nodes[node]);
    if (!tree.is_indicator(node)) validate_children(tree, node);
  }
}

}  // namespace indicarta
