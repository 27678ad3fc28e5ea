#include <queue>

#include "core/clustering/hierarchical/agglomeration.h"
#include "core/clustering/hierarchical/tagged_kd_tree.h"
#include "core/clustering/hierarchical/tree_builders.h"

namespace indicarta::clustering {
namespace {

/// The centers and sizes of the clusters, indexed by node, with a k-d tree of the active ones.
///
/// Ward's squared height for centers a and b is |a - b|^2 / (1 / (2 n_a) + 1 / (2 n_b)), so the tag of a cluster of n
/// units is 1 / (2 n).
class IndexedCenters {
 public:
  IndexedCenters(const RowMatrix& points, const Eigen::ArrayXd& multiplicities, Linkage linkage,
                 const Execution& execution)
      : linkage_(linkage),
        execution_(execution),
        active_count_(points.rows()),
        centers_(points.replicate(2, 1)),
        sizes_(multiplicities.replicate(2, 1)),
        tags_(0.5 / sizes_),
        kd_tree_(centers_, tags_, make_index_range(active_count_), execution) {}

  [[nodiscard]] Index get_active_count() const { return active_count_; }
  [[nodiscard]] const TaggedKdTree& get_kd_tree() const { return kd_tree_; }

  /// Returns the cost function for TaggedKdTree whose value is the squared height of a Ward merge with `node`.
  [[nodiscard]] auto make_ward_cost_function(int node) const {
    return [own_tag = tags_(node)]<typename T>(const T& squared_distance, const T& /*min_tag*/, const T& max_tag) -> T {
      return squared_distance / (max_tag + own_tag);
    };
  }

  void merge_clusters(int first_node, int second_node, int merged_node) {
    int larger = first_node;
    int smaller = second_node;
    if (sizes_(larger) < sizes_(smaller)) std::swap(larger, smaller);
    const double weight = get_merge_weight(linkage_, sizes_(smaller), sizes_(larger));
    centers_.row(merged_node) = centers_.row(larger) + weight * (centers_.row(smaller) - centers_.row(larger));
    sizes_(merged_node) = sizes_(larger) + sizes_(smaller);
    tags_(merged_node) = 0.5 / sizes_(merged_node);
    kd_tree_.remove_row(smaller);
    kd_tree_.replace_row(larger, merged_node);
    --active_count_;
  }

  /// Rebuilds the k-d tree if more than a quarter of its slots are empty.
  void compact_kd_tree() {
    if (active_count_ < kd_tree_.get_slot_count() * 3 / 4) {
      kd_tree_ = TaggedKdTree(centers_, tags_, kd_tree_.list_rows(), execution_);
    }
  }

 private:
  Linkage linkage_;
  const Execution& execution_;
  Index active_count_;
  RowMatrix centers_;
  Eigen::ArrayXd sizes_;
  Eigen::ArrayXd tags_;
  TaggedKdTree kd_tree_;
};

/// Median and centroid linkage. Their heights can decrease, so only the pair with the lowest height may merge next.
class CenterDistanceClusters final : public ActiveClusters {
 public:
  CenterDistanceClusters(const RowMatrix& points, const Eigen::ArrayXd& multiplicities, Linkage linkage,
                         const Execution& execution)
      : centers_(points, multiplicities, linkage, execution) {}

  [[nodiscard]] NeighborCandidate find_nearest(int node) const override {
    const auto compute_cost = []<typename T>(const T& squared_distance, const T& /*min_tag*/, const T& /*max_tag*/) {
      return squared_distance;
    };
    const NeighborCandidate nearest = centers_.get_kd_tree().find_nearest(node, compute_cost);
    return {.cost = std::sqrt(nearest.cost), .node = nearest.node};
  }

  void merge_clusters(int first_node, int second_node, int merged_node) override {
    centers_.merge_clusters(first_node, second_node, merged_node);
    centers_.compact_kd_tree();
  }

 private:
  IndexedCenters centers_;
};

/// Ward's linkage by reciprocal nearest neighbors.
///
/// The linkage is reducible: a merged cluster is no nearer to a third cluster than the nearer of its children was. So
/// two clusters that are each other's nearest neighbor may merge immediately, and a cluster's nearest neighbor stays
/// valid until that neighbor merges. Many clusters can therefore search in one round: in parallel, and nearby ones in
/// one traversal. Clusters that are likely to merge late search late, when fewer clusters remain.
class ReciprocalNeighborWard {
 public:
  ReciprocalNeighborWard(const RowMatrix& points, const Eigen::ArrayXd& multiplicities, const Execution& execution)
      : execution_(execution),
        centers_(points, multiplicities, Linkage::kWard, execution),
        tree_{.unit_count = static_cast<int>(points.rows())},
        nearest_(2 * points.rows()),
        is_merged_(2 * points.rows()),
        reverse_neighbor_head_(2 * points.rows(), Partition::kNone),
        reverse_neighbor_next_(2 * points.rows()) {}

  /// Returns the tree, whose merges are not sorted by height.
  MergeTree build_tree() && {
    const Execution initial_execution = execution_.with_progress_range(0, kInitialSearchProgress);
    const Execution merge_execution = execution_.with_progress_range(kInitialSearchProgress, 1);
    auto nodes = make_index_range(tree_.unit_count);
    while (centers_.get_active_count() > 1) {
      update_nearest_neighbors(nodes, tree_.merges.empty() ? initial_execution : execution_.without_progress());
      for (const int node : nodes) merge_if_reciprocal(node);
      const double active_share = static_cast<double>(centers_.get_active_count()) / tree_.unit_count;
      merge_execution.report_progress(1 - active_share * active_share);
      nodes = dequeue_next_round();
    }
    return std::move(tree_);
  }

 private:
  /// The share of the progress range that the searches of the first round take.
  static constexpr double kInitialSearchProgress = 0.4;

  /// A round searches for up to one in kActiveClustersPerSearch of the active clusters, or for up to kMinRoundSize if
  /// that is more. The values are empirical: larger rounds run better in parallel, but more of their results are
  /// invalidated by merges.
  static constexpr Index kActiveClustersPerSearch = 32;
  static constexpr Index kMinRoundSize = 2 * TaggedKdTree::kMaxQueryCount;

  /// The costs within a round are at most this multiple of the lowest, so the heights are within a factor of 2. On
  /// evenly spaced values, large clusters would otherwise form early and search again after every merge, which takes
  /// quadratic time.
  static constexpr double kMaxCostRatio = 4;

  /// Sorts `nodes` by their slots in the k-d tree, and finds the nearest neighbor of each.
  void update_nearest_neighbors(std::vector<int>& nodes, const Execution& execution) {
    centers_.compact_kd_tree();
    const TaggedKdTree& kd_tree = centers_.get_kd_tree();
    std::ranges::sort(nodes, {}, [&](int node) { return kd_tree.get_slot(node); });
    const auto make_cost_function = [&](int node) { return centers_.make_ward_cost_function(node); };
    execution.parallel_for_blocks(std::ssize(nodes), TaggedKdTree::kMaxQueryCount, [&](Index begin, Index end, int) {
      kd_tree.find_nearest_for_rows(std::span(nodes).subspan(begin, end - begin), make_cost_function, nearest_);
    });
  }

  /// Merges `node`, which has just searched, with its nearest neighbor, unless that neighbor may have a nearer one.
  void merge_if_reciprocal(int node) {
    if (is_merged_[node]) return;
    const auto [cost, neighbor] = nearest_[node];
    if (is_merged_[neighbor]) {
      enqueue_search(node);
    } else if (nearest_[neighbor] < NeighborCandidate{.cost = cost, .node = node}) {
      reverse_neighbor_next_[node] = reverse_neighbor_head_[neighbor];
      reverse_neighbor_head_[neighbor] = node;
    } else {
      merge_pair(node, neighbor, cost);
    }
  }

  /// Merges two clusters, and enqueues the searches of their union and of the clusters that lose their nearest
  /// neighbor.
  void merge_pair(int first_node, int second_node, double cost) {
    const int merged_node = tree_.add_merge(first_node, second_node, std::sqrt(cost));
    centers_.merge_clusters(first_node, second_node, merged_node);
    is_merged_[first_node] = true;
    is_merged_[second_node] = true;
    nearest_[merged_node] = {.cost = cost};
    enqueue_search(merged_node);
    for (const int child : {first_node, second_node}) {
      for (int node = reverse_neighbor_head_[child]; node != Partition::kNone; node = reverse_neighbor_next_[node]) {
        if (!is_merged_[node]) enqueue_search(node);
      }
    }
  }

  void enqueue_search(int node) { search_queue_.emplace(nearest_[node].cost, node); }

  /// Removes the clusters with the lowest cost bounds from the queue, and returns those that are still active.
  std::vector<int> dequeue_next_round() {
    const Index max_round_size = std::max(kMinRoundSize, centers_.get_active_count() / kActiveClustersPerSearch);
    const double max_cost = kMaxCostRatio * search_queue_.top().first;
    std::vector<int> nodes;
    while (!search_queue_.empty() && std::ssize(nodes) < max_round_size) {
      const auto [cost_bound, node] = search_queue_.top();
      if (cost_bound > max_cost) break;
      search_queue_.pop();
      if (!is_merged_[node]) nodes.push_back(node);
    }
    return nodes;
  }

  const Execution& execution_;
  IndexedCenters centers_;
  MergeTree tree_;
  /// The nearest neighbor of each node. For a node in `search_queue_`, the cost is only a lower bound.
  std::vector<NeighborCandidate> nearest_;
  std::vector<bool> is_merged_;
  /// For each node, these hold a singly linked list of the clusters whose nearest neighbor it is.
  std::vector<int> reverse_neighbor_head_;
  std::vector<int> reverse_neighbor_next_;
  /// A min-heap of the clusters that must search. Each element is a lower bound on the cost, and a node.
  std::priority_queue<std::pair<double, int>, std::vector<std::pair<double, int>>, std::greater<>> search_queue_;
};

}  // namespace

MergeTree build_center_linkage_tree(const RowMatrix& points, const Eigen::ArrayXd& multiplicities, Linkage linkage,
                                    const Execution& execution) {
  if (linkage == Linkage::kWard) {
    return sort_merges_by_height(ReciprocalNeighborWard(points, multiplicities, execution).build_tree());
  }
  CenterDistanceClusters clusters(points, multiplicities, linkage, execution);
  return agglomerate_clusters(clusters, static_cast<int>(points.rows()), execution);
}

}  // namespace indicarta::clustering
