#include "core/composite_index/variants.h"

#include <algorithm>
#include <span>

#include "core/composite_index/aggregation.h"
#include "core/composite_index/scaling.h"

namespace indicarta {
namespace {

/// Returns whether the meaning of the index is the same for any common scaling of its indicators.
bool is_scale_free(const IndexTree& tree) {
  if (tree.has_aggregation(IndexAggregation::kAmpi)) return false;
  // A node is rescaled if its score does not have the units of the indicators' scores.
  std::vector<bool> is_rescaled(tree.nodes.size());
  for (int index = 0; index < tree.get_node_count(); ++index) {
    const IndexNode& node = tree.nodes[index];
    if (tree.is_indicator(index)) {
      if (node.scaling == IndexScaling::kNone) return false;
      continue;
    }
    const std::vector<int> children = tree.list_children(index);
    const auto rescaled_count = std::ranges::count_if(children, [&](int child) { return is_rescaled[child]; });
    const bool is_mixed = rescaled_count > 0 && rescaled_count < std::ssize(children);
    const bool needs_units =
        node.has_goalpost() || node.transform != IndexTransform::kNone || node.scaling == IndexScaling::kAmpi;
    if (is_mixed || (needs_units && rescaled_count == 0)) return false;
    is_rescaled[index] = rescaled_count > 0 || node.scaling != IndexScaling::kNone;
  }
  return true;
}

/// Swaps the aggregations of `tree`, and returns whether any has changed.
bool swap_tree_aggregations(IndexTree& tree, const IndexScores& scores) {
  const bool can_rescale = is_scale_free(tree);
  bool has_changed = false;
  std::vector<bool> is_nonnegative(tree.nodes.size());
  for (int index = 0; index < tree.get_node_count(); ++index) {
    IndexNode& node = tree.nodes[index];
    if (tree.is_indicator(index)) {
      if (can_rescale && node.scaling == IndexScaling::kZScore) node.scaling = IndexScaling::kMinMax;
      const bool is_unscaled = node.scaling == IndexScaling::kNone;
      is_nonnegative[index] =
          is_unscaled ? scores.node_scores.col(index).minCoeff() >= 0 : node.scaling != IndexScaling::kZScore;
      continue;
    }
    const std::vector<int> children = tree.list_children(index);
    const bool has_nonnegative_children =
        std::ranges::all_of(children, [&](int child) { return is_nonnegative[child]; });
    const IndexAggregation given = node.aggregation;
    if (given == IndexAggregation::kGeometric || given == IndexAggregation::kAmpi)
      node.aggregation = IndexAggregation::kMean;
    // A geometric mean may be 0, which has no logarithm.
    const bool can_be_geometric = has_nonnegative_children && node.transform == IndexTransform::kNone;
    if (given == IndexAggregation::kMean && can_be_geometric) node.aggregation = IndexAggregation::kGeometric;
    has_changed |= node.aggregation != given && children.size() > 1;
    const bool keeps_sign = !node.inverted && node.transform != IndexTransform::kLog && has_nonnegative_children;
    is_nonnegative[index] = node.scaling == IndexScaling::kNone ? keeps_sign : node.scaling != IndexScaling::kZScore;
  }
  return has_changed;
}

}  // namespace

std::vector<IndexScaling> list_alternative_scalings(const IndexTree& tree) {
  if (!is_scale_free(tree)) return {};
  std::vector<IndexScaling> scalings = {IndexScaling::kZScore, IndexScaling::kMinMax, IndexScaling::kPercentile};
  std::erase_if(scalings, [&](IndexScaling scaling) {
    const auto has_scaling = [&](const IndexNode& node) { return node.scaling == scaling; };
    return std::ranges::all_of(std::span(tree.nodes).first(tree.indicator_count), has_scaling) ||
           (scaling == IndexScaling::kZScore && tree.has_aggregation(IndexAggregation::kGeometric));
  });
  return scalings;
}

bool has_alternative_aggregation(const IndexTree& tree, const IndexScores& scores) {
  IndexTree swapped_tree = tree;
  return swap_tree_aggregations(swapped_tree, scores);
}

IndexVariant make_variant(const CompositeIndexModel& model, const IndexScores& scores, const IndexUnits& units,
                          std::optional<IndexScaling> scaling, bool swap_aggregations, const Execution& execution) {
  IndexVariant variant{.model = model};
  IndexTree& tree = variant.model;
  for (int j = 0; scaling && j < tree.indicator_count; ++j) tree.nodes[j].scaling = *scaling;
  if (swap_aggregations) swap_tree_aggregations(tree, scores);
  if (!scaling && !swap_aggregations && !tree.has_aggregation(IndexAggregation::kGeometric)) return variant;

  variant.terms.resize(scores.values.rows(), tree.indicator_count);
  execution.parallel_for(tree.indicator_count, [&](Index task, int) {
    const int j = static_cast<int>(task);
    auto terms = variant.terms.col(j);
    tree.nodes[j].statistics = NodeScaler(tree, j).fit_and_scale(scores.values.col(j), units.base_rows, terms);
    convert_terms(/*from_logarithms=*/false, tree.has_geometric_parent(j),
                  {terms.data(), static_cast<std::size_t>(terms.size())});
  });
  return variant;
}

}  // namespace indicarta
