#pragma once

#include <string>

#include "algorithms/composite_index/index_outputs.h"

/// Reports the internal consistency of a newly fitted composite index.
namespace indicarta {

/// Returns a paragraph on how well the indicators agree.
[[nodiscard]] std::string summarize_consistency(const CompositeIndexFit& fit);

/// Returns a section with the correlations, Cronbach's alpha, the KMO measure and the loadings.
[[nodiscard]] report::Section make_index_consistency_section(const ScoredIndex& index, const CompositeIndexFit& fit);

}  // namespace indicarta
