#pragma once

#include <string>
#include <vector>

#include "core/report/charts/scale.h"
#include "core/report/picture.h"

namespace indicarta::report {

/// A picture with a horizontal and a vertical axis, to which a chart adds its marks.
struct PlotFrame {
  /// Sets the pixel ranges of both scales, and draws the axes. `y_title` is written above the plot area.
  PlotFrame(Scale horizontal_scale, Scale vertical_scale, const std::string& y_title, double plot_height,
            GridLines vertical_grid_lines = GridLines::kYes);

  [[nodiscard]] bool can_show(double x, double y) const { return x_scale.can_show(x) && y_scale.can_show(y); }
  [[nodiscard]] Point convert_to_pixels(double x, double y) const {
    return {x_scale.convert_to_pixel(x), y_scale.convert_to_pixel(y)};
  }

  /// Draws the markers of both axes over the marks, and moves `picture` into a figure. Call it last.
  [[nodiscard]] Figure finish_figure(const std::string& caption, std::vector<LegendEntry> legend_entries = {});

  Scale x_scale;
  Scale y_scale;
  Box plot_area;
  Picture picture;
};

}  // namespace indicarta::report
