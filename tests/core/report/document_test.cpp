#include "core/report/document.h"

#include <cpl_minixml.h>
#include <cpl_string.h>
#include <gmock/gmock.h>

#include "tests/core/report/gallery.h"
#include "tests/support/samples.h"

namespace indicarta::report {
namespace {

using namespace indicarta::testing;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr std::size_t kMaxReportBytes = 3'000'000;

std::string render_blocks(const std::vector<Block>& blocks) { return render_html({.sections = {{.blocks = blocks}}}); }

TEST(RenderHtml, EscapesMarkupAndTemplateSyntaxInAllText) {
  const std::string text = "<script>&\"{{ title }}{% if %}\x01\xff]]>";
  const MapPanel panel{
      .title = text, .values = Vector{{1}}, .legend = make_category_legend(make_numbered_names(text, 1))};
  auto blocks = make_gallery(make_numbered_names(text, 3), /*group_count=*/2);
  blocks.emplace_back(Paragraph{.text = text});
  blocks.emplace_back(List{.items = {text}});
  blocks.emplace_back(Table{.caption = text, .header = {text}, .rows = {{text}, {}, {text, text}}});
  blocks.emplace_back(Map{.caption = text, .basemap = Basemap(make_square_grid(1, 1)), .panels = {panel}});
  const std::string html = render_html({.title = text,
                                        .subtitle = text,
                                        .summary = {text},
                                        .sections = {{.title = text, .blocks = blocks}},
                                        .citations = {text},
                                        .footer = text});
  EXPECT_THAT(html, HasSubstr("<h1>&lt;script&gt;&amp;&quot;{{ title }}{% if %}��]]&gt;</h1>"));
  // The last three would be an external URL, and attributes that no space separates.
  for (const char* forbidden : {"<script", "\x01", "]]>", "://", "\"fill=", "\"d="}) {
    EXPECT_THAT(html, Not(HasSubstr(forbidden)));
  }
  EXPECT_TRUE(CPLIsUTF8(html.c_str(), -1));
  EXPECT_NE(CPLXMLTreeCloser(CPLParseXMLString(html.c_str())), nullptr);
}

TEST(RenderHtml, OmitsEmptySectionsAndNumbersRemainingBlocks) {
  const BarChart bars{.caption = "Bars", .labels = {"a"}, .values = Vector{{1}}};
  const Table table{.caption = "Cells", .rows = {{"a"}}};
  const Section empty_section{.title = "No geometry", .blocks = {Map{.caption = "Nothing"}}};
  const Section chart_section{.title = "Charts", .blocks = {bars, table, bars}};
  const std::string html = render_html({.sections = {empty_section, chart_section}});
  EXPECT_THAT(html, Not(HasSubstr("No geometry")));
  EXPECT_THAT(html, HasSubstr("<b>Table 1.</b> Cells"));
  EXPECT_THAT(html, HasSubstr("<b>Figure 2.</b> Bars"));
  EXPECT_THAT(html, Not(HasSubstr("Figure 3.")));
}

TEST(RenderHtml, ReducesMapsAndTablesToSizeLimit) {
  const Vector noise = make_normal_matrix(200'000, 1, /*seed=*/1);
  const MapPanel panel{.values = noise, .legend = make_quantile_legend(noise, Ramp::kSequential, 10)};
  const Map map{.basemap = Basemap(make_square_grid(500, 400)), .panels = std::vector(8, panel)};
  Table table{.caption = "Wide."};
  table.rows.assign(1000, make_numbered_names(std::string(200, 'x'), 20));
  const std::string html = render_blocks({map, table, ScatterPlot{.x = noise, .y = noise.reverse()}});
  EXPECT_LT(html.size(), kMaxReportBytes);
  EXPECT_THAT(html, HasSubstr("of 1000 rows are shown."));
  EXPECT_THAT(html, HasSubstr("data:image/png"));
}

TEST(RenderHtml, ReducesLineChartToSizeLimit) {
  constexpr Index kPointCount = 2000;
  const Matrix noise = make_normal_matrix(kPointCount, 2, /*seed=*/1);
  const Series series{.x = Vector::LinSpaced(kPointCount, 0, 1), .y = noise.col(0), .error = noise.col(1)};
  EXPECT_LT(render_blocks({LineChart{.series = std::vector(200, series)}}).size(), kMaxReportBytes);
}

}  // namespace
}  // namespace indicarta::report
