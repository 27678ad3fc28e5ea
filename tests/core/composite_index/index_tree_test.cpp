#include "core/composite_index/index_tree.h"

#include "core/composite_index/contributions.h"
#include "core/composite_index/error_code.h"
#include "tests/core/composite_index/fixtures.h"

namespace indicarta::testing {
namespace {

using ::testing::HasSubstr;
using enum IndexScaling;

/// The indicators x and y form the domain d, and d and the indicator z form the index.
class SmallTree : public ::testing::Test {
 protected:
  enum Row { kX, kY, kZ, kDomain, kRoot };

  SmallTree() {
    for (int row = 0; row < std::ssize(rows_); ++row)
      rows_[row].node.description += " (row " + std::to_string(row + 1) + ")";
  }

  [[nodiscard]] CompositeIndexFit fit_index() const {
    return fit_composite_index(values_, {}, {.tree = build_index_tree(rows_, {.scaling = kMinMax})});
  }

  [[nodiscard]] std::string get_error_message() const {
    const std::optional<InputError> error = capture_input_error([&] { return fit_index(); });
    return error ? error->what() : "no error";
  }

  std::vector<IndexRow> rows_ = {make_row("x", kDomain), make_row("y", kDomain), make_row("z", kRoot),
                                 make_row("d", kRoot), make_row("index")};
  RowMatrix values_{{1, 9, 0}, {2, 4, 5}, {4, 7, 0}, {8, 6, 3}};
};

TEST_F(SmallTree, ThrowsOnCycle) {
  rows_[kDomain].node.parent = kDomain;
  EXPECT_THAT(get_error_message(), HasSubstr("d (row 4) is its own ancestor"));
}

TEST_F(SmallTree, ThrowsOnSecondRoot) {
  rows_[kDomain].node.parent = IndexNode::kNone;
  EXPECT_THAT(get_error_message(), HasSubstr("both d (row 4) and index (row 5)"));
}

TEST_F(SmallTree, ThrowsBeyondMaxDepth) {
  const auto add_root = [&] {
    rows_.back().node.parent = static_cast<int>(rows_.size());
    rows_.push_back(make_row("root"));
  };
  for (int level_count = 3; level_count < kMaxIndexDepth; ++level_count) add_root();
  EXPECT_EQ(get_error_message(), "no error");
  add_root();
  EXPECT_THAT(get_error_message(), HasSubstr("x (row 1) is at level 20"));
}

TEST_F(SmallTree, ThrowsOnTooManyAggregates) {
  for (int k = 1; k < kMaxAggregateCount; ++k) {
    rows_.push_back(make_row("domain", kRoot));
    rows_.push_back(make_row("indicator", static_cast<int>(rows_.size()) - 1));
  }
  EXPECT_THAT(get_error_message(), HasSubstr("has 201 aggregates"));
}

TEST_F(SmallTree, ThrowsOnMissingGoalpost) {
  rows_[kY].scaling = kGoalposts;
  rows_[kY].node.min_goalpost = 0;
  expect_input_error([&] { return fit_index(); }, CompositeIndexErrorCode::kMissingGoalposts, "y (row 2) is scaled");
}

TEST_F(SmallTree, ThrowsOnReversedGoalposts) {
  rows_[kY].node.min_goalpost = 2;
  rows_[kY].node.max_goalpost = 1;
  EXPECT_THAT(get_error_message(), HasSubstr("The min of y (row 2) must be below its max"));
}

TEST_F(SmallTree, ThrowsOnLogarithmOfGoalpost) {
  rows_[kY].node.min_goalpost = 0;
  rows_[kY].node.transform = IndexTransform::kLog;
  EXPECT_THAT(get_error_message(), HasSubstr("y (row 2) is transformed by a logarithm"));
}

TEST_F(SmallTree, ThrowsOnUnusedReference) {
  rows_[kY].node.reference = 1;
  EXPECT_THAT(get_error_message(), HasSubstr("y (row 2) has a reference"));
}

TEST_F(SmallTree, ThrowsOnZeroWeightsInWeightedDomain) {
  rows_[kX].node.weight = 0;
  rows_[kY].node.weight = 0;
  EXPECT_THAT(get_error_message(), HasSubstr("within d (row 4) sum to 0"));
}

TEST_F(SmallTree, ThrowsOnZeroDenominator) {
  rows_[kY].node.denominator_column = kZ;
  EXPECT_THAT(get_error_message(), HasSubstr("y (row 2) is 0 for row 1 and 1 more row."));
}

TEST_F(SmallTree, ThrowsOnLogarithmOfZero) {
  rows_[kZ].node.transform = IndexTransform::kLog;
  EXPECT_THAT(get_error_message(), HasSubstr("z (row 3) is undefined for row 1 and 1 more row,"));
}

TEST_F(SmallTree, ThrowsOnNegativeScoreInGeometricMean) {
  rows_[kDomain].node.inverted = true;
  rows_[kRoot].aggregation = IndexAggregation::kGeometric;
  EXPECT_THAT(get_error_message(), HasSubstr("The score of d (row 4) is negative"));
}

TEST_F(SmallTree, ThrowsOnScalingOfDomainThatCancels) {
  values_.col(kY) = 0.7 - 0.1 * values_.col(kX).array();
  rows_[kX].scaling = kZScore;
  rows_[kY].scaling = kZScore;
  rows_[kDomain].scaling = kZScore;
  EXPECT_THAT(get_error_message(), HasSubstr("d (row 4) is constant"));
}

TEST_F(SmallTree, ScalesLogarithmOfLargeAggregate) {
  rows_[kX].scaling = kNone;
  rows_[kY].scaling = kNone;
  rows_[kDomain].scaling = kZScore;
  rows_[kDomain].node.transform = IndexTransform::kLog;
  const Vector expected = fit_index().scores.index;
  values_ *= 1e13;
  EXPECT_LT(max_abs_difference(fit_index().scores.index, expected), 1e-11);
}

TEST_F(SmallTree, AppliesRanksOfNearlyTiedAggregateBitwise) {
  // Adjacent values of the domain are within the tie tolerance, and the others are not.
  values_.col(kX) = 1 + 0.7e-12 * Eigen::ArrayXd::LinSpaced(4, 0, 3);
  rows_[kX].scaling = kNone;
  rows_[kY].node.weight = 0;
  rows_[kDomain].scaling = kPercentile;
  const CompositeIndexFit fit = fit_index();
  EXPECT_EQ(apply_composite_index(values_, {}, fit.model).index, fit.scores.index);
}

TEST_F(SmallTree, ZeroGoalpostScoreGivesGeometricMeanOfZero) {
  rows_[kZ].scaling = kGoalposts;
  rows_[kZ].node.min_goalpost = 0;
  rows_[kZ].node.max_goalpost = 5;
  rows_[kRoot].aggregation = IndexAggregation::kGeometric;
  const IndexScores scores = fit_index().scores;
  EXPECT_EQ(scores.index(0), 0);
  EXPECT_THAT(scores.ranks, ::testing::ElementsAre(3, 2, 3, 1));
}

TEST_F(SmallTree, HasNoContributionsForMixedAggregations) {
  ASSERT_TRUE(find_contributions(fit_index().model));
  rows_[kDomain].aggregation = IndexAggregation::kGeometric;
  EXPECT_FALSE(find_contributions(fit_index().model));
  rows_[kRoot].aggregation = IndexAggregation::kGeometric;
  EXPECT_TRUE(find_contributions(fit_index().model));
  rows_[kDomain].aggregation = IndexAggregation::kMean;
  EXPECT_FALSE(find_contributions(fit_index().model));
}

TEST_F(SmallTree, HasContributionsOnlyForLinearlyScaledAggregates) {
  for (const IndexScaling scaling : {kZScore, kMinMax, kPercentile, kPercentRank, kExponentialRank}) {
    rows_[kDomain].scaling = scaling;
    EXPECT_EQ(find_contributions(fit_index().model).has_value(), scaling == kZScore || scaling == kMinMax);
  }
}

}  // namespace
}  // namespace indicarta::testing
