#include "core/geometry/geos_context.h"

#include <gmock/gmock.h>

#include "tests/core/neighbors/test_shapes.h"

namespace indicarta::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

TEST(GeosContext, MakesPolygonWithHole) {
  const GeosContext geos;
  const Shapes shapes = make_shapes({make_rectangle(0, 0, 5, 4), make_rectangle(1, 1, 3, 2)});
  std::vector<GeosGeometry> rings;
  for (const Index path : {0, 1}) rings.push_back(geos.make_linear_ring(shapes.get_path(path)));
  double area = 0;
  GEOSArea_r(geos.get_handle(), geos.make_polygon(std::move(rings)).get(), &area);
  EXPECT_EQ(area, 18);
}

TEST(GeosContext, ThrowsGeosMessageOnOpenRing) {
  const GeosContext geos;
  EXPECT_THAT([&] { return geos.make_linear_ring(make_rectangle(0, 0, 1, 1)); },
              ThrowsMessage<std::runtime_error>(HasSubstr("closed")));
}

TEST(GeosContext, KeepsErrorUntilCleared) {
  const GeosContext geos;
  EXPECT_EQ(GEOSGeomFromWKT_r(geos.get_handle(), "not WKT"), nullptr);
  EXPECT_THROW(geos.throw_if_failed(), std::runtime_error);
  geos.clear_error();
  EXPECT_NO_THROW(geos.throw_if_failed());
}

}  // namespace
}  // namespace indicarta::testing
