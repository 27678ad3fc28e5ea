#include "core/report/legend.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <ranges>

#include "core/base/text.h"

namespace indicarta {
namespace {

/// Interpolates each RGB channel linearly, from `start` at `fraction` 0 to `end` at `fraction` 1.
Color interpolate_color(Color start, Color end, double fraction) {
  Color color = 0;
  for (const int shift : {16, 8, 0}) {
    const double channel = std::lerp((start >> shift) & 0xffU, (end >> shift) & 0xffU, fraction);
    color |= static_cast<Color>(std::lround(channel)) << shift;
  }
  return color;
}

/// Returns the bounds of up to `class_count` quantile classes of `values`, which must not be empty. Classes whose upper
/// bounds are equal are merged.
std::vector<LegendClass> compute_quantile_classes(std::vector<double> values, int class_count) {
  std::vector<LegendClass> classes;
  double lower = std::ranges::min(values);
  auto unpartitioned_begin = values.begin();
  for (Index i = 1; i <= class_count; ++i) {
    const Index rank = (i * std::ssize(values) + class_count - 1) / class_count;
    const auto upper = values.begin() + (rank - 1);
    std::nth_element(unpartitioned_begin, upper, values.end());
    unpartitioned_begin = upper;
    if (i > 1 && *upper == lower) continue;
    classes.push_back({.lower = lower, .upper = *upper});
    lower = *upper;
  }
  return classes;
}

/// Returns the smallest number of significant digits at which the two bounds of each class are formatted differently.
int choose_label_precision(std::span<const LegendClass> classes) {
  constexpr int kMinDigitCount = 3;
  constexpr int kMaxDigitCount = 12;
  int digit_count = kMinDigitCount;
  const auto has_ambiguous_bounds = [&](const LegendClass& range) {
    return range.lower < range.upper &&
           format_significant(range.lower, digit_count) == format_significant(range.upper, digit_count);
  };
  while (digit_count < kMaxDigitCount && std::ranges::any_of(classes, has_ambiguous_bounds)) ++digit_count;
  return digit_count;
}

std::string format_class_label(std::span<const LegendClass> classes, Index class_index, int digit_count) {
  const LegendClass& range = classes[class_index];
  std::string lower = format_significant(range.lower, digit_count);
  if (range.lower == range.upper) return lower;
  const std::string upper = format_significant(range.upper, digit_count);
  // If the first class is a single value, the label of the second must show that it excludes that value.
  const bool is_after_single_value = class_index == 1 && classes[0].lower == range.lower;
  return is_after_single_value ? tr("over %1 to %2", lower, upper) : tr("%1 to %2", lower, upper);
}

}  // namespace

std::string format_hex_color(Color color) { return std::format("#{:06x}", color); }

Color get_category_color(Index category) {
  // This is Okabe and Ito's palette without black, followed by five of Paul Tol's "muted" colors.
  constexpr std::array<Color, 12> kPalette = {0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7, 0x56b4e9, 0xd55e00,
                                              0xf0e442, 0x332288, 0x882255, 0x999933, 0x117733, 0xaa4499};
  const Color base_color = kPalette[category % kPalette.size()];
  const Index cycle = category / std::ssize(kPalette);
  if (cycle == 0) return base_color;
  // Later cycles through the palette are alternately lighter and darker. Multiples of the inverse golden ratio spread
  // their strengths evenly.
  const Color blend_color = cycle % 2 == 1 ? 0xffffff : 0x000000;
  const double strength = 0.2 + 0.45 * std::fmod(0.618 * static_cast<double>(cycle), 1.0);
  return interpolate_color(base_color, blend_color, strength);
}

Color lighten_color(Color color) {
  // The tint must differ clearly from the color, and keep enough hue to be told from the tints of other categories.
  constexpr double kWhiteFraction = 0.62;
  return interpolate_color(color, 0xffffff, kWhiteFraction);
}

Color get_ramp_color(Ramp ramp, double position) {
  constexpr int kIntervalCount = 6;
  using ColorStops = std::array<Color, kIntervalCount + 1>;
  // These are ColorBrewer's YlGnBu and RdBu (Cynthia Brewer).
  constexpr ColorStops kSequential = {0xffffcc, 0xc7e9b4, 0x7fcdbb, 0x41b6c4, 0x1d91c0, 0x225ea8, 0x0c2c84};
  constexpr ColorStops kDiverging = {0x2166ac, 0x67a9cf, 0xd1e5f0, 0xf7f7f7, 0xfddbc7, 0xef8a62, 0xb2182b};
  const ColorStops& stops = ramp == Ramp::kSequential ? kSequential : kDiverging;
  const double stop_position = std::clamp(position, 0.0, 1.0) * kIntervalCount;
  const int interval = std::min(static_cast<int>(stop_position), kIntervalCount - 1);
  return interpolate_color(stops[interval], stops[interval + 1], stop_position - interval);
}

int Legend::find_class(double value) const {
  const auto found = std::ranges::lower_bound(classes, value, {}, &LegendClass::upper);
  return found != classes.end() && value >= found->lower ? static_cast<int>(found - classes.begin()) : -1;
}

Legend make_category_legend(std::span<const std::string> labels, int first_value) {
  Legend legend;
  for (int i = 0; i < std::ssize(labels); ++i) {
    const double value = first_value + i;
    legend.classes.push_back({.lower = value, .upper = value, .label = labels[i], .color = get_category_color(i)});
  }
  return legend;
}

Legend make_quantile_legend(const Vector& values, Ramp ramp, int class_count) {
  const auto is_finite = [](double value) { return std::isfinite(value); };
  auto finite_values =
      std::span(values.data(), values.size()) | std::views::filter(is_finite) | std::ranges::to<std::vector>();
  Legend legend{.categorical = false};
  if (finite_values.empty()) return legend;
  legend.classes = compute_quantile_classes(std::move(finite_values), class_count);
  const int digit_count = choose_label_precision(legend.classes);
  const Index last_index = std::ssize(legend.classes) - 1;
  for (Index i = 0; i <= last_index; ++i) {
    const double ramp_position = last_index > 0 ? static_cast<double>(i) / static_cast<double>(last_index) : 0.5;
    legend.classes[i].label = format_class_label(legend.classes, i, digit_count);
    legend.classes[i].color = get_ramp_color(ramp, ramp_position);
  }
  return legend;
}

}  // namespace indicarta
