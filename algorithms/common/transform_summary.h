#pragma once

#include <string>
#include <vector>

#include "algorithms/framework/run_context.h"

namespace indicarta {

/// Returns the paragraphs of ScaledDataset::transform_summary. With normal scores, they say that those were used.
/// Otherwise they name the strongly skewed fields and the rows that dominate the variance, if any, and advise
/// TRANSFORM. No value of `dataset` may be missing. `is_standardized` is whether `dataset.z` holds z-scores.
[[nodiscard]] std::vector<std::string> summarize_transform(const RunContext& context, const ScaledDataset& dataset,
                                                           bool is_standardized);

/// Returns a paragraph, if there is anything to say, that names each row which has most of the variance of a column of
/// `values`. It serves the methods that have no TRANSFORM. `labels` names the columns.
[[nodiscard]] std::vector<std::string> summarize_dominant_values(const RunContext& context,
                                                                 const Eigen::Ref<const Matrix>& values,
                                                                 const std::vector<std::string>& labels);

}  // namespace indicarta
