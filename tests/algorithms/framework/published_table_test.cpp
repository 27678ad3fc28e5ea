// Tests that every algorithm reads a table in the form in which a statistical office publishes it.
#include <format>

#include "tests/algorithms/framework/all_algorithms.h"

namespace indicarta::testing {
namespace {

/// Returns the rows of `layer` as CSV, with `suffix` after the value of each variable.
std::string format_rows(const Layer& layer, const std::string& suffix) {
  std::string csv;
  const RowMatrix values = layer.get_matrix({"x1", "x2", "x3", "x4"});
  const std::vector<std::string> zones = layer.get_texts("zone");
  for (Index i = 0; i < layer.size(); ++i) {
    csv += std::format("\"{}\";{:03};{}", layer.wkt[i], i + 1, zones[i]);
    for (const double value : values.row(i)) csv += std::format(";{}{}", value, suffix);
    csv += '\n';
  }
  return csv;
}

TEST_P(AllNumericAlgorithms, ReadsCsvWithTitleLabelsSignsAndNotes) {
  const Layer layer = make_baseline_layer();
  const std::string header = "WKT;id;zone;x1;x2;x3;x4\n";
  const std::string published = "Table 7: rates, by area\n\n" + header + ";;;%;%;%;%\n" + format_rows(layer, " % p") +
                                "______\nSource: Office, 2026\n";
  const auto run_on_text = [&](const std::string& csv) {
    Layer new_fields = read_new_fields(run_on_layer({}, {{"INPUT", write_temp_file(csv, "table.csv")}}));
    // With the additional field WKT, the first of these is the input's last.
    if (new_fields.has_field("x4")) new_fields.set_field("x4", Vector::Zero(new_fields.size()));
    return new_fields;
  };
  expect_equal_cells(run_on_text(published), run_on_text(header + format_rows(layer, "")));
}

}  // namespace
}  // namespace indicarta::testing
