#include "core/neighbors/contiguity/link_collector.h"

#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/neighbors/neighbor_error_code.h"

namespace indicarta::contiguity {
namespace {

/// A run stops when it exceeds both limits. Polygons that do not overlap have 3 or 4 pairs per ring, whereas n stacked
/// copies have n² / 2 pairs and would exhaust the memory. The first limit allows any graph of a few hundred megabytes.
constexpr Index kMaxPairCount = 10'000'000;
constexpr Index kMaxPairsPerRing = 50;

constexpr Index kBlockSize = 64;

}  // namespace

LinkCollector::LinkCollector(const Shapes& polygons, int thread_count)
    : threads_(thread_count),
      max_pair_count_(std::max<Index>(kMaxPairCount, kMaxPairsPerRing * std::ssize(polygons.is_hole))),
      graph_{.row_offsets = std::vector<Index>(polygons.get_unit_count() + 1)} {}

void LinkCollector::run_pass(Index task_count, const Execution& execution,
                             const std::function<void(Index, ThreadState&)>& task) {
  const Index initial_pair_count = pair_count_;
  execution.parallel_for_blocks(task_count, kBlockSize, [&](Index begin, Index end, int worker) {
    ThreadState& thread = threads_[worker];
    for (Index i = begin; i < end; ++i) {
      execution.throw_if_cancelled();
      const Index initial_size = std::ssize(thread.pairs);
      task(i, thread);
      count_pairs(std::ssize(thread.pairs) - initial_size);
    }
  });
  if (pair_count_ == initial_pair_count) return;
  std::vector<std::pair<int, int>> pairs;
  pairs.reserve(pair_count_);
  for (const ThreadState& thread : threads_) pairs.append_range(thread.pairs);
  graph_ = build_symmetric_graph(graph_.get_unit_count(), pairs);
}

void LinkCollector::count_pairs(Index added_count) {
  if (added_count == 0) return;
  const Index previous_count = pair_count_.fetch_add(added_count);
  if (previous_count + added_count <= max_pair_count_) return;
  throw InputError(NeighborErrorCode::kTooManyPairs,
                   tr("More than %1 pairs of polygons touch or overlap. If the layer contains stacked copies of "
                      "polygons, remove them.",
                      max_pair_count_));
}

}  // namespace indicarta::contiguity
