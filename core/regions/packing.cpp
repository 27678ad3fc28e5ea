#include "core/regions/packing.h"

#include <algorithm>

#include "core/regions/bound_repair.h"

namespace indicarta::regions {
namespace {

/// The work limit of all insertions is kPackingBaseWork, which takes about half a second, plus this for each edge.
constexpr double kPackingWorkPerEdge = 80;
constexpr double kPackingBaseWork = 2e7;
/// On a small graph the base work is only this much for each edge. The rest goes to further starts, up to
/// kMaxStartCount.
constexpr double kMaxBaseWorkPerEdge = 1000;
constexpr double kMaxStartCount = 8;
/// The work limit of the first insertion, for each edge of a mean region. Many short attempts find more regions than a
/// few long ones, so the limit grows only slowly: by kInsertionWorkGrowth at a failure, which a success takes back.
constexpr double kInsertionWorkPerEdge = 170;
constexpr double kInsertionWorkGrowth = 1.05;

/// Appends to `order` the nodes that are reachable from those at `first_index` and after, in breadth-first order.
/// `visit(neighbor, node)` returns whether `neighbor` is new.
void extend_breadth_first(const NodeGraph& graph, std::vector<int>& order, std::size_t first_index, auto visit) {
  for (std::size_t index = first_index; index < order.size(); ++index) {
    const int node = order[index];
    for (const Edge edge : graph.get_edges(node)) {
      if (visit(edge.target, node)) order.push_back(edge.target);
    }
  }
}

/// Returns the nodes of each component in reverse breadth-first order from a random node. Every suffix of a
/// component's nodes is connected, so regions that start in this order leave few enclaves.
std::vector<int> order_from_periphery(const NodeGraph& graph, Random& random) {
  const int node_count = graph.get_node_count();
  std::vector<bool> is_visited(node_count);
  const auto visit = [&](int node, int /*parent*/) {
    const bool is_new = !is_visited[node];
    is_visited[node] = true;
    return is_new;
  };
  std::vector<int> order;
  const Index offset = random.next_index(node_count);
  for (int index = 0; index < node_count; ++index) {
    const auto root = static_cast<int>((index + offset) % node_count);
    if (!visit(root, root)) continue;
    order.push_back(root);
    extend_breadth_first(graph, order, order.size() - 1, visit);
  }
  std::ranges::reverse(order);
  return order;
}

/// Grows regions one after another by breadth-first search, each until it reaches the minimum weight.
class RegionGrower {
 public:
  RegionGrower(const NodeGraph& graph, Weight min_weight)
      : graph_(graph),
        min_weight_(min_weight),
        regions_{.labels = std::vector<int>(graph.get_node_count(), Partition::kNone)},
        states_(graph.get_node_count(), State::kFree) {}

  /// Grows a region from `first_node` if that is free. If the free nodes run out first, they become an enclave.
  void grow_region(int first_node) {
    if (states_[first_node] != State::kFree) return;
    queue_.assign(1, first_node);
    Weight deficit = min_weight_;
    std::size_t member_count = 0;
    while (deficit > 0 && member_count < queue_.size()) {
      if (graph_.weights[queue_[member_count]] >= deficit) select_last_member(member_count, deficit);
      const int node = queue_[member_count];
      ++member_count;
      deficit -= graph_.weights[node];
      states_[node] = State::kTaken;
      if (deficit > 0) enqueue_free_neighbors(node);
    }
    for (const int node : std::span(queue_).subspan(member_count)) states_[node] = State::kFree;
    if (deficit > 0) return;
    for (const int node : std::span(queue_).first(member_count)) regions_.labels[node] = regions_.group_count;
    ++regions_.group_count;
  }

  /// Gives each node of an enclave the label of the nearest region, and returns the regions.
  Partition assign_enclaves() {
    std::vector<int>& labels = regions_.labels;
    std::vector<int> order = make_index_range(graph_.get_node_count());
    std::erase_if(order, [&](int node) { return labels[node] == Partition::kNone; });
    extend_breadth_first(graph_, order, 0, [&](int node, int parent) {
      const bool is_new = labels[node] == Partition::kNone;
      if (is_new) labels[node] = labels[parent];
      return is_new;
    });
    return regions_;
  }

 private:
  enum class State : char { kFree, kQueued, kTaken };

  /// Swaps into `queue_[index]` the later entry that covers `deficit` with the least surplus.
  void select_last_member(std::size_t index, Weight deficit) {
    for (int& node : std::span(queue_).subspan(index + 1)) {
      const Weight weight = graph_.weights[node];
      if (weight >= deficit && weight < graph_.weights[queue_[index]]) std::swap(node, queue_[index]);
    }
  }

  void enqueue_free_neighbors(int node) {
    for (const Edge edge : graph_.get_edges(node)) {
      if (states_[edge.target] != State::kFree) continue;
      states_[edge.target] = State::kQueued;
      queue_.push_back(edge.target);
    }
  }

  const NodeGraph& graph_;
  Weight min_weight_;
  Partition regions_;
  std::vector<State> states_;
  std::vector<int> queue_;
};

Partition grow_regions(const NodeGraph& graph, Weight min_weight, Random& random, const Execution& execution) {
  RegionGrower grower(graph, min_weight);
  for (int node = 0; node < graph.get_node_count(); ++node) {
    if (graph.weights[node] >= min_weight) grower.grow_region(node);
  }
  for (const int node : order_from_periphery(graph, random)) grower.grow_region(node);
  execution.throw_if_cancelled();
  return grower.assign_enclaves();
}

/// Grows regions, and inserts more until there are `target_count` or the work reaches `max_work`.
Partition grow_and_insert_regions(const NodeGraph& graph, Weight min_weight, int target_count, double max_work,
                                  Random random, const Execution& execution) {
  BoundRepair repair(graph, grow_regions(graph, min_weight, random, execution), min_weight, random, execution);
  const double min_insertion_work =
      kInsertionWorkPerEdge * static_cast<double>(graph.edges.size()) / repair.get_regions().group_count;
  double insertion_work = min_insertion_work;
  while (repair.get_regions().group_count < target_count && repair.get_work() < max_work) {
    execution.report_progress(repair.get_work() / max_work);
    const bool is_inserted = repair.insert_region(std::min(insertion_work, max_work - repair.get_work()));
    insertion_work = is_inserted ? std::max(insertion_work / kInsertionWorkGrowth, min_insertion_work)
                                 : insertion_work * kInsertionWorkGrowth;
  }
  return repair.get_regions();
}

}  // namespace

Partition pack_regions(const NodeGraph& graph, Weight min_weight, int target_count, double effort, Seed seed,
                       const Execution& execution) {
  const double edge_count = std::max(static_cast<double>(graph.edges.size()), 1.0);
  const double base_work = std::min(kPackingBaseWork, kMaxBaseWorkPerEdge * edge_count);
  const double max_work = effort * (base_work + kPackingWorkPerEdge * edge_count);
  const int start_count = static_cast<int>(std::min(kPackingBaseWork / base_work, kMaxStartCount));
  Partition best;
  for (int start = 0; start < start_count && best.group_count < target_count; ++start) {
    const Execution progress = execution.with_progress_range(1.0 * start / start_count, (start + 1.0) / start_count);
    Partition regions =
        grow_and_insert_regions(graph, min_weight, target_count, max_work, Random(seed, start), progress);
    if (regions.group_count > best.group_count) best = std::move(regions);
  }
  return best;
}

}  // namespace indicarta::regions
