#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/base/matrix.h"

namespace indicarta {

/// An RGB color in the form 0xRRGGBB.
using Color = std::uint32_t;

/// The color of units whose value is in no class of the legend.
inline constexpr Color kNoResultColor = 0xdddddd;

/// Returns `color` in the CSS notation "#rrggbb".
[[nodiscard]] std::string format_hex_color(Color color);

/// Returns the color of the zero-based `category`. The first seven are Okabe and Ito's colorblind-safe palette.
[[nodiscard]] Color get_category_color(Index category);

/// Returns a pale tint of `color`.
[[nodiscard]] Color lighten_color(Color color);

enum class Ramp {
  /// It runs from light to dark, and suits magnitudes.
  kSequential,
  /// It runs from blue through white to red, and suits values with a meaningful midpoint.
  kDiverging,
};

/// Returns the color at `position`, which is clamped to [0, 1], on the colorblind-safe `ramp`.
[[nodiscard]] Color get_ramp_color(Ramp ramp, double position);

struct LegendClass {
  /// The class is the interval (`lower`, `upper`]; the first class also includes `lower`. For a category they are
  /// equal.
  double lower = 0;
  double upper = 0;
  std::string label;
  Color color = 0;
  bool operator==(const LegendClass&) const = default;
};

/// Maps a numeric value to a color. The same legend styles the output layer and the report's map.
struct Legend {
  bool categorical = true;
  /// The classes are in ascending order, and do not overlap.
  std::vector<LegendClass> classes;

  /// Returns the index of the class that contains `value`, or -1 if there is none.
  [[nodiscard]] int find_class(double value) const;
  bool operator==(const Legend&) const = default;
};

/// Returns one category for each of `labels`, with the values `first_value`, `first_value` + 1, …
[[nodiscard]] Legend make_category_legend(std::span<const std::string> labels, int first_value = 1);
/// Returns `class_count` quantile classes of the finite `values`, or fewer if ties make breaks coincide.
[[nodiscard]] Legend make_quantile_legend(const Vector& values, Ramp ramp, int class_count = 5);

}  // namespace indicarta
