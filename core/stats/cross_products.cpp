#include "core/stats/cross_products.h"

#include <algorithm>
#include <vector>

namespace indicarta {
namespace {

// These three fix the order of summation, and so the last bits of the result. A block is loaded and multiplied while it
// is in the cache. Each task has its own sum, so the task count bounds the memory.
constexpr Index kRowsPerBlock = 256;
constexpr Index kMinRowsPerTask = 32 * kRowsPerBlock;
constexpr Index kMaxTaskCount = 64;

}  // namespace

Matrix compute_cross_products(Index row_count, Index column_count, const RowBlockLoader& load_rows,
                              const Execution& execution) {
  const Index rows_per_task = std::max(kMinRowsPerTask, (row_count + kMaxTaskCount - 1) / kMaxTaskCount);
  const Index task_count = std::max<Index>(1, (row_count + rows_per_task - 1) / rows_per_task);
  std::vector<Matrix> task_sums(task_count, Matrix::Zero(column_count, column_count));
  execution.parallel_for_blocks(row_count, rows_per_task, [&](Index begin, Index end, int) {
    RowMatrix buffer(std::min(kRowsPerBlock, end - begin), column_count);
    for (Index first_row = begin; first_row < end; first_row += kRowsPerBlock) {
      auto block = buffer.topRows(std::min(kRowsPerBlock, end - first_row));
      load_rows(first_row, block);
      task_sums[begin / rows_per_task].selfadjointView<Eigen::Lower>().rankUpdate(block.transpose());
      execution.throw_if_cancelled();
    }
  });
  for (Index task = 1; task < task_count; ++task) task_sums.front() += task_sums[task];
  return task_sums.front().selfadjointView<Eigen::Lower>();
}

}  // namespace indicarta
