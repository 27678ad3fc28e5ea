#pragma once

#include <span>
#include <vector>

#include "core/base/enum_names.h"
#include "core/base/execution.h"
#include "core/base/matrix.h"

namespace indicarta {

/// The transformation of each variable before it is centered and scaled.
enum class Transform { kNone, kNormalScores };

[[nodiscard]] inline EnumNames<Transform> get_transform_names() {
  return {{"none", Transform::kNone}, {"normal_scores", Transform::kNormalScores}};
}

/// A non-decreasing, piecewise linear function from the values of one variable to their normal scores.
struct NormalScoreTable {
  /// The knots, in strictly ascending order. There is at least one.
  std::vector<double> values;
  /// The score of each knot.
  std::vector<double> scores;

  /// Interpolates linearly between the two knots around `value`. A `value` beyond the knots gets the score of the
  /// nearest one, so that an outlier has no more influence than the most extreme fitted value. NaN stays NaN.
  [[nodiscard]] double compute_score(double value) const;
  bool operator==(const NormalScoreTable&) const = default;
};

/// Returns the table of the normal scores Φ⁻¹((r - 1/2) / n) of the n non-missing `values`, where r is a value's rank,
/// or the mean rank of its ties. At least one value must not be missing.
///
/// Up to 10,000 distinct values, each is a knot. Of more, it keeps a few thousand, such that the interpolated score of
/// each of `values` is within 0.002 of the exact one. The result does not depend on the order of `values`.
[[nodiscard]] NormalScoreTable fit_normal_scores(const Vector& values);

/// Returns `values` with each column j converted by `tables[j]`. The result of a row does not depend on other rows.
[[nodiscard]] RowMatrix apply_normal_scores(const RowMatrix& values, std::span<const NormalScoreTable> tables,
                                            const Execution& execution = {});

}  // namespace indicarta
