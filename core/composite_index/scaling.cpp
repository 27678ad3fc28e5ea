#include "core/composite_index/scaling.h"

#include <algorithm>
#include <cmath>

namespace indicarta {
namespace {

/// By the definition of AMPI, the reference is scaled to 100, and the range to 60.
constexpr double kAmpiCenter = 100;
constexpr double kAmpiRange = 60;
/// The constant of the English Indices of Deprivation. It gives the highest tenth of the units the scores from 50 up.
constexpr double kExponentialConstant = 23;
/// Equal sums, such as those of ranks, differ by rounding errors. This is about 4,500 times the machine epsilon.
constexpr double kAggregateTieTolerance = 1e-12;

NodeStatistics compute_moments(const VariableValues& values) {
  const double mean = compute_two_pass_mean(values);
  const double divisor = std::max(static_cast<double>(values.size() - 1), 1.0);
  return {.mean = mean,
          .sd = std::sqrt((values.array() - mean).square().sum() / divisor),
          .min = values.minCoeff(),
          .max = values.maxCoeff()};
}

/// Returns the first position from `begin` on whose element of `sorted_values` fails `predicate`. It is an exponential
/// search, so its time is logarithmic in the distance from `begin`.
Index find_partition_point(const std::vector<double>& sorted_values, Index begin, const auto& predicate) {
  const Index count = std::ssize(sorted_values);
  Index end = begin;
  for (Index step = 1; end < count && predicate(sorted_values[end]); step *= 2) {
    begin = end + 1;
    end = std::min(end + step, count);
  }
  const auto first = sorted_values.begin();
  return std::partition_point(first + begin, first + end, predicate) - first;
}

/// The positions [`begin`, `end`) of the base values that are tied with one value.
struct TieRange {
  Index begin = 0;
  Index end = 0;

  /// Finds the ties of the base value at `position`, which must not be below that of the previous call.
  void advance_to(const std::vector<double>& base_values, Index position, double tolerance) {
    const auto is_lower = [&](double other) { return other < base_values[position] - tolerance; };
    const auto is_not_higher = [&](double other) { return other <= base_values[position] + tolerance; };
    const bool is_first_tie = position == 0 || is_lower(base_values[position - 1]);
    begin = is_first_tie ? position : find_partition_point(base_values, begin, is_lower);
    end = find_partition_point(base_values, std::max(end, position + 1), is_not_higher);
  }
};

}  // namespace

double transform_value(IndexTransform transform, double value) {
  if (transform == IndexTransform::kNone) return value;
  return transform == IndexTransform::kLog ? std::log(value) : std::log1p(value);
}

Index clamp_and_transform(const IndexNode& node, Eigen::Ref<Vector> values) {
  const Index clamped_count = clamp_values(node.min_goalpost, node.max_goalpost, values);
  if (node.transform == IndexTransform::kNone) return clamped_count;
  for (double& value : values) value = transform_value(node.transform, value);
  return clamped_count;
}

NodeScaler::NodeScaler(const IndexTree& tree, int node)
    : node_(&tree.nodes[node]),
      scaling_(node_->scaling),
      is_aggregate_(!tree.is_indicator(node)),
      has_geometric_parent_(tree.has_geometric_parent(node)) {}

LinearScale NodeScaler::make_linear_scale(const NodeStatistics& statistics) const {
  const bool uses_goalposts = node_->has_both_goalposts() && scaling_ != IndexScaling::kMinMax;
  const double min = uses_goalposts ? transform_value(node_->transform, node_->min_goalpost) : statistics.min;
  const double max = uses_goalposts ? transform_value(node_->transform, node_->max_goalpost) : statistics.max;
  LinearScale scale{.origin = node_->inverted ? max : min, .span = max - min};
  if (scaling_ == IndexScaling::kNone) scale = {};
  if (scaling_ == IndexScaling::kZScore) scale = {.origin = statistics.mean, .span = statistics.sd};
  if (scaling_ == IndexScaling::kMinMax) {
    // The logarithms of a geometric mean need positive scores.
    scale.target_origin = has_geometric_parent_ ? 1 : 0;
    scale.target_span = 100 - scale.target_origin;
  }
  if (scaling_ == IndexScaling::kAmpi) {
    const bool has_reference = !std::isnan(node_->reference);
    scale.origin = has_reference ? transform_value(node_->transform, node_->reference) : statistics.mean;
    scale.target_origin = kAmpiCenter;
    scale.target_span = kAmpiRange;
  }
  // A fit rejects constant values, but a simulation may produce them. Any span then gives a constant score.
  if (scale.span == 0) scale.span = 1;
  if (node_->inverted) scale.span = -scale.span;
  return scale;
}

std::optional<LinearScale> NodeScaler::find_linear_scale() const {
  const bool is_clamped = node_->has_goalpost() || scaling_ == IndexScaling::kAmpi ||
                          (scaling_ == IndexScaling::kMinMax && has_geometric_parent_);
  if (is_clamped || is_rank_scaling(scaling_) || node_->transform != IndexTransform::kNone) return std::nullopt;
  return make_linear_scale(node_->statistics);
}

double NodeScaler::get_tie_tolerance(const NodeStatistics& statistics) const {
  return is_aggregate_ ? kAggregateTieTolerance * std::max(std::abs(statistics.min), std::abs(statistics.max)) : 0;
}

double NodeScaler::get_doubled_position(Index begin, Index end, Index count) const {
  const Index worse_count = node_->inverted ? count - end : begin;
  const Index tie_count = end - begin;
  if (scaling_ == IndexScaling::kPercentRank) return static_cast<double>(2 * worse_count);
  return static_cast<double>(2 * worse_count + tie_count + (scaling_ == IndexScaling::kExponentialRank ? 1 : 0));
}

double NodeScaler::convert_position_to_score(double doubled_position, Index count) const {
  const auto n = static_cast<double>(count);
  if (scaling_ == IndexScaling::kPercentile) return 50 * doubled_position / n;
  if (scaling_ == IndexScaling::kPercentRank) return doubled_position / (2 * std::max(n - 1, 1.0));
  return -kExponentialConstant * std::log1p(doubled_position / (2 * n) * std::expm1(-100 / kExponentialConstant));
}

Index NodeScaler::scale_sorted_values(const NodeStatistics& statistics, const ValueSorter& sorter,
                                      Eigen::Ref<Vector>& scores) const {
  const std::vector<double>& base = statistics.base_values;
  const std::vector<double>& sorted_values = sorter.get_sorted_values();
  const Index base_count = std::ssize(base);
  const double tolerance = get_tie_tolerance(statistics);
  const auto locate_base_value = [&](Index position, TieRange& ties) {
    ties.advance_to(base, position, tolerance);
    return get_doubled_position(ties.begin, ties.end, base_count);
  };
  // This is the position of the first base value that is tied with the current value, or above it.
  Index upper = 0;
  TieRange lower_ties;
  TieRange upper_ties;
  Index clamped_count = 0;
  for (Index i = 0; i < scores.size(); ++i) {
    const double value = std::clamp(sorted_values[i], base.front(), base.back());
    clamped_count += value != sorted_values[i] ? 1 : 0;
    upper = find_partition_point(base, upper, [&](double other) { return other < value - tolerance; });
    double doubled_position = locate_base_value(upper, upper_ties);
    if (base[upper] > value + tolerance) {
      const double fraction = (value - base[upper - 1]) / (base[upper] - base[upper - 1]);
      doubled_position = std::lerp(locate_base_value(upper - 1, lower_ties), doubled_position, fraction);
    }
    scores(sorter.get_order()[i]) = convert_position_to_score(doubled_position, base_count);
  }
  return clamped_count;
}

Index NodeScaler::scale_values(const NodeStatistics& statistics, const VariableValues& values,
                               Eigen::Ref<Vector> scores) const {
  if (is_rank_scaling(scaling_)) {
    ValueSorter sorter;
    sorter.sort_values(values);
    return scale_sorted_values(statistics, sorter, scores);
  }
  const LinearScale scale = make_linear_scale(statistics);
  // An Eigen expression may round its SIMD part and its scalar remainder differently, and so depend on the row index.
  for (Index i = 0; i < values.size(); ++i) scores(i) = scale.scale_value(values(i));
  if (scaling_ == IndexScaling::kAmpi) return clamp_values(kMinAmpiValue, kMaxAmpiValue, scores);
  return scaling_ == IndexScaling::kMinMax && has_geometric_parent_ ? clamp_values(1, kMissing, scores) : 0;
}

NodeStatistics NodeScaler::fit_and_scale(const VariableValues& values, const std::vector<int>& base_rows,
                                         Eigen::Ref<Vector> scores, Index* clamped_count) const {
  const Vector selected_values = values(base_rows);
  const VariableValues base = base_rows.empty() ? values : VariableValues(selected_values);
  NodeStatistics statistics = compute_moments(base);
  ValueSorter sorter;
  if (is_rank_scaling(scaling_)) {
    sorter.sort_values(base);
    statistics.base_values = sorter.get_sorted_values();
  }
  const bool is_sorted = is_rank_scaling(scaling_) && base_rows.empty();
  const Index count =
      is_sorted ? scale_sorted_values(statistics, sorter, scores) : scale_values(statistics, values, scores);
  if (clamped_count != nullptr) *clamped_count = count;
  return statistics;
}

}  // namespace indicarta
