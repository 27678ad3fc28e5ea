#pragma once

#include "core/base/execution.h"
#include "core/composite_index/composite_index.h"

/// The steps that fitting an index and applying a model share.
namespace indicarta {

/// Returns scores that have only the indicators' observed values and each row's number of missing ones. Throws
/// InputError if a denominator is 0.
[[nodiscard]] IndexScores initialize_scores(const Eigen::Ref<const RowMatrix>& values, const IndexUnits& units,
                                            const IndexTree& tree, const Execution& execution);

/// Imputes the missing `scores.values` of one indicator.
void impute_indicator(const CompositeIndexModel& model, const IndexUnits& units, int indicator, IndexScores& scores);
/// Winsorizes, clamps and transforms `scores.values` in parallel. Throws InputError if a logarithm is undefined.
void transform_indicators(const IndexTree& tree, const IndexUnits& units, IndexScores& scores,
                          const Execution& execution);

/// Returns the transformed values of `aggregate`, from the scores of its children. Throws InputError if it is undefined
/// for a row.
[[nodiscard]] Vector compute_aggregate_values(const CompositeIndexModel& model, const IndexUnits& units, int aggregate,
                                              const IndexScores& scores, const Execution& execution);

}  // namespace indicarta
