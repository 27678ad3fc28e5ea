#pragma once

#include <QString>
#include <span>
#include <vector>

#include <qgscoordinatereferencesystem.h>
#include <qgsfields.h>

#include "algorithms/framework/algorithm_result.h"
#include "plugin/common/stored_feature.h"

namespace indicarta {

/// The data of a vector output: features, and the result columns to append to their attributes.
struct VectorContent {
  /// The entry of `column_rows` for a feature that gets NULL in every column.
  static constexpr int kNoRow = -1;

  /// The writers clear each feature after use, to free its memory.
  std::vector<StoredFeature>& features;
  /// The fields that the features already have.
  QgsFields fields;
  Qgis::WkbType geometry_type = Qgis::WkbType::NoGeometry;
  QgsCoordinateReferenceSystem crs;
  std::span<const Column> columns;
  /// Feature i has its values in row `column_rows[i]` of `columns`.
  std::vector<int> column_rows;
  /// The prefix of the field names of `columns`.
  QString prefix;

  /// Returns the value of `column` for a feature. A value that is not finite means NULL.
  [[nodiscard]] double get_value(const Column& column, Index feature_index) const {
    const int row = column_rows[feature_index];
    return row == kNoRow ? kMissing : column.values(row);
  }
};

}  // namespace indicarta
