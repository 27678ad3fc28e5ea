#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "core/regions/node_graph.h"
#include "core/regions/regions.h"

namespace indicarta::regions {

/// The graph and the weights for one value of the bound.
struct BridgedGraph {
  /// The units, with the links of `bridges` added. Its `means` have no columns.
  NodeGraph units;
  std::vector<std::pair<int, int>> bridges;
  /// The weight that corresponds to the bound, or 0 without one.
  Weight min_weight = 0;
  /// An upper bound on the number of regions that reach `min_weight`.
  int max_region_count = 0;
};

/// Decides whether regions can reach a bound. The answer depends on neither the values nor the compactness.
class FeasibilitySolver {
 public:
  /// The arguments are those of find_regions(). `options.min_bound` is not used.
  FeasibilitySolver(const Graph& graph, const Sites& sites, const Vector& bound_values, const RegionOptions& options,
                    const Execution& execution);

  /// Bridges the parts of the graph that cannot be regions of their own under `min_bound`, which may be 0.
  [[nodiscard]] BridgedGraph bridge_parts(double min_bound) const;
  /// Returns connected regions that reach the positive bound of `problem`, or nothing if the search finds too few.
  /// There may be more than `options.region_count`; without that, there are as many as the search finds.
  [[nodiscard]] std::optional<Partition> find_feasible_regions(const BridgedGraph& problem,
                                                               const Execution& execution) const;
  /// Throws the InputError for a `min_bound` that has no feasible regions, with the largest lower bound that has.
  [[noreturn]] void throw_bound_error(double min_bound, const Execution& execution) const;

  /// Returns the connected components before any bridge is added.
  [[nodiscard]] const Partition& get_parts() const { return parts_; }

 private:
  [[nodiscard]] std::vector<std::pair<int, int>> select_bridges(const std::vector<Weight>& weights,
                                                                Weight min_weight) const;
  [[nodiscard]] double find_largest_bound_exactly(double failed_bound) const;
  [[nodiscard]] double find_largest_bound_by_bisection(double failed_bound, const Execution& execution) const;

  Graph graph_;
  const Vector& bound_values_;
  const RegionOptions& options_;
  Execution execution_;
  Partition parts_;
  /// The minimum spanning tree over `parts_`, in ascending order of length.
  std::vector<std::pair<int, int>> part_links_;
};

}  // namespace indicarta::regions
