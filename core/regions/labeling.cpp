#include "core/regions/labeling.h"

namespace indicarta::regions {
namespace {

/// The connectivity search may scan this many edges for each neighbor of the removed node, times a random factor.
constexpr double kMinEdgesPerNeighbor = 6;
/// That factor exceeds x with a probability of about 1 / x, up to this maximum.
constexpr double kMaxSearchFactor = 100;
/// In a dense graph the search may also expand each neighbor. Above this degree, the removed node counts as a hub.
constexpr double kMaxDenseDegree = 100;

}  // namespace

Labeling::Labeling(const NodeGraph& graph, Partition regions)
    : graph_(graph),
      regions_(std::move(regions)),
      region_weights_(sum_group_weights(graph.weights, regions_)),
      cut_degrees_(graph.get_node_count()),
      search_of_node_(graph.get_node_count(), kUnvisited) {
  for (int node = 0; node < graph.get_node_count(); ++node) {
    for (const Edge edge : graph.get_edges(node)) cut_degrees_[node] += get_label(edge.target) != get_label(node);
  }
}

int Labeling::add_region() {
  region_weights_.push_back(0);
  ++regions_.group_count;
  return regions_.group_count - 1;
}

void Labeling::remove_last_region() {
  region_weights_.pop_back();
  --regions_.group_count;
}

void Labeling::move_node(int node, int region) {
  const int source = get_label(node);
  for (const Edge edge : graph_.get_edges(node)) {
    const int label = get_label(edge.target);
    const int change = static_cast<int>(label == source) - static_cast<int>(label == region);
    cut_degrees_[edge.target] += change;
    cut_degrees_[node] += change;
  }
  regions_.labels[node] = region;
  region_weights_[source] -= graph_.weights[node];
  region_weights_[region] += graph_.weights[node];
}

std::span<const int> Labeling::find_moving_nodes(int node, Random& random) {
  searches_.clear();
  visited_.clear();
  moving_nodes_.clear();
  const std::span<const Edge> edges = graph_.get_edges(node);
  for (const Edge edge : edges) {
    if (get_label(edge.target) != get_label(node)) continue;
    search_of_node_[edge.target] = static_cast<int>(searches_.size());
    searches_.push_back({.parent = search_of_node_[edge.target]});
    visited_.push_back(edge.target);
  }
  const double factor = 1 / (random.next_uniform() + 1 / kMaxSearchFactor);
  const auto degree = static_cast<double>(edges.size());
  const double max_edge_count = degree * (factor * kMinEdgesPerNeighbor + std::min(degree, kMaxDenseDegree));
  if (!visited_.empty() && run_searches(node, static_cast<Index>(max_edge_count))) {
    moving_nodes_.push_back(node);
    for (const int visited : visited_) {
      if (searches_[find_root_search(search_of_node_[visited])].pending_count == 0) moving_nodes_.push_back(visited);
    }
  }
  for (const int visited : visited_) search_of_node_[visited] = kUnvisited;
  return moving_nodes_;
}

int Labeling::find_root_search(int search) {
  while (searches_[search].parent != search) {
    searches_[search].parent = searches_[searches_[search].parent].parent;
    search = searches_[search].parent;
  }
  return search;
}

bool Labeling::run_searches(int removed_node, Index max_edge_count) {
  const int region = get_label(removed_node);
  Index active_count = std::ssize(searches_);
  Index remaining_edge_count = max_edge_count;
  for (std::size_t index = 0; active_count > 1; ++index) {
    if (index == visited_.size() || remaining_edge_count <= 0) return false;
    const std::span<const Edge> edges = graph_.get_edges(visited_[index]);
    // A hub is not expanded. Its search stays active, and the others can still meet it.
    if (std::ssize(edges) > max_edge_count / 2) continue;
    remaining_edge_count -= std::ssize(edges);
    const int search = find_root_search(search_of_node_[visited_[index]]);
    for (const Edge edge : edges) {
      if (get_label(edge.target) != region || edge.target == removed_node) continue;
      if (search_of_node_[edge.target] == kUnvisited) {
        search_of_node_[edge.target] = search;
        ++searches_[search].pending_count;
        visited_.push_back(edge.target);
      } else if (const int other = find_root_search(search_of_node_[edge.target]); other != search) {
        searches_[other].parent = search;
        searches_[search].pending_count += searches_[other].pending_count;
        --active_count;
      }
    }
    // The last active search is the part of the region that stays, even if it has no nodes left to expand.
    if (active_count == 1) break;
    --searches_[search].pending_count;
    if (searches_[search].pending_count == 0) --active_count;
  }
  return true;
}

}  // namespace indicarta::regions
