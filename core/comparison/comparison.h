#pragma once

#include <array>
#include <optional>
#include <utility>

#include "core/base/execution.h"
#include "core/base/random.h"
#include "core/geometry/sites.h"
#include "core/neighbors/graph.h"
#include "core/sapca/sapca_types.h"

namespace indicarta {

/// The methods are ordered from the simplest to the most flexible, which is the order of preference.
enum class ComparedMethod { kPca, kKMeansPca, kSapca, kGwpca };
inline constexpr std::array kComparedMethods = {ComparedMethod::kPca, ComparedMethod::kKMeansPca,
                                                ComparedMethod::kSapca, ComparedMethod::kGwpca};

/// One value for each ComparedMethod.
template <typename T>
struct MethodArray {
  std::array<T, kComparedMethods.size()> values;

  [[nodiscard]] T& operator[](ComparedMethod method) { return values[std::to_underlying(method)]; }
  [[nodiscard]] const T& operator[](ComparedMethod method) const { return values[std::to_underlying(method)]; }
};

/// An optional member that is empty is selected as fit_sapca() or fit_gwpca() selects it.
struct ComparisonOptions {
  /// The number of groups of both k-means and SA-PCA. If SA-PCA selects 1, both would equal global PCA, so a count of
  /// 2 or more is used instead.
  std::optional<int> group_count;
  std::optional<int> component_count;
  /// The number of neighbors in GWPCA's adaptive bisquare kernel.
  std::optional<int> bandwidth;
  std::optional<double> spatial_weight;
  Seed seed = 1;
};

/// The results of one method. Entry j of each vector of shares is for j + 1 components.
struct MethodScores {
  /// The proportion of the total sum of squares that the local means and components explain in sample.
  Vector explained_shares;
  /// The mean over the units of the proportion of their own group's or window's variance that the components explain.
  Vector within_shares;
  /// Like `explained_shares`, but for units whose values were not used in the fit.
  Vector heldout_shares;
  Vector heldout_standard_errors;
  /// Each unit's score on its first component.
  Vector first_scores;
  /// The regime index of the method's groups. GWPCA has none, and repeats `first_scores`.
  Vector index;
};

struct ComparisonResult {
  /// The verdict of fit_sapca() with the same options.
  SapcaVerdict verdict = SapcaVerdict::kUntestable;
  int group_count = 0;
  /// Whether SA-PCA's automatic selection gave one group. See ComparisonOptions::group_count.
  bool is_one_regime_selected = false;
  /// Whether neighbors replicate some or all of the variables. See SapcaResult::has_replicated_units.
  bool has_replicated_values = false;
  int component_count = 0;
  int bandwidth = 0;
  double spatial_weight = 0;
  MethodArray<MethodScores> scores;
  /// The method with the highest held-out share for `component_count` components.
  ComparedMethod highest_scoring_method = ComparedMethod::kPca;
  /// The first method whose share is within one standard error of the highest and, unless it is global PCA, is
  /// significantly above that of global PCA. Only methods that agree with `verdict` compete: global PCA alone if it is
  /// kStationary, all others if it is kRegimes, and all but SA-PCA if it is kGradual.
  ComparedMethod best_method = ComparedMethod::kPca;
};

enum class ComparisonErrorCode {
  /// ComparisonOptions::bandwidth exceeds the number of units.
  kBandwidthTooLarge,
  /// The units outside one fold cannot fill the groups.
  kTooFewTrainingUnits,
};

/// Scores each ComparedMethod in sample, and on the count_scored_folds() of make_fold_splits(). `z` must be centered.
///
/// A held-out unit gets its group from its neighbors, and its window from its site. An automatic bandwidth is selected
/// in each fold, and the other settings once. The result does not depend on the thread count. Throws Cancelled, or
/// InputError with a ComparisonErrorCode or with the error code of one of the methods.
[[nodiscard]] ComparisonResult compare_methods(const RowMatrix& z, const Graph& graph, const Sites& sites,
                                               const ComparisonOptions& options = {}, const Execution& execution = {});

}  // namespace indicarta
