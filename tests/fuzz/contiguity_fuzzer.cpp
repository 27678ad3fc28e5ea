#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <iostream>
#include <ranges>

#include "core/base/errors.h"
#include "core/neighbors/contiguity.h"
#include "core/neighbors/knn.h"

namespace {

using namespace indicarta;

void check_invariant(bool condition, const char* description) {
  if (condition) return;
  std::cerr << "Violated invariant: " << description << '\n';
  std::abort();
}

/// Decodes any bytes as polygons, most of them invalid. Most vertices lie on a lattice of 17 by 17 points, so that they
/// often coincide. A geographic lattice spans all longitudes, including both sides of the antimeridian.
class PolygonDecoder {
 public:
  explicit PolygonDecoder(std::span<const std::uint8_t> bytes) : bytes_(bytes) {}

  /// Returns the default, 1e308, or a tolerance from 2^-30 to 2^34.
  std::optional<double> read_tolerance() {
    const int code = read_byte();
    if (code == 0) return std::nullopt;
    return code == 255 ? 1e308 : std::exp2(code / 4.0 - 30);
  }

  /// Each ring has a header byte. Its low five bits are the vertex count, the next marks a hole, and the top two, if
  /// both are set, continue the unit with another ring.
  Shapes read_shapes() {
    Shapes shapes{.geographic = read_byte() % 2 == 1};
    const double x_spacing = shapes.geographic ? 22.5 : 1;
    // Geographic segments are split at each degree of latitude, so a taller lattice would make every input slow.
    const double y_spacing = shapes.geographic ? 0.25 : 0.5;
    while (!bytes_.empty()) {
      const int header = read_byte();
      for (int i = 0; i < header % 32; ++i)
        shapes.points.push_back({read_coordinate(x_spacing), read_coordinate(y_spacing)});
      const bool has_shell = std::ssize(shapes.is_hole) > shapes.unit_offsets.back();
      shapes.end_path(has_shell && (header & 32) != 0);
      if (header < 192) shapes.end_unit();
    }
    shapes.end_unit();
    return shapes;
  }

  /// Returns whether every coordinate so far was on the lattice.
  [[nodiscard]] bool is_on_lattice() const { return is_on_lattice_; }

 private:
  int read_byte() {
    if (bytes_.empty()) return 0;
    const int value = bytes_.front();
    bytes_ = bytes_.subspan(1);
    return value;
  }

  /// Returns a lattice coordinate, one that is off by one ulp or by a few thousandths, or any finite value.
  double read_coordinate(double spacing) {
    const int code = read_byte();
    const double lattice_value = (code % 17 - 8) * spacing;
    if (code < 221) return lattice_value == 0 && code > 100 ? -0.0 : lattice_value;
    is_on_lattice_ = false;
    if (code < 238) return std::nextafter(lattice_value, 1e9);
    if (code < 255) return lattice_value + read_byte() * 1e-3;
    double value = 0;
    if (bytes_.size() >= sizeof value) std::memcpy(&value, bytes_.data(), sizeof value);
    return std::isfinite(value) ? value : 0;
  }

  std::span<const std::uint8_t> bytes_;
  bool is_on_lattice_ = true;
};

Shapes select_units(const Shapes& shapes, const auto& units) {
  Shapes selection{.geographic = shapes.geographic};
  for (const int unit : units) {
    for (Index path = shapes.unit_offsets[unit]; path < shapes.unit_offsets[unit + 1]; ++path) {
      std::ranges::copy(shapes.get_path(path), std::back_inserter(selection.points));
      selection.end_path(shapes.is_hole[path]);
    }
    selection.end_unit();
  }
  return selection;
}

bool is_subgraph(const Graph& subgraph, const Graph& graph) {
  return std::ranges::all_of(std::views::iota(Index{0}, subgraph.get_unit_count()), [&](Index unit) {
    return std::ranges::includes(graph.get_neighbors(unit), subgraph.get_neighbors(unit));
  });
}

struct RuleGraphs {
  Graph exact;
  Graph with_tolerance;
};

/// Builds the graphs of `rule`, and checks the invariants that hold for any coordinates.
RuleGraphs build_checked_graphs(const Shapes& shapes, ContiguityRule rule, std::optional<double> tolerance) {
  RuleGraphs graphs;
  graphs.exact = build_contiguity_graph(shapes, {.rule = rule, .tolerance = 0}).graph;
  graphs.with_tolerance = build_contiguity_graph(shapes, {.rule = rule, .tolerance = tolerance}).graph;
  check_invariant(graphs.exact.get_unit_count() == shapes.get_unit_count(), "the graph has a row for each unit");
  check_invariant(graphs.exact == symmetrize_graph(graphs.exact), "the graph is symmetric");
  check_invariant(is_subgraph(graphs.exact, graphs.with_tolerance), "a tolerance only adds links");
  return graphs;
}

/// Checks the invariants of `rule` that rounding could break off the lattice.
void check_lattice_invariants(const Shapes& shapes, ContiguityRule rule, std::optional<double> tolerance,
                              const RuleGraphs& graphs) {
  const int unit_count = static_cast<int>(shapes.get_unit_count());
  for (int unit = 1; unit < std::min(unit_count, 4); ++unit) {
    const Graph pair =
        build_contiguity_graph(select_units(shapes, std::array{unit, 0}), {.rule = rule, .tolerance = 0}).graph;
    check_invariant(pair.has_link(0, 1) == graphs.exact.has_link(unit, 0),
                    "exact contact depends only on the two units");
  }
  const Shapes reversed_shapes = select_units(shapes, std::views::iota(0, unit_count) | std::views::reverse);
  const Graph reversed = build_contiguity_graph(reversed_shapes, {.rule = rule, .tolerance = tolerance}).graph;
  std::vector<std::pair<int, int>> pairs;
  for (int unit = 0; unit < unit_count; ++unit) {
    for (const int neighbor : reversed.get_neighbors(unit))
      pairs.emplace_back(unit_count - 1 - unit, unit_count - 1 - neighbor);
  }
  check_invariant(build_symmetric_graph(unit_count, pairs) == graphs.with_tolerance,
                  "the order of the units is irrelevant");
}

void check_sites(const Shapes& shapes) {
  const Sites sites = compute_centroids(shapes);
  for (const Point& point : sites.points) {
    check_invariant(std::isfinite(point.x) && std::isfinite(point.y), "centroids are finite");
  }
  check_invariant(std::ssize(compute_hilbert_keys(sites.points)) == sites.size(), "each site has a Hilbert key");
  if (sites.size() > 2) {
    check_invariant(build_knn_graph(sites, 2).get_link_count() == 2 * sites.size(),
                    "each site has two nearest neighbors");
  }
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  PolygonDecoder decoder({data, size});
  const std::optional<double> tolerance = decoder.read_tolerance();
  const Shapes shapes = decoder.read_shapes();
  // Any other exception, such as an error from GEOS, ends the process.
  try {
    check_sites(shapes);
    const RuleGraphs queen = build_checked_graphs(shapes, ContiguityRule::kQueen, tolerance);
    const RuleGraphs rook = build_checked_graphs(shapes, ContiguityRule::kRook, tolerance);
    if (!decoder.is_on_lattice()) return 0;
    check_invariant(is_subgraph(rook.exact, queen.exact), "rook implies queen");
    check_invariant(is_subgraph(rook.with_tolerance, queen.with_tolerance), "rook implies queen across gaps");
    check_lattice_invariants(shapes, ContiguityRule::kQueen, tolerance, queen);
    check_lattice_invariants(shapes, ContiguityRule::kRook, tolerance, rook);
  } catch (const InputError&) {
    check_invariant(!decoder.is_on_lattice(), "lattice coordinates are accepted");
  }
  return 0;
}
