#include <cstdint>
#include <cstdlib>
#include <tuple>

#include "core/base/errors.h"
#include "core/neighbors/gal_writer.h"
#include "core/neighbors/graph_operations.h"
#include "core/neighbors/weights_matching.h"

namespace indicarta {
namespace {

/// Each id must match itself, so the ids are distinct, and the graph must be unchanged by sorting its neighbors.
void check_graph(const WeightsFile& file) {
  const std::vector<int> units = make_index_range(std::ssize(file.ids));
  if (file.graph.get_unit_count() != std::ssize(units) || std::ssize(units) > file.unit_count) std::abort();
  if (match_weights_ids(file.ids, file.ids) != units || extract_subgraph(file.graph, units) != file.graph) std::abort();
}

/// Writing the graph with row numbers and reading it back must reproduce it.
void check_gal_round_trip(const Graph& graph) {
  const std::vector<int> units = make_index_range(graph.get_unit_count());
  std::vector<std::string> numbers;
  numbers.reserve(units.size());
  for (const int unit : units) numbers.push_back(std::to_string(unit + 1));
  const WeightsFile copy = read_weights_file(format_gal(graph, units, numbers, "row_id"));
  if (copy.graph != graph || match_row_numbers(copy, graph.get_unit_count())->file_units != units) std::abort();
}

}  // namespace
}  // namespace indicarta

/// For any input, read_weights_file() must return a valid graph or throw InputError.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  indicarta::WeightsFile file;
  try {
    file = indicarta::read_weights_file({reinterpret_cast<const char*>(data), size});
  } catch (const indicarta::InputError&) {
    return 0;
  }
  indicarta::check_graph(file);
  indicarta::check_gal_round_trip(file.graph);
  std::ignore = indicarta::match_row_numbers(file, std::ssize(file.ids));
  std::ignore = indicarta::is_probably_truncated(file);
  return 0;
}
