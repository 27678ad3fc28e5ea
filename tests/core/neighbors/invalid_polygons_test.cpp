#include <gmock/gmock.h>

#include "tests/core/neighbors/test_shapes.h"
#include "tests/support/samples.h"

// GEOS's predicates are undefined for invalid polygons, so the expected values follow from the even-odd rule directly.
namespace indicarta::testing {
namespace {

const OpenRing kValidSquare = make_rectangle(0, 0, 10, 10);

/// Returns classify_contact() with a tolerance of 0. The result must not depend on the order of the two units, or on
/// whether `shell` has more points, which decides the polygon that is prepared.
std::string classify_exact_contact(const std::string& wkt, const OpenRing& shell) {
  const std::string contact = classify_contact(parse_shapes({wkt, format_polygon(shell)}), 0);
  EXPECT_EQ(classify_contact(parse_shapes({format_polygon(shell), wkt}), 0), contact);
  EXPECT_EQ(classify_contact(parse_shapes({wkt, format_polygon(densify_ring(shell, 8))}), 0), contact);
  return contact;
}

TEST(InvalidPolygonContiguity, BowTieEnclosesBothLobes) {
  const std::string bow_tie = format_polygon({{0, 0}, {10, 10}, {10, 0}, {0, 10}});
  EXPECT_EQ(classify_exact_contact(bow_tie, make_rectangle(10, 2, 12, 4)), "rook");
  EXPECT_EQ(classify_exact_contact(bow_tie, make_rectangle(1, 4, 2, 6)), "rook");
  EXPECT_EQ(classify_exact_contact(bow_tie, make_rectangle(8, 4, 9, 6)), "rook");
  EXPECT_EQ(classify_exact_contact(bow_tie, make_rectangle(4, 1, 6, 2)), "none");
  EXPECT_EQ(classify_exact_contact(bow_tie, {{5, 5}, {4, 1}, {6, 1}}), "queen");
}

TEST(InvalidPolygonContiguity, BowTieHasCorrectSidesAtBothLobes) {
  const std::string bow_tie = format_polygon({{0, 0}, {10, 10}, {10, 0}, {0, 10}});
  EXPECT_EQ(classify_exact_contact(bow_tie, {{2, 2}, {4, 0}, {4, 1}}), "queen");
  EXPECT_EQ(classify_exact_contact(bow_tie, {{8, 2}, {6, 0}, {6, 1}}), "queen");
  EXPECT_EQ(classify_exact_contact(bow_tie, {{2, 2}, {1, 4}, {2, 5}}), "rook");
  EXPECT_EQ(classify_exact_contact(bow_tie, {{8, 2}, {9, 4}, {8, 5}}), "rook");
}

TEST(InvalidPolygonContiguity, SpikeIsBoundary) {
  const std::string spiked = format_polygon({{0, 0}, {10, 0}, {10, 5}, {20, 5}, {10, 5}, {10, 10}, {0, 10}});
  EXPECT_EQ(classify_exact_contact(spiked, make_rectangle(20, 0, 25, 10)), "queen");
  EXPECT_EQ(classify_exact_contact(spiked, make_rectangle(18, 0, 25, 10)), "rook");
  EXPECT_EQ(classify_exact_contact(spiked, make_rectangle(12, 5, 14, 7)), "rook");
  EXPECT_EQ(classify_exact_contact(spiked, make_rectangle(12, 6, 14, 7)), "none");
}

TEST(InvalidPolygonContiguity, SpikeSharesLineBetweenDuplicatedPolygons) {
  // Hashing matches every segment with its duplicate, so only the relate pass can find the common line.
  const OpenRing spiked = {{0, 0}, {10, 0}, {10, 5}, {20, 5}, {10, 5}, {10, 10}, {0, 10}};
  const OpenRing triangle = {{12, 5}, {14, 5}, {13, 7}};
  const OpenRing segment = {{10, 5}, {20, 5}};
  EXPECT_EQ(classify_contact(make_shapes({segment, triangle, spiked, triangle, segment}), 0), "rook");
}

TEST(InvalidPolygonContiguity, CollapsedRingIsPointOrLine) {
  EXPECT_EQ(classify_exact_contact("POLYGON ((10 5, 10 5, 10 5, 10 5))", kValidSquare), "queen");
  EXPECT_EQ(classify_exact_contact("POLYGON ((5 5, 5 5, 5 5, 5 5))", kValidSquare), "rook");
  EXPECT_EQ(classify_exact_contact("POLYGON ((10 5, 15 5, 10 5, 10 5))", kValidSquare), "queen");
  // GEOS takes this ring along two sides of its envelope for a rectangle.
  EXPECT_EQ(classify_exact_contact("POLYGON ((-1 -1, 11 -1, 11 11, 11 -1, -1 -1))", kValidSquare), "none");
}

TEST(InvalidPolygonContiguity, AcceptsRingsOfOneOrTwoPoints) {
  EXPECT_EQ(classify_contact(make_shapes({kValidSquare, {{10, 5}}}), 0), "queen");
  EXPECT_EQ(classify_contact(make_shapes({kValidSquare, {{10.05, 5}}}), 0.1), "queen");
  EXPECT_EQ(classify_contact(make_shapes({kValidSquare, {{5, 5}, {15, 5}}}), 0), "rook");
}

TEST(InvalidPolygonContiguity, OverlappingPartsCoverTheirIntersection) {
  const std::string overlapping = format_multipolygon({{make_rectangle(0, 0, 6, 6)}, {make_rectangle(2, 2, 8, 8)}});
  EXPECT_EQ(classify_exact_contact(overlapping, make_rectangle(3, 3, 4, 4)), "rook");
}

TEST(InvalidPolygonContiguity, HoleOutsideItsShellIsBoundary) {
  const std::string wkt = format_multipolygon({{kValidSquare, make_rectangle(20, 0, 30, 10)}});
  EXPECT_EQ(classify_exact_contact(wkt, make_rectangle(30, 2, 35, 4)), "rook");
  EXPECT_EQ(classify_exact_contact(wkt, {{30, 5}, {35, 2}, {35, 8}}), "queen");
  EXPECT_EQ(classify_exact_contact(wkt, make_rectangle(12, 2, 18, 4)), "none");
  EXPECT_EQ(classify_exact_contact(wkt, make_rectangle(22, 2, 28, 8)), "rook");
}

}  // namespace
}  // namespace indicarta::testing
