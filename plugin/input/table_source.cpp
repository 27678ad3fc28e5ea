#include "plugin/input/table_source.h"

#include <algorithm>

#include <qgsprocessingcontext.h>
#include <qgsproviderregistry.h>
#include <qgsvectorlayer.h>

#include "core/base/errors.h"
#include "plugin/common/qt_strings.h"
#include "plugin/input/attribute_reader.h"
#include "plugin/input/csv_validation.h"
#include "plugin/input/data_rows.h"
#include "plugin/input/feature_loader.h"
#include "plugin/input/schema_source.h"

namespace indicarta {
namespace {

/// Returns a noun phrase for what excludes rows of `layer`, or an empty string.
std::string describe_row_filter(const QgsVectorLayer& layer, const QgsProcessingFeatureSourceDefinition& settings) {
  if (settings.selectedFeaturesOnly) return tr("a selection");
  if (!layer.subsetString().isEmpty() || !settings.filterExpression.isEmpty()) return tr("a filter");
  return settings.featureLimit >= 0 ? tr("a feature limit") : std::string();
}

/// Returns a noun phrase for what else `layer` has in addition to the file's contents, or an empty string.
std::string describe_layer_state(const QgsVectorLayer& layer) {
  if (layer.isModified()) return tr("unsaved edits");
  if (has_computed_fields(layer.fields())) return tr("joined or virtual fields");
  return layer.isSpatial() ? tr("geometry from its current fields") : std::string();
}

/// Returns the number of the row of the feature `id` of GDAL's CSV driver, which skips the sorted `empty_rows`.
Index get_csv_row_number(QgsFeatureId id, bool has_header, const std::vector<Index>& empty_rows) {
  const Index nonempty_count = id + (has_header ? 1 : 0);
  const auto is_above = [&](const Index& empty_row) {
    return empty_row - (&empty_row - empty_rows.data()) <= nonempty_count;
  };
  return nonempty_count + (std::ranges::partition_point(empty_rows, is_above) - empty_rows.begin());
}

}  // namespace

TableSource::TableSource(const QgsProcessingParameterDefinition& definition, const QVariantMap& parameters,
                         QgsProcessingContext& context)
    : source_(QgsProcessingParameters::parameterAsSource(&definition, parameters, context)) {
  QVariant value = parameters.value(definition.name());
  QgsProcessingFeatureSourceDefinition settings;
  if (value.userType() == qMetaTypeId<QgsProcessingFeatureSourceDefinition>()) {
    settings = value.value<QgsProcessingFeatureSourceDefinition>();
    value = QVariant::fromValue(settings.source);
  }
  // The application's default is ignored: it differs between the desktop and qgis_process.
  if (settings.flags.testFlag(Qgis::ProcessingFeatureSourceDefinitionFlag::OverrideDefaultGeometryCheck)) {
    geometry_check_ = settings.geometryCheck;
  }
  if (source_) {
    const QgsVectorLayer* layer = QgsProcessingParameters::parameterAsVectorLayer(&definition, value, context);
    if (layer != nullptr) inspect_layer(*layer, settings);
    return;
  }
  // GDAL cannot open a CSV file whose first line is empty.
  const QFileInfo file(value.toString());
  if (!file.isFile() || !QStringList{"csv", "tsv"}.contains(file.suffix(), Qt::CaseInsensitive)) return;
  name_ = file.completeBaseName();
  data_sources_.push_back({.file = file.filePath()});
  file_ = TableFile{.path = file.filePath(), .driver = "CSV"};
  source_ = make_schema_source({});
}

void TableSource::inspect_layer(const QgsVectorLayer& layer, const QgsProcessingFeatureSourceDefinition& settings) {
  data_sources_ = find_underlying_sources(layer);
  name_ = get_display_name(layer, data_sources_.empty() ? DataSource() : data_sources_.front());
  const std::string row_filter = describe_row_filter(layer, settings);
  is_filtered_ = !row_filter.empty();
  layer_state_ = is_filtered_ ? row_filter : describe_layer_state(layer);
  const QString driver = layer.providerType() == "ogr" ? layer.storageType() : QString();
  const auto csv_source = std::ranges::find_if(data_sources_, &DataSource::is_csv);
  if (layer.providerType() == "delimitedtext") {
    delimited_text_.emplace(layer.source());
    file_ = TableFile{
        .path = delimited_text_->get_path(), .driver = "CSV", .encoding = delimited_text_->get_option("encoding")};
  } else if (driver == "CSV" && csv_source != data_sources_.end()) {
    file_ = TableFile{.path = csv_source->file, .driver = driver, .encoding = layer.dataProvider()->encoding()};
  } else if (QStringList{"XLSX", "ODS", "XLS"}.contains(driver)) {
    const QVariantMap parts = QgsProviderRegistry::instance()->decodeUri("ogr", layer.source());
    const QString path = parts["vsiPrefix"].toString() + parts["path"].toString() + parts["vsiSuffix"].toString();
    file_ = TableFile{.path = path, .driver = driver, .sheet = parts["layerName"].toString()};
    const bool is_chosen = !file_->sheet.isEmpty() || !parts["layerId"].isNull() || layer.project() != nullptr;
    has_other_sheets_ = !is_chosen && layer_state_.empty() && layer.dataProvider()->subLayerCount() > 1;
    if (!parts["layerId"].isNull()) file_->sheet_index = parts["layerId"].toInt();
  }
}

std::vector<TableHeader> TableSource::search_file() {
  if (!previews_) previews_ = read_previews(*file_);
  return find_headers(*previews_, request_);
}

void TableSource::request_fields(const FieldRequest& request) {
  request_.append(request);
  const Index missing_count = request_.match_names(source_->fields().names()).missing_count;
  if (!file_ || missing_count == 0) return;
  const std::vector<TableHeader> headers = search_file();
  // A header that lacks fields is selected too, so that the error lists the table's real fields.
  if (headers.empty() || request_.match_names(headers.front().cells).missing_count >= missing_count) return;
  if (!layer_state_.empty()) {
    throw InputError(
        tr("The field names of \"%1\" are in %2, but QGIS read the layer with other names. The layer has %3, which "
           "reading the file again would discard. Give the file's path without that, or load the file with the right "
           "header row, sheet and separator.",
           from_qt(file_->path), headers.front().describe(), layer_state_));
  }
  header_ = headers.front();
  const QgsFields fields = header_->make_fields();
  source_ =
      make_schema_source(fields, has_wkt_field(*file_, fields) ? Qgis::WkbType::Unknown : Qgis::WkbType::NoGeometry);
}

void TableSource::validate_header_choice() {
  // QGIS and make_fields() add a numeric suffix to a repeated name.
  const QStringList field_names = source_->fields().names();
  const QStringList requested_names = request_.list_names(field_names);
  const auto may_be_repeated = [&](const QString& name) {
    return !field_names.filter(QRegularExpression("^" + QRegularExpression::escape(name) + R"(_\d+$)")).isEmpty();
  };
  if (!header_ && !has_other_sheets_ && std::ranges::none_of(requested_names, may_be_repeated)) return;
  const std::vector<TableHeader> headers = search_file();
  if (headers.empty() || request_.match_names(headers.front().cells).missing_count > 0) return;
  if (headers.size() > 1 && (header_ || has_other_sheets_)) {
    const auto choices = headers | std::views::transform(&TableHeader::describe) | std::ranges::to<std::vector>();
    const bool has_one_sheet = headers.front().sheet == headers.back().sheet;
    throw InputError(
        tr("Several headers in \"%1\" have the requested fields: %2.", from_qt(file_->path), join_truncated(choices)) +
        " " +
        (has_one_sheet ? tr("Keep one table in the file, or set LABEL_FIELD to a field that only one of them has.")
                       : tr("Choose a sheet by appending its name to the path, as in \"|layername=%1\".",
                            from_qt(headers.front().sheet))));
  }
  for (const QString& name : requested_names) {
    if (headers.front().make_names().count(name) < 2) continue;
    throw InputError(tr("Several columns of \"%1\" have the name \"%2\" in %3. Give each its own name.",
                        from_qt(file_->path), make_excerpt(name), headers.front().describe()));
  }
}

LoadedTable TableSource::load_layer(RunContext& context, const Execution& execution) const {
  const Execution silent_execution = execution.without_progress();
  LoadedTable table{.fields = source_->fields(), .is_spreadsheet = file_ && file_->is_spreadsheet()};
  std::vector<Index> empty_rows;
  for (const DataSource& source : data_sources_) {
    if (!source.is_csv) continue;
    std::vector<Index> rows = validate_csv_row_lengths(source.file, silent_execution);
    if (file_ && source.file == file_->path) empty_rows = std::move(rows);
  }
  if (delimited_text_) delimited_text_->validate_row_lengths(table.fields, silent_execution);
  table.features = load_features(context, *source_, execution);
  if (!file_) return table;
  // The feature ids of the other providers and drivers are row numbers already.
  const bool is_gdal_csv = !delimited_text_ && !table.is_spreadsheet;
  const bool has_header = !has_generated_field_names(table.fields);
  for (const StoredFeature& feature : table.features) {
    const bool needs_conversion = is_gdal_csv && !FID_IS_NEW(feature.id);
    table.row_numbers.push_back(needs_conversion ? get_csv_row_number(feature.id, has_header, empty_rows) : feature.id);
  }
  return table;
}

LoadedTable TableSource::load_rows(RunContext& context, const std::vector<std::string>& numeric_fields,
                                   const ValueCodes& codes, const Execution& execution) {
  if (file_) validate_header_choice();
  LoadedTable table = header_ ? read_table(*file_, *header_, execution) : load_layer(context, execution);
  if (header_) {
    context.log_info(tr("The field names are in %1.", header_->describe()));
    source_ = make_schema_source(table.fields, get_geometry_type(table.features), read_sidecar_crs(*file_));
  }
  if (file_) {
    std::vector<int> numeric_indices;
    numeric_indices.reserve(numeric_fields.size());
    for (const std::string& name : numeric_fields) numeric_indices.push_back(find_field(table.fields, to_qt(name)));
    const bool is_trimmed = remove_non_data_rows(context, table, numeric_indices, codes, layer_state_.empty());
    has_text_cells_ = table.is_spreadsheet && (header_ || is_trimmed);
    if (header_ || is_trimmed) {
      // The ids of a delimited-text layer, by which its text is found, do not change.
      for (std::size_t i = 0; i < table.features.size(); ++i) table.features[i].id = table.row_numbers[i];
      context.log_info(tr("In messages, the number of a feature is that of its row in the file."));
    }
  }
  apply_geometry_check(context, table, geometry_check_, execution);
  if (table.features.empty()) throw InputError(tr("INPUT has no features. Check its selection and its filter."));
  warn_of_undecodable_text(context, table);
  return table;
}

RowMatrix TableSource::read_numbers(RunContext& context, LoadedTable& table, const std::vector<int>& field_indices,
                                    const ValueCodes& codes, DecimalMark decimal_mark,
                                    const Execution& execution) const {
  std::optional<LoadedTable> text_table;
  if (delimited_text_ && !header_) text_table = delimited_text_->restore_text(table, field_indices, execution);
  const LoadedTable& source_table = text_table ? *text_table : table;
  RowMatrix values = indicarta::read_numbers(context, source_table, field_indices, codes, decimal_mark, execution);
  for (Index column = 0; column < values.cols(); ++column) {
    const int index = field_indices[column];
    if (table.fields.at(index).type() != QMetaType::Double) continue;
    if (source_table.fields.at(index).type() == QMetaType::QString) {
      for (Index row = 0; row < values.rows(); ++row) {
        if (!std::isnan(values(row, column))) table.features[row].attributes[index] = values(row, column);
      }
    } else if (decimal_mark == DecimalMark::kComma && !delimited_text_) {
      context.log_warning(
          tr("DECIMAL does not apply to \"%1\", which QGIS has already read as numbers. If they come from a text file, "
             "check that 1.234 was not meant as 1234.",
             from_qt(table.fields.at(index).name())));
    }
  }
  if (has_text_cells_)
    restore_numeric_types(table, decimal_mark == DecimalMark::kComma ? std::vector<int>() : field_indices);
  return values;
}

}  // namespace indicarta
