#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "algorithms/framework/row_filter.h"
#include "core/base/matrix.h"

/// Validation of the attribute values of INPUT. An InputError names the field. Missing numbers are ignored.
namespace indicarta {

/// Returns the number in `text`, which has a decimal point or comma and no thousands separator other than spaces.
/// Returns kMissing for any other text.
[[nodiscard]] double parse_plain_number(std::string text);

/// Throws if a value of `dataset` is so large that its powers could overflow, if a variable to be fitted is constant,
/// or if any field has undeclared sentinels. Warns if NODATA has masked values of `table` that may be real.
/// docs/checks.md describes the rules for users.
void validate_numeric_fields(RunContext& context, const InputLayer& layer, const RawTable& table,
                             const Dataset& dataset, const ReadOptions& read_options, const RowFilterOptions& options);
/// Throws unless every unit has a value in `column`, and all the values are distinct.
void validate_identifiers(const CategoricalColumn& column, std::span<const std::int64_t> feature_ids);

}  // namespace indicarta
