#include "core/report/picture.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/report/typography.h"

namespace indicarta::report {
namespace {

/// Returns the fraction of a text's length that precedes its anchor point.
double get_anchor_fraction(TextAnchor anchor) {
  if (anchor == TextAnchor::kStart) return 0;
  return anchor == TextAnchor::kMiddle ? 0.5 : 1;
}

}  // namespace

double compute_luma(Color color) {
  const Color red = color >> 16U;
  const Color green = (color >> 8U) & 0xffU;
  const Color blue = color & 0xffU;
  return (0.3 * red + 0.59 * green + 0.11 * blue) / 255;
}

std::string format_pixels(double length) {
  std::string text = format_fixed(length, 1);
  if (text.ends_with(".0")) text.resize(text.size() - 2);
  return text;
}

Path& Path::move_to(Point point) {
  data += 'M' + format_pixels(point.x) + ' ' + format_pixels(point.y);
  return *this;
}

Path& Path::line_to(Point point) {
  data += 'L' + format_pixels(point.x) + ' ' + format_pixels(point.y);
  return *this;
}

Path& Path::add_rectangle(Point corner, Point opposite_corner) {
  move_to(corner);
  data += 'H' + format_pixels(opposite_corner.x) + 'V' + format_pixels(opposite_corner.y);
  data += 'H' + format_pixels(corner.x) + 'z';
  return *this;
}

Path& Path::add_dot(Point center) {
  move_to(center);
  data += "h0";
  return *this;
}

Box Text::estimate_bounds() const {
  constexpr double kHalfHeight = kLineHeight / 2;
  const auto [x, y] = position;
  const double length = estimate_text_width(content);
  const double offset = length * get_anchor_fraction(anchor);
  if (is_rotated) return {.low = {x - kHalfHeight, y + offset - length}, .high = {x + kHalfHeight, y + offset}};
  return {.low = {x - offset, y - kHalfHeight}, .high = {x - offset + length, y + kHalfHeight}};
}

void Picture::add_text_block(const std::vector<std::string>& lines, const Text& style) {
  double offset = -kLineHeight * static_cast<double>(std::ssize(lines) - 1) / 2;
  for (const std::string& line : lines) {
    Text text = style;
    text.content = line;
    double& stacking_coordinate = style.is_rotated ? text.position.x : text.position.y;
    stacking_coordinate += offset;
    texts.push_back(std::move(text));
    offset += kLineHeight;
  }
}

bool Picture::try_add_text(const Text& text) {
  const Box bounds = text.estimate_bounds();
  if (bounds.low.x < 0 || bounds.low.y < 0 || bounds.high.x > width || bounds.high.y > height) return false;
  const auto is_overlapped = [&](const Text& other) { return has_overlap(bounds, other.estimate_bounds()); };
  if (std::ranges::any_of(texts, is_overlapped)) return false;
  texts.push_back(text);
  return true;
}

bool has_overlap(const Box& a, const Box& b) {
  constexpr double kTolerance = 1e-6;
  return std::min(a.high.x, b.high.x) - std::max(a.low.x, b.low.x) > kTolerance &&
         std::min(a.high.y, b.high.y) - std::max(a.low.y, b.low.y) > kTolerance;
}

std::vector<LegendEntry> make_legend_entries(const Legend& legend, LegendSymbol symbol) {
  constexpr Index kMaxEntryCount = 120;
  // This is the size of the categorical palette. Later categories are shades of the same colors.
  constexpr Index kTruncatedEntryCount = 12;
  const Index class_count = std::ssize(legend.classes);
  const Index shown_count = class_count > kMaxEntryCount ? kTruncatedEntryCount : class_count;
  std::vector<LegendEntry> entries;
  for (const LegendClass& legend_class : std::span(legend.classes).first(shown_count)) {
    if (legend_class.label.empty()) continue;
    entries.push_back({.label = legend_class.label, .color = legend_class.color, .symbol = symbol});
  }
  if (shown_count < class_count) {
    entries.push_back(
        {.label = tr("and %1 more, whose colors repeat", class_count - shown_count), .symbol = LegendSymbol::kNone});
  }
  return entries;
}

}  // namespace indicarta::report
