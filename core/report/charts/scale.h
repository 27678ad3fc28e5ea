#pragma once

#include <string>
#include <vector>

#include "core/report/charts/charts.h"
#include "core/report/picture.h"

namespace indicarta::report {

/// Whether the domain of a scale must include zero, as that of a bar chart must.
enum class ZeroBaseline { kNo, kYes };
/// Whether the ticks of a horizontal axis extend across the plot area.
enum class GridLines { kNo, kYes };

/// Maps the values of one axis (the domain) to pixel coordinates (the range), and draws the axis.
class Scale {
 public:
  /// The domain spans the marker of `axis` and those `values` that can be shown, with some padding.
  Scale(Axis axis, const Vector& values, ZeroBaseline zero_baseline = ZeroBaseline::kNo);

  /// Maps the minimum of the domain to `start` and the maximum to `end`. On a vertical axis, `start` > `end`.
  void set_pixel_range(double start, double end);
  /// Returns false for NaN, for magnitudes close to overflow, and for nonpositive values on a logarithmic axis.
  [[nodiscard]] bool can_show(double value) const;
  /// A `value` outside the domain is clamped to it.
  [[nodiscard]] double convert_to_pixel(double value) const;
  /// Formats `value` with a precision that suits the domain. A value that is not finite gives an empty string.
  [[nodiscard]] std::string format_value(double value) const;

  /// Draws the ticks, their labels and the title below `plot_area`, and sets the height of `picture` to include them.
  void draw_horizontal_axis(Picture& picture, const Box& plot_area, GridLines grid_lines = GridLines::kYes) const;
  /// Draws grid lines across `plot_area`, and their labels to its left. The caller draws the title.
  void draw_vertical_axis(Picture& picture, const Box& plot_area) const;
  /// Returns the width that the labels of draw_vertical_axis() need.
  [[nodiscard]] double compute_left_margin() const;

  /// Draws the axis's marker, if it has one, across `plot_area`.
  void draw_marker(Picture& picture, const Box& plot_area) const;
  /// Appends the legend entry of the axis's marker, if it has one with a label.
  void append_marker_entry(std::vector<LegendEntry>& legend_entries) const;

 private:
  struct Tick {
    double value = 0;
    std::string label;
  };

  [[nodiscard]] bool has_visible_marker() const { return axis_.marker && can_show(axis_.marker->value); }
  [[nodiscard]] double compute_domain_padding() const;
  /// Returns ticks at round values that divide the domain into at most about `max_interval_count` intervals.
  [[nodiscard]] std::vector<Tick> make_ticks(int max_interval_count) const;
  [[nodiscard]] std::vector<Tick> make_linear_ticks(int max_interval_count) const;
  [[nodiscard]] std::vector<Tick> make_logarithmic_ticks(int max_interval_count) const;
  /// Returns the densest ticks whose labels do not collide on a horizontal axis.
  [[nodiscard]] std::vector<Tick> choose_horizontal_ticks() const;
  /// Returns the line across `area` that is perpendicular to the axis at `value`.
  [[nodiscard]] Path make_grid_line(double value, const Box& area) const;

  Axis axis_;
  /// The extremes of the values. Integer ticks stay within them, so that no axis shows a rank 0 or a component 0.
  double min_value_ = 0;
  double max_value_ = 1;
  /// The padded domain. On a logarithmic axis these are base-10 logarithms.
  double domain_min_ = 0;
  double domain_max_ = 1;
  double range_start_ = 0;
  double range_end_ = 1;
};

[[nodiscard]] Vector concatenate_vectors(const Vector& first, const Vector& second);

}  // namespace indicarta::report
