#pragma once

#include <QString>
#include <vector>

namespace indicarta {

struct SqlTableName {
  /// This is empty if the name is not qualified.
  QString schema;
  QString table;
};

/// Returns the tables and views that `sql` names, in order. `sql` is a query or a filter in any common dialect. A name
/// without quotes is returned in lower case. The result may also contain a common table expression or a function.
[[nodiscard]] std::vector<SqlTableName> find_sql_tables(const QString& sql);

}  // namespace indicarta
