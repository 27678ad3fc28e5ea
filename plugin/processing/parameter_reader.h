#pragma once

#include <QVariant>

#include "algorithms/framework/algorithm.h"
#include "plugin/common/field_lookup.h"

class QgsFeatureSource;
class QgsProcessingContext;
class QgsProcessingParameterDefinition;

namespace indicarta {

/// Returns the field names that `parameters` give for the field parameters among `declarations`.
[[nodiscard]] FieldRequest read_field_request(const std::vector<Parameter>& declarations, const QVariantMap& parameters,
                                              const QgsProcessingContext& context);

/// Converts the user's `value` for `parameter`, and returns the default if it is unset. `input` is required for field
/// and extent parameters, and may be null otherwise.
///
/// Throws InputError for any value that is malformed or out of range. Processing's own conversions are too lenient:
/// they read "no" as true, and substitute the default for a number that they cannot parse.
[[nodiscard]] ParameterValue read_parameter_value(const Parameter& parameter,
                                                  const QgsProcessingParameterDefinition& definition, QVariant value,
                                                  const QgsFeatureSource* input, QgsProcessingContext& context);

}  // namespace indicarta
