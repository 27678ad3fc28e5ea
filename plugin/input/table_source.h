#pragma once

#include <memory>
#include <optional>
#include <vector>

#include <qgsprocessingparameters.h>

#include "algorithms/framework/run_context.h"
#include "plugin/common/data_source.h"
#include "plugin/input/delimited_text.h"
#include "plugin/input/table_file.h"
#include "plugin/input/value_codes.h"

namespace indicarta {

/// The value of a feature source parameter, opened for a list of field names. If it is a CSV file or a workbook and
/// QGIS's layer lacks those fields, the file is searched for the header row, the sheet and the separator that have
/// them.
///
/// Call the member functions in the order of their declarations. Only the constructor needs the main thread.
class TableSource {
 public:
  TableSource(const QgsProcessingParameterDefinition& definition, const QVariantMap& parameters,
              QgsProcessingContext& context);

  /// Returns false if the value is neither a layer nor a table file. No other function may be called then.
  [[nodiscard]] bool is_valid() const { return source_ != nullptr; }
  /// Returns the name of the layer, or an empty string if it has none that is safe to show.
  [[nodiscard]] const QString& get_name() const { return name_; }
  /// Returns the files and tables that store the data.
  [[nodiscard]] const std::vector<DataSource>& get_data_sources() const { return data_sources_; }
  /// Returns whether a selection, a filter or a feature limit applies to the layer.
  [[nodiscard]] bool is_filtered() const { return is_filtered_; }

  /// Adds `request` to the fields that the table must have, and selects the header that fits best. Throws InputError if
  /// that would discard the layer's selection, filter or edits. It may be called repeatedly.
  void request_fields(const FieldRequest& request);
  /// Returns the fields, the geometry type and the CRS. Use load_rows() for the features.
  [[nodiscard]] const QgsProcessingFeatureSource& get_source() const { return *source_; }

  /// Returns the data rows. `numeric_fields` are the requested fields that must hold numbers. Throws InputError if
  /// several headers fit, or if the table is empty or corrupt.
  [[nodiscard]] LoadedTable load_rows(RunContext& context, const std::vector<std::string>& numeric_fields,
                                      const ValueCodes& codes, const Execution& execution);
  /// Returns the values of the fields `field_indices` of `table`, which load_rows() has returned. It corrects the types
  /// and values that `table` has from a conversion by QGIS or GDAL.
  [[nodiscard]] RowMatrix read_numbers(RunContext& context, LoadedTable& table, const std::vector<int>& field_indices,
                                       const ValueCodes& codes, DecimalMark decimal_mark,
                                       const Execution& execution) const;

 private:
  void inspect_layer(const QgsVectorLayer& layer, const QgsProcessingFeatureSourceDefinition& settings);
  [[nodiscard]] std::vector<TableHeader> search_file();
  void validate_header_choice();
  [[nodiscard]] LoadedTable load_layer(RunContext& context, const Execution& execution) const;

  QString name_;
  std::vector<DataSource> data_sources_;
  bool is_filtered_ = false;
  /// After a header is selected, this has the schema of its table and no features.
  std::unique_ptr<QgsProcessingFeatureSource> source_;
  Qgis::InvalidGeometryCheck geometry_check_ = Qgis::InvalidGeometryCheck::NoCheck;
  std::optional<TableFile> file_;
  std::optional<DelimitedTextSettings> delimited_text_;
  /// What a second reading of the file would lose, such as "a selection". It is empty if there is nothing.
  std::string layer_state_;
  /// Whether the file has several sheets, and the user has chosen none.
  bool has_other_sheets_ = false;
  /// Whether the fields of a sheet are text only because of rows that are not data.
  bool has_text_cells_ = false;

  FieldRequest request_;
  std::optional<std::vector<TablePreview>> previews_;
  /// This is empty while QGIS's layer is used.
  std::optional<TableHeader> header_;
};

}  // namespace indicarta
