#include "core/composite_index/diagnostics.h"

#include <cmath>

#include "core/base/partition.h"
#include "tests/core/composite_index/fixtures.h"

namespace indicarta::testing {
namespace {

/// Returns the correlation matrix of three variables whose correlations are all 0.5.
Matrix make_equal_correlations() { return Matrix::Constant(3, 3, 0.5) + 0.5 * Matrix::Identity(3, 3); }

TEST(CronbachAlpha, MatchesClosedForm) { EXPECT_NEAR(compute_cronbach_alpha(make_equal_correlations()), 0.75, 1e-14); }

TEST(CronbachAlpha, IsMissingIfSumIsConstant) {
  EXPECT_TRUE(std::isnan(compute_cronbach_alpha(Matrix{{1, -1}, {-1, 1}})));
}

TEST(Kmo, MatchesClosedForm) {
  // If all correlations of three variables are r, their partial correlations are r / (1 + r).
  EXPECT_NEAR(compute_kmo(make_equal_correlations()), 0.25 / (0.25 + 1 / 9.0), 1e-14);
}

TEST(Kmo, IsMissingForCollinearVariables) { EXPECT_TRUE(std::isnan(compute_kmo(Matrix::Ones(2, 2)))); }

TEST(Kmo, IsMissingForUncorrelatedVariables) { EXPECT_TRUE(std::isnan(compute_kmo(Matrix::Identity(2, 2)))); }

IndexScores fit_without_variable(const RowMatrix& values, UniformIndex index, int omitted_variable) {
  if (omitted_variable == index.inverted_indicator) index.inverted_indicator = IndexNode::kNone;
  if (omitted_variable < index.inverted_indicator) --index.inverted_indicator;
  if (!index.domains.empty()) index.domains.erase(index.domains.begin() + omitted_variable);
  std::vector<int> columns = make_index_range(values.cols());
  std::erase(columns, omitted_variable);
  return fit_composite_index(RowMatrix(values(Eigen::indexing::all, columns)), {}, make_index_options(4, index)).scores;
}

TEST(OmissionEffects, MatchRefittingWithoutVariable) {
  constexpr Index kUnitCount = 60;
  const RowMatrix values = make_correlated_values(kUnitCount, 5, 6);
  for (UniformIndex index : make_uniform_indices()) {
    index.weighting = IndexWeighting::kEqual;
    const CompositeIndexFit fit = fit_composite_index(values, {}, make_index_options(5, index));
    const std::vector<OmissionEffect> effects = compute_omission_effects(fit.model, fit.scores, {});
    for (int j = 0; j < 5; ++j) {
      const IndexScores refitted = fit_without_variable(values, index, j);
      Vector rank_shifts(kUnitCount);
      Vector is_reclassified(kUnitCount);
      for (Index i = 0; i < kUnitCount; ++i) {
        rank_shifts(i) = std::abs(refitted.ranking.get_ranks()[i] - fit.scores.ranking.get_ranks()[i]);
        is_reclassified(i) = refitted.classes[i] != fit.scores.classes[i] ? 1 : 0;
      }
      EXPECT_DOUBLE_EQ(effects[j].mean_rank_shift, rank_shifts.mean());
      EXPECT_EQ(effects[j].max_rank_shift, rank_shifts.maxCoeff());
      EXPECT_DOUBLE_EQ(effects[j].reclassified_share, is_reclassified.mean());
    }
  }
}

TEST(AmpiReversals, MatchFiniteDifferences) {
  RowMatrix values = make_normal_matrix(200, 20, 7);
  values(0, 0) = 900;
  values(1, 1) = 900;
  values(2, 2) = -900;
  for (const bool high_is_bad : {false, true}) {
    const CompositeIndexOptions options = make_index_options(
        values.cols(),
        {.weighting = IndexWeighting::kEqual, .aggregation = IndexAggregation::kAmpi, .high_is_bad = high_is_bad});
    const CompositeIndexFit fit = fit_composite_index(values, {}, options);
    Eigen::ArrayX<bool> is_reversed = Eigen::ArrayX<bool>::Zero(values.rows());
    for (Index j = 0; j < values.cols(); ++j) {
      RowMatrix increased_values = values;
      increased_values.col(j).array() += 1e-4;
      const Vector index = apply_composite_index(increased_values, {}, fit.model).index;
      is_reversed = is_reversed || index.array() < fit.scores.index.array();
    }
    EXPECT_GT(is_reversed.count(), 0);
    EXPECT_EQ(count_ampi_reversals(fit.model, fit.scores), is_reversed.count());
  }
}

}  // namespace
}  // namespace indicarta::testing
