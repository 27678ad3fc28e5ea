#include "algorithms/framework/run_report.h"

#include <algorithm>
#include <cmath>

#include "core/base/text.h"

namespace indicarta {
namespace {

/// A visitor that formats a ParameterValue or an OutputValue of `parameter`. An absent value is an empty string.
struct ValueFormatter {
  const Parameter& parameter;

  std::string operator()(std::monostate) const { return {}; }
  std::string operator()(bool value) const { return value ? tr("yes") : tr("no"); }
  std::string operator()(std::int64_t value) const { return std::to_string(value); }
  std::string operator()(double value) const { return format_number(value); }
  std::string operator()(const std::string& value) const { return value; }
  std::string operator()(const std::vector<std::string>& items) const {
    if (parameter.kind == Parameter::Kind::kMatrix) return format_matrix(items, parameter.column_headers.size());
    return join_truncated(items, items.size());
  }
  std::string operator()(const Box& box) const { return format_extent(box); }

  static std::string format_number(double value) { return std::isfinite(value) ? format_significant(value, 10) : ""; }

  /// Separates the `cells` of a row by commas, and the rows by semicolons.
  static std::string format_matrix(const std::vector<std::string>& cells, std::size_t column_count) {
    std::string text;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (i > 0) text += i % column_count == 0 ? "; " : ", ";
      text += cells[i];
    }
    return text;
  }
};

/// Formats the value that the run used: the output with the parameter's name if there is one, or else its input value.
std::string format_effective_value(const Parameter& parameter, const RunContext& context, const RunRecord& record) {
  const std::string& name = parameter.description.name;
  const auto output = record.output_values.find(name);
  if (output != record.output_values.end()) return std::visit(ValueFormatter{parameter}, output->second);
  return std::visit(ValueFormatter{parameter}, context.get_parameter_value(name));
}

bool is_selected_automatically(const Parameter& parameter, const RunContext& context) {
  return parameter.automatic &&
         std::holds_alternative<std::monostate>(context.get_parameter_value(parameter.description.name));
}

/// Returns the text of the column "Source" for the formatted `value` of `parameter`.
std::string describe_value_source(const Parameter& parameter, const std::string& value, const RunContext& context) {
  if (value.empty()) return {};
  if (is_selected_automatically(parameter, context)) return tr("automatic");
  const std::string default_value = std::visit(ValueFormatter{parameter}, parameter.default_value);
  return value == default_value ? tr("default") : tr("given");
}

/// Lists the first `max_count` skipped rows, and counts the others.
std::string list_skipped_rows(const RunRecord& record, std::size_t max_count) {
  const auto names = std::span(record.skipped_names).first(std::min(max_count, record.skipped_names.size()));
  const std::string list = join_truncated(names, names.size());
  const Index unnamed_count = record.skipped_count - std::ssize(names);
  return tr("Skipped: %1.", unnamed_count > 0 ? tr("%1 and %2 more", list, unnamed_count) : list);
}

/// Returns a sentence, with a leading space, on the field whose omission would recover most rows. It is empty if the
/// reasons already show that.
std::string describe_costliest_field(const SkipReasons& reasons) {
  const SkipReason& reason = *std::ranges::max_element(reasons, {}, &SkipReason::exclusive_row_count);
  if (reasons.size() == 1 || reason.field.empty() || reason.exclusive_row_count == 0) return {};
  return " " + tr("The field \"%1\" costs the most rows: %2 {2|lacks|lack} nothing else.", reason.field,
                  reason.exclusive_row_count);
}

report::Section make_data_section(const RunRecord& record) {
  report::Section section{.title = tr("Data used")};
  const auto add_paragraph = [&](std::string text) { section.blocks.emplace_back(report::Paragraph{std::move(text)}); };
  if (record.skipped_count == 0) {
    add_paragraph(record.used_count == 1 ? tr("The only row was used.")
                                         : tr("All %1 rows were used.", record.used_count));
  } else {
    add_paragraph(tr("%1 of %2 rows {1|was|were} used. The other %3 {3|was skipped, and has|were skipped, and have} "
                     "NULL results.",
                     record.used_count, record.used_count + record.skipped_count, record.skipped_count) +
                  describe_costliest_field(record.skip_reasons));
    report::Table table{.caption = tr("Why rows were skipped. A row may count under several reasons."),
                        .header = {tr("Reason"), tr("Rows"), tr("Rows with no other reason")}};
    for (const SkipReason& reason : record.skip_reasons) {
      table.rows.push_back(
          {reason.description, std::to_string(reason.row_count), std::to_string(reason.exclusive_row_count)});
    }
    section.blocks.emplace_back(std::move(table));
    add_paragraph(list_skipped_rows(record, kMaxNamedSkippedRows));
  }
  for (const std::string& warning : record.warnings) add_paragraph(tr("Warning: %1", warning));
  for (const std::string& note : record.notes) add_paragraph(note);
  return section;
}

report::Section make_settings_section(const Algorithm& algorithm, const RunContext& context, const RunRecord& record) {
  using enum Parameter::Kind;
  report::Table table{.header = {tr("Setting"), tr("Name"), tr("Value"), tr("Source")}};
  for (const Parameter& parameter : algorithm.get_parameters()) {
    if (parameter.kind == kFile || parameter.kind == kFileOutput || parameter.kind == kTableOutput) continue;
    const std::string value = format_effective_value(parameter, context, record);
    table.rows.push_back({parameter.description.title, parameter.description.name, value.empty() ? tr("none") : value,
                          describe_value_source(parameter, value, context)});
  }
  return {.title = tr("Settings"), .blocks = {std::move(table)}};
}

/// The subtitle names the layer, and also the algorithm if the title does not.
std::string make_subtitle(const AlgorithmMetadata& metadata, const RunRecord& record) {
  if (record.layer_name.empty()) return record.title.empty() ? "" : metadata.name;
  return record.title.empty() ? tr("Layer: %1", record.layer_name)
                              : tr("%1. Layer: %2", metadata.name, record.layer_name);
}

}  // namespace

std::string describe_skipped_rows(const RunRecord& record) {
  constexpr std::size_t kMaxLoggedNames = 10;
  return tr("%1 of %2 rows {1|was skipped, and has|were skipped, and have} NULL results: %3.", record.skipped_count,
            record.used_count + record.skipped_count, format_skip_reasons(record.skip_reasons)) +
         describe_costliest_field(record.skip_reasons) + " " + list_skipped_rows(record, kMaxLoggedNames);
}

std::vector<std::string> describe_automatic_values(const Algorithm& algorithm, const RunContext& context,
                                                   const RunRecord& record) {
  std::vector<std::string> lines;
  for (const Parameter& parameter : algorithm.get_parameters()) {
    if (!is_selected_automatically(parameter, context)) continue;
    const std::string value = format_effective_value(parameter, context, record);
    if (!value.empty()) lines.push_back(tr("Chosen automatically: %1 = %2", parameter.description.name, value));
  }
  return lines;
}

std::string render_run_report(const Algorithm& algorithm, const RunContext& context, const RunRecord& record,
                              AlgorithmResult& result) {
  const AlgorithmMetadata metadata = algorithm.get_metadata();
  report::Document document{
      .title = record.title.empty() ? metadata.name : record.title,
      .subtitle = make_subtitle(metadata, record),
      .summary = result.summary,
      .sections = std::move(result.report_sections),
      .citations = result.citations,
      .footer = tr("Made by indicarta:%1 of %2, with seed %3.", metadata.id, record.software, context.get_seed())};
  document.sections.insert(document.sections.begin(), make_data_section(record));
  document.sections.push_back(make_settings_section(algorithm, context, record));
  return report::render_html(document);
}

}  // namespace indicarta
