#pragma once

#include <span>
#include <string>
#include <vector>

#include "algorithms/framework/algorithm_result.h"
#include "core/regime_index/regime_index.h"

/// The score fields of the PCA family. Fitting a model and applying a saved one write them with the same code.
namespace indicarta {

/// Appends the fields score1, score2, … and residual from `projection`, and styles the layer by score1.
void add_global_score_fields(AlgorithmResult& result, const Projection& projection);

/// Appends the fields score1, score2, …, global1, residual, l1_* and l2_*.
///
/// `projection` is onto the components of each unit's own group in `group_fits`, and `global_scores` are the scores on
/// the first global component.
void add_group_score_fields(AlgorithmResult& result, const std::vector<std::string>& variable_names,
                            const Partition& partition, std::span<const PcaResult> group_fits,
                            const Projection& projection, const Vector& global_scores);

/// Appends the fields idx, idx_rank, idx_pct, idx_class and w_*, and styles the layer by idx, in its classes.
void add_regime_index_fields(AlgorithmResult& result, const std::vector<std::string>& variable_names,
                             const Partition& partition, const RegimeIndex& index, const IndexRanking& ranking);

}  // namespace indicarta
