#include "core/composite_index/contributions.h"

#include <cmath>

#include "core/composite_index/aggregation.h"
#include "core/composite_index/scaling.h"

namespace indicarta {

Vector Contributions::compute_values(const IndexScores& scores, Index indicator) const {
  Vector values = scores.node_scores.col(indicator);
  convert_terms(/*from_logarithms=*/false, is_logarithmic, {values.data(), static_cast<std::size_t>(values.size())});
  // The logarithm of a score without weight may be infinite.
  if (slopes(indicator) == 0) values.setZero();
  for (double& value : values) value = slopes(indicator) * value + offsets(indicator);
  return is_logarithmic ? Vector((scores.index.array() > 0).select(values, kMissing)) : values;
}

std::optional<Contributions> find_contributions(const CompositeIndexModel& model) {
  const bool is_logarithmic = model.has_aggregation(IndexAggregation::kGeometric);
  const Aggregator aggregator(model);
  Vector slopes = Vector::Ones(model.get_node_count());
  Vector offsets = Vector::Zero(model.get_node_count());
  for (int aggregate = model.get_root(); aggregate >= model.indicator_count; --aggregate) {
    const IndexNode& node = model.nodes[aggregate];
    const std::optional<LinearScale> scale = NodeScaler(model, aggregate).find_linear_scale();
    const bool is_plain_geometric_mean = node.aggregation == IndexAggregation::kGeometric && node.is_identity();
    if (!scale || is_logarithmic != is_plain_geometric_mean) return std::nullopt;
    const double slope = slopes(aggregate) * scale->target_span / scale->span;
    const double offset = offsets(aggregate) + slopes(aggregate) * scale->scale_value(0);
    const std::vector<int> children = model.list_children(aggregate);
    double weight_sum = 0;
    for (const int child : children) weight_sum += model.nodes[child].weight;
    for (const int child : children) {
      slopes(child) = slope * aggregator.get_weight(aggregate, child);
      offsets(child) = offset * model.nodes[child].weight / weight_sum;
    }
  }
  return Contributions{.slopes = slopes.head(model.indicator_count),
                       .offsets = offsets.head(model.indicator_count),
                       .is_logarithmic = is_logarithmic,
                       .has_penalty = model.has_aggregation(IndexAggregation::kAmpi)};
}

}  // namespace indicarta
