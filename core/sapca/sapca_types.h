#pragma once

#include <optional>
#include <vector>

#include "core/base/matrix.h"
#include "core/base/partition.h"
#include "core/base/random.h"
#include "core/regime_index/subsample_fit.h"
#include "core/sapca/stationarity/stationarity_test.h"
#include "core/sapca/validation/share_error.h"

/// The options, results and error codes of SA-PCA. The symbols are those of docs/sapca-method.md.
namespace indicarta {

enum class SapcaMethod {
  /// A genetic algorithm whose local search moves are minimum cuts.
  kGraphCut,
  /// The simulated annealing of the SA-PCA paper's Appendix 1.
  kAnnealing,
};

/// The criterion that selects the number of groups.
enum class GroupCriterion {
  /// Selects a count whose regimes are stable and beat one global PCA on held-out units, or 1 if there is none.
  kHeldOut,
  /// The index of Krzanowski and Lai (1988), as in the SA-PCA paper. It cannot select 1.
  kKrzanowskiLai,
};

/// The conclusion of SA-PCA about the returned partition.
enum class SapcaVerdict {
  /// The test does not reject that the loadings are the same everywhere.
  kStationary,
  /// The test rejects at kMaxRegimePValue, and the partition passes validation.
  kRegimes,
  /// The test rejects, but the conditions of kRegimes do not hold.
  kGradual,
  /// The test or the validation was impossible, or was not requested.
  kUntestable,
};

/// Returns the lowest RegimeValidation::stability of `group_count` regimes. Both values are empirical.
///
/// On real layers, two groups above 0.75 keep an adjusted Rand index of about 0.8 or more if 5% of the rows are
/// deleted. More groups have more rival optima than the subsamples' short searches visit, so their stability errs high:
/// up to 0.87 it can belong to a map that such a deletion replaces.
[[nodiscard]] constexpr double get_min_stability(int group_count) { return group_count <= 2 ? 0.75 : 0.88; }

/// The largest p-value of the test of the loadings that supports regimes. It is stricter than the test's own level,
/// because that p-value errs low under strong spatial dependence, where local means also make a map stable.
inline constexpr double kMaxRegimePValue = 0.001;

/// Returns the smallest valid group size. A mean and `component_count` components fit any smaller group exactly.
[[nodiscard]] constexpr int get_group_size_limit(int component_count) { return component_count + 2; }

/// An optional member that is empty is selected from the data.
struct SapcaOptions {
  /// The upper limit of `group_count` and `max_group_count`. It bounds the run time, which grows with both.
  static constexpr int kGroupCountLimit = 100;
  /// The upper limit of `effort`, to which the run time is proportional.
  static constexpr double kEffortLimit = 1000;

  std::optional<int> group_count;
  std::optional<int> component_count;
  /// The weight w = 1 - β of the spatial term, in [0, 1).
  std::optional<double> spatial_weight;
  /// The minimum number of units in a group. It must be at least `component_count` + 2.
  std::optional<int> min_group_size;
  /// The method of the final search. Automatic selection and validation always use graph cuts.
  SapcaMethod method = SapcaMethod::kGraphCut;
  /// A multiplier for the length of the graph-cut search.
  double effort = 1;
  /// The temperature of the first sweep of simulated annealing.
  double initial_temperature = 0.05;
  /// The factor by which each sweep multiplies the temperature.
  double cooling_factor = 0.95;
  /// Whether to test the loadings and to validate the regimes. GroupCriterion::kHeldOut always does both.
  bool validate = true;
  /// The largest candidate for an automatic `group_count`.
  int max_group_count = 8;
  GroupCriterion criterion = GroupCriterion::kHeldOut;
  /// It affects only the final search, and never the verdict or the counts that GroupCriterion::kHeldOut selects.
  Seed seed = 1;
  /// The ascending indices of the units with an imputed value. The test of the loadings excludes them, since imputation
  /// changes the covariance wherever values are missing.
  std::vector<int> imputed_units;
};

/// Describes how well the regimes predict held-out units, and whether they survive a change of the data.
struct RegimeValidation {
  /// The proportion of the held-out units' sum of squares that their regime's mean and components explain.
  double heldout_share = 0;
  /// The same proportion for one global PCA.
  double global_heldout_share = 0;
  /// The standard error of the difference of the two.
  double lead_standard_error = 0;
  /// The units were divided into `fold_count` folds, in `split_count` different random ways.
  int fold_count = 0;
  int split_count = 0;
  /// The mean adjusted Rand index of the partition and those of `subsample_fits`. It is kMissing for one group.
  double stability = kMissing;
  /// The result of get_min_stability() for the partition.
  double min_stability = 1;
  /// The small groups that the searches of the folds do not find again. `stability` hardly depends on small groups.
  std::vector<int> unconfirmed_groups;
  /// For each unit, the probability that its label is correct.
  Vector label_probabilities;
  std::vector<SubsampleFit> subsample_fits;

  /// Returns whether `heldout_share` exceeds `global_heldout_share` by more than chance explains.
  [[nodiscard]] bool beats_global_pca() const {
    return is_significant_lead(heldout_share - global_heldout_share, lead_standard_error);
  }
  [[nodiscard]] bool is_stable() const { return stability >= min_stability; }
  [[nodiscard]] bool passes() const { return is_stable() && beats_global_pca() && unconfirmed_groups.empty(); }
};

/// The scores of one candidate for the number of groups. Those that the criterion did not compute are kMissing.
struct GroupCandidate {
  int group_count = 0;
  /// See RegimeValidation::heldout_share.
  double heldout_share = kMissing;
  /// The mean adjusted Rand index of a quick search of all units and those of the folds. It is a cheap estimate of
  /// `stability` that errs low, since quick searches end in different local optima.
  double fold_agreement = kMissing;
  /// See RegimeValidation::stability. It is computed only for the candidates that got a full search.
  double stability = kMissing;
  /// The residual sum of squares after a quick search of all units.
  double residual_sum = kMissing;
  /// It is kMissing for one group.
  double krzanowski_lai_index = kMissing;
};

struct SapcaResult {
  /// The groups are numbered in descending order of size.
  Partition partition;
  int component_count = 0;
  double spatial_weight = 0;
  /// λ = 2w / (1 - w), the cost of one pair of neighbors in different groups, on the scale of a sum of squares. Unlike
  /// `spatial_weight`, it keeps its precision if unstandardized data put w close to 1.
  double boundary_cost = 0;
  int min_group_size = 0;
  /// U = (1 - w) I - w V.
  double energy = 0;
  /// I, the residual sum of squares of the groups' own means and components.
  double residual_sum = 0;
  /// V, the number of ordered pairs of neighbors that have the same label.
  Index agreement_count = 0;
  SapcaVerdict verdict = SapcaVerdict::kUntestable;
  /// It is empty if validation was not requested.
  std::optional<StationarityTest> test;
  /// It is empty if validation was not requested, or if there are too few units to hold out a fold.
  std::optional<RegimeValidation> validation;
  /// Whether most units are nearly replicated by a neighbor, so that held-out values leak into the training data. Then
  /// the verdict is kUntestable, and GroupCriterion::kHeldOut selects one group. It is examined only after a search.
  bool has_replicated_units = false;
  /// The candidates with 1, 2, … groups. It is empty if SapcaOptions::group_count was given, or no search was needed.
  std::vector<GroupCandidate> candidates;
};

/// The codes of the InputErrors that SA-PCA throws. Each kInvalid code stands for one member of SapcaOptions.
enum class SapcaErrorCode {
  kInvalidGroupCount,
  kInvalidComponentCount,
  kInvalidSpatialWeight,
  kInvalidMinGroupSize,
  kInvalidEffort,
  kInvalidInitialTemperature,
  kInvalidCoolingFactor,
  kInvalidMaxGroupCount,
  kTooFewVariables,
  kConstantVariables,
  /// The units cannot fill the groups to their minimum size.
  kTooFewUnits,
  /// GroupCriterion::kKrzanowskiLai has fewer than three group counts to compare.
  kTooFewCandidates,
  kInsufficientMemory,
};

}  // namespace indicarta
