#pragma once

#include <optional>
#include <vector>

#include "core/composite_index/index_model.h"

namespace indicarta {

/// The limits are far above the 3 to 5 levels and the few dozen aggregates of published indices.
inline constexpr int kMaxIndexDepth = 20;
inline constexpr int kMaxAggregateCount = 200;

/// A node as a user describes it. The `parent` of `node` is an index into the rows.
struct IndexRow {
  IndexNode node;
  std::optional<IndexScaling> scaling;
  std::optional<IndexAggregation> aggregation;
};

struct IndexDefaults {
  /// The scaling of indicators. An aggregate is not scaled by default.
  IndexScaling scaling = IndexScaling::kZScore;
  IndexAggregation aggregation = IndexAggregation::kMean;
};

/// Orders `rows` into a tree, and applies `defaults`. A row without children is an indicator, and the indicators keep
/// their order. An indicator's z-scores or min-max scaling become AMPI's scaling where the score enters an AMPI. If an
/// aggregate below the root and all its children have weight 0, the children get weight 1.
///
/// Throws an InputError with the description of the node unless the rows form one tree that passes validate_tree().
[[nodiscard]] IndexTree build_index_tree(const std::vector<IndexRow>& rows, const IndexDefaults& defaults);

/// Throws InputError if the settings of a node are invalid for any data. `tree` must have its documented order.
void validate_tree(const IndexTree& tree);

}  // namespace indicarta
