#pragma once

#include <utility>

#include "core/base/random.h"
#include "core/regions/coarsening.h"
#include "core/regions/objective.h"

namespace indicarta::regions {

/// Connected regions, with their value of the objective. That is infinite if a region is below the minimum weight.
struct Solution {
  Partition regions;
  double value = 0;
};

/// The operators of the search. Each coarsens the graph, labels the coarsest level, and anneals the levels from there
/// down to the graph itself, which is one pass. Each reports its progress from 0 to 1.
class MultilevelSearch {
 public:
  /// Whether annealing keeps every region at the minimum weight, or penalizes deficits and repairs them at the end.
  enum class BoundMode { kHard, kPenalized };

  MultilevelSearch(const NodeGraph& graph, const Objective& objective, int region_count, Random random,
                   Execution execution)
      : graph_(graph),
        objective_(objective),
        region_count_(region_count),
        random_(random),
        execution_(std::move(execution)) {}

  [[nodiscard]] Solution evaluate_regions(Partition regions) const;
  /// Returns a new solution. The graph must have no more connected components than regions.
  [[nodiscard]] Solution construct_solution();
  /// Returns a feasible solution, by merging `regions`, which all reach the minimum weight, down to the region count.
  [[nodiscard]] Solution merge_regions(const Partition& regions);
  /// Returns a variation of `parent`, which may be worse.
  [[nodiscard]] Solution mutate_solution(const Partition& parent);
  /// Returns a variation of `parent` in which the pieces that it has in common with `other_parent` move as a whole.
  [[nodiscard]] Solution combine_solutions(const Partition& parent, const Partition& other_parent);

  /// Returns a hierarchy whose top graph has `node_count` nodes if possible, each of which is within one of `regions`.
  [[nodiscard]] Hierarchy coarsen_regions(const Partition& regions, int node_count);
  /// Anneals `regions`, which label the top graph of `hierarchy`, and removes the levels one by one.
  [[nodiscard]] Solution refine_regions(Hierarchy& hierarchy, Partition regions, BoundMode mode);

 private:
  [[nodiscard]] Hierarchy make_hierarchy();
  /// Coarsens `hierarchy` to the region count, and refines the regions that are its top nodes.
  [[nodiscard]] Solution refine_top_nodes(Hierarchy& hierarchy, BoundMode mode);
  /// Splits some regions of `parent`, and merges as many others.
  [[nodiscard]] Solution split_and_merge(Partition parent);
  /// Returns `regions` without deficits if the repair succeeds.
  [[nodiscard]] Partition repair_deficits(Partition regions);
  [[nodiscard]] BoundMode draw_bound_mode();

  const NodeGraph& graph_;
  const Objective& objective_;
  int region_count_;
  Random random_;
  Execution execution_;
};

}  // namespace indicarta::regions
