#pragma once

#include <atomic>
#include <functional>
#include <utility>
#include <vector>

#include "core/base/execution.h"
#include "core/geometry/geos_context.h"
#include "core/neighbors/graph.h"

namespace indicarta::contiguity {

/// The state of one thread. The alignment prevents false sharing.
struct alignas(64) ThreadState {
  GeosContext geos;
  /// The pairs of units that this thread has linked, with duplicates.
  std::vector<std::pair<int, int>> pairs;
};

/// Runs the parallel passes that link units, and merges their pairs into a graph.
class LinkCollector {
 public:
  LinkCollector(const Shapes& polygons, int thread_count);

  /// Calls `task` for each index below `task_count`, and then adds the pairs that the tasks appended to the graph.
  /// Throws InputError as soon as the pairs of all passes exceed the limit.
  void run_pass(Index task_count, const Execution& execution, const std::function<void(Index, ThreadState&)>& task);

  /// Returns whether a completed pass has linked the two units.
  [[nodiscard]] bool has_link(int unit, int other_unit) const { return graph_.has_link(unit, other_unit); }
  [[nodiscard]] Graph release_graph() { return std::move(graph_); }

 private:
  void count_pairs(Index added_count);

  std::vector<ThreadState> threads_;
  Index max_pair_count_;
  std::atomic<Index> pair_count_ = 0;
  Graph graph_;
};

}  // namespace indicarta::contiguity
