#pragma once

#include <deque>
#include <utility>
#include <vector>

#include "core/regions/labeling.h"

namespace indicarta::regions {

/// A local search that brings every region up to a minimum weight, without regard to the values.
///
/// A deficient region takes adjacent nodes if that lowers the sum of the deficits, each multiplied by its region's
/// penalty. If no move does, its penalty rises (the breakout method, Morris 1993). A deficit therefore passes from
/// region to region until it meets a surplus. Work is counted in scanned edges.
class BoundRepair {
 public:
  BoundRepair(const NodeGraph& graph, Partition regions, Weight min_weight, Random& random, Execution execution);

  [[nodiscard]] const Partition& get_regions() const { return labeling_.get_regions(); }
  /// Returns the work of all calls so far.
  [[nodiscard]] double get_work() const { return work_; }

  /// Returns whether every region has reached the minimum weight within `max_work`.
  bool remove_deficits(double max_work);
  /// Adds a region at a random location where there is surplus. If remove_deficits() then fails, it restores the
  /// regions and returns false. No region may be deficient before the call.
  bool insert_region(double max_work);

 private:
  struct Candidate {
    double score = 0;
    int node = 0;
  };

  [[nodiscard]] Weight get_deficit(int region) const;
  /// Returns the decrease of the penalized deficits if `weight` moves from `source` to `target`.
  [[nodiscard]] double compute_gain(Weight weight, int source, int target) const;
  /// Sets `candidates_` to the nodes adjacent to `region` that have a positive gain or no weight.
  void list_candidates(int region);
  /// Moves candidates into `region`, and returns whether the penalized deficits decreased.
  bool expand_region(int region);
  void transfer_nodes(std::span<const int> nodes, int region);
  void move_member(int node, int region);
  void enqueue_if_deficient(int region);

  const NodeGraph& graph_;
  Labeling labeling_;
  Weight min_weight_;
  Random& random_;
  Execution execution_;
  double work_ = 0;

  std::vector<std::vector<int>> members_;
  /// The index of each node in its region's `members_`.
  std::vector<int> member_indices_;
  std::vector<double> penalties_;
  std::vector<int> penalized_regions_;
  std::deque<int> queue_;
  std::vector<bool> is_queued_;
  /// Each move of the current insertion, as the node and its previous region.
  std::vector<std::pair<int, int>> undo_log_;
  std::vector<Candidate> candidates_;
  std::vector<int> frontier_;
  std::vector<bool> is_in_frontier_;
};

}  // namespace indicarta::regions
