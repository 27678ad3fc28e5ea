#include "core/report/charts/row_frame.h"

#include <algorithm>

#include "core/report/layout.h"
#include "core/report/typography.h"

namespace indicarta::report {
namespace {

/// The distance from the plot area to the labels and to the annotations.
constexpr double kTextMargin = 10;
constexpr double kMaxLabelWidth = 290;
constexpr double kMaxAnnotationWidth = 200;
constexpr double kRowSpacing = 7;
constexpr double kTopMargin = 3;
/// The height that each picture reserves for its axis.
constexpr double kAxisHeight = 60;

double compute_annotation_width(const RowFrame& frame, Index row_count) {
  double width = kTextMargin;
  for (Index row = 0; row < row_count; ++row) {
    width = std::max(width, estimate_text_width(frame.format_annotation(row)));
  }
  return std::min(width, kMaxAnnotationWidth);
}

}  // namespace

Figure lay_out_rows(RowFrame frame, Index max_row_count, const RowPainter& draw_rows) {
  const Index row_count = std::min(std::ssize(frame.labels), max_row_count);
  const WrappedLabels labels = wrap_labels(frame.labels.first(row_count), kMaxLabelWidth);
  const double left = labels.width + kTextMargin;
  const double right = kPageWidth - compute_annotation_width(frame, row_count) - kTextMargin;
  frame.scale.set_pixel_range(left, right);
  const double row_height = labels.height + (frame.is_paginated ? kRowSpacing : 0);
  const Index rows_per_page =
      frame.is_paginated ? count_items_per_page(row_count, row_height, kPageHeight - kAxisHeight) : row_count;

  Figure figure{.caption = frame.caption + describe_omitted_rows(row_count, std::ssize(frame.labels)),
                .legend_entries = std::move(frame.legend_entries)};
  frame.scale.append_marker_entry(figure.legend_entries);
  for (Index begin_row = 0; begin_row < row_count; begin_row += rows_per_page) {
    const RowPage page{.scale = frame.scale,
                       .begin_row = begin_row,
                       .end_row = std::min(row_count, begin_row + rows_per_page),
                       .top = kTopMargin,
                       .row_height = row_height};
    const double bottom = page.get_row_y(page.end_row) - row_height / 2 + 2;
    const Box plot_area = {.low = {left, page.top}, .high = {right, bottom}};
    Picture& picture = figure.pictures.emplace_back();
    frame.scale.draw_horizontal_axis(picture, plot_area);
    for (Index row = page.begin_row; row < page.end_row; ++row) {
      const double y = page.get_row_y(row);
      picture.add_text_block(labels.lines[row], {.position = {left - kTextMargin, y}, .anchor = TextAnchor::kEnd});
      picture.add_text_block(wrap_text(frame.format_annotation(row), kMaxAnnotationWidth, /*max_line_count=*/1),
                             {.position = {kPageWidth, y}, .anchor = TextAnchor::kEnd, .color = kMutedColor});
    }
    draw_rows(page, picture.marks);
    frame.scale.draw_marker(picture, plot_area);
  }
  return figure;
}

}  // namespace indicarta::report
