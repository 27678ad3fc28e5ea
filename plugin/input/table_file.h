#pragma once

#include <QStringList>
#include <optional>
#include <vector>

#include <qgscoordinatereferencesystem.h>

#include "core/base/execution.h"
#include "plugin/common/field_lookup.h"
#include "plugin/input/loaded_table.h"

/// Finds and reads a table in a CSV file or a workbook, by the names of the fields that it must have. GDAL's drivers
/// look for a header only in the first row of the first sheet, and guess the separator from that row.
namespace indicarta {

struct TableFile {
  /// It may be in one of GDAL's virtual file systems.
  QString path;
  /// The name of GDAL's driver: CSV, XLSX, ODS or XLS.
  QString driver;
  /// The name or the index of the only sheet to search. Without either, all sheets are searched.
  QString sheet;
  std::optional<int> sheet_index;
  /// The encoding of a CSV file. It is UTF-8 if this is empty.
  QString encoding;

  [[nodiscard]] bool is_spreadsheet() const { return driver != "CSV"; }
};

/// The first rows of one sheet, or of a CSV file that is split at one separator.
struct TablePreview {
  QString sheet;
  char separator = 0;
  /// Element i has the cells of row i + 1.
  std::vector<QStringList> rows;
};

struct TableHeader {
  QString sheet;
  char separator = 0;
  /// The 1-based number of the row.
  Index row_number = 0;
  QStringList cells;

  /// Returns the name that each cell gives its column. Names may be repeated.
  [[nodiscard]] QStringList make_names() const;
  /// Returns a text field for each cell, with a unique name.
  [[nodiscard]] QgsFields make_fields() const;
  /// Returns a phrase such as `row 4 of the sheet "Data"`.
  [[nodiscard]] std::string describe() const;
};

[[nodiscard]] std::vector<TablePreview> read_previews(const TableFile& file);

/// Returns the rows of `previews` that lack the fewest of the fields of `request`, and have at least one. If some of
/// them have a number below one of those fields, the others are omitted.
[[nodiscard]] std::vector<TableHeader> find_headers(const std::vector<TablePreview>& previews,
                                                    const FieldRequest& request);

/// Returns whether `fields` of `file` have geometry as well-known text, under the name that GDAL's CSV driver expects.
[[nodiscard]] inline bool has_wkt_field(const TableFile& file, const QgsFields& fields) {
  return !file.is_spreadsheet() && fields.lookupField("WKT") >= 0;
}

/// Returns the CRS in the .prj file beside `file`, if there is one.
[[nodiscard]] QgsCoordinateReferenceSystem read_sidecar_crs(const TableFile& file);

/// Returns the rows below `header` as text, without the columns that have neither a name nor a value. A CSV column
/// named WKT also gives the geometry. Throws InputError if the file is corrupt, or a row has excess values.
[[nodiscard]] LoadedTable read_table(const TableFile& file, const TableHeader& header, const Execution& execution);

}  // namespace indicarta
