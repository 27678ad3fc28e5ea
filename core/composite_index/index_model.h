#pragma once

#include <cmath>
#include <limits>
#include <string>
#include <vector>

#include "core/base/enum_names.h"
#include "core/base/matrix.h"
#include "core/composite_index/imputation.h"

/// The structure and the fitted parameters of a composite index. The base layer is the layer to which they were fitted.
namespace indicarta {

enum class IndexScaling {
  /// (x - mean) / sd.
  kZScore,
  /// 0 at the base layer's worst value and 100 at its best. In a geometric mean, the scale starts at 1.
  kMinMax,
  /// The percentage of the base layer's values that are worse, with ties counting half.
  kPercentile,
  kNone,
  /// 0 at the worse goalpost and 1 at the better.
  kGoalposts,
  /// The number of the base layer's values that are worse, divided by n - 1.
  kPercentRank,
  /// -23 ln(1 - R (1 - exp(-100 / 23))), where R is the mean ascending rank divided by n.
  kExponentialRank,
  /// 100 + 60 (x - reference) / range. The defaults of those are the base layer's mean and range.
  kAmpi,
};

[[nodiscard]] constexpr bool is_rank_scaling(IndexScaling scaling) {
  using enum IndexScaling;
  return scaling == kPercentile || scaling == kPercentRank || scaling == kExponentialRank;
}

/// The source of the weights that the specification does not give.
enum class IndexWeighting { kEqual, kPca, kCustom };

enum class IndexAggregation {
  kMean,
  kGeometric,
  /// The adjusted Mazziotta-Pareto index: the weighted mean M of a unit's scores, with the penalty S² / M for their
  /// weighted variance S².
  kAmpi,
  /// The only aggregation whose weights are not divided by their sum.
  kSum,
};

enum class IndexTransform { kNone, kLog, kLog1p };

[[nodiscard]] inline EnumNames<IndexScaling> get_scaling_names() {
  using enum IndexScaling;
  return {{"zscore", kZScore},
          {"minmax", kMinMax},
          {"percentile", kPercentile},
          {"none", kNone},
          {"goalposts", kGoalposts},
          {"percent_rank", kPercentRank},
          {"exponential_rank", kExponentialRank},
          {"ampi", kAmpi}};
}
[[nodiscard]] inline EnumNames<IndexWeighting> get_weighting_names() {
  return {{"equal", IndexWeighting::kEqual}, {"pca", IndexWeighting::kPca}, {"custom", IndexWeighting::kCustom}};
}
[[nodiscard]] inline EnumNames<IndexAggregation> get_aggregation_names() {
  using enum IndexAggregation;
  return {{"mean", kMean}, {"geometric", kGeometric}, {"ampi", kAmpi}, {"sum", kSum}};
}
[[nodiscard]] inline EnumNames<IndexTransform> get_index_transform_names() {
  return {{"none", IndexTransform::kNone}, {"log", IndexTransform::kLog}, {"log1p", IndexTransform::kLog1p}};
}
/// Returns the names of the values of CompositeIndexModel::high_is_bad.
[[nodiscard]] inline EnumNames<bool> get_polarity_names() { return {{"good", false}, {"bad", true}}; }

/// The statistics of a node's values in the base layer, after the transform and before the direction.
struct NodeStatistics {
  double mean = 0;
  double sd = 1;
  double min = 0;
  double max = 1;
  /// All the values in ascending order. It is empty unless the scaling depends on ranks.
  std::vector<double> base_values;
};

/// An indicator or an aggregate.
///
/// An indicator's value is divided by the denominator, imputed and winsorized; an aggregate's value is the aggregation
/// of its children's scores. Either is then clamped to the goalposts, transformed, and scaled in its direction, which
/// gives its score.
struct IndexNode {
  static constexpr int kNone = -1;

  /// The name of an indicator's field, or of an aggregate. An implicit root has none.
  std::string name;
  /// It may be empty.
  std::string label;
  /// What messages call the node, such as its name and its row in a table. It is not saved.
  std::string description;
  int parent = kNone;
  /// The weight relative to the siblings. Before the fit, it is missing if it is not given.
  double weight = kMissing;
  /// Whether a high value gives a low score.
  bool inverted = false;
  /// The column of the values by which an indicator is divided.
  int denominator_column = kNone;
  /// The goalposts and AMPI's reference are in the units before the transform. Each may be missing.
  double min_goalpost = kMissing;
  double max_goalpost = kMissing;
  double reference = kMissing;
  IndexTransform transform = IndexTransform::kNone;
  IndexScaling scaling = IndexScaling::kNone;
  /// An indicator does not use it.
  IndexAggregation aggregation = IndexAggregation::kMean;

  /// The median of an indicator's observed values, for imputation. It is 0 with IndexImputation::kSkip.
  double median = 0;
  /// The value to impute in each of CompositeIndexModel::imputation_groups.
  std::vector<double> group_values;
  /// An indicator's values are clamped to these winsorization limits.
  double lower_winsor_limit = -std::numeric_limits<double>::infinity();
  double upper_winsor_limit = std::numeric_limits<double>::infinity();
  NodeStatistics statistics;

  [[nodiscard]] bool has_goalpost() const { return !std::isnan(min_goalpost) || !std::isnan(max_goalpost); }
  [[nodiscard]] bool has_both_goalposts() const { return !std::isnan(min_goalpost) && !std::isnan(max_goalpost); }
  [[nodiscard]] bool has_rank_scaling() const { return is_rank_scaling(scaling); }
  /// Returns whether the scaling is undefined for constant values.
  [[nodiscard]] bool needs_spread() const {
    if (scaling == IndexScaling::kAmpi) return !has_both_goalposts();
    return scaling != IndexScaling::kNone && scaling != IndexScaling::kGoalposts;
  }
  /// Returns whether the score equals the value.
  [[nodiscard]] bool is_identity() const {
    return scaling == IndexScaling::kNone && transform == IndexTransform::kNone && !inverted && !has_goalpost();
  }
};

/// The nodes of an index. The indicators come first, and indicator j reads column j of the values. Every node precedes
/// its parent, so the root is last.
struct IndexTree {
  std::vector<IndexNode> nodes;
  int indicator_count = 0;

  [[nodiscard]] int get_node_count() const { return static_cast<int>(nodes.size()); }
  [[nodiscard]] int get_root() const { return get_node_count() - 1; }
  [[nodiscard]] bool is_indicator(int node) const { return node < indicator_count; }
  /// Returns whether there is an aggregate besides the root.
  [[nodiscard]] bool has_domains() const { return get_root() > indicator_count; }
  [[nodiscard]] bool has_geometric_parent(int node) const {
    return node != get_root() && nodes[nodes[node].parent].aggregation == IndexAggregation::kGeometric;
  }
  [[nodiscard]] bool has_aggregation(IndexAggregation aggregation) const;
  /// Returns the children of `node` in ascending order.
  [[nodiscard]] std::vector<int> list_children(int node) const;
  /// Returns each node's share of the whole index: the product of the relative weights on its path to the root. Within
  /// a sum, an aggregate that is a sum too counts with the total of its own weights.
  [[nodiscard]] Vector compute_overall_weights() const;
};

/// Maps a unit's values to its index and class. Other units affect the result only through imputation.
struct CompositeIndexModel : IndexTree {
  IndexImputation imputation = IndexImputation::kSkip;
  /// The labels of the base layer's IndexUnits::imputation_groups.
  std::vector<std::string> imputation_groups;
  /// The method that produced the weights. Scoring does not read it.
  IndexWeighting weighting = IndexWeighting::kEqual;
  /// Whether a high index is undesirable. AMPI then adds its penalty rather than subtracts it.
  bool high_is_bad = false;
  /// The breaks are non-decreasing. A unit's class is 1 + the number of breaks below its index.
  std::vector<double> class_breaks;

  [[nodiscard]] int get_class_count() const { return static_cast<int>(class_breaks.size()) + 1; }
};

}  // namespace indicarta
