#include <algorithm>
#include <array>
#include <map>

#include "core/base/text.h"
#include "core/report/charts/plot_frame.h"
#include "core/report/layout.h"
#include "core/report/typography.h"

namespace indicarta::report {
namespace {

constexpr double kPlotHeight = 340;

struct DotStyle {
  double diameter = 0;
  /// Only the first point in each square cell of this size is drawn, which bounds the size of the SVG.
  double cell_size = 0;
  /// A dark outline keeps light colors visible.
  bool has_outline = false;
};

DotStyle choose_dot_style(Index point_count) {
  if (point_count <= 100) return {.diameter = 7, .cell_size = 0.5, .has_outline = true};
  if (point_count <= 2000) return {.diameter = 5, .cell_size = 0.5, .has_outline = true};
  return {.diameter = 3.5, .cell_size = 3, .has_outline = false};
}

Color get_point_color(const ScatterPlot& chart, Index point_index) {
  if (chart.classes.size() == 0) return kAccentColor;
  const int class_index = chart.legend.find_class(chart.classes(point_index));
  return class_index >= 0 ? chart.legend.classes[class_index].color : kNoResultColor;
}

/// Returns one path of dots for each color, with at most one dot in each cell of `cell_size` pixels.
std::map<Color, Path> make_dot_paths(const PlotFrame& frame, const ScatterPlot& chart, double cell_size) {
  const auto get_cell = [&](double pixel) { return static_cast<Index>(pixel / cell_size); };
  const Index column_count = get_cell(kPageWidth) + 1;
  const Index row_count = get_cell(frame.picture.height) + 1;
  std::vector<bool> is_occupied(column_count * row_count);
  std::map<Color, Path> paths;
  for (Index i = 0; i < chart.x.size(); ++i) {
    if (!frame.can_show(chart.x(i), chart.y(i))) continue;
    const Point point = frame.convert_to_pixels(chart.x(i), chart.y(i));
    const Index cell = get_cell(point.y) * column_count + get_cell(point.x);
    if (is_occupied[cell]) continue;
    is_occupied[cell] = true;
    paths[get_point_color(chart, i)].add_dot(point);
  }
  return paths;
}

void draw_points(PlotFrame& frame, const ScatterPlot& chart) {
  const DotStyle style = choose_dot_style(chart.x.size());
  std::vector<Mark> marks;
  for (auto& [color, path] : make_dot_paths(frame, chart, style.cell_size)) {
    marks.push_back({.path = std::move(path), .stroke = color, .stroke_width = style.diameter});
  }
  // Rare colors are drawn last, so that frequent ones do not cover them.
  std::ranges::stable_sort(marks, std::greater(), [](const Mark& mark) { return mark.path.data.size(); });
  for (const Mark& mark : marks) {
    if (style.has_outline) {
      frame.picture.marks.push_back({.path = mark.path, .stroke = kMutedColor, .stroke_width = style.diameter + 1});
    }
    frame.picture.marks.push_back(mark);
  }
}

struct LabeledPoint {
  Point position;
  std::string label;
};

std::vector<LabeledPoint> select_labeled_points(const PlotFrame& frame, const ScatterPlot& chart) {
  constexpr Index kMaxLabelCount = 200;
  const Index label_count = std::min({std::ssize(chart.labels), chart.x.size(), kMaxLabelCount});
  std::vector<LabeledPoint> points;
  for (Index i = 0; i < label_count; ++i) {
    if (!frame.can_show(chart.x(i), chart.y(i)) || chart.labels[i].empty()) continue;
    points.push_back({.position = frame.convert_to_pixels(chart.x(i), chart.y(i)), .label = chart.labels[i]});
  }
  return points;
}

/// If any label is long, replaces all labels by numbers, and appends the legend entries that explain them.
void abbreviate_long_labels(std::span<LabeledPoint> points, std::vector<LegendEntry>& legend_entries) {
  constexpr double kMaxLabelWidth = 180;
  const auto has_long_label = [](const LabeledPoint& point) {
    return estimate_text_width(point.label) > kMaxLabelWidth;
  };
  if (std::ranges::none_of(points, has_long_label)) return;
  for (std::size_t i = 0; i < points.size(); ++i) {
    legend_entries.push_back({.label = tr("%1: %2", i + 1, points[i].label), .symbol = LegendSymbol::kNone});
    points[i].label = std::to_string(i + 1);
  }
}

/// Draws each label at the first candidate position that covers no other text and no labeled point. A label without
/// such a position is omitted.
void draw_labels(PlotFrame& frame, std::span<const LabeledPoint> points) {
  struct Placement {
    Point offset;
    TextAnchor anchor = TextAnchor::kStart;
  };
  constexpr std::array<Placement, 6> kPlacements = {{{.offset = {7, 0}},
                                                     {.offset = {-7, 0}, .anchor = TextAnchor::kEnd},
                                                     {.offset = {0, -12}, .anchor = TextAnchor::kMiddle},
                                                     {.offset = {0, 12}, .anchor = TextAnchor::kMiddle},
                                                     {.offset = {3, -11}},
                                                     {.offset = {3, 11}}}};
  constexpr Point kDotClearance = {3, 3};
  for (const LabeledPoint& point : points) {
    for (const auto& [offset, anchor] : kPlacements) {
      const Text text{.position = {point.position.x + offset.x, point.position.y + offset.y},
                      .content = point.label,
                      .anchor = anchor};
      const Box bounds = text.estimate_bounds();
      const auto is_covered = [&](const LabeledPoint& other) {
        return has_overlap(bounds, Box{.low = other.position, .high = other.position}.expand_by(kDotClearance));
      };
      if (bounds.low.x < frame.plot_area.low.x || std::ranges::any_of(points, is_covered)) continue;
      if (frame.picture.try_add_text(text)) break;
    }
  }
}

}  // namespace

Figure lay_out_figure(const ScatterPlot& chart, const SizeBudget&) {
  PlotFrame frame(Scale(chart.x_axis, chart.x), Scale(chart.y_axis, chart.y), chart.y_axis.title, kPlotHeight);
  draw_points(frame, chart);
  auto legend_entries = make_legend_entries(chart.legend, LegendSymbol::kDot);
  auto labeled_points = select_labeled_points(frame, chart);
  abbreviate_long_labels(labeled_points, legend_entries);
  draw_labels(frame, labeled_points);
  return frame.finish_figure(chart.caption, std::move(legend_entries));
}

}  // namespace indicarta::report
