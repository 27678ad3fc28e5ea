#include <gmock/gmock.h>

#include "core/sapca/assign.h"
#include "core/sapca/breadth_first_search.h"
#include "core/sapca/search/alpha_expansion.h"
#include "tests/core/sapca/fixtures.h"

namespace indicarta::sapca {
namespace {

using namespace indicarta::testing;
using ::testing::ElementsAre;
using ::testing::Pair;

/// Returns the path 1 - 2 - 3 - 4 - 5, the edge 6 - 7 and the island 0.
WeightedGraph make_disconnected_graph() {
  const std::vector<std::pair<int, int>> pairs = {{1, 2}, {2, 3}, {3, 4}, {4, 5}, {6, 7}};
  return make_weighted_graph(build_symmetric_graph(8, pairs));
}

/// Returns each visited node of make_disconnected_graph() with its parent, for up to `max_visit_count` visits.
std::vector<std::pair<int, int>> record_visits(const std::vector<int>& sources, TraversalScope scope,
                                               std::size_t max_visit_count) {
  std::vector<std::pair<int, int>> visits;
  visit_breadth_first(make_disconnected_graph(), sources, scope, [&](int node, int parent) {
    visits.emplace_back(node, parent);
    return visits.size() < max_visit_count;
  });
  return visits;
}

TEST(BreadthFirstSearch, VisitsReachableNodesInOrderOfDepth) {
  EXPECT_THAT(record_visits({5, 1}, TraversalScope::kReachableNodes, 8),
              ElementsAre(Pair(5, kNoParent), Pair(1, kNoParent), Pair(4, 5), Pair(2, 1), Pair(3, 4)));
}

TEST(BreadthFirstSearch, RestartsAtNextUnvisitedNodeInCyclicOrder) {
  EXPECT_THAT(record_visits({3}, TraversalScope::kAllNodes, 9),
              ElementsAre(Pair(3, kNoParent), Pair(2, 3), Pair(4, 3), Pair(1, 2), Pair(5, 4), Pair(6, kNoParent),
                          Pair(7, 6), Pair(0, kNoParent)));
}

TEST(BreadthFirstSearch, StopsWhenVisitorReturnsFalse) {
  EXPECT_THAT(record_visits({3}, TraversalScope::kAllNodes, 2), ElementsAre(Pair(3, kNoParent), Pair(2, 3)));
}

TEST(PartitionByNearestCenter, GivesUnreachableNodesThePrecedingLabel) {
  EXPECT_THAT(partition_by_nearest_center(make_disconnected_graph(), std::array{1, 5}).labels,
              ElementsAre(0, 0, 0, 0, 1, 1, 1, 1));
}

/// Returns the maximum net gain of a set of nodes, by the Edmonds-Karp algorithm on a dense matrix of capacities.
double compute_reference_max_gain(const Vector& gains, const Matrix& capacities) {
  const Index source = gains.size();
  const Index sink = source + 1;
  Matrix residuals = Matrix::Zero(sink + 1, sink + 1);
  residuals.topLeftCorner(source, source) = capacities;
  residuals.row(source).head(source) = gains.cwiseMax(0);
  residuals.col(sink).head(source) = (-gains).cwiseMax(0);
  while (true) {
    std::vector<Index> parents(sink + 1, -1);
    std::vector<Index> queue = {source};
    for (Index head = 0; head < std::ssize(queue); ++head) {
      for (Index node = 0; node <= sink; ++node) {
        if (node == source || parents[node] >= 0 || residuals(queue[head], node) <= 0) continue;
        parents[node] = queue[head];
        queue.push_back(node);
      }
    }
    if (parents[sink] < 0) return residuals.row(source).sum();
    double flow = residuals(parents[sink], sink);
    for (Index node = sink; node != source; node = parents[node]) flow = std::min(flow, residuals(parents[node], node));
    for (Index node = sink; node != source; node = parents[node]) {
      residuals(parents[node], node) -= flow;
      residuals(node, parents[node]) += flow;
    }
  }
}

TEST(MinCutSolver, MatchesEdmondsKarp) {
  constexpr int kNodeCount = 72;
  MinCutSolver solver;
  for (Seed seed = 0; seed < 120; ++seed) {
    const Graph graph =
        seed % 2 == 0 ? make_grid_graph(9, 8) : symmetrize_graph(make_random_graph(kNodeCount, 0.03, seed));
    Random random(seed);
    // Integers produce many ties.
    const auto round_for_some_seeds = [&](double value) { return seed % 3 == 0 ? std::round(value) : value; };
    Vector gains(kNodeCount);
    Matrix capacities = Matrix::Zero(kNodeCount, kNodeCount);
    solver.clear();
    for (int node = 0; node < kNodeCount; ++node) {
      gains(node) = round_for_some_seeds(3 * random.next_normal());
      solver.add_node(graph.get_degree(node));
      solver.add_gain(node, gains(node));
      for (const int neighbor : graph.get_neighbors(node)) {
        if (neighbor > node) continue;
        const double capacity = round_for_some_seeds(3 * random.next_uniform());
        capacities(node, neighbor) = capacity;
        capacities(neighbor, node) = capacity;
        solver.add_edge(node, neighbor, capacity);
      }
    }
    solver.solve();
    Vector is_selected(kNodeCount);
    for (int node = 0; node < kNodeCount; ++node) is_selected(node) = solver.is_selected(node) ? 1 : 0;
    const Vector is_excluded = 1 - is_selected.array();
    const double net_gain = is_selected.dot(gains) - is_selected.dot(capacities * is_excluded);
    EXPECT_NEAR(net_gain, compute_reference_max_gain(gains, capacities), 1e-9) << seed;
  }
}

TEST(AlphaExpansion, MatchesExhaustiveSearchWithinTile) {
  constexpr int kTileSize = 8;
  constexpr int kAlpha = 0;
  for (Seed seed = 0; seed < 150; ++seed) {
    const WeightedGraph graph = make_weighted_graph(make_random_graph(12, 0.25, seed));
    const CostTile tile{.first_node = 2, .costs = make_normal_matrix(kTileSize, 4, seed)};
    const auto labels = make_random_labels(12, 4, seed);
    const double boundary_cost = 0.25 * static_cast<double>(seed % 5);
    const std::vector<bool> is_frozen = {false, false, false, seed % 2 == 0};
    const auto compute_energy = [&](const std::vector<int>& trial_labels) {
      double energy = boundary_cost * graph.compute_cut_weight(trial_labels);
      for (int row = 0; row < kTileSize; ++row) energy += tile.costs(row, trial_labels[tile.first_node + row]);
      return energy;
    };
    double min_energy = compute_energy(labels);
    for_each_labeling(kTileSize, 2, [&](const auto& is_moved) {
      auto trial_labels = labels;
      for (int row = 0; row < kTileSize; ++row) {
        int& label = trial_labels[tile.first_node + row];
        if (is_moved[row] == 1 && !is_frozen[label]) label = kAlpha;
      }
      min_energy = std::min(min_energy, compute_energy(trial_labels));
    });
    auto new_labels = labels;
    AlphaExpansion expansion(graph, boundary_cost);
    for (const int node : expansion.find_best_move(tile, labels, kAlpha, is_frozen)) new_labels[node] = kAlpha;
    EXPECT_NEAR(compute_energy(new_labels), min_energy, 1e-12) << seed;
  }
}

TEST(AssignRegimes, MinimizesEnergyOfTwoRegimesWithKnownLabelsFixed) {
  constexpr int kNewUnitCount = 8;
  constexpr int kUnitCount = kNewUnitCount + 3;
  const std::vector<PcaResult> regimes = {fit_pca(make_normal_matrix(6, 3, 1)), fit_pca(make_normal_matrix(6, 3, 2))};
  const auto append_known_labels = [](std::vector<int> labels) {
    labels.insert(labels.end(), {0, 1, 1});
    return labels;
  };
  for (Seed seed = 0; seed < 30; ++seed) {
    const RowMatrix z = make_normal_matrix(kUnitCount, 3, seed);
    const Graph graph = make_random_graph(kUnitCount, 0.2, seed);
    const double spatial_weight = 0.2 * static_cast<double>(seed % 4);
    const auto compute_energy = [&](const std::vector<int>& labels) {
      double energy = (1 - spatial_weight) * project_units(z, labels, regimes, 1).residuals.sum();
      for (int unit = 0; unit < kUnitCount; ++unit) {
        for (const int neighbor : graph.get_neighbors(unit)) {
          if (labels[unit] == labels[neighbor]) energy -= spatial_weight;
        }
      }
      return energy;
    };
    double min_energy = std::numeric_limits<double>::infinity();
    for_each_labeling(kNewUnitCount, 2, [&](const auto& labels) {
      min_energy = std::min(min_energy, compute_energy(append_known_labels(labels)));
    });
    const auto partial_labels = append_known_labels(std::vector(kNewUnitCount, Partition::kNone));
    const auto labels = assign_regimes(z, graph, regimes, 1, spatial_weight, partial_labels);
    EXPECT_THAT(std::span(labels).last(3), ElementsAre(0, 1, 1));
    EXPECT_NEAR(compute_energy(labels), min_energy, 1e-10) << seed;
  }
}

}  // namespace
}  // namespace indicarta::sapca
