#include "core/sapca/validation/heldout_fit.h"

#include <gmock/gmock.h>

#include "core/sapca/sapca.h"
#include "core/sapca/validation/fold_splits.h"
#include "tests/core/sapca/fixtures.h"

namespace indicarta::testing {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;

Partition make_single_group(Index unit_count) { return {.labels = std::vector<int>(unit_count), .group_count = 1}; }

TEST(FoldSplits, FoldsHaveEqualSizes) {
  const auto splits = make_fold_splits(600);
  ASSERT_EQ(splits.size(), 3);
  for (const Partition& split : splits) EXPECT_THAT(split.count_group_sizes(), Each(120));
}

TEST(FoldSplits, CandidatesOfLargeInputAreScoredOnFirstFolds) {
  const auto [z, graph, sites, true_regimes] = make_planted_problem({.column_count = 200, .row_count = 180});
  ASSERT_EQ(count_scored_folds(z.rows()), 3);
  const SapcaResult fit =
      fit_sapca(z, graph, sites, {.component_count = 2, .effort = 0.001, .validate = false, .max_group_count = 4});
  EXPECT_EQ(fit.partition.group_count, 3);
  const Partition split = make_fold_splits(z.rows()).front();
  RowVector residual_sums = RowVector::Zero(3);
  for (int fold = 0; fold < 3; ++fold) {
    residual_sums += compute_heldout_residuals(z, make_single_group(z.rows()), split, fold, 2).colwise().sum();
  }
  EXPECT_NEAR(fit.candidates[0].heldout_share, 1 - residual_sums(2) / residual_sums(0), 1e-4);
}

class HeldOutFit : public ::testing::Test {
 protected:
  static constexpr Seed kSeed = 4;

  [[nodiscard]] Partition find_regimes(const RowMatrix& z, const Partition& split, int fold) const {
    return find_heldout_regimes(z, problem_.graph, fit_, split, fold);
  }

  RegimeProblem problem_ = make_planted_problem({});
  SapcaResult fit_ = fit_sapca(problem_.z, problem_.graph, problem_.sites,
                               {.group_count = 3, .component_count = 2, .effort = 0.05, .seed = kSeed});
  std::vector<Partition> splits_ = make_fold_splits(problem_.z.rows());
};

TEST_F(HeldOutFit, ReproducesSharesOfValidation) {
  const RowMatrix& z = problem_.z;
  ASSERT_EQ(splits_.size(), fit_.validation->split_count);
  double residual_sum = 0;
  double global_residual_sum = 0;
  for (const Partition& split : splits_) {
    for (int fold = 0; fold < split.group_count; ++fold) {
      residual_sum += compute_heldout_residuals(z, find_regimes(z, split, fold), split, fold, 3).col(2).sum();
      global_residual_sum += compute_heldout_residuals(z, make_single_group(z.rows()), split, fold, 2).col(2).sum();
    }
  }
  const double total_sum = z.squaredNorm() * static_cast<double>(splits_.size());
  EXPECT_NEAR(fit_.validation->heldout_share, 1 - residual_sum / total_sum, 1e-10);
  EXPECT_NEAR(fit_.validation->global_heldout_share, 1 - global_residual_sum / total_sum, 1e-10);
}

TEST_F(HeldOutFit, RegimesAreIndependentOfHeldOutValues) {
  for (const Partition& split : splits_) {
    for (int fold = 0; fold < split.group_count; ++fold) {
      RowMatrix modified = problem_.z;
      modified(split.list_group_members()[fold], Eigen::indexing::all).setConstant(1000);
      EXPECT_EQ(find_regimes(modified, split, fold), find_regimes(problem_.z, split, fold));
    }
  }
}

constexpr int kNone = Partition::kNone;

TEST(PropagateLabels, GivesTiesAndIslandsToLargerGroup) {
  const std::vector<std::pair<int, int>> path = {{0, 1}, {1, 2}, {2, 3}, {3, 4}, {4, 5}};
  const Partition partial{.labels = {0, kNone, kNone, kNone, 1, 1, kNone}, .group_count = 2};
  EXPECT_THAT(propagate_labels(build_symmetric_graph(7, path), partial).labels, ElementsAre(0, 0, 1, 1, 1, 1, 1));
}

TEST(PropagateLabels, IgnoresVotesFromSameDepth) {
  // Unit 2 is labeled before unit 3. Its vote would cause a tie, which the larger group 0 would win.
  const std::vector<std::pair<int, int>> path = {{0, 1}, {1, 2}, {2, 3}, {3, 4}};
  const Partition partial{.labels = {0, 0, kNone, kNone, 1}, .group_count = 2};
  EXPECT_THAT(propagate_labels(build_symmetric_graph(5, path), partial).labels, ElementsAre(0, 0, 0, 1, 1));
}

}  // namespace
}  // namespace indicarta::testing
