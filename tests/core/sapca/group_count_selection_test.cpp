#include "core/sapca/group_count_selection.h"

#include <gmock/gmock.h>

#include "core/sapca/sapca.h"
#include "tests/core/sapca/fixtures.h"

namespace indicarta::testing {
namespace {

struct RankingCase {
  std::string name;
  std::vector<double> heldout_shares;
  double fold_agreement;
  std::vector<int> expected_counts;
};

const std::vector<RankingCase> kRankingCases = {
    {"PeakAndDecline", {0.4, 0.5, 0.6, 0.7, 0.8, 0.78, 0.76}, 0.5, {5, 2, 3, 4}},
    {"Plateau", {0.4, 0.5, 0.6, 0.7, 0.8, 0.801, 0.802}, 0.95, {5, 2, 3, 4, 6, 7}},
    {"PlateauWithoutAgreement", {0.4, 0.5, 0.6, 0.7, 0.8, 0.801, 0.802}, 0.5, {2, 3, 4}},
    {"Elbow", {0.4, 0.5, 0.6, 0.61, 0.62, 0.63, 0.64}, 0.95, {7, 3, 2, 4, 5, 6}},
    {"SmoothRise", {0.4, 0.5, 0.55, 0.58, 0.6, 0.62, 0.64}, 0.5, {2, 3, 4}},
    {"NoGain", {0.4, 0.39, 0.38, 0.37, 0.36, 0.35, 0.34}, 0.95, {}}};

class RankGroupCounts : public ::testing::TestWithParam<RankingCase> {};

TEST_P(RankGroupCounts, FollowsDocumentedOrder) {
  const auto& [name, shares, fold_agreement, expected_counts] = GetParam();
  sapca::GroupCountScores scores{.standard_errors = Matrix::Constant(std::ssize(shares), std::ssize(shares), 0.005)};
  for (int k = 0; k < std::ssize(shares); ++k) {
    scores.candidates.push_back({.group_count = k + 1, .heldout_share = shares[k], .fold_agreement = fold_agreement});
  }
  EXPECT_EQ(sapca::rank_group_counts(scores), expected_counts);
}

INSTANTIATE_TEST_SUITE_P(, RankGroupCounts, ::testing::ValuesIn(kRankingCases),
                         [](const auto& info) { return info.param.name; });

TEST(GroupCountSelection, ResultEqualsRunWithSelectedCount) {
  const auto [z, graph, sites, true_regimes] = make_planted_problem({});
  const SapcaResult result = fit_sapca(z, graph, sites, {.effort = 0.1, .max_group_count = 5});
  const SapcaResult expected = fit_sapca(z, graph, sites, {.group_count = 3, .effort = 0.1});
  EXPECT_EQ(result.partition, expected.partition);
  EXPECT_EQ(result.validation->stability, expected.validation->stability);
}

TEST(GroupCountSelection, KrzanowskiLaiSelectsLargestIndex) {
  const auto [z, graph, sites, true_regimes] = make_planted_problem({});
  const SapcaResult result =
      fit_sapca(z, graph, sites, {.effort = 0.1, .max_group_count = 5, .criterion = GroupCriterion::kKrzanowskiLai});
  const auto& candidates = result.candidates;
  const auto scale_residual = [&](int group_count) {
    return std::pow(group_count, 2.0 / 8) * candidates[group_count - 1].residual_sum;
  };
  const double expected_index =
      std::abs((scale_residual(2) - scale_residual(3)) / (scale_residual(3) - scale_residual(4)));
  EXPECT_NEAR(candidates[2].krzanowski_lai_index, expected_index, 1e-9);
  const double selected_index = candidates[result.partition.group_count - 1].krzanowski_lai_index;
  for (int k = 1; k < 5; ++k) EXPECT_LE(candidates[k].krzanowski_lai_index, selected_index);
}

}  // namespace
}  // namespace indicarta::testing
