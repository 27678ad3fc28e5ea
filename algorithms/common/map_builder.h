#pragma once

#include <string>
#include <vector>

#include "algorithms/framework/run_context.h"

namespace indicarta {

/// Returns a panel that colors `values` by up to `class_count` quantile classes.
[[nodiscard]] report::MapPanel make_quantile_panel(std::string title, Vector values, Ramp ramp, int class_count = 5);

/// Builds maps of one dataset. The constructor simplifies the geometry, so use one builder for all maps of a report.
class MapBuilder {
 public:
  MapBuilder(const RunContext& context, const Dataset& dataset);
  /// Draws only the given `units`, and no skipped rows.
  MapBuilder(const RunContext& context, const Dataset& dataset, std::vector<int> units);

  /// Returns a map of `panels`, which have one value for each unit. Skipped rows are drawn in gray. If the layer has no
  /// geometry, the report omits the map, and also its section if that has no other block.
  [[nodiscard]] report::Map make_map(const std::string& caption, std::vector<report::MapPanel> panels) const;

 private:
  report::Basemap basemap_;
  Index skipped_count_ = 0;
  /// It is empty if all units are drawn.
  std::vector<int> units_;
};

}  // namespace indicarta
