#pragma once

#include <optional>
#include <vector>

#include "core/base/random.h"
#include "core/stats/pca.h"

/// The options, results and error codes of geographically weighted PCA. gwpca.h describes the method.
namespace indicarta {

/// The weight of a unit as a function of u = distance / radius.
enum class Kernel {
  /// (1 - u²)² for u < 1.
  kBisquare,
  /// exp(-u² / 2).
  kGaussian,
  /// exp(-u).
  kExponential,
  /// (1 - u³)³ for u < 1.
  kTricube,
  /// 1 for u ≤ 1.
  kBoxcar,
};

/// How a window is weighted and decomposed, at any bandwidth.
struct WindowOptions {
  Kernel kernel = Kernel::kBisquare;
  /// Whether a bandwidth N is a neighbor count. The radius is then the distance to the N-th nearest unit, where a unit
  /// is its own first neighbor. Otherwise the bandwidth is the radius.
  bool is_adaptive = true;
  /// Whether each local covariance matrix is rescaled to a correlation matrix.
  bool uses_correlation = false;
};

struct GwpcaOptions {
  WindowOptions window;
  /// A neighbor count or a distance. The default is the bandwidth that minimizes the leave-one-out error.
  std::optional<double> bandwidth;
  /// In [1, m]. The default is Kaiser's rule on the global PCA.
  std::optional<int> component_count;
  /// Whether local outliers are excluded from all windows.
  bool is_robust = false;
  /// Whether `z` holds z-scores. If so, a robust fit standardizes again without the outliers, which distort the scales.
  bool is_standardized = true;
  /// The number of permutations in the stationarity test. Only fit_gwpca() runs the test.
  int simulation_count = 0;
  Seed seed = 1;
  /// Whether fit_gwpca() returns the loadings of all `component_count` components instead of the first two.
  bool keeps_all_loadings = false;
  /// The maximum number of units for an exact bandwidth search, which takes O(n²) time.
  Index max_exact_unit_count = 4000;
};

/// The cause of an InputError that a GWPCA function throws.
enum class GwpcaErrorCode {
  /// There are fewer than m + 3 units.
  kTooFewUnits,
  /// There are fewer than 4 (m + 1) units, and GwpcaOptions::is_robust is set.
  kTooFewUnitsForRobustFit,
  kInvalidComponentCount,
  kNonPositiveBandwidth,
  /// An adaptive bandwidth is not an integer, or exceeds the number of units.
  kInvalidNeighborCount,
  /// No window contains enough units. The message gives the minimum valid bandwidth.
  kBandwidthTooSmall,
  /// No bandwidth is valid, because all sites coincide.
  kAllSitesCoincide,
  /// No adaptive bandwidth is valid, because too many sites are coincident or equidistant.
  kTooManyTiedDistances,
  kResultsExceedMemory,
  kFarFieldExceedsMemory,
  kStationarityTestExceedsMemory,
};

/// The cross-validation curve: the sum of the leave-one-out errors at each bandwidth that the search evaluated.
struct BandwidthCurve {
  /// In ascending order. The first is the minimum bandwidth that is valid for every unit.
  std::vector<double> bandwidths;
  /// Entry (i, j) is the error at `bandwidths[i]` with j + 1 components.
  RowMatrix errors;
  /// Whether every neighbor count was evaluated.
  bool is_exhaustive = false;
  /// The number of units that were left out in turn.
  Index evaluated_unit_count = 0;
  /// Whether those units are a sample. If so, `errors` is scaled up to all units.
  bool is_sampled = false;
  /// The index of the selected bandwidth.
  Index selected_index = 0;
};

/// In an interpolated window, the absolute errors of the weights sum to less than this fraction of the total weight.
inline constexpr double kMaxInterpolationError = 1e-6;

/// The settings that a fit used, whether they were given or selected automatically.
struct GwpcaSetup {
  double bandwidth = 0;
  int component_count = 0;
  /// Empty if the bandwidth was given.
  BandwidthCurve curve;
  /// The number of components in cross-validation. It equals `component_count` unless that is m, for which the error is
  /// always zero; it is then the count of Kaiser's rule.
  int cv_component_count = 0;
  /// The indices of the units that a robust fit excluded, in ascending order.
  std::vector<int> outliers;
  /// The PCA of all units except the outliers. The signs of the local components are aligned to it.
  PcaResult global_pca;
  /// Whether the weights of distant units were interpolated, within kMaxInterpolationError.
  bool is_interpolated = false;
};

/// The local PCAs, with one row for each location (a unit or a cell).
///
/// A row is missing if its window contains too few units. The loadings and the winning variable of a component with
/// zero variance are missing too.
struct LocalFits {
  RowMatrix eigenvalues;
  /// The total local variance, which is the sum of all m eigenvalues.
  Vector variances;
  /// `loadings[j]` holds the loadings of component j, with one column for each variable.
  std::vector<RowMatrix> loadings;
  /// Column j holds the index of the variable with the largest absolute loading in `loadings[j]`. In a tie, the lowest
  /// index wins.
  RowMatrix winning_variables;
  /// The effective sample size (Σw)² / Σw² of each window.
  Vector effective_unit_counts;
  /// The scores, centered on the local mean. Empty for cells.
  RowMatrix scores;
  /// The leave-one-out errors: each unit's squared distance from the components of its window, fitted without it. Empty
  /// for cells.
  Vector cv_errors;

  /// Returns the share of the local variance in `component_count` components, from the 0-based `first_component` on.
  [[nodiscard]] Vector compute_share(Index first_component, Index component_count) const;
};

/// The result of the stationarity test, which permutes the units among the sites. The statistic is the standard
/// deviation of the first local eigenvalue.
struct StationarityResult {
  double observed_statistic = 0;
  std::vector<double> simulated_statistics;
  double p_value = 1;
  /// The number of units at which the observed statistic was evaluated.
  Index evaluated_unit_count = 0;
  /// The bandwidth of the observed statistic. With an automatic bandwidth, the observed data and each permutation
  /// select their own from a short grid, because fixing it at the observed optimum would bias the test toward
  /// rejection.
  double bandwidth = 0;
  /// Whether the test used coarse windows (see gwpca.h). Its significance level is exact in either case.
  bool is_coarse = false;
};

struct GwpcaResult {
  GwpcaSetup setup;
  /// It includes the loadings of at least two components.
  LocalFits fits;
  /// The sum of LocalFits::cv_errors, excluding the outliers.
  double cv_score = 0;
  /// The number of units without a fit, because their windows contain fewer than m + 1 other units.
  Index unfitted_count = 0;
  /// If `unfitted_count` is positive, the minimum bandwidth at which it would be zero. It is absent if there is no such
  /// bandwidth, which happens when too many sites are coincident or equidistant.
  std::optional<double> min_valid_bandwidth;
  /// Present if GwpcaOptions::simulation_count is positive.
  std::optional<StationarityResult> stationarity;
};

struct GwpcaHeldOutResult {
  GwpcaSetup setup;
  /// Entry (i, j) is the squared distance of the i-th held-out unit from the mean and the first j + 1 components of its
  /// window, on the scale of `z`. If the window contains too few units, the global PCA is used instead.
  RowMatrix residuals;
};

}  // namespace indicarta
