#include "core/model/index_validation.h"

#include <algorithm>
#include <cmath>

#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/composite_index/index_tree.h"

namespace indicarta {
namespace {

using Status = std::expected<void, std::string>;

/// The limit on the aggregates is checked first, since the other checks take quadratic time.
Status check_structure(const IndexTree& tree, Index variable_count) {
  const int aggregate_count = tree.get_node_count() - tree.indicator_count;
  if (tree.indicator_count < 1 || tree.indicator_count > variable_count || aggregate_count < 1 ||
      aggregate_count > kMaxAggregateCount) {
    return std::unexpected(tr("it has %1 indicators and %2 aggregates for %3 variables", tree.indicator_count,
                              aggregate_count, variable_count));
  }
  for (int index = 0; index < tree.get_node_count(); ++index) {
    const IndexNode& node = tree.nodes[index];
    const bool has_valid_parent = index == tree.get_root() ? node.parent == IndexNode::kNone
                                                           : node.parent > index && !tree.is_indicator(node.parent) &&
                                                                 node.parent <= tree.get_root();
    if (!has_valid_parent)
      return std::unexpected(tr("%1 does not precede its parent, or the root is not last", node.description));
    if (!tree.is_indicator(index) && tree.list_children(index).empty())
      return std::unexpected(tr("%1 has no children", node.description));
    if (node.denominator_column >= variable_count)
      return std::unexpected(tr("the denominator of %1 is no variable", node.description));
    if (!(node.weight >= 0) || !std::isfinite(node.weight))
      return std::unexpected(tr("%1 has a negative weight", node.description));
  }
  return {};
}

Status check_statistics(const IndexNode& node) {
  const NodeStatistics& statistics = node.statistics;
  const std::string& name = node.description;
  if (!std::isfinite(node.median) || !std::isfinite(statistics.mean) || !std::isfinite(statistics.sd) ||
      !std::isfinite(statistics.max - statistics.min)) {
    return std::unexpected(tr("the median, the mean, the standard deviation or the range of %1 is not finite", name));
  }
  if (node.needs_spread() && !(statistics.sd > 0 && statistics.min < statistics.max)) {
    return std::unexpected(tr("the standard deviation or the range of %1 is not positive", name));
  }
  const bool is_mean_in_range = statistics.min <= statistics.mean && statistics.mean <= statistics.max;
  // The statistics describe the values after the goalposts and the transform, which may leave the limits.
  const bool exceeds_limits = node.transform == IndexTransform::kNone && !node.has_goalpost() &&
                              (statistics.min < node.lower_winsor_limit || statistics.max > node.upper_winsor_limit);
  if (node.lower_winsor_limit > node.upper_winsor_limit || exceeds_limits ||
      (node.needs_spread() && !is_mean_in_range)) {
    return std::unexpected(
        tr("the winsorization limits, or the minimum, mean and maximum of %1 are out of order", name));
  }
  const std::vector<double>& values = statistics.base_values;
  if (node.has_rank_scaling() && (values.empty() || !std::ranges::is_sorted(values) ||
                                  values.front() != statistics.min || values.back() != statistics.max)) {
    return std::unexpected(tr("the base values of %1 are not ascending numbers from its minimum to its maximum", name));
  }
  return {};
}

}  // namespace

Status check_index_model(const CompositeIndexModel& model, Index variable_count) {
  if (Status status = check_structure(model, variable_count); !status) return status;
  for (int index = 0; index < model.get_node_count(); ++index) {
    const IndexNode& node = model.nodes[index];
    if (Status status = check_statistics(node); !status) return status;
    if (model.is_indicator(index) && node.group_values.size() != model.imputation_groups.size()) {
      return std::unexpected(tr("%1 does not have one value for each imputation group", node.description));
    }
  }
  try {
    validate_tree(model);
  } catch (const InputError& error) {
    const std::string message = error.what();
    return std::unexpected(message.substr(0, message.rfind('.')));
  }
  return {};
}

}  // namespace indicarta
