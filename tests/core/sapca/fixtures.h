#pragma once

#include <string>
#include <vector>

#include "core/base/partition.h"
#include "core/geometry/sites.h"
#include "core/neighbors/graph.h"
#include "tests/support/samples.h"

namespace indicarta::testing {

struct RegimeProblem {
  RowMatrix z;
  Graph graph;
  Sites sites;
  Partition true_regimes;
};

/// Returns the rook contiguity of a grid whose cells are numbered in row-major order.
[[nodiscard]] Graph make_grid_graph(int column_count, int row_count);
/// Returns the cell centers of that grid, jittered so that no distances are tied.
[[nodiscard]] Sites make_grid_sites(int column_count, int row_count);
/// Links each ordered pair with the probability `density`, so there are one-way links, and often islands.
[[nodiscard]] Graph make_random_graph(int unit_count, double density, Seed seed);
/// Returns shuffled labels that give the groups equal sizes.
[[nodiscard]] std::vector<int> make_random_labels(int unit_count, int group_count, Seed seed);

struct PlantedRegimeOptions {
  int column_count = 25;
  int row_count = 24;
  int regime_count = 3;
  int variable_count = 8;
  int factor_count = 2;
  /// The proportion of each variable's variance that is independent noise.
  double noise_share = 0.3;
  Seed seed = 1;
};
/// Returns a grid of horizontal bands, in each of which the variables are standard normal with other correlations.
[[nodiscard]] RegimeProblem make_planted_problem(const PlantedRegimeOptions& options);

/// Returns a sample layer with queen contiguity. Its `true_regimes` are the labels with the lowest known energy.
[[nodiscard]] RegimeProblem read_reference_problem(const std::string& layer_name);

/// Returns U = (1 - w) I - w V, computed directly from its definition.
[[nodiscard]] double compute_reference_energy(const RowMatrix& z, const Graph& graph, const Partition& partition,
                                              int component_count, double spatial_weight);

/// Returns 1 for each unit whose label in `partition` is the most frequent one in its true regime, and otherwise 0.
[[nodiscard]] Vector mark_correct_labels(const Partition& partition, const Partition& true_regimes);

/// Calls `visit(labels)` for each of the `group_count`^`unit_count` labelings.
template <typename Visit>
void for_each_labeling(int unit_count, int group_count, Visit visit) {
  // The labels are the digits of a counter in base `group_count`.
  std::vector<int> labels(unit_count);
  while (true) {
    visit(labels);
    int digit = 0;
    while (digit < unit_count && labels[digit] == group_count - 1) {
      labels[digit] = 0;
      ++digit;
    }
    if (digit == unit_count) return;
    ++labels[digit];
  }
}

}  // namespace indicarta::testing
