#include <cpl_string.h>
#include <gdal_priv.h>
#include <gmock/gmock.h>

#include "core/base/errors.h"
#include "core/report/layout.h"
#include "core/report/map/drawing.h"
#include "tests/core/report/gallery.h"
#include "tests/support/samples.h"

namespace indicarta::report {
namespace {

using namespace indicarta::testing;
using ::testing::Contains;
using ::testing::StartsWith;

/// Returns the raster's cell at the fractions `x` of its width and `y` of its height, from the top left.
int get_unit_at(const Basemap& basemap, double x, double y) {
  const UnitRaster& raster = basemap.get_drawing()->raster;
  const auto row = static_cast<Index>(y * raster.row_count);
  const auto column = static_cast<Index>(x * raster.column_count);
  return raster.cells.at(row * raster.column_count + column);
}

/// Decodes the image of `picture` with GDAL, and returns its palette entry at the fractions `x` and `y` of its size.
GDALColorEntry decode_pixel_at(const Picture& picture, double x, double y) {
  constexpr auto kPath = "/vsimem/map.png";
  std::string base64 = picture.image_url.substr(picture.image_url.find(',') + 1);
  auto* bytes = reinterpret_cast<GByte*>(base64.data());
  const int byte_count = CPLBase64DecodeInPlace(bytes);
  VSIFCloseL(VSIFileFromMemBuffer(kPath, bytes, byte_count, /*bTakeOwnership=*/FALSE));
  GDALAllRegister();
  const GDALDatasetUniquePtr image(GDALDataset::Open(kPath));
  if (!image) throw std::runtime_error("GDAL cannot decode Picture::image_url.");
  GDALRasterBand& band = *image->GetRasterBand(1);
  int color_index = 0;
  EXPECT_EQ(band.RasterIO(GF_Read, x * band.GetXSize(), y * band.GetYSize(), 1, 1, &color_index, 1, 1, GDT_Int32, 0, 0),
            CE_None);
  return *band.GetColorTable()->GetColorEntry(color_index);
}

Color decode_color_at(const Picture& picture, double x, double y) {
  const GDALColorEntry entry = decode_pixel_at(picture, x, y);
  return entry.c1 << 16 | entry.c2 << 8 | entry.c3;
}

/// Returns a panel whose legend has the categories 1 to `category_count`.
MapPanel make_category_panel(const Vector& values, const std::string& label_prefix, int category_count) {
  return {.values = values, .legend = make_category_legend(make_numbered_names(label_prefix, category_count))};
}

Figure lay_out_panels(const Basemap& basemap, const std::vector<MapPanel>& panels) {
  return lay_out_figure(Map{.basemap = basemap, .panels = panels}, SizeBudget());
}

/// Unit 0 is a small square, unit 1 is empty, and unit 2 is a large square that contains unit 0 and has a hole.
Basemap make_overlapping_basemap() {
  return Basemap(parse_shapes(
      {"POLYGON((1 1,2 1,2 2,1 2,1 1))", "POLYGON EMPTY", "POLYGON((0 0,10 0,10 10,0 10,0 0),(4 4,6 4,6 6,4 6,4 4))"}));
}

TEST(Basemap, RasterizesLargeLayerNorthUpWithoutCracks) {
  constexpr int kColumnCount = 150;
  constexpr int kRowCount = 125;
  constexpr Index kMarginCells = 12;
  const Basemap basemap(make_square_grid(kColumnCount, kRowCount));
  EXPECT_TRUE(basemap.get_drawing()->outlines.empty());
  const UnitRaster& raster = basemap.get_drawing()->raster;
  const double cells_per_square = (raster.row_count - 2.0 * kMarginCells) / kRowCount;
  const double left = (raster.column_count - kColumnCount * cells_per_square) / 2;
  for (Index y = kMarginCells + 1; y < raster.row_count - kMarginCells - 1; y += 3) {
    for (auto x = static_cast<Index>(left) + 2; x < raster.column_count - left - 2; x += 3) {
      const int unit = raster.cells[y * raster.column_count + x];
      const double row_from_top = kRowCount - 1 - std::floor(static_cast<double>(unit) / kColumnCount);
      ASSERT_NEAR(unit % kColumnCount + 0.5, (x + 0.5 - left) / cells_per_square, 0.55);
      ASSERT_NEAR(row_from_top + 0.5, (y + 0.5 - kMarginCells) / cells_per_square, 0.55);
    }
  }
}

TEST(Basemap, RasterShowsHolesAndSmallUnitsOverLargeOnes) {
  const Basemap basemap = make_overlapping_basemap();
  EXPECT_EQ(get_unit_at(basemap, 0.15, 0.85), 0);
  EXPECT_EQ(get_unit_at(basemap, 0.8, 0.2), 2);
  EXPECT_EQ(get_unit_at(basemap, 0.5, 0.5), UnitRaster::kEmpty);
}

TEST(Basemap, OutlinesOrientHolesOppositeToShells) {
  // Both rings of unit 2 have the same orientation in the input.
  const Basemap basemap = make_overlapping_basemap();
  const auto& outlines = basemap.get_drawing()->outlines;
  EXPECT_EQ(outlines.at(1).path_data, "");
  EXPECT_EQ(outlines.at(2).path_data, "M24 2376l0-2352 2352 0 0 2352zM965 1435l470 0 0-470-470 0z");
}

TEST(Basemap, JoinsLayerAcrossAntimeridian) {
  Shapes shapes =
      parse_shapes({"POLYGON((178 59,179 59,179 61,178 61,178 59))", "POLYGON((179 59,-179 59,-179 61,179 61,179 59))",
                    "POLYGON((-179 59,-178 59,-178 61,-179 61,-179 59))"});
  shapes.geographic = true;
  const Basemap basemap(shapes);
  EXPECT_EQ(get_unit_at(basemap, 0.1, 0.5), 0);
  EXPECT_EQ(get_unit_at(basemap, 0.5, 0.5), 1);
  EXPECT_EQ(get_unit_at(basemap, 0.9, 0.5), 2);
  // At 60° north, four degrees of longitude are as long as two of latitude.
  EXPECT_EQ(basemap.get_drawing()->size.x, basemap.get_drawing()->size.y);
}

TEST(Basemap, KeepsSeamOfGlobalLayer) {
  Shapes shapes = make_square_grid(36, 18);
  for (Point& point : shapes.points) point = {10 * point.x - 180, 10 * point.y - 90};
  shapes.geographic = true;
  EXPECT_EQ(get_unit_at(Basemap(shapes), 0.02, 0.96), 0);
}

TEST(Basemap, DecimationPreservesCorners) {
  // One side has nearly all the vertices, so sampling at a fixed stride would miss the two opposite corners.
  Shapes shapes;
  shapes.points = {{0, 0}, {0, 1}, {1, 1}};
  for (int i = 0; i < 3'000'000; ++i) shapes.points.push_back({1 - i / 3e6, 0});
  shapes.end_path();
  shapes.end_unit();
  EXPECT_THAT(Basemap(shapes).get_drawing()->outlines.at(0).path_data, StartsWith("M24 2376l0-2352 2352 0 0 2352-"));
}

TEST(Basemap, IsIndependentOfThreadCount) {
  const Shapes shapes = make_square_grid(130, 100, /*segments_per_side=*/3);
  const Basemap serial(shapes);
  const Basemap parallel(shapes, Execution(3));
  EXPECT_TRUE(serial.get_drawing()->raster.cells == parallel.get_drawing()->raster.cells);
}

TEST(Basemap, ThrowsOnCancellation) {
  const Execution cancelled_execution(1, {.is_cancelled = [] { return true; }});
  EXPECT_THROW(Basemap(make_square_grid(130, 100, /*segments_per_side=*/3), cancelled_execution), Cancelled);
}

TEST(Basemap, DrawsPoints) {
  EXPECT_EQ(get_unit_at(Basemap(parse_shapes({"POINT(0 0)", "POINT(5 5)", "POINT(10 10)"})), 0.5, 0.5), 1);
  EXPECT_EQ(get_unit_at(Basemap(parse_shapes({"POINT(3e6 4e6)"})), 0.5, 0.5), 0);
}

TEST(Basemap, DrawsLines) {
  Shapes line{.kind = ShapeKind::kLines, .points = {{0, 1}, {9, 1}}};
  line.end_path();
  line.end_unit();
  EXPECT_EQ(get_unit_at(Basemap(line), 0.5, 0.5), 0);
}

TEST(Basemap, DrawsPolygonsWithZeroOrExtremeExtent) {
  for (const char* wkt : {"POLYGON((1 1,1 1,1 1,1 1))", "POLYGON((-1e308 0,1e308 0,0 1e308,-1e308 0))",
                          "POLYGON((0 0,1e-310 0,0 1e-310,0 0))"}) {
    EXPECT_THAT(Basemap(parse_shapes({wkt})).get_drawing()->raster.cells, Contains(0)) << wkt;
  }
}

TEST(Basemap, IsEmptyWithoutGeometry) { EXPECT_EQ(Basemap(Shapes()).get_drawing(), nullptr); }

TEST(MapLayout, DrawsLargeOutlinesFirst) {
  const Figure figure = lay_out_panels(make_overlapping_basemap(), {make_category_panel(Vector{{1, 1, 2}}, "", 2)});
  const Picture& picture = figure.pictures.at(0);
  EXPECT_EQ(picture.marks.at(0).fill, get_category_color(1));
  EXPECT_EQ(picture.marks.at(1).fill, get_category_color(0));
}

TEST(MapLayout, ColorsEachGridCellByItsClass) {
  const Basemap basemap(Box{.low = {0, 0}, .high = {4, 2}}, 2, 2, /*is_geographic=*/false);
  const Figure figure = lay_out_panels(basemap, {make_category_panel(Vector{{1, 2, 3, kMissing}}, "class ", 3)});
  const Picture& picture = figure.pictures.at(0);
  EXPECT_EQ(picture.width, 2 * picture.height);
  EXPECT_EQ(decode_color_at(picture, 0.1, 0.1), get_category_color(0));
  EXPECT_EQ(decode_color_at(picture, 0.9, 0.1), get_category_color(1));
  EXPECT_EQ(decode_color_at(picture, 0.1, 0.9), get_category_color(2));
  EXPECT_EQ(decode_color_at(picture, 0.9, 0.99), kNoResultColor);
  EXPECT_EQ(figure.legend_entries.back().label, "No result");
}

TEST(MapLayout, ImageIsTransparentOnlyOutsideUnits) {
  const Map map{.basemap = make_overlapping_basemap(), .panels = {make_category_panel(Vector{{1, 1, 2}}, "", 2)}};
  // This budget rules out the outlines, and gives the smallest image.
  const Picture picture = lay_out_figure(map, {.max_map_bytes = 1}).pictures.at(0);
  EXPECT_EQ(decode_pixel_at(picture, 0.5, 0.5).c4, 0);
  EXPECT_EQ(decode_pixel_at(picture, 0.8, 0.2).c4, 255);
}

TEST(MapLayout, PanelsShareLegendOnlyIfEqual) {
  const Basemap basemap(make_square_grid(2, 1));
  const MapPanel panel_a = make_category_panel(Vector{{1, 2}}, "a", 2);
  const MapPanel panel_b = make_category_panel(Vector{{1, 2}}, "b", 2);
  EXPECT_EQ(lay_out_panels(basemap, {panel_a, panel_a}).legend_entries.size(), 2);
  const Figure figure = lay_out_panels(basemap, {panel_a, panel_b});
  EXPECT_TRUE(figure.legend_entries.empty());
  EXPECT_EQ(figure.pictures.at(1).legend_entries.at(0).label, "b1");
}

}  // namespace
}  // namespace indicarta::report
