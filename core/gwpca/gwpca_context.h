#pragma once

#include <optional>
#include <span>
#include <string>

#include "core/gwpca/gwpca_types.h"
#include "core/gwpca/training_set.h"

namespace indicarta::gwpca {

/// Everything that precedes a fit: the outliers, the scaling, the number of components and the bandwidth.
struct GwpcaContext {
  GwpcaSetup setup;
  /// It excludes the outliers. Its far-field approximation is the one for `setup.bandwidth`.
  TrainingSet training_set;
  std::optional<ExcludedUnits> outliers;

  /// Returns find_min_bandwidth() for the training units and the outliers.
  [[nodiscard]] std::optional<double> find_min_valid_bandwidth(const Execution& execution) const;
};

/// Why windows contain too few units.
struct BandwidthDiagnosis {
  GwpcaErrorCode code;
  /// A sentence that gives the minimum valid bandwidth, or the reason that there is none.
  std::string message;
};

/// `min_valid_bandwidth` is the result of GwpcaContext::find_min_valid_bandwidth().
[[nodiscard]] BandwidthDiagnosis diagnose_bandwidth(const GwpcaContext& context,
                                                    std::optional<double> min_valid_bandwidth);

/// Prepares a fit on the given `units`. Throws InputError if the options or the sites allow none.
[[nodiscard]] GwpcaContext prepare_context(const RowMatrix& z, const Sites& sites, std::span<const int> units,
                                           const GwpcaOptions& options, const Execution& execution);

/// Prepares a robust stationarity test. The outliers are detected with the units randomly permuted among the sites, and
/// no bandwidth is selected.
///
/// Detecting them among the actual neighbors would trim each window to its own spread. On skewed data that looks like
/// spatial variation, so the test would reject too often.
[[nodiscard]] GwpcaContext prepare_permuted_context(const RowMatrix& z, const Sites& sites, const GwpcaOptions& options,
                                                    const Execution& execution);

/// Estimates the time of prepare_context() as a multiple of the time of the fit. It affects only progress reports.
[[nodiscard]] double estimate_preparation_cost(Index unit_count, const GwpcaOptions& options);

}  // namespace indicarta::gwpca
