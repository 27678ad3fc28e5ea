#pragma once

#include <string>
#include <variant>
#include <vector>

#include "core/report/charts/charts.h"
#include "core/report/map/map.h"

/// Describes a report as plain data. Every string is escaped when it is rendered, so none can contain markup.
namespace indicarta::report {

struct Paragraph {
  std::string text;
};

struct List {
  std::vector<std::string> items;
};

/// Numeric columns are right-aligned. A table that is too wide for the page is split into several, each of which
/// repeats the first column. Rows after the first kMaxRows are omitted, and the caption says so.
struct Table {
  static constexpr Index kMaxRows = 500;

  std::string caption;
  std::vector<std::string> header;
  std::vector<std::vector<std::string>> rows;
};

using Block = std::variant<Paragraph, List, Table, LineChart, ScreePlot, BarChart, ScatterPlot, Histogram, HeatMap,
                           IntervalChart, ProfileChart, StackedBars, Dendrogram, Map>;

struct Section {
  std::string title;
  std::vector<Block> blocks;
  /// Whether it is printed on pages of its own.
  bool is_separate_page = false;
};

struct Document {
  std::string title;
  std::string subtitle;
  /// The paragraphs that summarize the result at the top of the report.
  std::vector<std::string> summary;
  std::vector<Section> sections;
  std::vector<std::string> citations;
  std::string footer;
};

/// Renders `document` as a self-contained HTML page with inline SVG, no scripts and no external resources. The page is
/// also well-formed XML. A section with nothing to show is omitted.
///
/// To keep the page under 3 MB, maps are drawn at a lower resolution, and long tables and charts are truncated with a
/// note in their captions.
[[nodiscard]] std::string render_html(const Document& document);

}  // namespace indicarta::report
