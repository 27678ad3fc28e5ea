#include "algorithms/common/field_table.h"

#include <algorithm>

#include "core/base/errors.h"
#include "core/base/text.h"

namespace indicarta {
namespace {

constexpr std::size_t kMaxListedFields = 40;

/// Unlike std::tolower(), this does not depend on the locale.
int convert_to_ascii_lower(char character) {
  return character >= 'A' && character <= 'Z' ? character - 'A' + 'a' : character;
}

}  // namespace

bool is_same_field_name(const std::string& a, const std::string& b) {
  return std::ranges::equal(a, b, {}, convert_to_ascii_lower, convert_to_ascii_lower);
}

std::vector<std::vector<std::string>> match_rows_to_fields(const std::vector<std::string>& cells, int column_count,
                                                           const std::vector<std::string>& fields,
                                                           const std::string& parameter_name,
                                                           const std::string& fields_description) {
  std::vector<std::vector<std::string>> field_rows(fields.size());
  for (auto row = cells.begin(); row != cells.end(); row += column_count) {
    const std::string& row_name = *row;
    auto field = std::ranges::find(fields, row_name);
    if (field == fields.end()) {
      field = std::ranges::find_if(fields, [&](const std::string& name) { return is_same_field_name(name, row_name); });
    }
    if (field == fields.end()) {
      throw InputError(tr("%1 has a row for \"%2\", which is not among %3: %4. Correct that row, or delete it.",
                          parameter_name, row_name, fields_description, join_truncated(fields, kMaxListedFields)));
    }
    std::vector<std::string>& field_row = field_rows[field - fields.begin()];
    if (!field_row.empty()) throw InputError(tr("%1 has two rows for \"%2\". Delete one.", parameter_name, *field));
    field_row.assign(row + 1, row + column_count);
  }
  for (auto& field_row : field_rows) field_row.resize(column_count - 1);
  return field_rows;
}

}  // namespace indicarta
