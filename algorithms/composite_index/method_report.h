#pragma once

#include <string>
#include <vector>

#include "algorithms/composite_index/index_outputs.h"
#include "core/model/saved_model.h"

/// Describes the method of a composite index, whether it was just fitted or read from a saved model.
namespace indicarta {

/// Returns a noun phrase such as "the mean of 6 indicators, as z-scores, with equal weights".
[[nodiscard]] std::string describe_index_method(const CompositeIndexModel& model);

/// Returns a section with the steps of the method, the weights and the fitted statistics. It reads the names of the
/// fields and the base period from `settings`.
[[nodiscard]] report::Section make_index_method_section(const ScoredIndex& index, const SavedIndexModel& settings);

[[nodiscard]] std::vector<std::string> get_index_citations(const CompositeIndexModel& model);

}  // namespace indicarta
