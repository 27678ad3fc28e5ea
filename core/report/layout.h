#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/report/document.h"
#include "core/report/picture.h"

/// Converts the blocks of a report to figures and tables that fit the page. Lengths are in CSS pixels.
namespace indicarta::report {

/// The limits on what one block may show. render_html() halves them until the file is small enough.
struct SizeBudget {
  /// It applies to the rows of a table or a chart, and also to the columns of a heat map.
  Index max_row_count = Table::kMaxRows;
  /// It applies to the cells of a table or a heat map, and to the vertices of a line chart.
  Index max_cell_count = HeatMap::kMaxCells;
  /// It applies to the path data or the image of each panel of a map.
  Index max_map_bytes = 1'000'000;
};

[[nodiscard]] Figure lay_out_figure(const LineChart& chart, const SizeBudget& budget);
[[nodiscard]] Figure lay_out_figure(const ScreePlot& chart, const SizeBudget& budget);
[[nodiscard]] Figure lay_out_figure(const ScatterPlot& chart, const SizeBudget& budget);
[[nodiscard]] Figure lay_out_figure(const Histogram& chart, const SizeBudget& budget);
[[nodiscard]] Figure lay_out_figure(const BarChart& chart, const SizeBudget& budget);
[[nodiscard]] Figure lay_out_figure(const IntervalChart& chart, const SizeBudget& budget);
[[nodiscard]] Figure lay_out_figure(const ProfileChart& chart, const SizeBudget& budget);
[[nodiscard]] Figure lay_out_figure(const StackedBars& chart, const SizeBudget& budget);
[[nodiscard]] Figure lay_out_figure(const Dendrogram& chart, const SizeBudget& budget);
[[nodiscard]] Figure lay_out_figure(const HeatMap& chart, const SizeBudget& budget);
[[nodiscard]] Figure lay_out_figure(const Map& map, const SizeBudget& budget);

struct ColumnLayout {
  /// The column's index in the Table.
  Index index = 0;
  /// Numeric columns are right-aligned.
  bool is_numeric = false;
  /// In a narrower column, the browser would break words.
  double min_width = 0;
};

struct TableLayout {
  std::string caption;
  /// The number of leading rows that are shown.
  Index row_count = 0;
  /// Each subtable fits the width of a printed page, and starts with the table's first column.
  std::vector<std::vector<ColumnLayout>> subtables;
};

[[nodiscard]] TableLayout lay_out_table(const Table& table, const SizeBudget& budget);

/// Returns a sentence with a leading space, to append to a caption, or an empty string if nothing is omitted.
[[nodiscard]] std::string describe_omitted_rows(Index shown_count, Index total_count);
[[nodiscard]] std::string describe_omitted_columns(Index shown_count, Index total_count);

/// The labels of a chart's rows or columns, wrapped to a common width.
struct WrappedLabels {
  /// `lines[i]` holds the lines of label i.
  std::vector<std::vector<std::string>> lines;
  /// The width of the longest line, and the height of the label with the most lines, before any rotation.
  double width = 0;
  double height = 0;
};

[[nodiscard]] WrappedLabels wrap_labels(std::span<const std::string> labels, double max_width);

/// Returns the number of items per page if `item_count` items are distributed evenly over as few pages as possible.
[[nodiscard]] Index count_items_per_page(Index item_count, double item_size, double page_size);

}  // namespace indicarta::report
