#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/matrix.h"
#include "core/base/partition.h"
#include "core/report/legend.h"

/// Describes charts as plain data. The renderer chooses the sizes, ticks and colors, and reserves space for the labels.
/// Values that are not finite are omitted. A caption says in one or two sentences what is drawn.
namespace indicarta::report {

/// A reference line across a chart, such as a threshold or an observed value.
struct Marker {
  double value = 0;
  std::string label;
};

struct Axis {
  std::string title;
  /// A logarithmic axis omits the values that are not positive.
  bool logarithmic = false;
  /// Whether ticks are restricted to integers.
  bool integer_ticks = false;
  /// Whether values are shares from 0 to 1, to be shown as percentages.
  bool percent = false;
  /// It is drawn perpendicular to the axis, whose range is extended to include it.
  std::optional<Marker> marker;
};

struct Series {
  std::string name;
  Vector x;
  Vector y;
  /// The half-length of each point's error bar, or an empty vector.
  Vector error;
  /// The index of a point to circle, such as the selected candidate.
  std::optional<Index> highlighted_index;
};

/// The series may have any length. Long ones are decimated to the resolution of the page.
struct LineChart {
  std::string caption;
  Axis x;
  Axis y;
  std::vector<Series> series;
};

/// Vertical bars that are numbered 1, 2, …, such as the eigenvalues of a scree plot. They may be negative.
struct ScreePlot {
  std::string caption;
  Axis x;
  Axis y;
  Vector values;
  /// Whether each bar is drawn dark, to mark a retained component. Bars beyond the end of this vector are light.
  std::vector<bool> is_retained;
};

/// One horizontal bar for each label, with its value beside it. Values may be negative.
struct BarChart {
  std::string caption;
  Axis axis;
  std::vector<std::string> labels;
  Vector values;
  /// One color for each bar, or an empty vector for the default color.
  std::vector<Color> colors;
};

/// There may be any number of points. Of those that nearly coincide on the page, only the first is drawn.
struct ScatterPlot {
  std::string caption;
  Axis x_axis;
  Axis y_axis;
  Vector x;
  Vector y;
  /// The labels of the first points, or an empty vector. A label that would overlap an earlier one is omitted.
  std::vector<std::string> labels;
  /// One value for each point, which `legend` maps to its color, or an empty vector for the default color.
  Vector classes;
  Legend legend;
};

struct Histogram {
  std::string caption;
  /// Its marker can show an observed value, even one far outside the range of `values`.
  Axis axis;
  /// The title of the vertical axis, such as "Simulations".
  std::string count_title;
  /// The raw values. The renderer bins them.
  Vector values;
};

/// A matrix as colored cells, which show their values if there is space. A wide matrix is split into several pictures.
/// One of more than kMaxCells cells is truncated, and the caption says so.
struct HeatMap {
  static constexpr Index kMaxCells = 40'000;

  std::string caption;
  std::vector<std::string> rows;
  std::vector<std::string> columns;
  Matrix values;
  /// Ramp::kDiverging spans [-`limit`, `limit`], and Ramp::kSequential spans [0, `limit`].
  Ramp ramp = Ramp::kDiverging;
  /// The default is the largest absolute value.
  std::optional<double> limit;
  /// The color of a swatch above each column, such as its group's color on the map, or an empty vector.
  std::vector<Color> column_colors;
};

/// Shows a point estimate and an interval for each label, such as a rank and its uncertainty.
struct IntervalChart {
  std::string caption;
  Axis axis;
  std::vector<std::string> labels;
  Vector low;
  Vector point;
  Vector high;
};

/// Shows one dot for each label and series, such as the means of a few clusters. A line joins the dots of a series.
struct ProfileChart {
  std::string caption;
  Axis axis;
  std::vector<std::string> labels;
  /// The names of the series. Series k has the color get_category_color(k).
  std::vector<std::string> series;
  /// It has one row for each label, and one column for each series.
  Matrix values;
};

/// Shows a bar for each label, with its positive parts stacked to the right of zero, its negative parts to the left,
/// and a dot at their sum. If there are more than twelve parts, the smallest are merged.
struct StackedBars {
  std::string caption;
  Axis axis;
  std::vector<std::string> labels;
  std::vector<std::string> parts;
  /// It has one row for each label, and one column for each part.
  Matrix values;
};

/// The top levels of a tree or a forest. Up to about 60 leaves fit on a page.
struct Dendrogram {
  struct Leaf {
    /// The number of units that the leaf represents.
    Index size = 1;
    /// The zero-based cluster, which selects the color by get_category_color().
    int group = Partition::kNone;
    /// If it is not empty, it is shown instead of `size`.
    std::string label;
  };
  /// With n leaves, the nodes 0 to n - 1 are the leaves, and node n + i is merge i, which joins two earlier nodes.
  /// A merge may be lower than its children (an inversion).
  struct Merge {
    int left = 0;
    int right = 0;
    double height = 0;
  };

  std::string caption;
  /// The axis of the merge heights. Its marker shows the height at which the tree is cut.
  Axis axis;
  std::vector<Leaf> leaves;
  std::vector<Merge> merges;
};

}  // namespace indicarta::report
