// Records the minimum cut problems of a real SA-PCA search, and solves them again with MinCutSolver and with
// Boost.Graph's Boykov-Kolmogorov algorithm.

#include "core/sapca/search/min_cut.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include <boost/graph/boykov_kolmogorov_max_flow.hpp>
#include <boost/graph/compressed_sparse_row_graph.hpp>

#include "tests/bench/export.h"

using indicarta::sapca::MinCutSolver;

namespace {

/// The input of a MinCutSolver, and the set that solve_cuts() selected.
struct CutProblem {
  struct Node {
    double gain = 0;
    int degree = 0;
    bool is_selected = false;
  };
  struct Edge {
    int first_node = 0;
    int second_node = 0;
    double capacity = 0;
  };

  std::vector<Node> nodes;
  /// They are in ascending order of `first_node`, which exceeds `second_node`.
  std::vector<Edge> edges;
};

/// CSR with 32-bit indices and external properties, which is the most compact graph that Boost offers.
using BoostGraph = boost::compressed_sparse_row_graph<boost::directedS, boost::no_property, boost::no_property,
                                                      boost::no_property, unsigned, unsigned>;
using BoostArc = BoostGraph::edge_descriptor;

/// The flow network of a CutProblem. Its last two vertices are the source and the sink.
struct BoostNetwork {
  BoostGraph graph;
  std::vector<double> capacities;
  std::vector<BoostArc> reverse_arcs;
};

bool is_recording = false;
std::vector<CutProblem> problems;
std::vector<BoostNetwork> networks;

CutProblem copy_problem(const MinCutSolver& solver) {
  CutProblem problem;
  for (int node = 0; node < solver.get_node_count(); ++node) {
    const auto arcs = solver.get_arcs(node);
    problem.nodes.push_back({.gain = solver.get_excess(node), .degree = static_cast<int>(arcs.size())});
    for (const MinCutSolver::Arc& arc : arcs) {
      if (arc.head > node) continue;
      problem.edges.push_back({.first_node = node, .second_node = arc.head, .capacity = arc.residual_capacity});
    }
  }
  return problem;
}

BoostNetwork build_network(const CutProblem& problem) {
  const auto source = static_cast<unsigned>(problem.nodes.size());
  const unsigned sink = source + 1;
  // `next_slots` starts as the CSR row offsets. Each node has one arc to a terminal in addition to its edges.
  std::vector<unsigned> next_slots(sink + 2);
  for (unsigned node = 0; node < source; ++node) {
    next_slots[node + 1] = problem.nodes[node].degree + 1;
    ++next_slots[(problem.nodes[node].gain > 0 ? source : sink) + 1];
  }
  std::partial_sum(next_slots.begin(), next_slots.end(), next_slots.begin());
  const unsigned arc_count = next_slots.back();
  std::vector<std::pair<unsigned, unsigned>> arcs(arc_count);
  BoostNetwork network;
  network.capacities.resize(arc_count);
  network.reverse_arcs.resize(arc_count);
  const auto add_arc_pair = [&](unsigned tail, unsigned head, double capacity, double reverse_capacity) {
    const unsigned forward_slot = next_slots[tail];
    const unsigned backward_slot = next_slots[head];
    ++next_slots[tail];
    ++next_slots[head];
    arcs[forward_slot] = {tail, head};
    arcs[backward_slot] = {head, tail};
    network.capacities[forward_slot] = capacity;
    network.capacities[backward_slot] = reverse_capacity;
    network.reverse_arcs[forward_slot] = BoostArc(head, backward_slot);
    network.reverse_arcs[backward_slot] = BoostArc(tail, forward_slot);
  };
  // Boost finds a node's arc to a terminal by linear search, so those arcs come first.
  for (unsigned node = 0; node < source; ++node) {
    const double gain = problem.nodes[node].gain;
    if (gain > 0) {
      add_arc_pair(source, node, gain, 0);
    } else {
      add_arc_pair(node, sink, -gain, 0);
    }
  }
  for (const auto& [first_node, second_node, capacity] : problem.edges) {
    add_arc_pair(first_node, second_node, capacity, capacity);
  }
  network.graph = BoostGraph(boost::edges_are_sorted, arcs.begin(), arcs.end(), sink + 1, arc_count);
  return network;
}

}  // namespace

// The linker's option --wrap (see CMakeLists.txt) redirects the search's calls of MinCutSolver::solve() to
// record_and_solve(), so the product needs no hook. The labels contain the mangled name of that method.
void solve_without_recording(MinCutSolver* solver) asm("__real_" SOLVE_SYMBOL);
void record_and_solve(MinCutSolver* solver) asm("__wrap_" SOLVE_SYMBOL);

void record_and_solve(MinCutSolver* solver) {
  if (is_recording) problems.push_back(copy_problem(*solver));
  solve_without_recording(solver);
}

/// Discards the recorded cuts, and records those of the following calls of run_sapca(), which must use one thread.
BENCH_EXPORT double start_recording_cuts() {
  problems.clear();
  networks.clear();
  is_recording = true;
  return 0;
}

/// Returns the number of recorded cuts.
BENCH_EXPORT double stop_recording_cuts() {
  is_recording = false;
  return static_cast<double>(problems.size());
}

/// Enters each recorded cut into one MinCutSolver, as the search does, and solves it.
BENCH_EXPORT double solve_cuts() {
  MinCutSolver solver;
  for (CutProblem& problem : problems) {
    solver.clear();
    auto edge = problem.edges.begin();
    for (int node = 0; node < std::ssize(problem.nodes); ++node) {
      solver.add_node(problem.nodes[node].degree);
      solver.add_gain(node, problem.nodes[node].gain);
      for (; edge != problem.edges.end() && edge->first_node == node; ++edge) {
        solver.add_edge(node, edge->second_node, edge->capacity);
      }
    }
    solve_without_recording(&solver);
    for (int node = 0; node < std::ssize(problem.nodes); ++node) {
      problem.nodes[node].is_selected = solver.is_selected(node);
    }
  }
  return 0;
}

/// Writes the capacity of each cut that solve_cuts() found to `cut_values`.
BENCH_EXPORT double compute_cut_values(double* cut_values) {
  std::ranges::transform(problems, cut_values, [](const CutProblem& problem) {
    double value = 0;
    for (const CutProblem::Node& node : problem.nodes)
      value += std::max(0.0, node.is_selected ? -node.gain : node.gain);
    for (const auto& [first_node, second_node, capacity] : problem.edges) {
      if (problem.nodes[first_node].is_selected != problem.nodes[second_node].is_selected) value += capacity;
    }
    return value;
  });
  return 0;
}

/// Builds and stores the Boost graph of each recorded cut, for solve_cuts_with_boost().
BENCH_EXPORT double build_boost_graphs() {
  networks.clear();
  for (const CutProblem& problem : problems) networks.push_back(build_network(problem));
  return 0;
}

/// Writes the maximum flow of each graph of build_boost_graphs() to `cut_values`. The scratch arrays are reused.
BENCH_EXPORT double solve_cuts_with_boost(double* cut_values) {
  std::vector<double> residual_capacities;
  std::vector<BoostArc> predecessors;
  std::vector<boost::default_color_type> colors;
  std::vector<int> distances;
  std::ranges::transform(networks, cut_values, [&](BoostNetwork& network) {
    const unsigned vertex_count = num_vertices(network.graph);
    residual_capacities.resize(network.capacities.size());
    predecessors.resize(vertex_count);
    colors.resize(vertex_count);
    distances.resize(vertex_count);
    const auto arc_index = get(boost::edge_index, network.graph);
    const auto vertex_index = get(boost::vertex_index, network.graph);
    return boost::boykov_kolmogorov_max_flow(network.graph,
                                             boost::make_iterator_property_map(network.capacities.begin(), arc_index),
                                             boost::make_iterator_property_map(residual_capacities.begin(), arc_index),
                                             boost::make_iterator_property_map(network.reverse_arcs.begin(), arc_index),
                                             boost::make_iterator_property_map(predecessors.begin(), vertex_index),
                                             boost::make_iterator_property_map(colors.begin(), vertex_index),
                                             boost::make_iterator_property_map(distances.begin(), vertex_index),
                                             vertex_index, vertex_count - 2, vertex_count - 1);
  });
  return 0;
}
