#pragma once

#include <QSet>
#include <string>
#include <vector>

#include "algorithms/framework/run_context.h"
#include "plugin/common/stored_feature.h"

/// Identifies the rows of INPUT: by name in messages and reports, and by id in tables and files.
namespace indicarta {

class RowNames {
 public:
  RowNames() = default;
  /// Without `label_fields`, it uses the field that QGIS would choose to label the features. `period_field`
  /// may be empty; otherwise a label counts as repeated only within one of its values.
  RowNames(const std::vector<StoredFeature>& features, const QgsFields& fields,
           const std::vector<std::string>& label_fields, const std::string& period_field);

  /// Returns the values of the label fields. The feature id follows, as in "Capri (feature 12)", unless the user chose
  /// the fields and no other feature has the same values.
  [[nodiscard]] std::string get_name(const StoredFeature& feature) const;

 private:
  [[nodiscard]] QString get_label(const StoredFeature& feature) const;

  std::vector<int> field_indices_;
  bool has_chosen_fields_ = false;
  /// The labels that several features have. It is filled only if `has_chosen_fields_`.
  QSet<QString> repeated_labels_;
};

/// Returns the integer field that holds the feature ids, such as a GeoPackage's fid. If there is none, appends one with
/// the row numbers to `fields` and `features`, since no output format preserves other feature ids.
[[nodiscard]] RowIds find_or_add_row_ids(std::vector<StoredFeature>& features, QgsFields& fields);

}  // namespace indicarta
