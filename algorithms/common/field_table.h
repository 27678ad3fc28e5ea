#pragma once

#include <string>
#include <vector>

/// Helpers for matrix parameters whose first column names a field.
namespace indicarta {

/// Compares two names, ignoring the case of ASCII letters.
[[nodiscard]] bool is_same_field_name(const std::string& a, const std::string& b);

/// Matches the rows of a matrix parameter to `fields` by their first cell. An exact match precedes a case-insensitive
/// one. `cells` is row-major, with `column_count` cells per row.
///
/// Returns, for each field, the other `column_count` - 1 cells of its row. They are empty if the field has no row.
/// Throws InputError for a row with an unknown or a repeated field. The message names `parameter_name`, and refers to
/// `fields` as `fields_description`.
[[nodiscard]] std::vector<std::vector<std::string>> match_rows_to_fields(const std::vector<std::string>& cells,
                                                                         int column_count,
                                                                         const std::vector<std::string>& fields,
                                                                         const std::string& parameter_name,
                                                                         const std::string& fields_description);

}  // namespace indicarta
