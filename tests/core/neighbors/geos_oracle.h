#pragma once

#include <string>
#include <vector>

#include "core/neighbors/contiguity.h"

/// Expected values from GEOS's unprepared functions on whole geometries, parsed from WKT. They share no index, hashing
/// or geometry construction with the product.
namespace indicarta::testing {

/// Applies GEOS's predicates to every pair of valid polygons.
[[nodiscard]] Graph build_geos_contiguity_graph(const std::vector<std::string>& wkt, ContiguityRule rule);
[[nodiscard]] Point compute_geos_centroid(const std::string& wkt);
[[nodiscard]] bool is_valid_in_geos(const std::string& wkt);

}  // namespace indicarta::testing
