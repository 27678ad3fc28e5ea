#include "core/report/document.h"

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <sstream>
#include <utility>

#include <inja/inja.hpp>

#include "core/base/text.h"
#include "core/report/layout.h"
#include "core/report/templates.h"
#include "core/report/typography.h"

namespace indicarta::report {
namespace {

using Json = inja::json;

/// The documented limit is 3 MB.
constexpr std::size_t kMaxHtmlBytes = 2'900'000;
/// A budget of fewer rows is not halved again, so that rendering terminates.
constexpr Index kMinReducibleRowCount = 10;
/// The budget that all map panels of a report share at first.
constexpr Index kMaxTotalMapBytes = 2'000'000;

/// A template and its data. All text in `data` has passed through sanitize_xml_text(), and inja escapes it.
struct Fragment {
  const char* template_name = nullptr;
  Json data;
};

Json make_text_array(const std::vector<std::string>& texts) {
  Json array = Json::array();
  for (const std::string& text : texts) array.push_back(sanitize_xml_text(text));
  return array;
}

Json make_row_data(const std::vector<std::string>& row, std::span<const ColumnLayout> columns) {
  Json cells = Json::array();
  for (const ColumnLayout& column : columns) {
    Json& cell = cells.emplace_back();
    cell["text"] = column.index < std::ssize(row) ? sanitize_xml_text(row[column.index]) : "";
    cell["is_numeric"] = column.is_numeric;
  }
  return cells;
}

Json make_subtable_data(const Table& table, std::span<const ColumnLayout> columns, Index row_count) {
  Json header = table.header.empty() ? Json::array() : make_row_data(table.header, columns);
  for (std::size_t j = 0; j < header.size(); ++j) header[j]["min_width"] = format_pixels(columns[j].min_width);
  Json rows = Json::array();
  for (Index i = 0; i < row_count; ++i) rows.push_back(make_row_data(table.rows[i], columns));
  return {{"header", std::move(header)}, {"rows", std::move(rows)}};
}

Json make_mark_data(const Mark& mark) {
  return {{"path", mark.path.data},
          {"fill", mark.fill ? format_hex_color(*mark.fill) : "none"},
          {"stroke", mark.stroke ? format_hex_color(*mark.stroke) : ""},
          {"stroke_width", format_pixels(mark.stroke_width)},
          {"stroke_opacity", format_significant(mark.stroke_opacity)},
          {"is_dashed", mark.is_dashed}};
}

Json make_text_data(const Text& text) {
  constexpr std::array kAnchorNames = {"start", "middle", "end"};
  // This is the distance from the middle of a line of text down to its baseline.
  constexpr double kBaselineOffset = 0.35 * kFontSize;
  // SVG applies the rotation of a text to its coordinates too.
  const Point position = text.is_rotated ? Point{-text.position.y, text.position.x} : text.position;
  return {{"x", format_pixels(position.x)},
          {"y", format_pixels(position.y + kBaselineOffset)},
          {"content", sanitize_xml_text(text.content)},
          {"anchor", kAnchorNames[std::to_underlying(text.anchor)]},
          {"color", text.color == kForegroundColor ? "" : format_hex_color(text.color)},
          {"is_rotated", text.is_rotated}};
}

/// Converts a document to fragments, and numbers its figures and tables.
///
/// A fragment refers to another by its index, which its template passes to the callback render_fragment(). Inja's own
/// `include` statement would copy all the data in scope.
class FragmentBuilder {
 public:
  FragmentBuilder(const Document& document, const SizeBudget& budget) : budget_(budget) { add_page(document); }

  /// The last fragment is the page.
  [[nodiscard]] const std::vector<Fragment>& get_fragments() const { return fragments_; }

 private:
  /// Returns the index of the new fragment, as the other add_ functions do.
  Index add_fragment(const char* template_name, Json data) {
    fragments_.push_back({.template_name = template_name, .data = std::move(data)});
    return std::ssize(fragments_) - 1;
  }

  void add_page(const Document& document);

  /// These add nothing, and return no index, if the block has nothing to show.
  std::optional<Index> add_block(const Paragraph& paragraph);
  std::optional<Index> add_block(const List& list);
  std::optional<Index> add_block(const Table& table);
  std::optional<Index> add_block(const auto& chart) { return add_figure(lay_out_figure(chart, budget_)); }
  std::optional<Index> add_figure(const Figure& figure);

  Index add_picture(const Picture& picture, const std::string& accessible_name);
  Index add_legend(const std::vector<LegendEntry>& entries);

  SizeBudget budget_;
  std::vector<Fragment> fragments_;
  int table_count_ = 0;
  int figure_count_ = 0;
};

void FragmentBuilder::add_page(const Document& document) {
  Json sections = Json::array();
  for (const Section& section : document.sections) {
    Json block_indices = Json::array();
    for (const Block& block : section.blocks) {
      const auto index = std::visit([this](const auto& content) { return add_block(content); }, block);
      if (index) block_indices.push_back(*index);
    }
    if (block_indices.empty()) continue;
    sections.push_back({{"title", sanitize_xml_text(section.title)},
                        {"is_separate_page", section.is_separate_page},
                        {"blocks", std::move(block_indices)}});
  }
  const Index style_index = add_fragment("style.css", Json::object());
  add_fragment("page.html", {{"title", sanitize_xml_text(document.title)},
                             {"subtitle", sanitize_xml_text(document.subtitle)},
                             {"style", style_index},
                             {"summary", make_text_array(document.summary)},
                             {"sections", std::move(sections)},
                             {"citations_title", tr("Sources")},
                             {"citations", make_text_array(document.citations)},
                             {"footer", sanitize_xml_text(document.footer)}});
}

std::optional<Index> FragmentBuilder::add_block(const Paragraph& paragraph) {
  return add_fragment("paragraph.html", {{"text", sanitize_xml_text(paragraph.text)}});
}

std::optional<Index> FragmentBuilder::add_block(const List& list) {
  if (list.items.empty()) return std::nullopt;
  return add_fragment("list.html", {{"items", make_text_array(list.items)}});
}

std::optional<Index> FragmentBuilder::add_block(const Table& table) {
  // A table of up to this many rows is printed without a page break.
  constexpr Index kMaxUnbrokenRowCount = 14;
  const TableLayout layout = lay_out_table(table, budget_);
  if (layout.row_count == 0 || layout.subtables.empty()) return std::nullopt;
  Json subtables = Json::array();
  for (const auto& columns : layout.subtables) {
    subtables.push_back(make_subtable_data(table, columns, layout.row_count));
  }
  if (!layout.caption.empty()) ++table_count_;
  const Index total_row_count = layout.row_count * std::ssize(layout.subtables);
  return add_fragment("table.html", {{"label", tr("Table %1.", table_count_)},
                                     {"caption", sanitize_xml_text(layout.caption)},
                                     {"avoid_page_break", total_row_count <= kMaxUnbrokenRowCount},
                                     {"subtables", std::move(subtables)}});
}

std::optional<Index> FragmentBuilder::add_figure(const Figure& figure) {
  if (figure.pictures.empty()) return std::nullopt;
  ++figure_count_;
  const std::string label = tr("Figure %1.", figure_count_);
  Json picture_indices = Json::array();
  double height = 0;
  for (const Picture& picture : figure.pictures) {
    picture_indices.push_back(add_picture(picture, label));
    height += picture.height / figure.column_count;
  }
  const Index legend_index = add_legend(figure.legend_entries);
  return add_fragment("figure.html", {{"label", label},
                                      {"caption", sanitize_xml_text(figure.caption)},
                                      {"avoid_page_break", height <= kPageHeight},
                                      {"is_map", figure.is_map},
                                      {"column_count", std::to_string(figure.column_count)},
                                      {"pictures", std::move(picture_indices)},
                                      {"legend", legend_index}});
}

Index FragmentBuilder::add_picture(const Picture& picture, const std::string& accessible_name) {
  Json marks = Json::array();
  for (const Mark& mark : picture.marks) {
    if (!mark.path.data.empty()) marks.push_back(make_mark_data(mark));
  }
  Json texts = Json::array();
  for (const Text& text : picture.texts) texts.push_back(make_text_data(text));
  const Index legend_index = add_legend(picture.legend_entries);
  return add_fragment("picture.html", {{"accessible_name", accessible_name},
                                       {"width", format_pixels(picture.width)},
                                       {"height", format_pixels(picture.height)},
                                       {"title", sanitize_xml_text(picture.title, kMaxLabelLength)},
                                       {"image_url", picture.image_url},
                                       {"scale", format_significant(1 / picture.units_per_pixel, 6)},
                                       {"marks", std::move(marks)},
                                       {"texts", std::move(texts)},
                                       {"legend", legend_index}});
}

Index FragmentBuilder::add_legend(const std::vector<LegendEntry>& entries) {
  constexpr std::array kSymbolCssClasses = {"square", "dot", "line", "dashes", "none"};
  Json array = Json::array();
  for (const LegendEntry& entry : entries) {
    array.push_back({{"label", sanitize_xml_text(entry.label, kMaxLabelLength)},
                     {"color", format_hex_color(entry.color)},
                     {"symbol", kSymbolCssClasses[std::to_underlying(entry.symbol)]}});
  }
  return add_fragment("legend.html", {{"entries", std::move(array)}});
}

/// Renders the last of `fragments`, and recursively those that it refers to.
std::string render_page(const std::vector<Fragment>& fragments) {
  std::ostringstream html;
  std::map<std::string, inja::Template> templates;
  inja::Environment environment;
  environment.set_html_autoescape(true);
  const auto render_fragment = [&](const Fragment& fragment) {
    environment.render_to(html, templates.at(fragment.template_name), fragment.data);
  };
  environment.add_void_callback("render_fragment", 1, [&](inja::Arguments& arguments) {
    render_fragment(fragments[arguments[0]->get<Index>()]);
  });
  for (const auto& [name, source] : get_template_sources()) templates[name] = environment.parse(source);
  render_fragment(fragments.back());
  return std::move(html).str();
}

Index count_map_panels(const Document& document) {
  Index panel_count = 0;
  for (const Section& section : document.sections) {
    for (const Block& block : section.blocks) {
      if (const Map* map = std::get_if<Map>(&block)) panel_count += std::ssize(map->panels);
    }
  }
  return panel_count;
}

}  // namespace

std::string render_html(const Document& document) {
  const Index panel_count = std::max<Index>(count_map_panels(document), 1);
  SizeBudget budget;
  budget.max_map_bytes = std::min(budget.max_map_bytes, kMaxTotalMapBytes / panel_count);
  while (true) {
    std::string html = render_page(FragmentBuilder(document, budget).get_fragments());
    if (html.size() <= kMaxHtmlBytes || budget.max_row_count < kMinReducibleRowCount) return html;
    budget.max_row_count /= 2;
    budget.max_cell_count /= 2;
    budget.max_map_bytes /= 2;
  }
}

}  // namespace indicarta::report
