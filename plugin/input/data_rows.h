#pragma once

#include <vector>

#include "algorithms/framework/run_context.h"
#include "plugin/input/loaded_table.h"
#include "plugin/input/value_codes.h"

/// Reduces the rows of a CSV file or a sheet to its data.
namespace indicarta {

/// Returns whether `value` is plausible as a year in a column header.
[[nodiscard]] bool is_year(double value);

/// Removes the blank rows of `table`, the rows of labels or units above its data, and the notes below them.
/// `numeric_indices` are the fields that must hold numbers. With `has_all_rows`, a gap in the row numbers is an empty
/// line and not a filter's. Returns whether it removed labels or notes, which it logs.
bool remove_non_data_rows(RunContext& context, LoadedTable& table, const std::vector<int>& numeric_indices,
                          const ValueCodes& codes, bool has_all_rows);

/// Gives a numeric type to each text field of a sheet that has only numbers as GDAL formats them. Codes with leading
/// zeros remain text. So do numbers such as 1.234, except in the fields `decimal_point_indices`.
void restore_numeric_types(LoadedTable& table, const std::vector<int>& decimal_point_indices);

}  // namespace indicarta
