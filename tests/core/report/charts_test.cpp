#include <ranges>
#include <sstream>

#include <gmock/gmock.h>

#include "core/report/charts/scale.h"
#include "core/report/layout.h"
#include "tests/core/report/gallery.h"
#include "tests/support/samples.h"

namespace indicarta::report {
namespace {

using namespace indicarta::testing;
using ::testing::Contains;
using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

/// Returns an empty figure for a block that is neither a chart nor a map.
Figure lay_out_block(const Block& block) {
  return std::visit(
      [](const auto& content) {
        if constexpr (requires { lay_out_figure(content, SizeBudget()); }) {
          return lay_out_figure(content, SizeBudget());
        } else {
          return Figure();
        }
      },
      block);
}

Picture lay_out_first_picture(const Block& block) { return lay_out_block(block).pictures.at(0); }

std::vector<std::string> list_texts(const Picture& picture) {
  return picture.texts | std::views::transform(&Text::content) | std::ranges::to<std::vector>();
}

/// Throws std::out_of_range if `picture` has no text with this `content`.
Point find_text_position(const Picture& picture, const std::string& content) {
  const auto found = std::ranges::find(picture.texts, content, &Text::content);
  return picture.texts.at(found - picture.texts.begin()).position;
}

/// Returns the numbers in the path data of all marks whose fill or stroke is `color`. A rectangle has five: the x and y
/// of one corner, the x and y of the opposite corner, and the first x again.
std::vector<double> parse_path_coordinates(const Picture& picture, Color color) {
  const auto is_command = [](char character) { return character >= 'A'; };
  std::vector<double> coordinates;
  for (const Mark& mark : picture.marks) {
    if (mark.fill != color && mark.stroke != color) continue;
    std::string data = mark.path.data;
    std::ranges::replace_if(data, is_command, ' ');
    std::istringstream stream(data);
    coordinates.append_range(std::views::istream<double>(stream));
  }
  return coordinates;
}

/// Checks that each picture fits the page's width, has finite coordinates, and has no clipped or overlapping text.
void expect_valid_layout(const Figure& figure) {
  constexpr double kTolerance = 1e-6;
  for (const Picture& picture : figure.pictures) {
    EXPECT_LE(picture.width, kPageWidth);
    // Both "nan" and "inf" contain an n, which is not a path command.
    for (const Mark& mark : picture.marks) ASSERT_FALSE(mark.path.data.contains('n')) << figure.caption;
    std::vector<Box> earlier_bounds;
    for (const Text& text : picture.texts) {
      const Box bounds = text.estimate_bounds();
      const bool is_inside = bounds.low.x > -kTolerance && bounds.low.y > -kTolerance &&
                             bounds.high.x < picture.width + kTolerance && bounds.high.y < picture.height + kTolerance;
      ASSERT_TRUE(is_inside) << figure.caption << " clips " << text.content;
      ASSERT_TRUE(std::ranges::none_of(earlier_bounds, [&](const Box& other) { return has_overlap(bounds, other); }))
          << figure.caption << " overlaps " << text.content;
      earlier_bounds.push_back(bounds);
    }
  }
}

TEST(ChartLayout, NeverClipsOrOverlapsLabels) {
  struct Case {
    std::string label_prefix;
    int label_count = 0;
    int group_count = 0;
  };
  const std::vector<Case> cases = {
      {.label_prefix = "x", .label_count = 2, .group_count = 1},
      {.label_prefix = "Literacy ", .label_count = 9, .group_count = 5},
      {.label_prefix = "share_of_households_without_access_to_public_transport_", .label_count = 30, .group_count = 8},
      {.label_prefix = std::string(300, 'W'), .label_count = 12, .group_count = 3},
      {.label_prefix = "公共交通機関を利用できない世帯の割合とその他の長い名前", .label_count = 20, .group_count = 100},
      {.label_prefix = "v", .label_count = 200, .group_count = 2}};
  for (const auto& [label_prefix, label_count, group_count] : cases) {
    for (const Block& block : make_gallery(make_numbered_names(label_prefix, label_count), group_count)) {
      const Figure figure = lay_out_block(block);
      EXPECT_EQ(figure.pictures.empty(), std::holds_alternative<Table>(block));
      expect_valid_layout(figure);
      // A dendrogram is not paginated.
      if (std::holds_alternative<Dendrogram>(block)) continue;
      for (const Picture& picture : figure.pictures) EXPECT_LE(picture.height, kPageHeight + 30) << figure.caption;
    }
  }
}

/// Returns a chart of each type that takes arbitrary numbers. `values` must have three elements.
std::vector<Block> make_numeric_charts(const Vector& values, const Axis& axis) {
  const std::vector<std::string> labels = {"a", "b", "c"};
  const Matrix matrix = values.replicate(1, 3);
  const Series series{.x = values, .y = values, .error = values, .highlighted_index = 0};
  return {LineChart{.caption = "line", .x = axis, .y = axis, .series = {series}},
          ScreePlot{.caption = "scree", .y = axis, .values = values},
          BarChart{.caption = "bars", .axis = axis, .labels = labels, .values = values},
          ScatterPlot{.caption = "scatter", .x_axis = axis, .y_axis = axis, .x = values, .y = values, .labels = labels},
          Histogram{.caption = "histogram", .axis = axis, .values = values},
          HeatMap{.caption = "heat map", .rows = labels, .columns = labels, .values = matrix},
          IntervalChart{
              .caption = "intervals", .axis = axis, .labels = labels, .low = values, .point = values, .high = values},
          ProfileChart{.caption = "profile", .axis = axis, .labels = labels, .series = labels, .values = matrix},
          StackedBars{.caption = "stacked bars", .axis = axis, .labels = labels, .parts = labels, .values = matrix}};
}

TEST(ChartLayout, AcceptsConstantNonFiniteAndExtremeValues) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const std::vector<Vector> cases = {Vector{{0, 0, 0}},
                                     Vector{{7, 7, 7}},
                                     Vector{{kMissing, kInfinity, -kInfinity}},
                                     Vector{{1e9, 1e9 + 0.001, 1e9 + 0.002}},
                                     Vector{{-1e290, 1, 1e308}},
                                     Vector{{1e-320, 2e-320, 0}},
                                     Vector{{1e-12, 2e-12, kMissing}},
                                     Vector{{-3, -2e14, -1}}};
  for (const Vector& values : cases) {
    for (const Axis& axis : {Axis{}, Axis{.logarithmic = true}, Axis{.integer_ticks = true}, Axis{.percent = true}}) {
      for (const Block& block : make_numeric_charts(values, axis)) expect_valid_layout(lay_out_block(block));
    }
  }
}

TEST(ChartLayout, AcceptsEmptyCharts) {
  const std::vector<Block> blocks = {LineChart{}, ScreePlot{},     BarChart{},     ScatterPlot{}, Histogram{},
                                     HeatMap{},   IntervalChart{}, ProfileChart{}, StackedBars{}, Dendrogram{},
                                     Map{}};
  for (const Block& block : blocks) expect_valid_layout(lay_out_block(block));
}

std::vector<std::string> list_tick_labels(const Axis& axis, double min_value, double max_value) {
  const Box plot_area = {.low = {50, 0}, .high = {670, 100}};
  Scale scale(axis, Vector{{min_value, max_value}});
  scale.set_pixel_range(plot_area.low.x, plot_area.high.x);
  Picture picture;
  scale.draw_horizontal_axis(picture, plot_area);
  return list_texts(picture);
}

TEST(Scale, TicksAreRoundAndDistinct) {
  EXPECT_THAT(list_tick_labels({}, -0.3, 0.3), ElementsAre("-0.3", "-0.2", "-0.1", "0.0", "0.1", "0.2", "0.3"));
  EXPECT_THAT(list_tick_labels({.integer_ticks = true}, 1, 3), ElementsAre("1", "2", "3"));
  EXPECT_THAT(list_tick_labels({.percent = true}, 0, 1), ElementsAre("0%", "20%", "40%", "60%", "80%", "100%"));
  EXPECT_THAT(list_tick_labels({.logarithmic = true}, 10, 500), ElementsAre("10", "20", "50", "100", "200", "500"));
  EXPECT_THAT(list_tick_labels({}, 1e9, 1e9 + 0.4), Contains("1000000000.2"));
}

TEST(BarChart, BarsExtendFromZeroToTheirValues) {
  const Picture picture = lay_out_first_picture(BarChart{.labels = {"a", "b"}, .values = Vector{{40, -20}}});
  const auto coordinates = parse_path_coordinates(picture, kAccentColor);
  EXPECT_NEAR(coordinates.at(0), find_text_position(picture, "0").x, 0.1);
  EXPECT_NEAR(coordinates.at(2), find_text_position(picture, "40").x, 0.1);
  EXPECT_NEAR(coordinates.at(7), find_text_position(picture, "-20").x, 0.1);
  EXPECT_NEAR((coordinates.at(6) + coordinates.at(8)) / 2, find_text_position(picture, "b").y, 0.1);
}

TEST(StackedBars, StacksPositiveAndNegativePartsSeparately) {
  const Picture picture =
      lay_out_first_picture(StackedBars{.labels = {"a"}, .parts = {"p", "q", "r"}, .values = Matrix{{20, -20, 20}}});
  EXPECT_NEAR(parse_path_coordinates(picture, get_category_color(1)).at(2), find_text_position(picture, "-20").x, 0.1);
  EXPECT_NEAR(parse_path_coordinates(picture, get_category_color(2)).at(2), find_text_position(picture, "40").x, 0.1);
  EXPECT_NEAR(parse_path_coordinates(picture, kForegroundColor).at(0), find_text_position(picture, "20").x, 0.1);
}

TEST(LineChart, DecimationPreservesExtremeValue) {
  Vector y = Vector::Zero(100'000);
  y(54'321) = -10;
  const Series series{.x = Vector::LinSpaced(y.size(), 100, 200), .y = y};
  const Picture picture = lay_out_first_picture(LineChart{.series = {series}});
  const auto coordinates = parse_path_coordinates(picture, get_category_color(0));
  EXPECT_LT(coordinates.size(), 4 * kPageWidth);
  EXPECT_THAT(coordinates, Contains(DoubleNear(find_text_position(picture, "-10").y, 0.06)));
}

TEST(Histogram, ExtendsAxisToDistantMarker) {
  const Axis axis{.marker = Marker{.value = 100, .label = "Observed"}};
  const Figure figure = lay_out_block(Histogram{.axis = axis, .values = make_normal_matrix(99, 1, /*seed=*/1)});
  const Picture& picture = figure.pictures.at(0);
  EXPECT_NEAR(parse_path_coordinates(picture, kMarkerColor).at(0), find_text_position(picture, "100").x, 0.1);
  EXPECT_EQ(figure.legend_entries.at(0).label, "Observed");
}

TEST(HeatMap, CentersEachFiniteValueInItsCell) {
  const Picture picture = lay_out_first_picture(
      HeatMap{.rows = {"a", "b"}, .columns = {"p", "q"}, .values = Matrix{{0.1, -1}, {kMissing, 0.4}}});
  const Point expected_center = {find_text_position(picture, "q").x, find_text_position(picture, "a").y};
  EXPECT_EQ(find_text_position(picture, "-1.00"), expected_center);
  const auto cell = parse_path_coordinates(picture, get_ramp_color(Ramp::kDiverging, 0));
  EXPECT_NEAR((cell.at(0) + cell.at(2)) / 2, expected_center.x, 1);
  EXPECT_NEAR((cell.at(1) + cell.at(3)) / 2, expected_center.y, 1);
  EXPECT_THAT(list_texts(picture), Not(Contains(HasSubstr("nan"))));
}

TEST(Dendrogram, OrdersLeavesDepthFirst) {
  const Dendrogram dendrogram{.leaves = {{.label = "a"}, {.label = "b"}, {.label = "c"}, {.size = 5}},
                              .merges = {{.left = 0, .right = 2, .height = 1}, {.left = 4, .right = 1, .height = 2}}};
  const Picture picture = lay_out_first_picture(dendrogram);
  EXPECT_LT(find_text_position(picture, "a").y, find_text_position(picture, "c").y);
  EXPECT_LT(find_text_position(picture, "c").y, find_text_position(picture, "b").y);
  EXPECT_THAT(list_texts(picture), Contains("5 units"));
}

/// Returns a table of 600 rows and 40 numeric columns.
Table make_oversized_table() {
  Table table{.caption = "Means.", .header = make_numbered_names("Regime ", 40)};
  table.rows.assign(600, make_numbered_names("", 40));
  return table;
}

TEST(TableLayout, ReportsOmittedRowsInCaption) {
  EXPECT_EQ(lay_out_table(make_oversized_table(), SizeBudget()).caption,
            "Means. Only the first 500 of 600 rows are shown.");
}

TEST(TableLayout, SplitsWideTableEvenlyAndRepeatsFirstColumn) {
  const TableLayout layout = lay_out_table(make_oversized_table(), SizeBudget());
  EXPECT_GT(layout.subtables.size(), 2);
  Index expected_index = 1;
  for (const auto& subtable : layout.subtables) {
    EXPECT_EQ(subtable[0].index, 0);
    EXPECT_GE(subtable.size() + 3, layout.subtables[0].size());
    for (const ColumnLayout& column : std::span(subtable).subspan(1)) {
      EXPECT_EQ(column.index, expected_index);
      EXPECT_TRUE(column.is_numeric);
      ++expected_index;
    }
  }
  EXPECT_EQ(expected_index, 40);
}

}  // namespace
}  // namespace indicarta::report
