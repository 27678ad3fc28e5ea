#pragma once

#include <memory>
#include <string>
#include <vector>

#include <qgsprocessingutils.h>

#include "algorithms/framework/row_filter.h"
#include "plugin/input/row_identity.h"
#include "plugin/input/table_source.h"

namespace indicarta {

/// Reads INPUT once, and keeps its features for the output. A second pass over a database view or a web service could
/// return different rows or feature ids.
class LayerReader final : public InputLayer {
 public:
  explicit LayerReader(std::unique_ptr<TableSource> source) : source_(std::move(source)) {}

  /// Implements RunContext::find_missing_fields().
  [[nodiscard]] std::vector<std::string> find_missing_fields(std::vector<std::string> names);
  /// Loads all features, and returns the usable rows. `label_fields` is the value of LABEL_FIELD. Throws InputError for
  /// invalid input. It may be called only once, and precedes every call of the functions below.
  [[nodiscard]] FilteredRows read_rows(RunContext& context, const ReadOptions& read_options,
                                       const std::vector<std::string>& label_fields, const Execution& execution);
  /// Implements RunContext::read_id_column().
  [[nodiscard]] CategoricalColumn read_id_column(const std::string& field) const;
  /// Implements RunContext::read_row_ids().
  [[nodiscard]] RowIds read_row_ids(const std::string& id_field);

  /// Use get_fields() for the fields, which may be more than those of the source.
  [[nodiscard]] const QgsProcessingFeatureSource& get_source() const { return source_->get_source(); }
  [[nodiscard]] const QgsFields& get_fields() const { return table_.fields; }
  /// Returns every feature, in the layer's order.
  [[nodiscard]] std::vector<StoredFeature>& get_features() { return table_.features; }

  [[nodiscard]] bool has_geometry() const override { return get_source().wkbType() != Qgis::WkbType::NoGeometry; }
  [[nodiscard]] Shapes read_shapes(const std::vector<int>& rows) const override;
  [[nodiscard]] std::vector<std::string> list_field_names() const override;
  [[nodiscard]] std::string get_cell_text(Index row, int field_index) const override;
  [[nodiscard]] std::string get_row_name(Index row) const override { return row_names_.get_name(table_.features[row]); }
  [[nodiscard]] bool is_row_less(int first_row, int second_row) const override;

 private:
  [[nodiscard]] QgsCoordinateReferenceSystem get_crs() const {
    return get_input_crs(get_source(), source_->get_data_sources());
  }

  std::unique_ptr<TableSource> source_;
  /// It can be cancelled, and reports no progress.
  Execution silent_execution_;
  LoadedTable table_;
  RowNames row_names_;
  /// The index of the field "fid", or -1.
  int fid_field_index_ = -1;
};

}  // namespace indicarta
