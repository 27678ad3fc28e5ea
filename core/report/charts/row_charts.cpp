// The charts with one labeled row for each item: bars, intervals, profiles and stacked bars.

#include <algorithm>

#include "core/base/text.h"
#include "core/report/charts/row_frame.h"
#include "core/report/layout.h"

namespace indicarta::report {
namespace {

void add_bar(Path& path, const RowPage& page, Index row, double start_value, double end_value) {
  constexpr double kBarHalfHeight = 6.5;
  const Point start = page.convert_to_pixels(row, start_value);
  const Point end = page.convert_to_pixels(row, end_value);
  path.add_rectangle({start.x, start.y - kBarHalfHeight}, {end.x, end.y + kBarHalfHeight});
}

/// Returns `chart` with zero for values that are not finite, and with no more parts than the categorical palette has
/// colors. The parts with the smallest sums of absolute values are merged into a last part.
StackedBars merge_smallest_parts(StackedBars chart) {
  constexpr Index kMaxPartCount = 12;
  constexpr Index kKeptPartCount = kMaxPartCount - 1;
  chart.values = chart.values.array().isFinite().select(chart.values, 0);
  const Index part_count = chart.values.cols();
  if (part_count <= kMaxPartCount) return chart;

  const Vector magnitudes = chart.values.cwiseAbs().colwise().sum();
  auto order = make_index_range(part_count);
  std::ranges::stable_sort(order, std::greater(), [&](int part) { return magnitudes(part); });
  // The kept parts stay in their original order.
  std::sort(order.begin(), order.begin() + kKeptPartCount);
  Matrix values = Matrix::Zero(chart.values.rows(), kMaxPartCount);
  std::vector<std::string> part_names;
  for (Index i = 0; i < part_count; ++i) {
    values.col(std::min(i, kKeptPartCount)) += chart.values.col(order[i]);
    if (i < kKeptPartCount) part_names.push_back(chart.parts[order[i]]);
  }
  part_names.push_back(tr("The other %1 together", part_count - kKeptPartCount));
  chart.values = std::move(values);
  chart.parts = std::move(part_names);
  return chart;
}

/// Draws one mark for each column of `values`. Positive values are stacked rightward from zero, and negative ones
/// leftward.
void draw_stacked_parts(const RowPage& page, const Matrix& values, std::vector<Mark>& marks) {
  std::vector<Path> part_paths(values.cols());
  for (Index row = page.begin_row; row < page.end_row; ++row) {
    double positive_end = 0;
    double negative_end = 0;
    for (Index k = 0; k < values.cols(); ++k) {
      double& stack_end = values(row, k) < 0 ? negative_end : positive_end;
      add_bar(part_paths[k], page, row, stack_end, stack_end + values(row, k));
      stack_end += values(row, k);
    }
  }
  for (Index k = 0; k < values.cols(); ++k) {
    marks.push_back({.path = std::move(part_paths[k]), .fill = get_category_color(k)});
  }
}

}  // namespace

Figure lay_out_figure(const BarChart& chart, const SizeBudget& budget) {
  const Scale scale(chart.axis, chart.values, ZeroBaseline::kYes);
  const RowFrame frame{
      .caption = chart.caption, .scale = scale, .labels = chart.labels, .format_annotation = [&](Index row) {
        return scale.format_value(chart.values(row));
      }};
  return lay_out_rows(frame, budget.max_row_count, [&](const RowPage& page, std::vector<Mark>& marks) {
    for (Index row = page.begin_row; row < page.end_row; ++row) {
      if (!scale.can_show(chart.values(row))) continue;
      Path bar;
      add_bar(bar, page, row, 0, chart.values(row));
      marks.push_back({.path = bar, .fill = chart.colors.empty() ? kAccentColor : chart.colors[row]});
    }
  });
}

Figure lay_out_figure(const IntervalChart& chart, const SizeBudget& budget) {
  const Scale scale(chart.axis, concatenate_vectors(chart.point, concatenate_vectors(chart.low, chart.high)));
  const auto has_interval = [&](Index row) {
    return scale.can_show(chart.low(row)) && scale.can_show(chart.high(row));
  };
  const auto format_annotation = [&](Index row) {
    std::string point = scale.format_value(chart.point(row));
    if (!has_interval(row)) return point;
    return tr("%1 (%2 to %3)", point, scale.format_value(chart.low(row)), scale.format_value(chart.high(row)));
  };
  const RowFrame frame{
      .caption = chart.caption, .scale = scale, .labels = chart.labels, .format_annotation = format_annotation};
  return lay_out_rows(frame, budget.max_row_count, [&](const RowPage& page, std::vector<Mark>& marks) {
    Path intervals;
    Path dots;
    for (Index row = page.begin_row; row < page.end_row; ++row) {
      if (has_interval(row)) {
        intervals.add_segment(page.convert_to_pixels(row, chart.low(row)),
                              page.convert_to_pixels(row, chart.high(row)));
      }
      if (scale.can_show(chart.point(row))) dots.add_dot(page.convert_to_pixels(row, chart.point(row)));
    }
    marks.push_back({.path = intervals, .stroke = kAccentColor, .stroke_width = 5, .stroke_opacity = 0.4});
    marks.push_back({.path = dots, .stroke = kAccentColor, .stroke_width = 8});
  });
}

Figure lay_out_figure(const ProfileChart& chart, const SizeBudget& budget) {
  const RowFrame frame{.caption = chart.caption,
                       .scale = Scale(chart.axis, chart.values.reshaped()),
                       .labels = chart.labels,
                       .legend_entries = make_legend_entries(make_category_legend(chart.series), LegendSymbol::kDot)};
  return lay_out_rows(frame, budget.max_row_count, [&](const RowPage& page, std::vector<Mark>& marks) {
    for (Index k = 0; k < chart.values.cols(); ++k) {
      Path line;
      Path dots;
      for (Index row = page.begin_row; row < page.end_row; ++row) {
        if (!page.scale.can_show(chart.values(row, k))) continue;
        const Point point = page.convert_to_pixels(row, chart.values(row, k));
        if (line.data.empty()) {
          line.move_to(point);
        } else {
          line.line_to(point);
        }
        dots.add_dot(point);
      }
      const Color color = get_category_color(k);
      marks.push_back({.path = line, .stroke = color, .stroke_width = 1.4, .stroke_opacity = 0.6});
      marks.push_back({.path = dots, .stroke = color, .stroke_width = 8});
    }
  });
}

Figure lay_out_figure(const StackedBars& chart, const SizeBudget& budget) {
  const StackedBars merged = merge_smallest_parts(chart);
  const Vector positive_sums = merged.values.cwiseMax(0).rowwise().sum();
  const Vector negative_sums = merged.values.cwiseMin(0).rowwise().sum();
  const Vector sums = positive_sums + negative_sums;
  const Scale scale(merged.axis, concatenate_vectors(positive_sums, negative_sums), ZeroBaseline::kYes);
  auto legend_entries = make_legend_entries(make_category_legend(merged.parts), LegendSymbol::kSquare);
  legend_entries.push_back({.label = tr("Sum"), .color = kForegroundColor, .symbol = LegendSymbol::kDot});
  const RowFrame frame{.caption = merged.caption,
                       .scale = scale,
                       .labels = merged.labels,
                       .format_annotation = [&](Index row) { return scale.format_value(sums(row)); },
                       .legend_entries = std::move(legend_entries)};
  return lay_out_rows(frame, budget.max_row_count, [&](const RowPage& page, std::vector<Mark>& marks) {
    draw_stacked_parts(page, merged.values, marks);
    Path sum_dots;
    for (Index row = page.begin_row; row < page.end_row; ++row) {
      sum_dots.add_dot(page.convert_to_pixels(row, sums(row)));
    }
    marks.push_back({.path = sum_dots, .stroke = kWhite, .stroke_width = 9});
    marks.push_back({.path = sum_dots, .stroke = kForegroundColor, .stroke_width = 6.5});
  });
}

}  // namespace indicarta::report
