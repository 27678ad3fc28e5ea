#include "core/base/execution.h"

#include <algorithm>
#include <atomic>

#include <gmock/gmock.h>

#include "core/base/errors.h"

namespace indicarta {
namespace {

TEST(Execution, RunsEachTaskOnceInNestedLoops) {
  for (const int thread_count : {1, 2, 7}) {
    const Execution execution(thread_count);
    std::vector<int> visit_counts(40 * 103);
    execution.parallel_for(40, [&](Index outer, int) {
      execution.parallel_for_blocks(103, 10, [&](Index begin, Index end, int) {
        for (Index i = begin; i < end; ++i) ++visit_counts[outer * 103 + i];
      });
    });
    EXPECT_THAT(visit_counts, ::testing::Each(1));
  }
}

TEST(Execution, AssignsDistinctWorkersToConcurrentTasks) {
  const Execution execution(5);
  std::vector<std::atomic<int>> active_task_counts(5);
  for (int repetition = 0; repetition < 200; ++repetition) {
    execution.parallel_for(50, [&](Index, int worker) {
      const int previous_count = active_task_counts.at(worker).fetch_add(1);
      EXPECT_EQ(previous_count, 0);
      --active_task_counts.at(worker);
    });
  }
}

TEST(Execution, RethrowsExceptionOfLowestTaskIndex) {
  const auto throw_from_task_ten = [](Index task, int) {
    if (task >= 10) throw InputError(std::to_string(task));
  };
  EXPECT_THAT([&] { Execution(4).parallel_for(1000, throw_from_task_ten); },
              ::testing::ThrowsMessage<InputError>(::testing::StrEq("10")));
}

TEST(Execution, StopsWhenCancelled) {
  std::atomic<int> completed_count = 0;
  const Execution execution(3, {.is_cancelled = [&] { return completed_count >= 20; }});
  EXPECT_THROW(execution.parallel_for(10000, [&](Index, int) { ++completed_count; }), Cancelled);
  EXPECT_LE(completed_count, 23);
}

TEST(Execution, ProgressIsMonotonicAndWithinItsRange) {
  std::vector<double> reported_fractions;
  const Execution execution(3, {.on_progress = [&](double fraction) { reported_fractions.push_back(fraction); }});
  const Execution third_quarter = execution.with_progress_range(0.5, 1).with_progress_range(0, 0.5);
  third_quarter.parallel_for(100, [&](Index, int) { execution.without_progress().report_progress(1); });
  execution.report_progress(0.1);
  EXPECT_TRUE(std::ranges::is_sorted(reported_fractions));
  EXPECT_GT(reported_fractions.front(), 0.5);
  EXPECT_NEAR(reported_fractions.back(), 0.75, 0.003);
}

}  // namespace
}  // namespace indicarta
