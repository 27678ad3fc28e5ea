#include "plugin/input/layer_reader.h"

#include <algorithm>
#include <ranges>
#include <tuple>

#include "algorithms/framework/value_validation.h"
#include "core/base/errors.h"
#include "plugin/common/field_lookup.h"
#include "plugin/common/qt_strings.h"
#include "plugin/input/attribute_reader.h"
#include "plugin/input/data_rows.h"
#include "plugin/input/geometry_reader.h"

namespace indicarta {
namespace {

void validate_read_options(const ReadOptions& read_options, bool has_geometry) {
  if (std::ssize(read_options.variables) > kMaxVariables) {
    throw InputError(tr("%1 fields were selected, but the limit is %2. Select fewer, or combine related ones first.",
                        read_options.variables.size(), kMaxVariables));
  }
  if (read_options.spatial && !has_geometry) {
    throw InputError(
        tr("INPUT is a table without geometry, but this method needs polygons or points. Join the table to a layer "
           "that has them."));
  }
}

/// If GDAL found no header, throws InputError when the first row of `values` that has any contains only years, and
/// warns otherwise.
void validate_header(RunContext& context, const LoadedTable& table, const RowMatrix& values) {
  if (!has_generated_field_names(table.fields)) return;
  Index row = 0;
  while (row < values.rows() && values.row(row).array().isNaN().all()) ++row;
  if (row == values.rows()) return;
  const std::string message =
      tr("INPUT's fields have no names, so %1 was read as data. If it is the header, give the "
         "names in it as the fields, instead of generated names such as \"%2\".",
         table.describe_row(row), from_qt(table.fields.at(1).name()));
  if (std::ranges::all_of(values.row(row), is_year)) throw InputError(message);
  context.log_warning(message);
}

/// Returns the names of all fields that the run reads.
FieldRequest make_field_request(const ReadOptions& read_options) {
  FieldRequest request;
  for (const std::string& name : read_options.variables) request.names << to_qt(name);
  for (const std::string& name : read_options.auxiliary_fields) request.names << to_qt(name);
  for (const std::string& name : std::views::keys(read_options.categorical_fields)) {
    if (!name.empty()) request.names << to_qt(name);
  }
  return request;
}

struct FieldSelection {
  std::vector<int> indices;
  /// The names as the layer spells them.
  std::vector<std::string> names;
};

FieldSelection select_fields(const QgsFields& fields, const std::vector<std::string>& requested_names) {
  FieldSelection selection;
  for (const std::string& name : requested_names) {
    const int index = find_field(fields, to_qt(name));
    selection.indices.push_back(index);
    selection.names.push_back(from_qt(fields.at(index).name()));
  }
  return selection;
}

/// Returns the alias of each field, or else its name. Fields with the same alias are distinguished by their names.
std::vector<std::string> get_field_labels(const QgsFields& fields, const std::vector<int>& field_indices) {
  const auto get_display_name = [&](int index) { return fields.at(index).displayName(); };
  std::vector<std::string> labels;
  for (const int index : field_indices) {
    const QgsField field = fields.at(index);
    const bool is_unique = std::ranges::count(field_indices, field.displayName(), get_display_name) == 1;
    labels.push_back(from_qt(is_unique ? field.displayName() : field.displayNameWithAlias()));
  }
  return labels;
}

/// With periods, they are the groups of `read_options`.
std::string find_period_field(const ReadOptions& read_options) {
  for (const auto& [name, role] : read_options.categorical_fields) {
    if (read_options.has_periods && role == CategoricalRole::kGroup) return name;
  }
  return {};
}

}  // namespace

bool LayerReader::is_row_less(int first_row, int second_row) const {
  const StoredFeature& first = table_.features[first_row];
  const StoredFeature& second = table_.features[second_row];
  for (int index = 0; index < first.attributes.size(); ++index) {
    // A GeoPackage's fid follows the row order, on which the results must not depend.
    if (index == fid_field_index_) continue;
    if (qgsVariantLessThan(first.attributes[index], second.attributes[index])) return true;
    if (qgsVariantLessThan(second.attributes[index], first.attributes[index])) return false;
  }
  return first.wkb != second.wkb ? first.wkb < second.wkb : first.id < second.id;
}

std::vector<std::string> LayerReader::find_missing_fields(std::vector<std::string> names) {
  source_->request_fields(make_field_request(ReadOptions{.variables = names}));
  const QStringList available_names = get_source().fields().names();
  std::erase_if(names, [&](const std::string& name) {
    return FieldRequest{.names = {to_qt(name)}}.match_names(available_names).missing_count == 0;
  });
  return names;
}

FilteredRows LayerReader::read_rows(RunContext& context, const ReadOptions& read_options,
                                    const std::vector<std::string>& label_fields, const Execution& execution) {
  silent_execution_ = execution.without_progress();
  const ValueCodes codes(read_options.nodata, read_options.zero_values);
  for (const CodeList* list : {&codes.nodata, &codes.zero_values}) {
    for (const std::string& warning : list->get_warnings()) context.log_warning(warning);
  }
  const FieldRequest request = make_field_request(read_options);
  source_->request_fields(request);
  // An unknown field is rejected before any row is read.
  for (const QString& name : request.names) std::ignore = find_field(get_source().fields(), name);
  validate_read_options(read_options, has_geometry());

  std::vector<std::string> numeric_names = read_options.variables;
  numeric_names.append_range(read_options.auxiliary_fields);
  table_ = source_->load_rows(context, numeric_names, codes, execution);
  const FieldSelection variables = select_fields(table_.fields, read_options.variables);
  const FieldSelection auxiliary_fields = select_fields(table_.fields, read_options.auxiliary_fields);
  RowMatrix values = source_->read_numbers(context, table_, select_fields(table_.fields, numeric_names).indices, codes,
                                           read_options.decimal_mark, silent_execution_);
  fid_field_index_ = table_.fields.lookupField("fid");
  row_names_ = RowNames(table_.features, table_.fields, label_fields, find_period_field(read_options));

  RawTable table;
  table.names = variables.names;
  table.labels = get_field_labels(table_.fields, variables.indices);
  table.nodata = codes.nodata.list_codes();
  table.zero_values = codes.zero_values.list_codes();
  table.auxiliary_values = values.rightCols(std::ssize(auxiliary_fields.indices));
  values.conservativeResize(Eigen::NoChange, std::ssize(variables.indices));
  table.values = std::move(values);
  validate_header(context, table_, table.values);
  for (const auto& [name, role] : read_options.categorical_fields) {
    if (name.empty()) continue;
    const int index = find_field(table_.fields, to_qt(name));
    table.categorical_columns[name] = read_categories(table_, index, role, codes.nodata, silent_execution_);
  }
  if (read_options.spatial) read_sites(context, table_.features, get_crs(), table);
  table.feature_ids.assign_range(table_.features | std::views::transform(&StoredFeature::id));

  const RowFilterOptions filter_options{.detect_sentinels = !codes.nodata.has_none_keyword(),
                                        .auxiliary_names = auxiliary_fields.names};
  FilteredRows filtered = filter_rows(context, *this, std::move(table), read_options, filter_options);
  filtered.dataset.is_input_filtered = source_->is_filtered();
  return filtered;
}

CategoricalColumn LayerReader::read_id_column(const std::string& field) const {
  return read_categories(table_, find_field(table_.fields, to_qt(field)), CategoricalRole::kIdentifier,
                         CodeList("NODATA", {}), silent_execution_);
}

RowIds LayerReader::read_row_ids(const std::string& id_field) {
  if (id_field.empty()) return find_or_add_row_ids(table_.features, table_.fields);
  const CategoricalColumn column = read_id_column(id_field);
  validate_identifiers(column, table_.features | std::views::transform(&StoredFeature::id) |
                                   std::ranges::to<std::vector<std::int64_t>>());
  RowIds row_ids{.field = column.field};
  for (const int label : column.partition.labels) row_ids.ids.push_back(column.levels[label]);
  return row_ids;
}

Shapes LayerReader::read_shapes(const std::vector<int>& rows) const {
  return indicarta::read_shapes(table_.features, rows, get_crs(), silent_execution_);
}

std::vector<std::string> LayerReader::list_field_names() const {
  return table_.fields.names() | std::views::transform(from_qt) | std::ranges::to<std::vector>();
}

std::string LayerReader::get_cell_text(Index row, int field_index) const {
  const QVariant& value = table_.features[row].attributes.at(field_index);
  return QgsVariantUtils::isNull(value) ? std::string() : from_qt(value.toString());
}

}  // namespace indicarta
