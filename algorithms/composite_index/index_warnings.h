#pragma once

#include "algorithms/composite_index/index_outputs.h"

/// The log messages of a composite index.
namespace indicarta {

/// Logs the counts of imputed, winsorized, out-of-range and clamped values, and of the units at which AMPI is not
/// monotonic. The messages name no parameter, since they also apply to a saved model.
void log_scoring_notes(RunContext& context, const ScoredIndex& index);

/// Warns of indicators that contradict their direction, have a negligible weight or are heavy-tailed, and of empty
/// classes. The messages name parameters of `compositeindex`.
void log_fit_warnings(RunContext& context, const ScoredIndex& index, const CompositeIndexFit& fit);

/// Returns whether an indicator or an aggregate is clearly low where its siblings are high.
[[nodiscard]] bool contradicts_direction(const CompositeIndexFit& fit, int node);

}  // namespace indicarta
