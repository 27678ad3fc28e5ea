// The charts with vertical bars: the scree plot and the histogram.

#include <algorithm>
#include <cmath>

#include "core/report/charts/plot_frame.h"
#include "core/report/layout.h"

namespace indicarta::report {
namespace {

constexpr Color kLightBarColor = 0xb8c4cf;

/// Contiguous histogram bins of equal width.
struct Binning {
  double first_edge = 0;
  double bin_width = 0;
  /// It is a whole number.
  double bin_count = 0;
};

/// Returns the values of `chart` that its axis can show. On a logarithmic axis, it returns their natural logarithms.
std::vector<double> select_values_to_bin(const Histogram& chart) {
  const Scale scale(chart.axis, chart.values);
  std::vector<double> values;
  for (const double value : chart.values) {
    if (scale.can_show(value)) values.push_back(chart.axis.logarithmic ? std::log(value) : value);
  }
  return values;
}

/// Chooses the bins of `values`, which must not be empty. With `is_integer`, each bin spans the same number of
/// integers. Otherwise the Rice rule gives the number of bins.
Binning choose_binning(std::span<const double> values, bool is_integer) {
  constexpr double kMaxBinCount = 60;
  const auto [low, high] = std::ranges::minmax(values);
  if (is_integer) {
    const double integer_count = high - low + 1;
    const double bin_width = std::ceil(integer_count / kMaxBinCount);
    return {.first_edge = low - 0.5, .bin_width = bin_width, .bin_count = std::ceil(integer_count / bin_width)};
  }
  const double bin_count = std::clamp(std::ceil(2 * std::cbrt(values.size())), 1.0, kMaxBinCount);
  const double bin_width = (high - low) / bin_count;
  if (bin_width != 0) return {.first_edge = low, .bin_width = bin_width, .bin_count = bin_count};
  // All values are equal, so one narrow bin is centered on them.
  const double single_bin_width = std::max(0.02 * std::abs(low), 0.02);
  return {.first_edge = low - single_bin_width / 2, .bin_width = single_bin_width, .bin_count = 1};
}

Vector count_values_per_bin(std::span<const double> values, const Binning& binning) {
  Vector counts = Vector::Zero(static_cast<Index>(binning.bin_count));
  for (const double value : values) {
    const double bin = std::min((value - binning.first_edge) / binning.bin_width, binning.bin_count - 1);
    counts(static_cast<Index>(bin)) += 1;
  }
  return counts;
}

/// Returns the width of the bar for a bin of `bin_width` pixels. Wide bars are a pixel apart, and no bar is invisible.
double get_histogram_bar_width(double bin_width) { return bin_width > 4 ? bin_width - 1 : std::max(bin_width, 1.5); }

}  // namespace

Figure lay_out_figure(const ScreePlot& chart, const SizeBudget&) {
  constexpr double kPlotHeight = 200;
  // Bar j is centered on x = j + 1, and this is in the same unit.
  constexpr double kBarHalfWidth = 0.36;
  const Index bar_count = chart.values.size();
  Axis x_axis = chart.x;
  x_axis.integer_ticks = true;
  const Scale x_scale(x_axis, Eigen::Vector2d(0.6, static_cast<double>(bar_count) + 0.4));
  const Scale y_scale(chart.y, chart.values, ZeroBaseline::kYes);
  PlotFrame frame(x_scale, y_scale, chart.y.title, kPlotHeight, GridLines::kNo);
  Path kept_bars;
  Path other_bars;
  for (Index j = 0; j < bar_count; ++j) {
    if (!frame.y_scale.can_show(chart.values(j))) continue;
    const auto center = static_cast<double>(j + 1);
    const bool is_kept = j < std::ssize(chart.is_retained) && chart.is_retained[j];
    Path& bars = is_kept ? kept_bars : other_bars;
    bars.add_rectangle(frame.convert_to_pixels(center - kBarHalfWidth, 0),
                       frame.convert_to_pixels(center + kBarHalfWidth, chart.values(j)));
  }
  frame.picture.marks.push_back({.path = other_bars, .fill = kLightBarColor});
  frame.picture.marks.push_back({.path = kept_bars, .fill = kAccentColor});
  return frame.finish_figure(chart.caption);
}

Figure lay_out_figure(const Histogram& chart, const SizeBudget&) {
  constexpr double kPlotHeight = 190;
  const std::vector<double> values = select_values_to_bin(chart);
  if (values.empty()) return {};
  const Binning binning = choose_binning(values, chart.axis.integer_ticks && !chart.axis.logarithmic);
  const Vector counts = count_values_per_bin(values, binning);
  const double last_edge = binning.first_edge + binning.bin_count * binning.bin_width;
  Vector edges = Vector::LinSpaced(counts.size() + 1, binning.first_edge, last_edge);
  if (chart.axis.logarithmic) edges = edges.array().exp();

  const Scale count_scale({.integer_ticks = true}, counts, ZeroBaseline::kYes);
  PlotFrame frame(Scale(chart.axis, edges), count_scale, chart.count_title, kPlotHeight, GridLines::kNo);
  Path bars;
  for (Index i = 0; i < counts.size(); ++i) {
    const Point bottom_left = frame.convert_to_pixels(edges(i), 0);
    const Point top_right = frame.convert_to_pixels(edges(i + 1), counts(i));
    const double bar_width = get_histogram_bar_width(top_right.x - bottom_left.x);
    bars.add_rectangle(bottom_left, {bottom_left.x + bar_width, top_right.y});
  }
  frame.picture.marks.push_back({.path = bars, .fill = kLightBarColor});
  return frame.finish_figure(chart.caption);
}

}  // namespace indicarta::report
