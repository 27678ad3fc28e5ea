#include "core/report/charts/scale.h"

#include <algorithm>
#include <cmath>

#include "core/base/rounding.h"
#include "core/base/text.h"
#include "core/report/typography.h"

namespace indicarta::report {
namespace {

constexpr int kVerticalIntervalCount = 6;
/// The distance between the plot area and the tick labels.
constexpr double kTickLabelMargin = 8;
constexpr double kTickLength = 4;
constexpr Color kAxisColor = 0x9aa5b1;
/// At larger magnitudes, the width and the padding of the domain could overflow.
constexpr double kMaxMagnitude = 1e300;

Color get_grid_line_color(double value) { return value == 0 ? kAxisColor : kGridColor; }

}  // namespace

Scale::Scale(Axis axis, const Vector& values, ZeroBaseline zero_baseline) : axis_(std::move(axis)) {
  double min_value = kMaxMagnitude;
  double max_value = -kMaxMagnitude;
  const auto include_value = [&](double value) {
    if (!can_show(value)) return;
    min_value = std::min(min_value, value);
    max_value = std::max(max_value, value);
  };
  for (const double value : values) include_value(value);
  if (axis_.marker) include_value(axis_.marker->value);
  if (zero_baseline == ZeroBaseline::kYes) include_value(0);
  const bool is_empty = min_value > max_value;
  if (is_empty) return;

  min_value_ = min_value;
  max_value_ = max_value;
  domain_min_ = axis_.logarithmic ? std::log10(min_value) : min_value;
  domain_max_ = axis_.logarithmic ? std::log10(max_value) : max_value;
  const double padding = compute_domain_padding();
  const bool is_min_at_baseline = zero_baseline == ZeroBaseline::kYes && min_value == 0;
  if (!is_min_at_baseline) domain_min_ -= padding;
  domain_max_ += padding;
}

double Scale::compute_domain_padding() const {
  const double width = domain_max_ - domain_min_;
  const double magnitude = std::max(std::abs(domain_min_), std::abs(domain_max_));
  const bool is_degenerate = width <= std::max(1e-12 * magnitude, 1 / kMaxMagnitude);
  if (!is_degenerate) return 0.04 * width;
  // The values are equal up to rounding, so the padding alone must give the domain a positive width.
  const bool is_near_zero = magnitude < 1e-290;
  const double min_padding = axis_.integer_ticks || is_near_zero ? 1 : 0;
  return std::max(0.1 * magnitude, min_padding);
}

void Scale::set_pixel_range(double start, double end) {
  range_start_ = start;
  range_end_ = end;
}

bool Scale::can_show(double value) const {
  return std::abs(value) < kMaxMagnitude && (!axis_.logarithmic || value > 0);
}

double Scale::convert_to_pixel(double value) const {
  if (axis_.logarithmic) value = value > 0 ? std::log10(value) : domain_min_;
  const double fraction = (value - domain_min_) / (domain_max_ - domain_min_);
  return std::lerp(range_start_, range_end_, std::clamp(fraction, 0.0, 1.0));
}

std::string Scale::format_value(double value) const {
  if (!std::isfinite(value)) return {};
  if (axis_.percent) return format_percent(value);
  // These decimals resolve a hundredth of the domain's width.
  const double decimal_count = 2 - std::floor(std::log10(domain_max_ - domain_min_));
  const bool is_too_long_as_fixed = decimal_count > 6 || decimal_count < -9;
  if (axis_.logarithmic || axis_.integer_ticks || is_too_long_as_fixed) return format_significant(value);
  return format_fixed(value, std::max(0, static_cast<int>(decimal_count)));
}

std::vector<Scale::Tick> Scale::make_ticks(int max_interval_count) const {
  const bool has_several_decades = axis_.logarithmic && domain_max_ - domain_min_ > 1;
  return has_several_decades ? make_logarithmic_ticks(max_interval_count) : make_linear_ticks(max_interval_count);
}

std::vector<Scale::Tick> Scale::make_logarithmic_ticks(int max_interval_count) const {
  const double decade_count = domain_max_ - domain_min_;
  const auto exponent_step = static_cast<int>(std::ceil(decade_count / max_interval_count));
  const bool can_subdivide_decades = 3 * decade_count <= max_interval_count + 1;
  std::vector<Tick> ticks;
  for (auto exponent = static_cast<int>(std::floor(domain_min_)); exponent <= domain_max_; ++exponent) {
    if (exponent % exponent_step != 0) continue;
    for (const double factor : {1, 2, 5}) {
      if (factor > 1 && !can_subdivide_decades) break;
      const double logarithm = exponent + std::log10(factor);
      if (logarithm < domain_min_ || logarithm > domain_max_) continue;
      const double value = factor * std::pow(10.0, exponent);
      ticks.push_back({value, axis_.percent ? format_significant(100 * value) + "%" : format_significant(value)});
    }
  }
  return ticks;
}

std::vector<Scale::Tick> Scale::make_linear_ticks(int max_interval_count) const {
  // The ticks are round in the displayed unit, which is the percentage on a percent axis.
  const double display_factor = axis_.percent ? 100 : 1;
  const double low = display_factor * (axis_.logarithmic ? std::pow(10.0, domain_min_) : domain_min_);
  const double high = display_factor * (axis_.logarithmic ? std::pow(10.0, domain_max_) : domain_max_);
  const double min_step = axis_.integer_ticks ? 1 : 0;
  const double step = std::max(round_up_to_nice_number((high - low) / max_interval_count), min_step);

  // These are the decimal exponents of the last and the first significant digit of the labels.
  const auto last_exponent = static_cast<int>(std::floor(std::log10(step) + 1e-9));
  const auto first_exponent = static_cast<int>(std::floor(std::log10(std::max(std::abs(low), std::abs(high)))));
  const auto format_label = [&](double value) {
    const bool is_too_long_as_fixed = last_exponent < -6 || first_exponent > 14;
    if (is_too_long_as_fixed) return format_significant(value, std::max(first_exponent - last_exponent, 0) + 1);
    return format_fixed(value, std::max(0, -last_exponent));
  };

  std::vector<Tick> ticks;
  for (auto i = static_cast<Index>(std::ceil(low / step)); static_cast<double>(i) * step <= high; ++i) {
    const double value = static_cast<double>(i) * step;
    if (axis_.integer_ticks && (value < min_value_ || value > max_value_)) continue;
    ticks.push_back({.value = value / display_factor, .label = format_label(value) + (axis_.percent ? "%" : "")});
  }
  return ticks;
}

std::vector<Scale::Tick> Scale::choose_horizontal_ticks() const {
  constexpr int kMinIntervalCount = 2;
  constexpr int kMaxIntervalCount = 9;
  // An integer axis with a narrower domain than this gets a tick at every integer.
  constexpr int kMaxIntegerIntervalCount = 16;
  const auto has_label_collision = [&](const Tick& left, const Tick& right) {
    const double min_distance =
        (estimate_text_width(left.label) + estimate_text_width(right.label)) / 2 + 2 * kTickLabelMargin;
    return convert_to_pixel(right.value) - convert_to_pixel(left.value) < min_distance;
  };
  const bool has_few_integers = axis_.integer_ticks && domain_max_ - domain_min_ < kMaxIntegerIntervalCount;
  int interval_count = has_few_integers ? kMaxIntegerIntervalCount : kMaxIntervalCount;
  auto ticks = make_ticks(interval_count);
  while (interval_count > kMinIntervalCount && std::ranges::adjacent_find(ticks, has_label_collision) != ticks.end()) {
    --interval_count;
    ticks = make_ticks(interval_count);
  }
  return ticks;
}

Path Scale::make_grid_line(double value, const Box& area) const {
  const double pixel = convert_to_pixel(value);
  const bool is_horizontal_axis = range_start_ < range_end_;
  if (is_horizontal_axis) return Path().add_segment({pixel, area.low.y}, {pixel, area.high.y});
  return Path().add_segment({area.low.x, pixel}, {area.high.x, pixel});
}

void Scale::draw_horizontal_axis(Picture& picture, const Box& plot_area, GridLines grid_lines) const {
  constexpr int kMaxTitleLineCount = 3;
  const double axis_y = plot_area.high.y;
  const auto title_lines = wrap_text(axis_.title, plot_area.get_width(), kMaxTitleLineCount);
  const double title_top = axis_y + kTickLabelMargin + kLineHeight + 4;
  const double title_bottom = title_top + kLineHeight * static_cast<double>(title_lines.size());
  picture.height = title_bottom + 2;

  const double tick_top = grid_lines == GridLines::kYes ? plot_area.low.y : axis_y;
  const Box tick_area = {.low = {0, tick_top}, .high = {0, axis_y + kTickLength}};
  for (const Tick& tick : choose_horizontal_ticks()) {
    picture.marks.push_back({.path = make_grid_line(tick.value, tick_area), .stroke = get_grid_line_color(tick.value)});
    picture.try_add_text({.position = {convert_to_pixel(tick.value), axis_y + kTickLabelMargin + kLineHeight / 2},
                          .content = tick.label,
                          .anchor = TextAnchor::kMiddle,
                          .color = kMutedColor});
  }
  picture.marks.push_back(
      {.path = Path().add_segment({plot_area.low.x, axis_y}, plot_area.high), .stroke = kAxisColor});
  const Point title_center = {plot_area.low.x + plot_area.get_width() / 2, (title_top + title_bottom) / 2};
  picture.add_text_block(title_lines, {.position = title_center, .anchor = TextAnchor::kMiddle});
}

void Scale::draw_vertical_axis(Picture& picture, const Box& plot_area) const {
  for (const Tick& tick : make_ticks(kVerticalIntervalCount)) {
    picture.marks.push_back({.path = make_grid_line(tick.value, plot_area), .stroke = get_grid_line_color(tick.value)});
    picture.try_add_text({.position = {plot_area.low.x - kTickLabelMargin, convert_to_pixel(tick.value)},
                          .content = tick.label,
                          .anchor = TextAnchor::kEnd,
                          .color = kMutedColor});
  }
}

double Scale::compute_left_margin() const {
  double label_width = 2 * kFontSize;
  for (const Tick& tick : make_ticks(kVerticalIntervalCount)) {
    label_width = std::max(label_width, estimate_text_width(tick.label));
  }
  return label_width + kTickLabelMargin + 1;
}

void Scale::draw_marker(Picture& picture, const Box& plot_area) const {
  if (!has_visible_marker()) return;
  picture.marks.push_back({.path = make_grid_line(axis_.marker->value, plot_area),
                           .stroke = kMarkerColor,
                           .stroke_width = 1.5,
                           .is_dashed = true});
}

void Scale::append_marker_entry(std::vector<LegendEntry>& legend_entries) const {
  if (!has_visible_marker() || axis_.marker->label.empty()) return;
  legend_entries.push_back({.label = axis_.marker->label, .color = kMarkerColor, .symbol = LegendSymbol::kDashes});
}

Vector concatenate_vectors(const Vector& first, const Vector& second) {
  Vector result(first.size() + second.size());
  result.head(first.size()) = first;
  result.tail(second.size()) = second;
  return result;
}

}  // namespace indicarta::report
