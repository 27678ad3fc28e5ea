#include <algorithm>
#include <cmath>
#include <map>

#include "core/base/text.h"
#include "core/report/layout.h"
#include "core/report/typography.h"

namespace indicarta::report {
namespace {

/// The distance between the row labels and the cells.
constexpr double kRowLabelMargin = 8;
constexpr double kMaxRowLabelWidth = 270;
constexpr double kMaxRotatedHeaderLength = 260;
constexpr double kMaxCellWidth = 96;
/// The width of a cell that its text leaves empty.
constexpr double kCellPadding = 4;
constexpr double kSwatchHeight = 5;
/// The color ramp is quantized to this many steps, because all cells of one color share one SVG path.
constexpr double kColorStepCount = 40;
/// A larger matrix has narrow cells that do not show their values.
constexpr Index kMaxAnnotatedCellCount = 5000;

/// Maps the values of a heat map to colors and to text.
class ColorScale {
 public:
  explicit ColorScale(const HeatMap& chart) : ramp_(chart.ramp) {
    for (const double value : chart.values.reshaped()) {
      if (std::isfinite(value)) max_magnitude_ = std::max(max_magnitude_, std::abs(value));
    }
    const double limit = chart.limit.value_or(max_magnitude_);
    limit_ = limit > 0 ? limit : 1;
  }

  [[nodiscard]] Color get_color(double value) const {
    if (!std::isfinite(value)) return kNoResultColor;
    const double position = ramp_ == Ramp::kDiverging ? 0.5 + value / limit_ / 2 : value / limit_;
    return get_ramp_color(ramp_, std::round(position * kColorStepCount) / kColorStepCount);
  }

  /// Formats `value` with the precision that all cells share.
  [[nodiscard]] std::string format_value(double value) const {
    const double magnitude = std::max(limit_, max_magnitude_);
    if (magnitude < 0.1 || magnitude >= 1e9) return format_significant(value, 2);
    if (magnitude < 10) return format_fixed(value, 2);
    return format_fixed(value, magnitude < 100 ? 1 : 0);
  }

  /// Returns evenly spaced samples of the ramp.
  [[nodiscard]] std::vector<LegendEntry> make_legend_entries() const {
    std::vector<LegendEntry> entries;
    for (const double position : {0.0, 0.25, 0.5, 0.75, 1.0}) {
      const double value = limit_ * (ramp_ == Ramp::kDiverging ? 2 * position - 1 : position);
      entries.push_back({.label = format_value(value), .color = get_color(value)});
    }
    return entries;
  }

 private:
  Ramp ramp_;
  double max_magnitude_ = 0;
  /// The value at the upper end of the ramp.
  double limit_ = 1;
};

struct ColumnGeometry {
  WrappedLabels headers;
  bool has_rotated_headers = false;
  /// Whether each cell shows its value.
  bool is_annotated = false;
  double cell_width = 0;
  Index columns_per_page = 0;
};

/// Chooses the width of the cells, the orientation of the headers, and whether the cells show their values.
///
/// `value_width` is the width of the widest value. Without `can_annotate`, no values are shown.
ColumnGeometry choose_column_geometry(std::span<const std::string> labels, double available_width, double value_width,
                                      bool can_annotate) {
  // Horizontal headers are preferred as long as they stay within these limits.
  constexpr Index kMaxPageCount = 3;
  constexpr int kMaxHeaderLineCount = 3;
  const Index column_count = std::ssize(labels);
  const auto distribute_columns = [&](double min_cell_width) -> ColumnGeometry {
    const Index columns_per_page = count_items_per_page(column_count, min_cell_width, available_width);
    const double stretched_width = available_width / static_cast<double>(columns_per_page);
    return {.cell_width = std::min(stretched_width, std::max(kMaxCellWidth, min_cell_width)),
            .columns_per_page = columns_per_page};
  };

  double word_width = 0;
  for (const std::string& label : labels) word_width = std::max(word_width, estimate_longest_word_width(label));
  const double min_horizontal_width = std::max(word_width, value_width) + kCellPadding;
  ColumnGeometry horizontal = distribute_columns(min_horizontal_width);
  if (can_annotate && min_horizontal_width <= kMaxCellWidth &&
      kMaxPageCount * horizontal.columns_per_page >= column_count) {
    horizontal.headers = wrap_labels(labels, horizontal.cell_width - kCellPadding);
    horizontal.is_annotated = true;
    if (horizontal.headers.height <= kMaxHeaderLineCount * kLineHeight) return horizontal;
  }

  WrappedLabels headers = wrap_labels(labels, kMaxRotatedHeaderLength);
  const double min_rotated_width = headers.height + 2;
  const ColumnGeometry narrow = distribute_columns(min_rotated_width);
  const ColumnGeometry wide = distribute_columns(std::max(min_rotated_width, value_width + kCellPadding));
  // The values may need additional pages, unless all columns fit on one page without them.
  const bool is_split_by_values = narrow.columns_per_page >= column_count && wide.columns_per_page != column_count;
  const bool is_annotated = can_annotate && !is_split_by_values;
  ColumnGeometry rotated = is_annotated ? wide : narrow;
  rotated.headers = std::move(headers);
  rotated.has_rotated_headers = true;
  rotated.is_annotated = is_annotated;
  return rotated;
}

/// Lays out the first `row_count` rows and `column_count` columns of a heat map as pictures that each fit a page.
class HeatMapLayout {
 public:
  HeatMapLayout(const HeatMap& chart, Index row_count, Index column_count, bool can_annotate)
      : chart_(chart),
        color_scale_(chart),
        row_count_(row_count),
        column_count_(column_count),
        row_labels_(wrap_labels(std::span(chart.rows).first(row_count), kMaxRowLabelWidth)),
        cells_left_(row_labels_.width + kRowLabelMargin) {
    const double value_width = can_annotate ? compute_max_value_width() : 0;
    columns_ = choose_column_geometry(std::span(chart.columns).first(column_count), kPageWidth - cells_left_,
                                      value_width, can_annotate);
    headers_bottom_ = 2 + (columns_.has_rotated_headers ? columns_.headers.width : columns_.headers.height);
    cells_top_ = headers_bottom_ + 5 + (chart.column_colors.empty() ? 0 : kSwatchHeight + 2);
    cell_height_ = row_labels_.height + (columns_.is_annotated ? 7 : 2);
    rows_per_page_ = count_items_per_page(row_count, cell_height_, kPageHeight - cells_top_);
  }

  [[nodiscard]] Figure make_figure() const {
    Figure figure{.caption = chart_.caption + describe_omitted_rows(row_count_, chart_.values.rows()) +
                             describe_omitted_columns(column_count_, chart_.values.cols()),
                  .legend_entries = color_scale_.make_legend_entries()};
    if (!chart_.values.allFinite()) {
      figure.legend_entries.push_back({.label = tr("Not defined"), .color = kNoResultColor});
    }
    for (Index begin_column = 0; begin_column < column_count_; begin_column += columns_.columns_per_page) {
      for (Index begin_row = 0; begin_row < row_count_; begin_row += rows_per_page_) {
        figure.pictures.push_back(draw_page(begin_row, begin_column));
      }
    }
    return figure;
  }

 private:
  [[nodiscard]] double compute_max_value_width() const {
    double width = 0;
    for (const double value : chart_.values.topLeftCorner(row_count_, column_count_).reshaped()) {
      if (std::isfinite(value)) width = std::max(width, estimate_text_width(color_scale_.format_value(value)));
    }
    return width;
  }

  [[nodiscard]] Picture draw_page(Index begin_row, Index begin_column) const {
    const Index end_row = std::min(row_count_, begin_row + rows_per_page_);
    const Index end_column = std::min(column_count_, begin_column + columns_.columns_per_page);
    const auto get_row_top = [&](Index row) {
      return cells_top_ + cell_height_ * static_cast<double>(row - begin_row);
    };
    const auto get_column_left = [&](Index column) {
      return cells_left_ + columns_.cell_width * static_cast<double>(column - begin_column);
    };
    const double cells_right = get_column_left(begin_column + columns_.columns_per_page);
    Picture picture{.width = std::min(kPageWidth, std::ceil(cells_right)), .height = get_row_top(end_row) + 1};
    for (Index row = begin_row; row < end_row; ++row) {
      const Point position = {cells_left_ - kRowLabelMargin, get_row_top(row) + cell_height_ / 2};
      picture.add_text_block(row_labels_.lines[row], {.position = position, .anchor = TextAnchor::kEnd});
    }

    std::map<Color, Path> paths;
    for (Index column = begin_column; column < end_column; ++column) {
      const double center_x = get_column_left(column) + columns_.cell_width / 2;
      // The cells are aligned to whole pixels, and are one pixel apart.
      const double left = std::round(get_column_left(column));
      const double right = std::round(get_column_left(column) + columns_.cell_width) - 1;
      draw_header(picture, column, center_x);
      if (!chart_.column_colors.empty()) {
        const double swatch_bottom = cells_top_ - 3;
        paths[chart_.column_colors[column]].add_rectangle({left, swatch_bottom - kSwatchHeight},
                                                          {right, swatch_bottom});
      }
      for (Index row = begin_row; row < end_row; ++row) {
        const double value = chart_.values(row, column);
        const Color color = color_scale_.get_color(value);
        paths[color].add_rectangle({left, std::round(get_row_top(row))}, {right, std::round(get_row_top(row + 1)) - 1});
        if (!columns_.is_annotated || !std::isfinite(value)) continue;
        picture.texts.push_back({.position = {center_x, get_row_top(row) + cell_height_ / 2},
                                 .content = color_scale_.format_value(value),
                                 .anchor = TextAnchor::kMiddle,
                                 .color = compute_luma(color) < 0.5 ? kWhite : kForegroundColor});
      }
    }
    for (auto& [color, path] : paths) picture.marks.push_back({.path = std::move(path), .fill = color});
    return picture;
  }

  void draw_header(Picture& picture, Index column, double center_x) const {
    const auto& lines = columns_.headers.lines[column];
    if (columns_.has_rotated_headers) {
      picture.add_text_block(lines, {.position = {center_x, headers_bottom_}, .is_rotated = true});
    } else {
      const double center_y = headers_bottom_ - kLineHeight * static_cast<double>(lines.size()) / 2;
      picture.add_text_block(lines, {.position = {center_x, center_y}, .anchor = TextAnchor::kMiddle});
    }
  }

  const HeatMap& chart_;
  ColorScale color_scale_;
  Index row_count_;
  Index column_count_;
  WrappedLabels row_labels_;
  double cells_left_;
  ColumnGeometry columns_;
  double headers_bottom_ = 0;
  double cells_top_ = 0;
  double cell_height_ = 0;
  Index rows_per_page_ = 0;
};

/// If the rows and columns have the same labels and any is long, numbers the rows, and heads the columns with those
/// numbers only.
HeatMap abbreviate_column_labels(HeatMap chart) {
  constexpr double kMaxRepeatedLabelWidth = 150;
  const auto is_long = [](const std::string& label) { return estimate_text_width(label) > kMaxRepeatedLabelWidth; };
  if (chart.rows != chart.columns || std::ranges::none_of(chart.rows, is_long)) return chart;
  for (std::size_t i = 0; i < chart.rows.size(); ++i) {
    chart.rows[i] = tr("%1 (%2)", chart.rows[i], i + 1);
    chart.columns[i] = tr("(%1)", i + 1);
  }
  return chart;
}

}  // namespace

Figure lay_out_figure(const HeatMap& chart, const SizeBudget& budget) {
  const Index row_count = std::min(chart.values.rows(), budget.max_row_count);
  if (row_count == 0) return {};
  const Index column_count = std::min({chart.values.cols(), budget.max_cell_count / row_count, budget.max_row_count});
  if (column_count == 0) return {};
  // A cell with a value needs its own SVG element, so it counts as four cells of the budget.
  const bool can_annotate = row_count * column_count <= std::min(kMaxAnnotatedCellCount, budget.max_cell_count / 4);
  const HeatMap abbreviated = abbreviate_column_labels(chart);
  return HeatMapLayout(abbreviated, row_count, column_count, can_annotate).make_figure();
}

}  // namespace indicarta::report
