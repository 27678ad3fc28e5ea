#include "tests/core/neighbors/geos_oracle.h"

#include "core/geometry/geos_context.h"

namespace indicarta::testing {
namespace {

GeosGeometry parse_wkt(const std::string& wkt, const GeosContext& geos) {
  return geos.take_ownership(GEOSGeomFromWKT_r(geos.get_handle(), wkt.c_str()));
}

bool are_contiguous(const GeosGeometry& a, const GeosGeometry& b, ContiguityRule rule, const GeosContext& geos) {
  const auto matches_pattern = [&](const char* pattern) {
    return geos.check_predicate(GEOSRelatePattern_r(geos.get_handle(), a.get(), b.get(), pattern));
  };
  return geos.check_predicate(GEOSIntersects_r(geos.get_handle(), a.get(), b.get())) &&
         (rule == ContiguityRule::kQueen || matches_pattern("T********") || matches_pattern("****1****"));
}

}  // namespace

Graph build_geos_contiguity_graph(const std::vector<std::string>& wkt, ContiguityRule rule) {
  const GeosContext geos;
  std::vector<GeosGeometry> geometries(wkt.size());
  std::ranges::transform(wkt, geometries.begin(), [&](const std::string& text) { return parse_wkt(text, geos); });
  std::vector<std::pair<int, int>> pairs;
  for (int i = 0; i < std::ssize(wkt); ++i) {
    for (int j = 0; j < i; ++j) {
      if (are_contiguous(geometries[i], geometries[j], rule, geos)) pairs.emplace_back(i, j);
    }
  }
  return build_symmetric_graph(std::ssize(wkt), pairs);
}

Point compute_geos_centroid(const std::string& wkt) {
  const GeosContext geos;
  const GeosGeometry centroid = geos.take_ownership(GEOSGetCentroid_r(geos.get_handle(), parse_wkt(wkt, geos).get()));
  Point point;
  GEOSGeomGetX_r(geos.get_handle(), centroid.get(), &point.x);
  GEOSGeomGetY_r(geos.get_handle(), centroid.get(), &point.y);
  return point;
}

bool is_valid_in_geos(const std::string& wkt) {
  const GeosContext geos;
  return geos.check_predicate(GEOSisValid_r(geos.get_handle(), parse_wkt(wkt, geos).get()));
}

}  // namespace indicarta::testing
