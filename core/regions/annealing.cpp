#include "core/regions/annealing.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "core/regions/labeling.h"

namespace indicarta::regions {
namespace {

/// The final temperature, relative to the initial one.
constexpr double kCoolingRatio = 0.15;
/// The sweeps at temperature 0 stop when no node moves, or after this many.
constexpr int kMaxGreedySweepCount = 10;
/// A move that costs more than this many temperatures is rejected without a random draw. Its probability is 5e-5.
constexpr double kMaxRelativeCost = 10;
/// The number of moves from which the temperature is estimated.
constexpr int kTemperatureSampleSize = 200;
/// After each sweep, the penalty of a deficient region is multiplied by the first, and any other by the second.
constexpr double kPenaltyGrowth = 1.3;
constexpr double kPenaltyDecay = 0.9;
/// The least penalty for a deficit of one mean node, relative to the median cost of a move.
constexpr double kMinRelativePenalty = 0.1;
/// The ratio of the largest penalty to the least, at which the objective no longer matters.
constexpr double kMaxPenaltyRatio = 1e6;

/// The totals of the nodes of one move.
struct Move {
  int source = 0;
  int target = 0;
  double size = 0;
  Weight weight = 0;
  int added_cut_links = 0;
};

class Annealer {
 public:
  Annealer(const NodeGraph& graph, Partition regions, const Objective& objective, std::span<double> penalties,
           Random& random, const Execution& execution)
      : graph_(graph),
        objective_(objective),
        penalties_(penalties),
        random_(random),
        execution_(execution),
        sizes_(regions.group_count),
        size_costs_(regions.group_count),
        means_(RowMatrix::Zero(regions.group_count, graph.means.cols())),
        labeling_(graph, std::move(regions)) {
    for (int node = 0; node < graph.get_node_count(); ++node) {
      add_to_region(labeling_.get_label(node), graph.sizes[node], graph.means.row(node));
    }
  }

  [[nodiscard]] const Partition& get_regions() const { return labeling_.get_regions(); }

  /// Returns the median of the positive costs of a sample of moves, or 0 if there are none.
  double estimate_move_cost() {
    std::vector<int> nodes = make_index_range(graph_.get_node_count());
    std::erase_if(nodes, [&](int node) { return labeling_.get_cut_degree(node) == 0; });
    std::vector<double> costs;
    for (std::size_t index = 0; index < nodes.size(); index += 1 + nodes.size() / kTemperatureSampleSize) {
      const Move move = propose_move(nodes[index]);
      if (move.size == sizes_[move.source]) continue;
      const double cost = compute_cost(move, graph_.means.row(nodes[index]));
      if (cost > 0) costs.push_back(cost);
    }
    if (costs.empty()) return 0;
    const auto median = costs.begin() + std::ssize(costs) / 2;
    std::ranges::nth_element(costs, median);
    return *median;
  }

  /// Proposes one move for each node on a boundary, and returns whether any was made.
  bool run_sweep(double temperature) {
    bool has_moved = false;
    for (int begin = 0; begin < graph_.get_node_count(); begin += kNodesPerPoll) {
      if (begin > 0) execution_.throw_if_cancelled();
      const int end = std::min(begin + kNodesPerPoll, graph_.get_node_count());
      for (int node = begin; node < end; ++node) {
        if (labeling_.get_cut_degree(node) > 0 && try_move(node, temperature)) has_moved = true;
      }
    }
    return has_moved;
  }

  /// Raises the penalties of the deficient regions and lowers the others, but not below `min_penalty`.
  void adapt_penalties(double min_penalty) {
    for (int region = 0; region < std::ssize(penalties_); ++region) {
      const bool is_deficient = labeling_.get_weight(region) < objective_.min_weight;
      const double penalty = penalties_[region] * (is_deficient ? kPenaltyGrowth : kPenaltyDecay);
      penalties_[region] = std::clamp(penalty, min_penalty, min_penalty * kMaxPenaltyRatio);
    }
  }

 private:
  /// A negative `size` removes units.
  void add_to_region(int region, double size, const auto& mean) {
    sizes_[region] += size;
    size_costs_[region] = objective_.compute_size_cost(sizes_[region]);
    means_.row(region) += size / sizes_[region] * (mean - means_.row(region));
  }

  /// Returns the move of the boundary node `node` to the region of a random neighbor.
  Move propose_move(int node) {
    Move move{.source = labeling_.get_label(node),
              .size = static_cast<double>(graph_.sizes[node]),
              .weight = graph_.weights[node]};
    const std::span<const Edge> edges = graph_.get_edges(node);
    Index skip_count = random_.next_index(labeling_.get_cut_degree(node));
    // The loops have no branches, which would be unpredictable.
    for (const Edge edge : edges) {
      const int label = labeling_.get_label(edge.target);
      move.target = skip_count >= 0 ? label : move.target;
      skip_count -= static_cast<int>(label != move.source);
    }
    for (const Edge edge : edges) {
      const int label = labeling_.get_label(edge.target);
      move.added_cut_links +=
          edge.link_count * (static_cast<int>(label == move.source) - static_cast<int>(label == move.target));
    }
    return move;
  }

  /// Returns the change of the objective by `move`, whose units have the values `mean` on average.
  [[nodiscard]] double compute_cost(const Move& move, const auto& mean) const {
    const double source_size = sizes_[move.source];
    const double target_size = sizes_[move.target];
    const double target_factor = target_size / (target_size + move.size);
    const double source_factor = source_size / (source_size - move.size);
    const double cost = move.size * (target_factor * (mean - means_.row(move.target)).array().square() -
                                     source_factor * (mean - means_.row(move.source)).array().square())
                                        .sum();
    if (objective_.cut_cost == 0) return cost;
    return cost + objective_.cut_cost * move.added_cut_links +
           (objective_.compute_size_cost(target_size + move.size) - size_costs_[move.target]) +
           (objective_.compute_size_cost(source_size - move.size) - size_costs_[move.source]);
  }

  /// Returns the change of the penalized deficits by `move`, which is infinite if the move is forbidden.
  [[nodiscard]] double compute_penalty(const Move& move) const {
    constexpr double kForbidden = std::numeric_limits<double>::infinity();
    if (move.size == sizes_[move.source]) return kForbidden;
    const Weight deficit = compute_deficit(labeling_.get_weight(move.source) - move.weight, objective_.min_weight);
    if (penalties_.empty()) return deficit > 0 ? kForbidden : 0;
    const Weight target_deficit = compute_deficit(labeling_.get_weight(move.target), objective_.min_weight);
    return penalties_[move.source] * static_cast<double>(std::min(move.weight, deficit)) -
           penalties_[move.target] * static_cast<double>(std::min(move.weight, target_deficit));
  }

  /// Adds the nodes of `fragments` to `move` and to `moving_mean_`.
  void add_fragments(int node, std::span<const int> fragments, Move& move) {
    for (const int member : fragments) {
      move.size += graph_.sizes[member];
      move.weight += graph_.weights[member];
      moving_mean_ += graph_.sizes[member] / move.size * (graph_.means.row(member) - moving_mean_);
      for (const Edge edge : graph_.get_edges(member)) {
        if (edge.target == node || labeling_.get_label(edge.target) == move.target) {
          move.added_cut_links -= edge.link_count;
        }
      }
    }
  }

  bool try_move(int node, double temperature) {
    Move move = propose_move(node);
    const double penalty = compute_penalty(move);
    if (std::isinf(penalty)) return false;
    const double cost = penalty + compute_cost(move, graph_.means.row(node));
    if (cost >= kMaxRelativeCost * temperature) return false;
    const double uniform = 1 - random_.next_uniform();
    const auto is_accepted = [&](double total_cost) {
      // The second test is implied by the third, and usually spares the logarithm.
      return total_cost < 0 ||
             (total_cost * uniform < temperature * (1 - uniform) && total_cost < -temperature * std::log(uniform));
    };
    if (!is_accepted(cost)) return false;

    const std::span<const int> nodes = labeling_.find_moving_nodes(node, random_);
    if (nodes.empty()) return false;
    moving_mean_ = graph_.means.row(node);
    if (nodes.size() > 1) {
      add_fragments(node, nodes.subspan(1), move);
      if (!is_accepted(compute_penalty(move) + compute_cost(move, moving_mean_))) return false;
    }
    add_to_region(move.source, -move.size, moving_mean_);
    add_to_region(move.target, move.size, moving_mean_);
    for (const int member : nodes) labeling_.move_node(member, move.target);
    return true;
  }

  const NodeGraph& graph_;
  const Objective& objective_;
  std::span<double> penalties_;
  Random& random_;
  const Execution& execution_;
  std::vector<double> sizes_;
  std::vector<double> size_costs_;
  RowMatrix means_;
  Labeling labeling_;
  RowVector moving_mean_;
};

}  // namespace

Partition anneal_regions(const NodeGraph& graph, Partition regions, const Objective& objective,
                         const AnnealingSchedule& schedule, std::span<double> penalties, Random& random,
                         const Execution& execution) {
  Annealer annealer(graph, std::move(regions), objective, penalties, random, execution);
  const double move_cost = annealer.estimate_move_cost();
  const auto total_weight = static_cast<double>(std::reduce(graph.weights.begin(), graph.weights.end()));
  const double min_penalty =
      penalties.empty() ? 0 : kMinRelativePenalty * move_cost * graph.get_node_count() / total_weight;
  for (int sweep = 0; sweep < schedule.sweep_count; ++sweep) {
    execution.throw_if_cancelled();
    annealer.adapt_penalties(min_penalty);
    const double cooling = std::pow(kCoolingRatio, static_cast<double>(sweep) / schedule.sweep_count);
    annealer.run_sweep(schedule.relative_temperature * move_cost * cooling);
  }
  for (int sweep = 0; sweep < kMaxGreedySweepCount; ++sweep) {
    if (!annealer.run_sweep(0)) break;
  }
  return annealer.get_regions();
}

}  // namespace indicarta::regions
