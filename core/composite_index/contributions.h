#pragma once

#include <optional>

#include "core/composite_index/composite_index.h"

namespace indicarta {

/// Splits an index into one term for each indicator.
struct Contributions {
  /// The contribution of indicator j is `slopes(j)` times its score, or the logarithm of that, plus `offsets(j)`.
  Vector slopes;
  Vector offsets;
  /// Whether the contributions sum to the logarithm of the index, as they do for geometric means.
  bool is_logarithmic = false;
  /// Whether they sum to the index without AMPI's penalties.
  bool has_penalty = false;

  /// Returns each unit's contribution of one indicator. It is missing where the logarithm of the index is undefined.
  [[nodiscard]] Vector compute_values(const IndexScores& scores, Index indicator) const;
};

/// Returns nothing unless contributions can add up: either every aggregate is an unscaled geometric mean, or none is
/// geometric and the score of each is linear in its value. The constant of a scaling is shared out by weight.
[[nodiscard]] std::optional<Contributions> find_contributions(const CompositeIndexModel& model);

}  // namespace indicarta
