#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "core/report/charts/scale.h"
#include "core/report/picture.h"

namespace indicarta::report {

/// The labels and the axis of a chart that has one labeled row for each item and a horizontal scale.
struct RowFrame {
  std::string caption;
  Scale scale;
  std::span<const std::string> labels;
  /// Returns the text to the right of a row, such as its value.
  std::function<std::string(Index row)> format_annotation = [](Index) { return std::string(); };
  std::vector<LegendEntry> legend_entries;
  /// If it is false, the rows have no spacing and stay in one picture, whatever its height.
  bool is_paginated = true;
};

/// The geometry of the rows [`begin_row`, `end_row`), which share one picture.
struct RowPage {
  const Scale& scale;
  Index begin_row = 0;
  Index end_row = 0;
  double top = 0;
  double row_height = 0;

  /// Returns the y coordinate of the middle of `row`.
  [[nodiscard]] double get_row_y(Index row) const {
    return top + (static_cast<double>(row - begin_row) + 0.5) * row_height;
  }
  [[nodiscard]] Point convert_to_pixels(Index row, double value) const {
    return {scale.convert_to_pixel(value), get_row_y(row)};
  }
};

/// Appends the marks for the rows of `page` to `marks`.
using RowPainter = std::function<void(const RowPage& page, std::vector<Mark>& marks)>;

/// Lays out the first `max_row_count` rows of `frame` on pictures that fit a page, and calls `draw_rows` for each.
[[nodiscard]] Figure lay_out_rows(RowFrame frame, Index max_row_count, const RowPainter& draw_rows);

}  // namespace indicarta::report
