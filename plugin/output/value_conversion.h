// Changes to the values of a vector output, without which its format or its readers would misinterpret them.
#pragma once

#include <QString>
#include <string>
#include <vector>

#include "plugin/output/vector_content.h"

namespace indicarta {

/// Returns whether a spreadsheet would evaluate `text` in a CSV file. A signed number, such as -1,5, is no formula.
[[nodiscard]] bool is_csv_formula(const QString& text);

/// Replaces the placeholders that QGIS keeps in unsaved features for values that the data source will generate. A key
/// gets an unused number, and any other placeholder becomes NULL.
void assign_new_feature_ids(VectorContent& content);

/// Converts to text each integer field that has a value which the format of the GDAL driver `driver` would round.
/// Returns the names of those fields.
[[nodiscard]] std::vector<std::string> convert_large_integers(VectorContent& content, const QString& driver);

/// Puts an apostrophe before each text value that would become a formula in the format of `driver`, and returns their
/// number. If a column changes, `content` refers to a copy of the columns in `column_storage`.
[[nodiscard]] Index escape_formulas(VectorContent& content, const QString& driver, std::vector<Column>& column_storage);

}  // namespace indicarta
