#include "tests/core/report/gallery.h"

#include <array>

#include "core/base/text.h"
#include "tests/support/samples.h"

namespace indicarta::testing {
namespace {

/// Returns a binary tree that merges consecutive nodes in pairs. Each group has four leaves.
report::Dendrogram make_dendrogram(int leaf_count, const report::Axis& axis) {
  report::Dendrogram dendrogram{.caption = "Tree", .axis = axis};
  for (int i = 0; i < leaf_count; ++i) dendrogram.leaves.push_back({.size = 1 + 100 * i, .group = i / 4});
  for (int i = 0; i < leaf_count - 1; ++i) {
    dendrogram.merges.push_back({.left = 2 * i, .right = 2 * i + 1, .height = 0.02 * i});
  }
  return dendrogram;
}

report::Table make_table(const std::vector<std::string>& row_labels, const std::vector<std::string>& column_labels,
                         const Matrix& values) {
  report::Table table{.caption = "Table", .header = {""}};
  table.header.append_range(column_labels);
  for (Index i = 0; i < values.rows(); ++i) {
    std::vector<std::string> row = {row_labels[i]};
    for (const double value : values.row(i)) row.push_back(format_significant(1e3 * value));
    table.rows.push_back(std::move(row));
  }
  return table;
}

}  // namespace

std::vector<report::Block> make_gallery(const std::vector<std::string>& labels, int group_count) {
  using namespace report;
  const Index label_count = std::ssize(labels);
  const std::string& title = labels[0];
  const Matrix values = make_normal_matrix(label_count, group_count, /*seed=*/1);
  const Matrix correlations = make_normal_matrix(label_count, label_count, /*seed=*/2) / 3;
  const Vector first_column = values.col(0);
  const Vector magnitudes = first_column.cwiseAbs();
  const Vector positions = Vector::LinSpaced(label_count, 1, static_cast<double>(label_count));
  const auto group_names = make_numbered_names("Group ", group_count);
  const Axis axis{.title = title, .marker = Marker{.value = 0.5, .label = title}};
  const std::vector<Series> series = {
      {.name = title, .x = positions, .y = first_column, .error = magnitudes / 4, .highlighted_index = 0},
      {.name = "Other", .x = positions, .y = magnitudes}};

  return {
      LineChart{.caption = "Lines", .x = {.title = title, .logarithmic = true}, .y = axis, .series = series},
      ScreePlot{.caption = "Scree", .x = {.title = title}, .y = axis, .values = first_column, .is_retained = {true}},
      BarChart{.caption = "Bars", .axis = axis, .labels = labels, .values = first_column},
      ScatterPlot{.caption = "Points",
                  .x_axis = axis,
                  .y_axis = axis,
                  .x = first_column,
                  .y = values.col(group_count - 1),
                  .labels = labels},
      Histogram{.caption = "Histogram", .axis = axis, .count_title = title, .values = values.reshaped()},
      HeatMap{.caption = "Loadings", .rows = labels, .columns = group_names, .values = values},
      HeatMap{.caption = "Correlations", .rows = labels, .columns = labels, .values = correlations, .limit = 1},
      IntervalChart{.caption = "Intervals",
                    .axis = axis,
                    .labels = labels,
                    .low = first_column - magnitudes,
                    .point = first_column,
                    .high = first_column + magnitudes},
      ProfileChart{.caption = "Profiles", .axis = axis, .labels = labels, .series = group_names, .values = values},
      StackedBars{.caption = "Parts", .axis = axis, .labels = labels, .parts = group_names, .values = values},
      make_dendrogram(static_cast<int>(label_count), axis),
      make_table(labels, group_names, values)};
}

std::vector<std::string> make_numbered_names(const std::string& prefix, int count) {
  std::vector<std::string> names;
  for (int i = 1; i <= count; ++i) names.push_back(prefix + std::to_string(i));
  return names;
}

Shapes make_square_grid(int column_count, int row_count, int segments_per_side) {
  Shapes shapes;
  for (int row = 0; row < row_count; ++row) {
    for (int column = 0; column < column_count; ++column) {
      for (int i = 0; i < 4 * segments_per_side; ++i) {
        const double fraction = static_cast<double>(i % segments_per_side) / segments_per_side;
        const std::array<Point, 4> offset_by_side = {
            {{fraction, 0}, {1, fraction}, {1 - fraction, 1}, {0, 1 - fraction}}};
        const Point offset = offset_by_side[i / segments_per_side];
        shapes.points.push_back({column + offset.x, row + offset.y});
      }
      shapes.end_path();
      shapes.end_unit();
    }
  }
  return shapes;
}

}  // namespace indicarta::testing
