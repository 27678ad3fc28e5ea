#include "plugin/input/csv_validation.h"

#include <algorithm>
#include <optional>

#include <cpl_csv.h>

#include "core/base/errors.h"
#include "plugin/common/gdal_handles.h"
#include "plugin/common/qt_strings.h"
#include "plugin/input/number_format.h"

namespace indicarta {
namespace {

constexpr Index kLinesPerCancellationCheck = 1024;

/// The result of parsing a file with one separator.
struct RowScan {
  Index header_size = 0;
  /// The 1-based number of the first row that has an excess value.
  std::optional<Index> overlong_row;
  std::vector<Index> empty_rows;
};

bool is_blank(const char* value) { return QByteArray(value).trimmed().isEmpty(); }

/// With `has_trailing_separator`, the header ends with an empty cell, into which a longer row has moved a value.
bool has_excess_value(std::span<char* const> values, Index header_size, bool has_trailing_separator) {
  if (std::ssize(values) <= header_size) return false;
  // A footnote may contain any number of separators.
  return !std::ranges::all_of(values.subspan(header_size - (has_trailing_separator ? 1 : 0)), is_blank) &&
         std::ranges::any_of(values, [](const char* value) { return is_number_text(QString::fromUtf8(value)); });
}

/// The scan ends at the header unless it has `expected_size` cells.
RowScan scan_rows(const QString& path, char separator, Index header_row, std::optional<Index> expected_size,
                  const Execution& execution) {
  RowScan scan;
  bool has_trailing_separator = false;
  visit_csv_rows(path, separator, [&](Index row_number, std::span<char* const> values) {
    if (row_number % kLinesPerCancellationCheck == 0) execution.throw_if_cancelled();
    if (values.empty()) scan.empty_rows.push_back(row_number);
    if (values.empty() || row_number < header_row) return true;
    if (scan.header_size == 0) {
      scan.header_size = std::ssize(values);
      has_trailing_separator = is_blank(values.back());
      return scan.header_size == expected_size.value_or(scan.header_size);
    }
    if (has_excess_value(values, scan.header_size, has_trailing_separator)) scan.overlong_row = row_number;
    return !scan.overlong_row;
  });
  return scan;
}

void validate_scan(const QString& path, const RowScan& scan) {
  if (!scan.overlong_row) return;
  throw InputError(
      tr("Row %1 of \"%2\" has more values than the %3 of the header, so they would be read into the wrong fields. "
         "Put double quotes around values that contain the separator, such as 12,5, or name every column.",
         *scan.overlong_row, from_qt(path), scan.header_size));
}

}  // namespace

void visit_csv_rows(const QString& path, char separator,
                    const std::function<bool(Index, std::span<char* const>)>& visit) {
  const VsiFilePtr file(VSIFOpenL(path.toUtf8().constData(), "rb"));
  if (!file) return;
  const std::string delimiter(1, separator);
  for (Index row_number = 1;; ++row_number) {
    const CplStringListPtr row(CSVReadParseLine3L(file.get(), /*nMaxLineSize=*/0, delimiter.c_str(),
                                                  /*bHonourStrings=*/true, /*bKeepLeadingAndClosingQuotes=*/false,
                                                  /*bMergeDelimiter=*/false, /*bSkipBOM=*/true));
    if (!row || !visit(row_number, get_strings(row))) return;
  }
}

void validate_csv_row_lengths(const QString& path, char separator, Index header_row, const Execution& execution) {
  validate_scan(path, scan_rows(path, separator, header_row, std::nullopt, execution));
}

std::vector<Index> validate_csv_row_lengths(const QString& path, const Execution& execution) {
  const GdalDatasetPtr dataset = open_vector_dataset("CSV:" + path);
  if (!dataset || GDALDatasetGetLayerCount(dataset.get()) != 1) return {};
  const int field_count = OGR_FD_GetFieldCount(OGR_L_GetLayerDefn(GDALDatasetGetLayer(dataset.get(), 0)));
  // GDAL does not expose the separator that it detected. The file is valid if any separator that matches the header
  // gives no overlong row.
  RowScan failed_scan;
  for (const char separator : kCsvSeparators) {
    RowScan scan = scan_rows(path, separator, /*header_row=*/1, field_count, execution);
    if (scan.header_size != field_count) continue;
    if (!scan.overlong_row) return std::move(scan.empty_rows);
    failed_scan = std::move(scan);
  }
  validate_scan(path, failed_scan);
  return {};
}

}  // namespace indicarta
