#pragma once

#include <algorithm>
#include <span>

#include "core/base/matrix.h"

namespace indicarta::contiguity {

/// Derives the automatic gap tolerance from the widths of a layer's slivers. Its limits are fractions of `unit_size`,
/// so they hold in any CRS. All of them are empirical.
struct ToleranceRule {
  /// The tolerance of a layer without slivers, which covers rounded coordinates. The narrowest real gap in the six
  /// sample layers is 5 times as wide.
  static constexpr double kMinTolerance = 1.0 / 10000;
  /// A sliver up to this width is a digitizing error even if it is the only one.
  static constexpr double kMaxIsolatedWidth = 1.0 / 1000;
  /// A wider sliver could be a river. It is an error only if there are this many such slivers for each unit.
  static constexpr double kMinWideSliversPerUnit = 0.1;
  /// A wider gap is always real: a road between fields has about 1/100 of their size.
  static constexpr double kMaxWidth = 1.0 / 150;
  /// The ratio of the tolerance to the widest sliver. Diagonal neighbors are √2 widths apart, and where their corners
  /// overlap, their boundaries are side by side for 2 widths, which must not make them rook neighbors.
  static constexpr double kWidthFactor = 2.5;

  /// The side of a square of the median area, in the units of y.
  double unit_size = 0;
  Index unit_count = 0;

  [[nodiscard]] double get_max_sliver_width() const { return kMaxWidth * unit_size; }
  [[nodiscard]] double get_max_tolerance() const { return kWidthFactor * get_max_sliver_width(); }

  /// `sliver_widths` has one element for each pair of units, none above get_max_sliver_width().
  [[nodiscard]] double choose_tolerance(std::span<const double> sliver_widths) const {
    const auto is_wide = [&](double width) { return width > kMaxIsolatedWidth * unit_size; };
    const auto wide_count = static_cast<double>(std::ranges::count_if(sliver_widths, is_wide));
    const bool includes_wide_slivers = wide_count >= kMinWideSliversPerUnit * static_cast<double>(unit_count);
    double tolerance = kMinTolerance * unit_size;
    for (const double width : sliver_widths) {
      if (includes_wide_slivers || !is_wide(width)) tolerance = std::max(tolerance, kWidthFactor * width);
    }
    return tolerance;
  }
};

}  // namespace indicarta::contiguity
