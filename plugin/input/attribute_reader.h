#pragma once

#include <vector>

#include "algorithms/framework/run_context.h"
#include "plugin/input/loaded_table.h"
#include "plugin/input/value_codes.h"

/// Converts attribute values to numbers or categories.
namespace indicarta {

/// Returns a row for each feature and a column for each of `field_indices`, with kMissing for missing values. Throws
/// InputError for text that is not a number, or whose meaning is ambiguous.
[[nodiscard]] RowMatrix read_numbers(RunContext& context, const LoadedTable& table,
                                     const std::vector<int>& field_indices, const ValueCodes& codes,
                                     DecimalMark decimal_mark, const Execution& execution);

/// Returns the distinct values of a field and a label for each feature. The codes of `nodata` count as missing values
/// unless `role` is kIdentifier. Throws InputError for text that could not be decoded.
[[nodiscard]] CategoricalColumn read_categories(const LoadedTable& table, int field_index, CategoricalRole role,
                                                const CodeList& nodata, const Execution& execution);

}  // namespace indicarta
