#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/geometry/shapes.h"
#include "core/report/legend.h"

/// The drawing primitives to which every chart and map is converted, and which the templates render as SVG.
/// Lengths are in CSS pixels, and y increases downward.
namespace indicarta::report {

/// It must match the `max-width` of `body` in style.css.
inline constexpr double kPageWidth = 720;
/// The height of the tallest picture that fits on a printed page with its caption.
inline constexpr double kPageHeight = 860;

inline constexpr Color kWhite = 0xffffff;
inline constexpr Color kForegroundColor = 0x1f2933;
inline constexpr Color kMutedColor = 0x59636e;
inline constexpr Color kGridColor = 0xe4e7eb;
inline constexpr Color kAccentColor = 0x0072b2;
inline constexpr Color kMarkerColor = 0xc2410c;

/// Returns the perceived brightness of `color`, from 0 for black to 1 for white.
[[nodiscard]] double compute_luma(Color color);

/// Formats `length` with at most one decimal.
[[nodiscard]] std::string format_pixels(double length);

/// Builds the `d` attribute of an SVG path.
struct Path {
  std::string data;

  Path& move_to(Point point);
  Path& line_to(Point point);
  Path& add_segment(Point start, Point end) { return move_to(start).line_to(end); }
  Path& add_rectangle(Point corner, Point opposite_corner);
  /// Adds a segment of length zero. Its round line caps form a disk whose diameter is the stroke width.
  Path& add_dot(Point center);
};

/// A path with its style.
struct Mark {
  Path path;
  std::optional<Color> fill;
  std::optional<Color> stroke;
  double stroke_width = 1;
  double stroke_opacity = 1;
  bool is_dashed = false;
};

/// The values of SVG's `text-anchor`.
enum class TextAnchor { kStart, kMiddle, kEnd };

/// One line of text.
struct Text {
  /// The anchor point. It lies at the middle of the line's height, not on the baseline.
  Point position;
  std::string content;
  TextAnchor anchor = TextAnchor::kStart;
  Color color = kForegroundColor;
  /// Whether the text is rotated by 90°, so that it reads from bottom to top.
  bool is_rotated = false;

  [[nodiscard]] Box estimate_bounds() const;
};

enum class LegendSymbol { kSquare, kDot, kLine, kDashes, kNone };

/// One entry of a displayed legend. Entries are rendered as HTML, so the browser wraps them.
struct LegendEntry {
  std::string label;
  Color color = 0;
  LegendSymbol symbol = LegendSymbol::kSquare;
};

/// One SVG element. The image is drawn first, then the marks in order, and then the texts.
struct Picture {
  double width = kPageWidth;
  double height = 0;
  std::string title;
  /// The data URL of an image that fills the picture, or an empty string.
  std::string image_url;
  /// The scale of the coordinates and stroke widths of `marks`.
  double units_per_pixel = 1;
  std::vector<Mark> marks;
  std::vector<Text> texts;
  std::vector<LegendEntry> legend_entries;

  /// Adds a copy of `style` for each of `lines`. The lines are stacked so that their middle is at `style.position`.
  void add_text_block(const std::vector<std::string>& lines, const Text& style);
  /// Adds `text` only if it lies within the picture and overlaps no other text. Returns whether it was added.
  bool try_add_text(const Text& text);
};

/// A captioned and numbered group of pictures. A figure without pictures is omitted from the report.
struct Figure {
  std::string caption;
  std::vector<Picture> pictures;
  /// Maps are printed at a smaller size than charts, because they contain no text.
  bool is_map = false;
  /// The number of pictures side by side: 1 or 2.
  int column_count = 1;
  /// The legend that the pictures share.
  std::vector<LegendEntry> legend_entries;
};

/// Returns whether the interiors of `a` and `b` intersect by more than a rounding error.
[[nodiscard]] bool has_overlap(const Box& a, const Box& b);

/// Returns an entry for each class of `legend`. A very long legend is truncated, and a last entry counts the rest.
[[nodiscard]] std::vector<LegendEntry> make_legend_entries(const Legend& legend, LegendSymbol symbol);

}  // namespace indicarta::report
