#include "plugin/input/text_table.h"

#include "core/base/errors.h"
#include "plugin/common/qt_strings.h"

namespace indicarta {
namespace {

void validate_row_count(long long row_count, const std::string& name) {
  if (row_count <= kMaxTableRows) return;
  throw InputError(
      tr("%1 has %2 rows, and the limit is %3. Check that it is the right table.", name, row_count, kMaxTableRows));
}

}  // namespace

TextTable read_text_table(RunContext& context, TableSource& source, const std::string& name,
                          const std::vector<std::string>& key_columns) {
  FieldRequest request;
  for (const std::string& column : key_columns) request.names << to_qt(column);
  LoadedTable loaded;
  validate_row_count(source.get_source().featureCount(), name);
  try {
    source.request_fields(request);
    loaded = source.load_rows(context, /*numeric_fields=*/{}, ValueCodes({}, {}),
                              context.get_execution().without_progress());
  } catch (const InputError& error) {
    // The reader's messages call the table that it reads INPUT.
    throw InputError(tr("%1 cannot be read. %2", name, from_qt(QString(error.what()).replace("INPUT", to_qt(name)))));
  }
  validate_row_count(std::ssize(loaded.features), name);
  TextTable table;
  for (const QString& column : loaded.fields.names()) table.column_names.push_back(from_qt(column.trimmed()));
  for (Index row = 0; row < std::ssize(loaded.features); ++row) {
    std::vector<std::string>& cells = table.rows.emplace_back();
    for (int column = 0; column < loaded.fields.count(); ++column)
      cells.push_back(from_qt(loaded.get_text(row, column)));
    table.row_numbers.push_back(loaded.row_numbers.empty() ? row + 1 : loaded.row_numbers[row]);
  }
  return table;
}

}  // namespace indicarta
