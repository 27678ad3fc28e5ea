#pragma once

#include <optional>

#include "core/base/execution.h"
#include "core/geometry/shapes.h"
#include "core/neighbors/graph.h"

namespace indicarta {

enum class ContiguityRule {
  /// Neighbors have a point in common.
  kQueen,
  /// Neighbors have a line in common, or overlap.
  kRook,
};

struct ContiguityOptions {
  ContiguityRule rule = ContiguityRule::kQueen;
  /// The widest gap that still counts as contact, in layer units, or in meters for geographic shapes.
  /// By default, contiguity/tolerance_rule.h derives it from the layer's slivers.
  std::optional<double> tolerance;
};

struct ContiguityResult {
  Graph graph;
  /// The tolerance that was used, whether given or by default.
  double tolerance = 0;
};

/// Links the polygons that touch or overlap. With a tolerance of 0, the result equals GEOS's predicates on every pair.
/// It depends neither on the thread count nor on the order of the units. contiguity/passes.h describes the algorithm.
///
/// The tolerance closes gaps, so it applies only to boundary that no other polygon shares. For queen, two such pieces
/// must come within the tolerance. For rook they must run side by side, within the tolerance, for a greater length
/// than the tolerance, which excludes corners. Geographic polygons also meet across the antimeridian.
///
/// Polygons may be invalid: every ring is boundary, and the even-odd rule defines the interior of each part.
/// Throws InputError if there would be more than 10 million pairs and more than 50 for each ring.
[[nodiscard]] ContiguityResult build_contiguity_graph(const Shapes& polygons, const ContiguityOptions& options = {},
                                                      const Execution& execution = {});

}  // namespace indicarta
