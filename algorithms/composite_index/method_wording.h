#pragma once

#include <string>

#include "core/composite_index/index_model.h"

/// The names and definitions of the choices of a composite index, for reports.
namespace indicarta {

/// Returns a phrase such as "z-scores".
[[nodiscard]] std::string get_scaling_phrase(IndexScaling scaling);
/// Returns a sentence that defines `scaling`.
[[nodiscard]] std::string define_scaling(IndexScaling scaling, bool has_geometric_parent);
/// Returns a phrase such as "geometric mean".
[[nodiscard]] std::string get_aggregation_phrase(IndexAggregation aggregation);
[[nodiscard]] std::string define_aggregation(IndexAggregation aggregation, bool high_is_bad);
/// Returns a phrase such as "equal weights".
[[nodiscard]] std::string get_weighting_phrase(IndexWeighting weighting);
[[nodiscard]] std::string define_weighting(IndexWeighting weighting);

}  // namespace indicarta
