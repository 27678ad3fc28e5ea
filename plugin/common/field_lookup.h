#pragma once

#include <QStringList>
#include <cstddef>
#include <vector>

class QgsFields;

namespace indicarta {

/// Returns the index of the field `name`. Without an exact match, letter case, spacing and the Unicode
/// normalization form are ignored. Throws an InputError that lists `fields` unless there is exactly one match.
[[nodiscard]] int find_field(const QgsFields& fields, const QString& name);

/// Returns whether GDAL found no header in the table, so that it generated the field names and read the first row as
/// data. It does so if that row contains a number.
[[nodiscard]] bool has_generated_field_names(const QgsFields& fields);

/// Splits `list` at semicolons, except those inside one of `available_names`. Blank items are omitted.
[[nodiscard]] QStringList split_field_list(const QString& list, const QStringList& available_names);

struct FieldMatch {
  /// The indices of the requested fields that are available.
  std::vector<int> indices;
  std::ptrdiff_t missing_count = 0;
};

/// The fields that a table must have.
struct FieldRequest {
  QStringList names;
  /// Each element has names for split_field_list().
  QStringList lists;

  void append(const FieldRequest& other) {
    names << other.names;
    lists << other.lists;
  }
  [[nodiscard]] QStringList list_names(const QStringList& available_names) const;
  /// Compares names as find_field() does.
  [[nodiscard]] FieldMatch match_names(const QStringList& available_names) const;
};

}  // namespace indicarta
