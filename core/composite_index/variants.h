#pragma once

#include <optional>
#include <vector>

#include "core/base/execution.h"
#include "core/composite_index/composite_index.h"

namespace indicarta {

/// The index with another scaling of its indicators, or other aggregations.
struct IndexVariant {
  CompositeIndexModel model;
  /// One column for each indicator, as Aggregator takes them. It is empty if they equal the fitted scores.
  Matrix terms;
};

/// Returns the scalings that may replace those of all indicators of `tree`: z-scores, min-max and percentiles, less
/// the one that they all have. There are none where the weights or a later step depend on the units of the scores.
[[nodiscard]] std::vector<IndexScaling> list_alternative_scalings(const IndexTree& tree);

/// Returns whether make_variant() can change an aggregation of `tree`, whose indicators have `scores`.
[[nodiscard]] bool has_alternative_aggregation(const IndexTree& tree, const IndexScores& scores);

/// Returns the variant of `model` in which all indicators have `scaling`, if that is given. With `swap_aggregations`,
/// AMPI and geometric means become means, and means of scores that cannot be negative become geometric. Z-scores of
/// indicators are then replaced by min-max scaling, since they have no geometric mean.
[[nodiscard]] IndexVariant make_variant(const CompositeIndexModel& model, const IndexScores& scores,
                                        const IndexUnits& units, std::optional<IndexScaling> scaling,
                                        bool swap_aggregations, const Execution& execution);

}  // namespace indicarta
