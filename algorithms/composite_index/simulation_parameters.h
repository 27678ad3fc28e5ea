#pragma once

#include <vector>

#include "algorithms/composite_index/index_outputs.h"
#include "algorithms/framework/parameters.h"
#include "core/composite_index/sensitivity.h"

namespace indicarta {

/// Declares the parameters of the simulations, and runs them.
class SimulationParameters {
 public:
  explicit SimulationParameters(Algorithm& owner);

  /// Warns of ineffective parameters. Throws InputError if OUTPUT_SENSITIVITY is requested without simulations.
  [[nodiscard]] UncertaintyOptions read_options(RunContext& context) const;
  /// Returns nothing if there are no simulations. It adds OUTPUT_SENSITIVITY to `result`, if that is requested.
  [[nodiscard]] std::optional<IndexSimulations> run_simulations(RunContext& context, const ScoredIndex& index,
                                                                const CompositeIndexFit& fit,
                                                                const UncertaintyOptions& options,
                                                                AlgorithmResult& result) const;

 private:
  NumberParameter<int> simulation_count_;
  EnumListParameter<UncertaintyFactor> factors_;
  NumberParameter<double> weight_noise_;
  BooleanParameter vary_scaling_;
  TableOutput sensitivity_output_;
};

}  // namespace indicarta
