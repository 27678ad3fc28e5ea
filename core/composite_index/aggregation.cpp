#include "core/composite_index/aggregation.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace indicarta {

Aggregator::Aggregator(const CompositeIndexModel& model, const Vector& weight_factors)
    : aggregates_(model.nodes.size()) {
  std::vector<double> given_totals(model.nodes.size());
  std::vector<double> scaled_totals(model.nodes.size());
  for (int index = 0; index < model.get_node_count(); ++index) {
    const IndexNode& node = model.nodes[index];
    if (!model.is_indicator(index)) {
      const double total = node.aggregation == IndexAggregation::kSum ? given_totals[index] : 1;
      const double divisor = scaled_totals[index] / total;
      for (WeightedChild& child : aggregates_[index].children) child.weight /= divisor;
      if (node.aggregation == IndexAggregation::kAmpi) aggregates_[index].penalty_sign = model.high_is_bad ? 1 : -1;
    }
    if (index == model.get_root()) break;
    given_totals[node.parent] += node.weight;
    const double weight = node.weight * (weight_factors.size() > 0 ? weight_factors(index) : 1);
    if (!(weight > 0) || (!model.is_indicator(index) && !has_children(index))) continue;
    scaled_totals[node.parent] += weight;
    aggregates_[node.parent].children.push_back({.node = index, .weight = weight});
  }
}

double Aggregator::get_weight(int parent, int child) const {
  const std::vector<WeightedChild>& children = aggregates_[parent].children;
  const auto entry = std::ranges::find(children, child, &WeightedChild::node);
  return entry != children.end() ? entry->weight : 0;
}

void Aggregator::aggregate_block(int aggregate, std::span<const double* const> terms, std::span<double> result) const {
  const auto& [children, penalty_sign] = aggregates_[aggregate];
  const Index row_count = std::ssize(result);
  double* sums = result.data();
  const double* first_terms = terms[children.front().node];
  const double first_weight = children.front().weight;
  for (Index i = 0; i < row_count; ++i) sums[i] = first_weight * first_terms[i];
  for (const auto [child, weight] : std::span(children).subspan(1)) {
    const double* child_terms = terms[child];
    for (Index i = 0; i < row_count; ++i) sums[i] += weight * child_terms[i];
  }
  if (penalty_sign == 0) return;

  std::array<double, kBlockSize> variances{};
  for (const auto [child, weight] : children) {
    const double* child_terms = terms[child];
    for (Index i = 0; i < row_count; ++i) {
      const double deviation = child_terms[i] - sums[i];
      variances[i] += weight * (deviation * deviation);
    }
  }
  // In a fit, no score is negative, so a mean of 0 has a variance of 0. A simulation may have a negative mean, whose
  // penalty is undefined and omitted.
  for (Index i = 0; i < row_count; ++i) {
    const double penalty = penalty_sign * variances[i] / sums[i];
    sums[i] += sums[i] > 0 ? penalty : 0;
  }
}

void convert_terms(bool from_logarithms, bool to_logarithms, std::span<double> values) {
  if (from_logarithms == to_logarithms) return;
  for (double& value : values) value = to_logarithms ? std::log(std::max(value, 0.0)) : std::exp(value);
}

}  // namespace indicarta
