#pragma once

#include <optional>

#include "core/composite_index/preprocessing.h"
#include "core/stats/value_sorter.h"

/// The steps that turn the value of a node into its score.
namespace indicarta {

/// AMPI's scores are clamped to the reference ± the range. The lower limit keeps the unit's mean M, by which the
/// penalty is divided, positive.
inline constexpr double kMinAmpiValue = 40;
inline constexpr double kMaxAmpiValue = 160;

/// Maps x to `target_origin` + `target_span` (x - `origin`) / `span`.
struct LinearScale {
  double origin = 0;
  double span = 1;
  double target_origin = 0;
  double target_span = 1;

  [[nodiscard]] double scale_value(double value) const {
    return target_origin + target_span * ((value - origin) / span);
  }
};

/// The result is not finite outside the domain of the logarithm.
[[nodiscard]] double transform_value(IndexTransform transform, double value);
/// Clamps `values` to the goalposts of `node`, and transforms them. Returns the number that were clamped.
Index clamp_and_transform(const IndexNode& node, Eigen::Ref<Vector> values);

/// Scales the transformed values of one node of a tree, in its direction.
class NodeScaler {
 public:
  /// `tree` must outlive the scaler.
  NodeScaler(const IndexTree& tree, int node);

  /// Returns the statistics of the `base_rows` of `values`, and writes the `scores` of all `values` by them. If
  /// `base_rows` is empty, all rows are the base. Sets `clamped_count` unless it is null.
  NodeStatistics fit_and_scale(const VariableValues& values, const std::vector<int>& base_rows,
                               Eigen::Ref<Vector> scores, Index* clamped_count = nullptr) const;

  /// Writes `scores`, which may be `values` itself. Returns the number of values that were clamped:
  /// - A rank is interpolated between those of the adjacent base values, and clamped outside their range.
  /// - A min-max score in a geometric mean is at least 1.
  /// - An AMPI score lies in [kMinAmpiValue, kMaxAmpiValue].
  Index scale_values(const NodeStatistics& statistics, const VariableValues& values, Eigen::Ref<Vector> scores) const;

  /// Returns the map from the value before the goalposts to the score, if it is linear for all values.
  [[nodiscard]] std::optional<LinearScale> find_linear_scale() const;

 private:
  [[nodiscard]] LinearScale make_linear_scale(const NodeStatistics& statistics) const;
  /// Returns the distance up to which two values are tied.
  [[nodiscard]] double get_tie_tolerance(const NodeStatistics& statistics) const;
  /// Returns twice the position that the scaling gives to the tied elements [`begin`, `end`) of `count` base values.
  [[nodiscard]] double get_doubled_position(Index begin, Index end, Index count) const;
  [[nodiscard]] double convert_position_to_score(double doubled_position, Index count) const;
  /// Like scale_values() for a rank scaling, with the values that `sorter` has sorted.
  Index scale_sorted_values(const NodeStatistics& statistics, const ValueSorter& sorter,
                            Eigen::Ref<Vector>& scores) const;

  const IndexNode* node_;
  IndexScaling scaling_;
  bool is_aggregate_;
  bool has_geometric_parent_;
};

}  // namespace indicarta
