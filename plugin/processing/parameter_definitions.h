#pragma once

#include <memory>
#include <vector>

#include "algorithms/framework/algorithm.h"

class QgsProcessingParameterDefinition;

namespace indicarta {

inline constexpr double kDefaultSeed = 1;

/// Returns the names and indices of the choices of `parameter`, as in "queen (0), rook (1)".
[[nodiscard]] std::string format_choices(const Parameter& parameter);

/// Returns the parameters of `algorithm`, followed by those that all algorithms have, except INPUT and OUTPUT.
[[nodiscard]] std::vector<Parameter> list_all_parameters(const Algorithm& algorithm);

/// Returns the value outputs of `algorithm`, followed by those that all algorithms have.
[[nodiscard]] std::vector<OutputDescription> list_all_value_outputs(const Algorithm& algorithm);

/// Returns Processing's definition of every parameter of `algorithm` in the order of the dialog, destinations last.
[[nodiscard]] std::vector<std::unique_ptr<QgsProcessingParameterDefinition>> make_parameter_definitions(
    const Algorithm& algorithm);

}  // namespace indicarta
