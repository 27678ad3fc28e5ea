#pragma once

#include <QUrl>
#include <optional>
#include <vector>

#include "core/base/execution.h"
#include "plugin/input/loaded_table.h"

namespace indicarta {

/// The settings of a layer of QGIS's delimited-text provider. That provider converts 25.363 to a decimal number without
/// regard to the rest of the file, and adds fields for a row's excess values.
class DelimitedTextSettings {
 public:
  /// `uri` is the layer's source.
  explicit DelimitedTextSettings(const QString& uri) : url_(QUrl::fromEncoded(uri.toUtf8())) {}

  [[nodiscard]] QString get_path() const { return url_.toLocalFile(); }
  /// Returns an empty string if the option is not set.
  [[nodiscard]] QString get_option(const QString& name) const;

  /// Throws InputError if a row has more values than the header. `fields` are the layer's.
  void validate_row_lengths(const QgsFields& fields, const Execution& execution) const;

  /// Returns `table` with the file's text in place of the converted values. Returns nothing if
  /// the values of the fields `numeric_indices` show that the conversion was right.
  [[nodiscard]] std::optional<LoadedTable> restore_text(const LoadedTable& table,
                                                        const std::vector<int>& numeric_indices,
                                                        const Execution& execution) const;

 private:
  [[nodiscard]] Index get_header_row() const { return get_option("skipLines").toInt() + 1; }
  /// Returns the characters that separate values, or none unless the layer is CSV with a header.
  [[nodiscard]] QByteArray get_csv_separators() const;
  /// Returns whether the first rows have a value of the field whose point cannot be a thousands separator.
  [[nodiscard]] bool has_certain_decimal_point(const QString& field_name) const;

  QUrl url_;
};

}  // namespace indicarta
