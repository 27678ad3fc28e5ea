#include <algorithm>

#include "core/report/layout.h"
#include "core/report/typography.h"

namespace indicarta::report {
namespace {

using Subtables = std::vector<std::vector<ColumnLayout>>;

/// These two must match the font size of `table` and the horizontal padding of `td` in style.css.
constexpr double kTableFontScale = 13 / kFontSize;
constexpr double kCellPadding = 16;
/// The width of an A4 page between the margins that style.css sets.
constexpr double kPrintedPageWidth = 680;

bool is_numeric_text(const std::string& text) {
  constexpr std::size_t kMaxNumberLength = 24;
  return text.size() <= kMaxNumberLength && text.find_first_not_of("0123456789+-.,e%<> ") == std::string::npos;
}

/// Chooses the alignment and the minimum width of a column from its header and its first `row_count` cells.
ColumnLayout measure_column(const Table& table, Index column, Index row_count) {
  // The browser may break header words and cells that are wider than these.
  constexpr double kMaxHeaderWordWidth = 120;
  constexpr double kMaxUnwrappedCellWidth = 170;
  double max_cell_width = 0;
  Index nonempty_count = 0;
  Index numeric_count = 0;
  for (const auto& row : std::span(table.rows).first(row_count)) {
    if (column >= std::ssize(row) || row[column].empty()) continue;
    max_cell_width = std::max(max_cell_width, estimate_text_width(row[column]));
    ++nonempty_count;
    if (is_numeric_text(row[column])) ++numeric_count;
  }
  const double header_word_width =
      column < std::ssize(table.header) ? estimate_longest_word_width(table.header[column]) : 0;
  const double text_width =
      std::max(std::min(header_word_width, kMaxHeaderWordWidth), std::min(max_cell_width, kMaxUnwrappedCellWidth));
  // Up to a quarter of the cells of a numeric column may be words, such as "none". Column 0 holds the row labels.
  const bool is_mostly_numeric = 4 * numeric_count >= 3 * nonempty_count;
  return {.index = column,
          .is_numeric = column > 0 && is_mostly_numeric && max_cell_width <= kMaxUnwrappedCellWidth,
          .min_width = kTableFontScale * text_width};
}

/// Fills subtables of at most `max_width` greedily. Each repeats `columns[0]`.
Subtables split_columns(std::span<const ColumnLayout> columns, double max_width) {
  const ColumnLayout& label_column = columns[0];
  Subtables subtables = {{label_column}};
  double used_width = 0;
  for (const ColumnLayout& column : columns.subspan(1)) {
    const double required_width = label_column.min_width + used_width + column.min_width + 2 * kCellPadding;
    if (used_width > 0 && required_width > max_width) {
      subtables.push_back({label_column});
      used_width = 0;
    }
    subtables.back().push_back(column);
    used_width += column.min_width + kCellPadding;
  }
  return subtables;
}

/// Splits `columns` into as few subtables as fit the page. To balance them, it uses the smallest width that needs no
/// additional subtable.
Subtables split_columns_evenly(std::span<const ColumnLayout> columns) {
  constexpr int kWidthStep = 10;
  Subtables subtables = split_columns(columns, kPrintedPageWidth);
  for (int reduction = kWidthStep; subtables.size() > 1 && reduction < kPrintedPageWidth; reduction += kWidthStep) {
    Subtables narrower = split_columns(columns, kPrintedPageWidth - reduction);
    if (narrower.size() > subtables.size()) break;
    subtables = std::move(narrower);
  }
  return subtables;
}

}  // namespace

TableLayout lay_out_table(const Table& table, const SizeBudget& budget) {
  Index column_count = std::ssize(table.header);
  for (const auto& row : table.rows) column_count = std::max(column_count, std::ssize(row));
  const Index shown_row_count = std::min(std::ssize(table.rows), budget.max_row_count);
  const Index max_column_count = std::max<Index>(budget.max_cell_count / (shown_row_count + 1), 2);
  const Index shown_column_count = std::min(column_count, max_column_count);
  TableLayout layout{.caption = table.caption + describe_omitted_rows(shown_row_count, std::ssize(table.rows)) +
                                describe_omitted_columns(shown_column_count, column_count),
                     .row_count = shown_row_count};
  if (shown_column_count == 0) return layout;
  std::vector<ColumnLayout> columns(shown_column_count);
  for (Index j = 0; j < shown_column_count; ++j) columns[j] = measure_column(table, j, shown_row_count);
  layout.subtables = split_columns_evenly(columns);
  return layout;
}

}  // namespace indicarta::report
