#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/base/matrix.h"
#include "core/base/partition.h"
#include "core/geometry/cell_grid.h"
#include "core/geometry/shapes.h"
#include "core/report/document.h"
#include "core/report/legend.h"

namespace indicarta {

enum class ColumnType { kReal, kInteger, kText };

/// One new field. Values that are not finite are written as NULL.
struct Column {
  /// The name without PREFIX. The plugin resolves name collisions, and truncates it to the output format's limit.
  std::string name;
  /// One value for each unit of the dataset, or for each row of a table. For kText, it is an index into `levels`.
  Vector values;
  ColumnType type = ColumnType::kReal;
  std::vector<std::string> levels;
  /// The field's alias, if it is not empty.
  std::string alias;
};

template <typename Integers>
[[nodiscard]] Column make_integer_column(std::string name, const Integers& values) {
  Column column{.name = std::move(name), .values = Vector(std::ssize(values)), .type = ColumnType::kInteger};
  std::copy(values.begin(), values.end(), column.values.begin());
  return column;
}

/// Returns the labels of `partition` numbered from 1, with 0 for units in no group.
[[nodiscard]] Column make_label_column(std::string name, const Partition& partition);
/// Returns the text `levels[index]` for each of `indices`, and NULL for a negative index.
[[nodiscard]] Column make_text_column(std::string name, const std::vector<int>& indices,
                                      std::vector<std::string> levels);
/// Appends each column of `values` to `columns`, named `prefix` followed by its number from 1.
void append_numbered_columns(std::vector<Column>& columns, const std::string& prefix, const RowMatrix& values);
/// Appends each column j of `values` to `columns`, named `prefix` followed by `names[j]`.
void append_named_columns(std::vector<Column>& columns, const std::string& prefix,
                          const std::vector<std::string>& names, const RowMatrix& values);

/// Splits each category of a Style in two, by whether a column of probabilities reaches `threshold`.
struct CategorySplit {
  std::string probability_column;
  double threshold = 0;
};

/// Colors a layer by one of the new columns. For a text column, the legend's values index its levels.
struct Style {
  std::string column;
  Legend legend;
  /// With it, category c has the legend's value 2c - 1 where the probability reaches the threshold, and 2c elsewhere.
  std::optional<CategorySplit> split;
  /// If it is not empty, it is the first line of a vector layer's legend, without a symbol.
  std::string heading;
};

/// A table output. Its geometry, if it declares any, is in the input's CRS.
struct Table {
  std::vector<Column> columns;
  /// One unit for each row, if the output declares a TableGeometry. A line has one path.
  std::optional<Shapes> shapes;
  /// If its column is not empty, it colors the rows.
  Style style;
};

/// A numeric or text output. A number that is not finite is returned as NULL.
using OutputValue = std::variant<std::int64_t, double, std::string>;

/// Returns "xmin,xmax,ymin,ymax", which is the syntax of an extent parameter.
[[nodiscard]] std::string format_extent(const Box& extent);

/// The results of an algorithm, as plain data. The plugin writes them to the outputs.
struct AlgorithmResult {
  /// Paragraphs that summarize the result in the log and the report. The first, which must exist, is the conclusion.
  std::vector<std::string> summary;
  /// The new fields of OUTPUT or, with `raster`, its bands.
  std::vector<Column> columns;
  std::optional<CellGrid> raster;
  Style style;
  /// If it is not empty, it becomes the abstract in the metadata of a vector OUTPUT.
  std::string abstract;
  /// Tables and file contents, keyed by output name. Set those for which RunContext::is_output_requested() is true.
  std::map<std::string, Table> tables;
  std::map<std::string, std::string> files;
  /// Set these if RunContext::is_report_requested(). render_run_report() adds the row counts, the warnings, the
  /// parameter values and the version.
  std::vector<report::Section> report_sections;
  std::vector<std::string> citations;
};

}  // namespace indicarta
