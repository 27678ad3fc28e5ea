#include <algorithm>
#include <cmath>

#include "core/report/charts/plot_frame.h"
#include "core/report/layout.h"

namespace indicarta::report {
namespace {

constexpr double kLineChartHeight = 220;

/// Returns the polyline through the points of `series` in ascending order of x, with min-max decimation: of the points
/// in each bin of `bin_width` pixels, it keeps the highest and the lowest. A bin whose y are all missing interrupts it.
Path make_decimated_curve(const PlotFrame& frame, const Series& series, double bin_width) {
  auto order = make_index_range(series.x.size());
  std::erase_if(order, [&](int i) { return !frame.x_scale.can_show(series.x(i)); });
  std::ranges::stable_sort(order, {}, [&](int i) { return series.x(i); });
  const auto get_bin = [&](int i) { return std::floor(frame.x_scale.convert_to_pixel(series.x(i)) / bin_width); };

  Path path;
  bool has_previous_vertex = false;
  auto next = order.begin();
  while (next != order.end()) {
    const double bin = get_bin(*next);
    std::vector<Point> points;
    for (; next != order.end() && get_bin(*next) == bin; ++next) {
      if (!frame.y_scale.can_show(series.y(*next))) continue;
      points.push_back(frame.convert_to_pixels(series.x(*next), series.y(*next)));
    }
    if (points.empty()) {
      has_previous_vertex = false;
      continue;
    }
    const auto [top, bottom] = std::ranges::minmax_element(points, {}, &Point::y);
    const auto [earlier, later] = std::minmax(top, bottom);
    if (has_previous_vertex) {
      path.line_to(*earlier);
    } else {
      // Starting with a dot keeps an isolated point visible.
      path.add_dot(*earlier);
    }
    if (later != earlier) path.line_to(*later);
    has_previous_vertex = true;
  }
  return path;
}

void add_error_bar(Path& path, double x, double top, double bottom) {
  constexpr double kCapHalfWidth = 3;
  path.add_segment({x, top}, {x, bottom});
  for (const double y : {top, bottom}) path.add_segment({x - kCapHalfWidth, y}, {x + kCapHalfWidth, y});
}

void draw_series(PlotFrame& frame, const Series& series, Color color, Index bin_width) {
  // A longer series is drawn without dots.
  constexpr Index kMaxDotCount = 50;
  // This limit applies at a `bin_width` of 1, and falls in proportion as the bins widen.
  constexpr Index kMaxErrorBarCount = 200;
  const Index point_count = series.x.size();
  const Index stride = 1 + point_count * bin_width / kMaxErrorBarCount;
  Path dots;
  Path error_bars;
  for (Index i = 0; i < point_count; i += stride) {
    if (!frame.can_show(series.x(i), series.y(i))) continue;
    const Point point = frame.convert_to_pixels(series.x(i), series.y(i));
    if (point_count <= kMaxDotCount) dots.add_dot(point);
    if (i < series.error.size() && series.error(i) > 0) {
      add_error_bar(error_bars, point.x, frame.y_scale.convert_to_pixel(series.y(i) + series.error(i)),
                    frame.y_scale.convert_to_pixel(series.y(i) - series.error(i)));
    }
  }
  const Path curve = make_decimated_curve(frame, series, static_cast<double>(bin_width));
  frame.picture.marks.push_back({.path = error_bars, .stroke = color});
  frame.picture.marks.push_back({.path = curve, .stroke = color, .stroke_width = 1.8});
  frame.picture.marks.push_back({.path = dots, .stroke = color, .stroke_width = 6});
}

/// Circles the highlighted point of `series`, if it has one, by drawing three concentric disks.
void draw_highlight(PlotFrame& frame, const Series& series, Color color) {
  const Index i = series.highlighted_index.value_or(-1);
  if (i < 0 || i >= series.x.size() || !frame.can_show(series.x(i), series.y(i))) return;
  const Path dot = Path().add_dot(frame.convert_to_pixels(series.x(i), series.y(i)));
  frame.picture.marks.push_back({.path = dot, .stroke = kForegroundColor, .stroke_width = 16});
  frame.picture.marks.push_back({.path = dot, .stroke = kWhite, .stroke_width = 13});
  frame.picture.marks.push_back({.path = dot, .stroke = color, .stroke_width = 7});
}

/// Returns a frame whose scales span all points and error bars of `chart`.
PlotFrame make_frame(const LineChart& chart) {
  Vector x_values;
  Vector y_values;
  for (const Series& series : chart.series) {
    x_values = concatenate_vectors(x_values, series.x);
    y_values = concatenate_vectors(y_values, series.y);
    if (series.error.size() == 0) continue;
    y_values = concatenate_vectors(y_values, series.y - series.error);
    y_values = concatenate_vectors(y_values, series.y + series.error);
  }
  return {Scale(chart.x, x_values), Scale(chart.y, y_values), chart.y.title, kLineChartHeight};
}

}  // namespace

Figure lay_out_figure(const LineChart& chart, const SizeBudget& budget) {
  PlotFrame frame = make_frame(chart);
  const Index series_count = std::ssize(chart.series);
  // Each curve has at most two vertices in a bin, so this width keeps their total within the budget.
  const Index bin_width = 1 + series_count * 2 * static_cast<Index>(kPageWidth) / budget.max_cell_count;
  std::vector<LegendEntry> legend_entries;
  for (Index k = 0; k < series_count; ++k) {
    const Series& series = chart.series[k];
    const Color color = get_category_color(k);
    draw_series(frame, series, color, bin_width);
    if (series.name.empty()) continue;
    legend_entries.push_back({.label = series.name, .color = color, .symbol = LegendSymbol::kLine});
  }
  // The highlights are drawn last, so that no curve covers them.
  for (Index k = 0; k < series_count; ++k) draw_highlight(frame, chart.series[k], get_category_color(k));
  return frame.finish_figure(chart.caption, std::move(legend_entries));
}

}  // namespace indicarta::report
