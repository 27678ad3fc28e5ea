#pragma once

#include <set>
#include <string>
#include <string_view>

#include "algorithms/framework/algorithm.h"

/// Functions for finding the names of parameters and fields in text.
namespace indicarta::testing {

using NameSet = std::set<std::string>;

/// Returns the maximal sequences of ASCII letters, digits and underscores in `text`.
[[nodiscard]] NameSet extract_words(std::string_view text);
/// Returns those of `names` that occur in `text` as whole words, in the same letter case.
[[nodiscard]] NameSet find_names(std::string_view text, const NameSet& names);

/// Returns the names of the parameters of all algorithms, including those that the plugin adds to each.
[[nodiscard]] NameSet list_all_parameter_names();
/// Returns the names of the other algorithms' parameters that are neither parameters nor outputs of `algorithm`.
[[nodiscard]] NameSet list_foreign_parameter_names(const Algorithm& algorithm);

}  // namespace indicarta::testing
