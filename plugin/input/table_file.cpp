#include "plugin/input/table_file.h"

#include <QFile>
#include <QRegularExpression>
#include <algorithm>
#include <functional>

#include <qgsgeometry.h>

#include "core/base/errors.h"
#include "plugin/common/data_source.h"
#include "plugin/common/gdal_error_handler.h"
#include "plugin/common/gdal_handles.h"
#include "plugin/common/qt_strings.h"
#include "plugin/input/csv_validation.h"
#include "plugin/input/feature_loader.h"
#include "plugin/input/number_format.h"
#include "plugin/output/field_names.h"

namespace indicarta {
namespace {

/// The header must be among this many rows. The titles and notes of published tables take at most a few dozen.
constexpr Index kPreviewRowCount = 200;
constexpr Index kRowsPerCancellationCheck = 1024;

/// It receives the 1-based number and the cells of a row, and returns whether to continue.
using RowVisitor = std::function<bool(Index, const QStringList&)>;

/// A workbook in which every row is data, and every cell is text. The XLS driver has no open options, so this uses the
/// equivalent configuration options, which the drivers consult when they first read a sheet.
class Workbook {
 public:
  explicit Workbook(const TableFile& file) : option_prefix_("OGR_" + from_qt(file.driver)) {
    set_options("DISABLE", "STRING");
    dataset_ = open_vector_dataset(file.path);
  }
  ~Workbook() { set_options(nullptr, nullptr); }
  Workbook(const Workbook&) = delete;
  Workbook& operator=(const Workbook&) = delete;

  [[nodiscard]] QStringList list_sheets() const {
    QStringList names;
    for (int i = 0; dataset_ && i < GDALDatasetGetLayerCount(dataset_.get()); ++i) {
      names << QString::fromUtf8(OGR_L_GetName(GDALDatasetGetLayer(dataset_.get(), i)));
    }
    return names;
  }

  void visit_rows(const QString& sheet, const RowVisitor& visit) const {
    // Some programs store the year 2019 as 2019.0, and GDAL returns the stored text.
    static const QRegularExpression kZeroFraction(R"(^(\d{4})\.0+$)");
    OGRLayerH layer = dataset_ ? GDALDatasetGetLayerByName(dataset_.get(), sheet.toUtf8().constData()) : nullptr;
    if (layer == nullptr) return;
    while (const OgrFeaturePtr row{OGR_L_GetNextFeature(layer)}) {
      QStringList cells;
      for (int i = 0; i < OGR_F_GetFieldCount(row.get()); ++i) {
        cells << QString::fromUtf8(OGR_F_GetFieldAsString(row.get(), i)).replace(kZeroFraction, "\\1");
      }
      if (!visit(OGR_F_GetFID(row.get()), cells)) return;
    }
  }

 private:
  void set_options(const char* headers, const char* field_types) const {
    CPLSetThreadLocalConfigOption((option_prefix_ + "_HEADERS").c_str(), headers);
    CPLSetThreadLocalConfigOption((option_prefix_ + "_FIELD_TYPES").c_str(), field_types);
  }

  std::string option_prefix_;
  GdalDatasetPtr dataset_;
};

void visit_decoded_rows(const TableFile& file, char separator, const RowVisitor& visit) {
  const QByteArray encoding = file.encoding.toLatin1();
  const bool is_utf8 = QStringList{"", "UTF-8", "System"}.contains(file.encoding, Qt::CaseInsensitive);
  visit_csv_rows(file.path, separator, [&](Index row_number, std::span<char* const> values) {
    QStringList cells;
    for (const char* value : values) {
      const std::unique_ptr<char, decltype(&VSIFree)> recoded(
          is_utf8 ? nullptr : CPLRecode(value, encoding.constData(), CPL_ENC_UTF8), VSIFree);
      cells << QString::fromUtf8(recoded ? recoded.get() : value);
    }
    return visit(row_number, cells);
  });
}

RowVisitor make_preview_visitor(TablePreview& preview) {
  return [&preview](Index row_number, const QStringList& cells) {
    if (row_number > kPreviewRowCount) return false;
    preview.rows.resize(row_number - 1);
    preview.rows.push_back(cells);
    return true;
  };
}

bool has_number(const QStringList& cells, const std::vector<int>& columns) {
  return std::ranges::any_of(columns, [&](int column) { return is_number_text(cells.value(column)); });
}

/// Removes the columns of `table` that have no name in `header` and no value.
void remove_empty_columns(LoadedTable& table, const TableHeader& header) {
  for (int index = table.fields.count() - 1; index >= 0; --index) {
    const auto is_empty = [&](const StoredFeature& feature) { return feature.attributes.at(index).isNull(); };
    if (!header.cells[index].trimmed().isEmpty() || !std::ranges::all_of(table.features, is_empty)) continue;
    table.fields.remove(index);
    for (StoredFeature& feature : table.features) feature.attributes.remove(index);
  }
}

}  // namespace

QStringList TableHeader::make_names() const {
  QStringList names;
  for (const QString& cell : cells) {
    names << (cell.trimmed().isEmpty() ? "field_" + QString::number(names.size() + 1) : cell.simplified());
  }
  return names;
}

QgsFields TableHeader::make_fields() const {
  QgsFields fields;
  for (const QString& name : make_unique_field_names(make_names()))
    fields.append(QgsField(name, QMetaType::QString, "String"));
  return fields;
}

std::string TableHeader::describe() const {
  if (separator == 0) return tr("row %1 of the sheet \"%2\"", row_number, make_excerpt(sheet));
  if (separator == '\t') return tr("row %1, split at tabs", row_number);
  return tr("row %1, split at \"%2\"", row_number, std::string(1, separator));
}

std::vector<TablePreview> read_previews(const TableFile& file) {
  // A wrong separator may cause errors. read_table() reports those that remain.
  const ScopedGdalErrorHandler ignored_errors;
  std::vector<TablePreview> previews;
  if (!file.is_spreadsheet()) {
    for (const char separator : kCsvSeparators) {
      TablePreview& preview = previews.emplace_back(TablePreview{.separator = separator});
      visit_decoded_rows(file, separator, make_preview_visitor(preview));
    }
    return previews;
  }
  const Workbook workbook(file);
  QStringList sheets = file.sheet.isEmpty() ? workbook.list_sheets() : QStringList{file.sheet};
  if (file.sheet.isEmpty() && file.sheet_index) sheets = sheets.mid(*file.sheet_index, 1);
  for (const QString& sheet : sheets) {
    workbook.visit_rows(sheet, make_preview_visitor(previews.emplace_back(TablePreview{.sheet = sheet})));
  }
  return previews;
}

std::vector<TableHeader> find_headers(const std::vector<TablePreview>& previews, const FieldRequest& request) {
  std::vector<TableHeader> headers;
  // A smaller rank is better: the count of missing fields, and then whether no number follows.
  std::pair<Index, bool> best_rank;
  for (const TablePreview& preview : previews) {
    for (auto row = preview.rows.begin(); row != preview.rows.end(); ++row) {
      const FieldMatch match = request.match_names(*row);
      if (match.indices.empty()) continue;
      const auto has_data = [&](const QStringList& cells) { return has_number(cells, match.indices); };
      // A requested name such as 2020 may also be a value in the middle of a column.
      const bool is_data_row = !headers.empty() && headers.back().sheet == preview.sheet && has_data(*row) &&
                               row != preview.rows.begin() && has_data(*(row - 1));
      const std::pair rank(match.missing_count, std::none_of(row + 1, preview.rows.end(), has_data));
      if (!headers.empty() && (rank > best_rank || (rank == best_rank && is_data_row))) continue;
      if (rank < best_rank) headers.clear();
      best_rank = rank;
      const Index row_number = row - preview.rows.begin() + 1;
      // A row with one cell is the same for every separator.
      const auto is_same = [&](const TableHeader& other) {
        return other.sheet == preview.sheet && other.row_number == row_number && other.cells == *row;
      };
      if (std::ranges::any_of(headers, is_same)) continue;
      headers.push_back(
          {.sheet = preview.sheet, .separator = preview.separator, .row_number = row_number, .cells = *row});
    }
  }
  return headers;
}

QgsCoordinateReferenceSystem read_sidecar_crs(const TableFile& file) {
  QFile sidecar(replace_suffix(file.path, "prj"));
  if (file.is_spreadsheet() || !sidecar.open(QIODevice::ReadOnly)) return QgsCoordinateReferenceSystem();
  return QgsCoordinateReferenceSystem::fromWkt(QString::fromUtf8(sidecar.readAll()));
}

LoadedTable read_table(const TableFile& file, const TableHeader& header, const Execution& execution) {
  LoadedTable table{.fields = header.make_fields(), .is_spreadsheet = file.is_spreadsheet()};
  const int wkt_index = has_wkt_field(file, table.fields) ? table.fields.lookupField("WKT") : -1;
  MemoryGuard memory_guard(table.fields.count());
  const auto add_row = [&](Index row_number, const QStringList& cells) {
    if (row_number % kRowsPerCancellationCheck == 0) execution.throw_if_cancelled();
    if (row_number <= header.row_number || cells.isEmpty()) return true;
    validate_row_count(std::ssize(table.features) + 1);
    memory_guard.require_memory_for_rows(0);
    StoredFeature feature{.id = row_number, .attributes = QgsAttributes(table.fields.count())};
    for (int index = 0; index < table.fields.count() && index < cells.size(); ++index) {
      if (!cells[index].isEmpty()) feature.attributes[index] = cells[index];
    }
    const QgsGeometry geometry = wkt_index >= 0 ? QgsGeometry::fromWkt(cells.value(wkt_index)) : QgsGeometry();
    if (!geometry.isNull()) feature.set_geometry(*geometry.constGet());
    memory_guard.add_feature(feature);
    table.features.push_back(std::move(feature));
    table.row_numbers.push_back(row_number);
    return true;
  };
  const ScopedGdalErrorHandler gdal_errors;
  if (file.is_spreadsheet()) {
    Workbook(file).visit_rows(header.sheet, add_row);
  } else {
    validate_csv_row_lengths(file.path, header.separator, header.row_number, execution);
    visit_decoded_rows(file, header.separator, add_row);
  }
  if (gdal_errors.has_error()) throw_incomplete_read(gdal_errors.get_first_error());
  remove_empty_columns(table, header);
  return table;
}

}  // namespace indicarta
