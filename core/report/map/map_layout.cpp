#include <algorithm>
#include <cmath>
#include <format>
#include <map>
#include <stdexcept>

#include "core/base/text.h"
#include "core/report/layout.h"
#include "core/report/map/drawing.h"
#include "core/report/map/png.h"

namespace indicarta::report {
namespace {

/// The result of Legend::find_class() for a value in no class.
constexpr int kNoClass = -1;

Color get_class_color(const Legend& legend, int class_index) {
  return class_index == kNoClass ? kNoResultColor : legend.classes[class_index].color;
}

/// Identifies the units that share one SVG path. Ascending keys are the drawing order, from large units to small.
struct PathKey {
  int negated_size_class = 0;
  bool is_subpixel = false;
  int class_index = 0;
  auto operator<=>(const PathKey&) const = default;
};

/// Draws a vector map. `unit_classes` holds the index in `legend` of each unit's class.
void draw_outlines(Picture& picture, const Basemap::Drawing& drawing, const Legend& legend,
                   std::span<const int> unit_classes) {
  constexpr double kSubpixelDotDiameter = 1.5;
  // Points and lines of at least this width get a dark casing, which keeps light colors visible.
  constexpr double kMinCasedStrokeWidth = 2;
  std::map<PathKey, Path> paths;
  for (Index unit = 0; unit < drawing.unit_count; ++unit) {
    const Outline& outline = drawing.outlines[unit];
    const PathKey key{.negated_size_class = -outline.size_class,
                      .is_subpixel = outline.is_subpixel,
                      .class_index = unit_classes[unit]};
    paths[key].data += outline.path_data;
  }

  const double units_per_pixel = Outline::kUnitsPerPixel * drawing.size.x / picture.width;
  picture.units_per_pixel = units_per_pixel;
  // Smaller polygons get thinner borders.
  const double unit_spacing = std::sqrt(picture.width * picture.height / static_cast<double>(drawing.unit_count));
  const double border_width = std::clamp(unit_spacing / 50, 0.2, 0.7);
  for (auto& [key, path] : paths) {
    const Color color = get_class_color(legend, key.class_index);
    if (key.is_subpixel) {
      picture.marks.push_back(
          {.path = std::move(path), .stroke = color, .stroke_width = kSubpixelDotDiameter * units_per_pixel});
    } else if (drawing.kind == ShapeKind::kPolygons) {
      const bool is_dark = compute_luma(color) < 0.25;
      picture.marks.push_back({.path = std::move(path),
                               .fill = color,
                               .stroke = is_dark ? kGridColor : kForegroundColor,
                               .stroke_width = border_width * units_per_pixel,
                               .stroke_opacity = 0.5});
    } else {
      const double stroke_width = drawing.stroke_width * Outline::kUnitsPerPixel;
      if (drawing.stroke_width >= kMinCasedStrokeWidth) {
        picture.marks.push_back({.path = path, .stroke = kMutedColor, .stroke_width = stroke_width + units_per_pixel});
      }
      picture.marks.push_back({.path = std::move(path), .stroke = color, .stroke_width = stroke_width});
    }
  }
}

/// The colors of an image, and the index of the color for each cell value of a UnitRaster.
struct RasterPalette {
  std::vector<Color> colors;
  /// The color index for the cell value v is `color_indices[v - UnitRaster::kBoundary]`.
  std::vector<std::uint8_t> color_indices;
};

RasterPalette make_raster_palette(const Legend& legend, std::span<const int> unit_classes) {
  constexpr std::uint8_t kTransparentIndex = 0;
  constexpr std::uint8_t kBoundaryIndex = 1;
  constexpr std::uint8_t kNoResultIndex = 2;
  constexpr int kFirstClassIndex = 3;
  // A color index has 8 bits, so further classes reuse these colors cyclically.
  constexpr int kMaxClassColorCount = 252;
  RasterPalette palette{.colors = {kWhite, kMutedColor, kNoResultColor},
                        .color_indices = {kBoundaryIndex, kTransparentIndex}};
  const Index class_color_count = std::min<Index>(std::ssize(legend.classes), kMaxClassColorCount);
  for (Index i = 0; i < class_color_count; ++i) palette.colors.push_back(legend.classes[i].color);
  for (const int class_index : unit_classes) {
    palette.color_indices.push_back(class_index == kNoClass ? kNoResultIndex
                                                            : kFirstClassIndex + class_index % kMaxClassColorCount);
  }
  return palette;
}

/// Returns the color indices of `raster`, resampled to an image of `width` × `height` pixels.
std::vector<std::uint8_t> resample_raster(const UnitRaster& raster, const RasterPalette& palette, Index width,
                                          Index height) {
  std::vector<Index> source_columns(width);
  for (Index x = 0; x < width; ++x) source_columns[x] = find_source_index(x, width, raster.column_count);
  const std::span color_indices = palette.color_indices;
  std::vector<std::uint8_t> pixels(width * height);
  for (Index y = 0; y < height; ++y) {
    const int* source_row = &raster.cells[find_source_index(y, height, raster.row_count) * raster.column_count];
    std::ranges::transform(source_columns, &pixels[y * width],
                           [&](Index column) { return color_indices[source_row[column] - UnitRaster::kBoundary]; });
  }
  return pixels;
}

/// Draws a raster map, and reduces its resolution until its data URL has at most `max_bytes`.
void draw_image(Picture& picture, const Basemap::Drawing& drawing, const Legend& legend,
                std::span<const int> unit_classes, Index max_bytes) {
  // Each attempt has about half the pixels of the previous one.
  constexpr double kReductionFactor = 0.7;
  // A smaller image is accepted whatever its size in bytes, so that the loop terminates.
  constexpr Index kMinReduciblePixelCount = 1000;
  const RasterPalette palette = make_raster_palette(legend, unit_classes);
  const UnitRaster& raster = drawing.raster;
  double scale = picture.width / drawing.size.x;
  while (true) {
    const auto width = static_cast<Index>(std::ceil(static_cast<double>(raster.column_count) * scale));
    const auto height = static_cast<Index>(std::ceil(static_cast<double>(raster.row_count) * scale));
    picture.image_url = encode_png_data_url(resample_raster(raster, palette, width, height), width, palette.colors);
    if (std::ssize(picture.image_url) <= max_bytes || width * height < kMinReduciblePixelCount) return;
    scale *= kReductionFactor;
  }
}

/// Returns the factor by which a map of `map_size` is reduced, so that two rows of two panels fit on a page.
double compute_panel_scale(Point map_size) {
  // This is half of the gap between the two columns in style.css.
  constexpr double kPanelMargin = 10;
  constexpr double kMaxPanelWidth = kPageWidth / 2 - kPanelMargin;
  constexpr double kMaxPanelHeight = 0.42 * kPageHeight;
  return std::min({1.0, kMaxPanelWidth / map_size.x, kMaxPanelHeight / map_size.y});
}

bool can_draw_outlines(const Basemap::Drawing& drawing, Index max_bytes) {
  Index byte_count = 0;
  for (const Outline& outline : drawing.outlines) byte_count += std::ssize(outline.path_data);
  return byte_count > 0 && byte_count <= max_bytes;
}

LegendSymbol get_legend_symbol(ShapeKind kind) {
  if (kind == ShapeKind::kPolygons) return LegendSymbol::kSquare;
  return kind == ShapeKind::kLines ? LegendSymbol::kLine : LegendSymbol::kDot;
}

/// Returns the index of each unit's class in the legend of `panel`, or kNoClass.
std::vector<int> classify_units(const MapPanel& panel, Index unit_count) {
  if (panel.values.size() != unit_count) {
    throw std::logic_error(std::format("MapPanel::values must have one value for each of the {} units; got {}.",
                                       unit_count, panel.values.size()));
  }
  std::vector<int> unit_classes(unit_count);
  std::ranges::transform(panel.values, unit_classes.begin(),
                         [&](double value) { return panel.legend.find_class(value); });
  return unit_classes;
}

/// Appends the entry for units without a class, unless an earlier panel that shares `entries` has done so.
void append_no_result_entry(std::vector<LegendEntry>& entries, LegendSymbol symbol) {
  const std::string label = tr("No result");
  if (!entries.empty() && entries.back().label == label) return;
  entries.push_back({.label = label, .color = kNoResultColor, .symbol = symbol});
}

}  // namespace

Figure lay_out_figure(const Map& map, const SizeBudget& budget) {
  if (map.basemap.get_drawing() == nullptr) return {};
  const Basemap::Drawing& drawing = *map.basemap.get_drawing();
  const bool has_several_panels = map.panels.size() > 1;
  const double scale = has_several_panels ? compute_panel_scale(drawing.size) : 1;
  const bool is_vector_map = can_draw_outlines(drawing, budget.max_map_bytes);
  const bool has_shared_legend =
      std::ranges::all_of(map.panels, [&](const MapPanel& panel) { return panel.legend == map.panels[0].legend; });
  const LegendSymbol symbol = get_legend_symbol(drawing.kind);

  Figure figure{.caption = map.caption, .is_map = true, .column_count = has_several_panels ? 2 : 1};
  for (const MapPanel& panel : map.panels) {
    const std::vector<int> unit_classes = classify_units(panel, drawing.unit_count);
    Picture picture{.width = drawing.size.x * scale, .height = drawing.size.y * scale, .title = panel.title};
    if (is_vector_map) {
      draw_outlines(picture, drawing, panel.legend, unit_classes);
    } else {
      draw_image(picture, drawing, panel.legend, unit_classes, budget.max_map_bytes);
    }
    auto& legend_entries = has_shared_legend ? figure.legend_entries : picture.legend_entries;
    if (legend_entries.empty()) legend_entries = make_legend_entries(panel.legend, symbol);
    if (std::ranges::contains(unit_classes, kNoClass)) append_no_result_entry(legend_entries, symbol);
    figure.pictures.push_back(std::move(picture));
  }
  return figure;
}

}  // namespace indicarta::report
