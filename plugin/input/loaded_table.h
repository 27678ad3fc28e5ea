#pragma once

#include <string>
#include <vector>

#include <qgsfields.h>
#include <qgsvariantutils.h>

#include "algorithms/framework/dataset.h"
#include "core/base/text.h"
#include "plugin/common/stored_feature.h"

namespace indicarta {

/// The rows of a layer or a table file, in memory.
struct LoadedTable {
  QgsFields fields;
  std::vector<StoredFeature> features;
  /// The 1-based number of each feature's row in a CSV file or a sheet. It is empty for any other layer.
  std::vector<Index> row_numbers;
  /// Whether the table is a spreadsheet's. GDAL converts the numeric cells of a column with any text to text with a
  /// decimal point, regardless of the separator in the column's text cells.
  bool is_spreadsheet = false;
  /// The decimal mark that the layer's own settings declare.
  DecimalMark declared_decimal_mark = DecimalMark::kAuto;

  /// Returns the trimmed text of a cell, which is empty for NULL.
  [[nodiscard]] QString get_text(Index row, int field_index) const {
    const QVariant& value = features[row].attributes.at(field_index);
    return QgsVariantUtils::isNull(value) ? QString() : value.toString().trimmed();
  }
  /// Removes each row whose element of `is_removed` is set.
  void remove_rows(const std::vector<bool>& is_removed) {
    std::size_t kept_count = 0;
    for (std::size_t row = 0; row < features.size(); ++row) {
      if (is_removed[row]) continue;
      std::swap(features[kept_count], features[row]);
      if (!row_numbers.empty()) row_numbers[kept_count] = row_numbers[row];
      ++kept_count;
    }
    features.resize(kept_count);
    if (!row_numbers.empty()) row_numbers.resize(kept_count);
  }
  /// Returns "row 5" or "feature 4", for messages.
  [[nodiscard]] std::string describe_row(Index row) const {
    // An unsaved feature has a negative id, and no row.
    const bool has_row = !row_numbers.empty() && row_numbers[row] > 0;
    return has_row ? tr("row %1", row_numbers[row]) : tr("feature %1", features[row].id);
  }
};

}  // namespace indicarta
