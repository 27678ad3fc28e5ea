#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/base/execution.h"
#include "core/geometry/shapes.h"
#include "core/report/legend.h"

namespace indicarta::report {

/// A layer's geometry, projected and simplified to the resolution of the page.
///
/// Construct it once for all maps of a layer. Copies share their data, and do not refer to the original shapes.
/// A Map with an empty Basemap is omitted from the report.
class Basemap {
 public:
  struct Drawing;

  Basemap() = default;
  /// Takes time linear in the number of vertices. Units without geometry are not drawn.
  explicit Basemap(const Shapes& shapes, const Execution& execution = {});
  /// The units are the cells of a grid, in row-major order from the top left. With `is_geographic`, `extent` is in
  /// degrees.
  Basemap(const Box& extent, Index column_count, Index row_count, bool is_geographic);

  /// Returns null if the Basemap is empty.
  [[nodiscard]] const Drawing* get_drawing() const { return drawing_.get(); }

 private:
  std::shared_ptr<const Drawing> drawing_;
};

struct MapPanel {
  /// The heading of the panel, which says what the colors represent.
  std::string title;
  /// One value for each unit. A unit whose value is in no class of `legend` is drawn in kNoResultColor.
  Vector values;
  Legend legend;
};

/// One or more maps of the same units, side by side. If all panels have equal legends, the legend is shown once.
struct Map {
  std::string caption;
  Basemap basemap;
  std::vector<MapPanel> panels;
};

}  // namespace indicarta::report
