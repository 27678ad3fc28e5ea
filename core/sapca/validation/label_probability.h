#pragma once

#include <span>

#include "core/base/execution.h"
#include "core/sapca/search/labeling.h"

namespace indicarta::sapca {

/// Returns the probability that each unit has its entry of `labels`, given the fits of `labeling` and the labels that
/// the unit's neighbors have there. The residuals are taken as normal, with one variance for all groups.
[[nodiscard]] Eigen::VectorXf compute_label_probabilities(std::span<const int> labels, const Labeling& labeling,
                                                          const Execution& execution);

}  // namespace indicarta::sapca
