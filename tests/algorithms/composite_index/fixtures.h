#pragma once

#include <string>

#include "tests/support/algorithm_runner.h"

namespace indicarta::testing {

inline RunResult run_index(const Arguments& arguments) { return run_algorithm("compositeindex", arguments); }

inline RunResult run_index_with_report(Arguments arguments) {
  arguments["OUTPUT_HTML_FILE"] = make_temp_path("report.html");
  return run_index(arguments);
}

/// Returns the path of a specification whose only indicator is the field a.
inline std::string write_single_indicator_specification() { return write_temp_file("name\na\n", "spec.csv"); }

/// Returns the body of the HTML report, with a space in place of each tag.
inline std::string read_report_text(const RunResult& result) {
  const std::string html = result.read_output_file("OUTPUT_HTML_FILE");
  std::string text;
  bool is_in_tag = false;
  for (const char character : html.substr(html.find("<body"))) {
    if (!is_in_tag) text += character == '<' ? ' ' : character;
    if (character == '<' || character == '>') is_in_tag = character == '<';
  }
  return text;
}

/// Returns the sum of the c_ fields and of the penalty.
inline Vector sum_contributions(const Layer& layer) {
  Vector sum = Vector::Zero(layer.size());
  for (const std::string& field : layer.fields) {
    if (field.starts_with("c_") || field == "penalty") sum += layer.get_numbers(field);
  }
  return sum;
}

/// Expects that `actual` has each field of `expected` from idx on, which are the outputs, within `tolerance`.
inline void expect_equal_outputs(const Layer& actual, const Layer& expected, double tolerance = 0) {
  for (Index j = expected.get_field_index("idx"); j < std::ssize(expected.fields); ++j) {
    const std::string& field = expected.fields[j];
    EXPECT_LE(max_abs_difference(actual.get_numbers(field), expected.get_numbers(field)), tolerance) << field;
  }
}

}  // namespace indicarta::testing
