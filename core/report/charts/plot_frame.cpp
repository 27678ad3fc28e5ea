#include "core/report/charts/plot_frame.h"

#include "core/report/typography.h"

namespace indicarta::report {

PlotFrame::PlotFrame(Scale horizontal_scale, Scale vertical_scale, const std::string& y_title, double plot_height,
                     GridLines vertical_grid_lines)
    : x_scale(std::move(horizontal_scale)), y_scale(std::move(vertical_scale)) {
  constexpr int kMaxTitleLineCount = 3;
  constexpr double kTopMargin = 14;
  constexpr double kRightMargin = 20;
  const auto title_lines = wrap_text(y_title, kPageWidth, kMaxTitleLineCount);
  const double title_height = kLineHeight * static_cast<double>(title_lines.size());
  picture.add_text_block(title_lines, {.position = {0, 2 + title_height / 2}});

  const double top = title_height + kTopMargin;
  plot_area = {.low = {y_scale.compute_left_margin(), top}, .high = {kPageWidth - kRightMargin, top + plot_height}};
  x_scale.set_pixel_range(plot_area.low.x, plot_area.high.x);
  y_scale.set_pixel_range(plot_area.high.y, plot_area.low.y);
  x_scale.draw_horizontal_axis(picture, plot_area, vertical_grid_lines);
  y_scale.draw_vertical_axis(picture, plot_area);
}

Figure PlotFrame::finish_figure(const std::string& caption, std::vector<LegendEntry> legend_entries) {
  for (const Scale* scale : {&x_scale, &y_scale}) {
    scale->draw_marker(picture, plot_area);
    scale->append_marker_entry(legend_entries);
  }
  Figure figure{.caption = caption, .legend_entries = std::move(legend_entries)};
  figure.pictures.push_back(std::move(picture));
  return figure;
}

}  // namespace indicarta::report
