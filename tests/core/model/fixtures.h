#pragma once

#include <string>

#include "core/composite_index/index_options.h"
#include "core/model/saved_model.h"

namespace indicarta::testing {

/// Returns a composite index of five variables, whose names include non-ASCII and escaped characters.
[[nodiscard]] SavedModel make_index_model(const CompositeIndexOptions& options, Index unit_count = 12);

/// Returns an SA-PCA of the variables a, b and c, with one component. Its units u0 … u11 alternate between two regimes.
[[nodiscard]] SavedModel make_sapca_model();

/// Returns make_sapca_model() with the keys of version 2: imputation from neighbors, normal scores and class breaks.
[[nodiscard]] SavedModel make_preprocessing_model();

/// Replaces the first match of the regular expression `pattern`. The test fails if that does not change `text`.
[[nodiscard]] std::string replace_first(const std::string& text, const std::string& pattern,
                                        const std::string& replacement);

}  // namespace indicarta::testing
