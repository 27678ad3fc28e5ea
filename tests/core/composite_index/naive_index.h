#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "tests/core/composite_index/fixtures.h"

namespace indicarta::testing {

/// The input of an index. Every row has a scaling, and every aggregate an aggregation. The rows are in any order, and
/// the k-th indicator reads column k of `values`.
struct IndexCase {
  std::vector<IndexRow> rows;
  RowMatrix values;
  IndexUnits units;
  /// Its tree is not read.
  CompositeIndexOptions options;

  [[nodiscard]] CompositeIndexFit fit_index(const Execution& execution = {}) const {
    CompositeIndexOptions complete_options = options;
    complete_options.tree = build_index_tree(rows, {});
    return fit_composite_index(values, units, complete_options, execution);
  }
};

/// Returns each unit's competition rank within its period, by comparing all pairs.
inline std::vector<int> rank_by_counting(const Vector& index, const IndexUnits& units) {
  std::vector<int> ranks(index.size(), 1);
  std::vector<std::vector<int>> period_rows = units.period_rows;
  if (period_rows.empty()) period_rows.push_back(make_index_range(index.size()));
  for (const std::vector<int>& rows : period_rows) {
    for (const int i : rows) {
      for (const int k : rows) ranks[i] += index(k) - index(i) > 1e-12 * std::max(1.0, std::abs(index(k))) ? 1 : 0;
    }
  }
  return ranks;
}

/// A recursive reference implementation of the documented formulas. An undefined score is not finite.
class NaiveIndex {
 public:
  /// The weight of each row is multiplied by its element of `weight_factors`, unless that is empty.
  explicit NaiveIndex(const IndexCase& input, const std::vector<double>& weight_factors = {})
      : input_(input), weight_factors_(weight_factors) {
    weight_factors_.resize(input.rows.size(), 1);
  }

  [[nodiscard]] Vector compute_index() const { return compute_scores(list_children(IndexNode::kNone).front()); }

  [[nodiscard]] Vector compute_scores(int row) const {
    const IndexNode& node = input_.rows[row].node;
    Vector values = list_children(row).empty() ? compute_indicator_values(row) : aggregate_children(row);
    for (double& value : values) {
      if (value < node.min_goalpost) value = node.min_goalpost;
      if (value > node.max_goalpost) value = node.max_goalpost;
      value = apply_transform(node, value);
    }
    return values.allFinite() ? scale_values(row, values) : make_undefined_scores();
  }

 private:
  using Values = std::vector<double>;

  [[nodiscard]] Vector make_undefined_scores() const { return Vector::Constant(input_.values.rows(), kMissing); }

  [[nodiscard]] std::vector<int> list_children(int parent) const {
    std::vector<int> children = make_index_range(std::ssize(input_.rows));
    std::erase_if(children, [&](int row) { return input_.rows[row].node.parent != parent; });
    return children;
  }

  [[nodiscard]] Values sort_base_values(const Vector& values) const {
    Values base;
    for (int i = 0; i < values.size(); ++i) {
      if (input_.units.base_rows.empty() || std::ranges::contains(input_.units.base_rows, i)) base.push_back(values(i));
    }
    std::ranges::sort(base);
    return base;
  }

  static double apply_transform(const IndexNode& node, double value) {
    if (node.transform == IndexTransform::kLog) return std::log(value);
    return node.transform == IndexTransform::kLog1p ? std::log(1 + value) : value;
  }

  static double compute_mean(const Values& values) { return std::reduce(values.begin(), values.end()) / values.size(); }

  static double compute_median(Values values) {
    std::ranges::sort(values);
    return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
  }

  [[nodiscard]] double impute_value(const Vector& observed, int unit) const {
    const IndexImputation method = input_.options.imputation;
    const std::vector<int>& groups = input_.units.imputation_groups.labels;
    Values all_values;
    Values group_values;
    Values neighbor_values;
    for (int i = 0; i < observed.size(); ++i) {
      if (std::isnan(observed(i))) continue;
      all_values.push_back(observed(i));
      if (!groups.empty() && groups[i] != Partition::kNone && groups[i] == groups[unit])
        group_values.push_back(observed(i));
      if (method == IndexImputation::kNeighbors && input_.units.graph.has_link(unit, i))
        neighbor_values.push_back(observed(i));
    }
    if (!neighbor_values.empty()) return compute_mean(neighbor_values);
    if (group_values.empty()) return compute_median(all_values);
    return method == IndexImputation::kGroupMean ? compute_mean(group_values) : compute_median(group_values);
  }

  [[nodiscard]] Vector winsorize_values(Vector values) const {
    const Values base = sort_base_values(values);
    auto lower = base.begin();
    auto upper = base.end() - 1;
    for (int step = 0; step < 5; ++step) {
      const Values current = sort_base_values(values);
      const auto [skewness, kurtosis] = compute_skewness_kurtosis(Vector::Map(current.data(), std::ssize(current)));
      if (std::abs(skewness) <= 2 || kurtosis <= 3.5) break;
      values = skewness > 0 ? Vector(values.cwiseMin(*--upper)) : Vector(values.cwiseMax(*++lower));
    }
    return values;
  }

  [[nodiscard]] Vector compute_indicator_values(int row) const {
    int column = 0;
    for (int other = 0; other < row; ++other) column += list_children(other).empty() ? 1 : 0;
    Vector observed = input_.values.col(column);
    const int denominator = input_.rows[row].node.denominator_column;
    if (denominator != IndexNode::kNone) observed.array() /= input_.values.col(denominator).array();
    Vector values = observed;
    for (int i = 0; i < values.size(); ++i) {
      if (std::isnan(observed(i))) values(i) = impute_value(observed, i);
    }
    return input_.options.winsorize ? winsorize_values(values) : values;
  }

  [[nodiscard]] double get_given_weight(int row) const {
    const double weight = input_.rows[row].node.weight;
    return std::isnan(weight) ? 1 : weight;
  }

  /// An aggregate without a weighted child has weight 0.
  [[nodiscard]] double compute_weight(int row) const {
    const std::vector<int> children = list_children(row);
    const bool is_empty =
        !children.empty() && std::ranges::all_of(children, [&](int child) { return compute_weight(child) == 0; });
    return is_empty ? 0 : get_given_weight(row) * weight_factors_[row];
  }

  [[nodiscard]] Vector aggregate_children(int row) const {
    using enum IndexAggregation;
    const IndexAggregation aggregation = input_.rows[row].aggregation.value();
    double given_total = 0;
    double total = 0;
    for (const int child : list_children(row)) {
      given_total += get_given_weight(child);
      total += compute_weight(child);
    }
    Eigen::ArrayXd mean = Eigen::ArrayXd::Zero(input_.values.rows());
    Eigen::ArrayXd mean_square = mean;
    Eigen::ArrayXd product = mean + 1;
    for (const int child : list_children(row)) {
      const double share = compute_weight(child) / total;
      if (share == 0) continue;
      const Eigen::ArrayXd scores = compute_scores(child);
      if ((aggregation == kGeometric || aggregation == kAmpi) && (scores < 0).any()) return make_undefined_scores();
      mean += share * scores;
      mean_square += share * scores.square();
      for (Index i = 0; i < scores.size(); ++i) product(i) *= std::pow(scores(i), share);
    }
    if (aggregation == kGeometric) return product;
    if (aggregation == kSum) return mean * given_total;
    if (aggregation == kMean) return mean;
    const Eigen::ArrayXd penalty = (mean == 0).select(0, (mean_square - mean.square()) / mean);
    return mean + (input_.options.high_is_bad ? 1 : -1) * penalty;
  }

  /// Returns the score of `value` by its rank in the ascending `base`.
  static double score_rank(IndexScaling scaling, const Values& base, double value) {
    const double tolerance = 1e-12 * std::max(-base.front(), base.back());
    value = std::clamp(value, base.front(), base.back());
    const auto n = static_cast<double>(base.size());
    const auto count_positions = [&](double x) {
      const double below = std::ranges::count_if(base, [&](double other) { return other < x - tolerance; });
      const double tied = std::ranges::count_if(base, [&](double other) { return std::abs(other - x) <= tolerance; });
      if (scaling == IndexScaling::kPercentRank) return below / (n - 1);
      return (below + (scaling == IndexScaling::kPercentile ? tied : tied + 1) / 2) / n;
    };
    const auto upper = std::ranges::find_if(base, [&](double other) { return other >= value - tolerance; });
    double share = count_positions(*upper);
    if (*upper > value + tolerance)
      share += (count_positions(upper[-1]) - share) * (*upper - value) / (*upper - upper[-1]);
    if (scaling == IndexScaling::kExponentialRank) return -23 * std::log(1 - share * (1 - std::exp(-100.0 / 23)));
    return scaling == IndexScaling::kPercentile ? 100 * share : share;
  }

  [[nodiscard]] Vector scale_values(int row, const Vector& values) const {
    using enum IndexScaling;
    const IndexNode& node = input_.rows[row].node;
    const IndexScaling scaling = input_.rows[row].scaling.value();
    const double direction = node.inverted ? -1 : 1;
    Vector scores = direction * values;
    if (scaling == kNone) return scores;

    const Values base = sort_base_values(scores);
    const double mean = compute_mean(base);
    double variance = 0;
    for (const double value : base) variance += (value - mean) * (value - mean) / (base.size() - 1);
    const double goalpost_range = apply_transform(node, node.max_goalpost) - apply_transform(node, node.min_goalpost);
    const bool uses_goalposts = (scaling == kGoalposts || scaling == kAmpi) && !std::isnan(goalpost_range);
    const double range = uses_goalposts ? goalpost_range : base.back() - base.front();
    if (range < 1e-12) return make_undefined_scores();
    const double worst_goalpost =
        direction * apply_transform(node, node.inverted ? node.max_goalpost : node.min_goalpost);
    const double reference = std::isnan(node.reference) ? mean : direction * apply_transform(node, node.reference);
    const bool has_geometric_parent =
        node.parent != IndexNode::kNone && input_.rows[node.parent].aggregation == IndexAggregation::kGeometric;
    const auto score_value = [&](double x) {
      if (scaling == kZScore) return (x - mean) / std::sqrt(variance);
      if (scaling == kGoalposts) return (x - worst_goalpost) / range;
      if (scaling == kAmpi) return std::clamp(100 + 60 * (x - reference) / range, 40.0, 160.0);
      if (scaling != kMinMax) return score_rank(scaling, base, x);
      const double share = (x - base.front()) / range;
      return has_geometric_parent ? std::max(1 + 99 * share, 1.0) : 100 * share;
    };
    for (double& score : scores) score = score_value(score);
    return scores;
  }

  const IndexCase& input_;
  std::vector<double> weight_factors_;
};

}  // namespace indicarta::testing
