#pragma once

#include <optional>
#include <string>
#include <vector>

#include "algorithms/pca/pca_outputs.h"
#include "core/neighbors/graph.h"
#include "core/regime_index/intervals.h"
#include "core/sapca/sapca_types.h"

namespace indicarta {

/// A unit whose regime_p is below this is doubtful: it is drawn pale, and the summary counts it.
inline constexpr double kMinConfidentProbability = 0.8;

/// The inputs and the fits of one run of `sapca`, from which its outputs and its report are made.
struct SapcaRun {
  const ScaledDataset& dataset;
  const Graph& graph;
  const SapcaOptions& options;
  const SapcaResult& fit;
  const GlobalPca& global_pca;
  const GroupedPca& regime_pca;
  /// "Regime 1", "Regime 2", …
  std::vector<std::string> regime_names;

  [[nodiscard]] int get_regime_count() const { return fit.partition.group_count; }
  /// Returns nothing if the regimes were not validated.
  [[nodiscard]] std::optional<IntervalInputs> get_interval_inputs() const {
    if (!fit.validation) return std::nullopt;
    return IntervalInputs{.z = dataset.z,
                          .partition = regime_pca.partition,
                          .group_fits = regime_pca.fits,
                          .global_fit = global_pca.fit,
                          .component_count = fit.component_count,
                          .subsample_fits = fit.validation->subsample_fits};
  }
};

}  // namespace indicarta
