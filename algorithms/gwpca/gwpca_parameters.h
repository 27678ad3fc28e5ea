#pragma once

#include "algorithms/common/variable_parameters.h"
#include "core/gwpca/gwpca_types.h"

namespace indicarta {

/// The parameters that gwpca and gwpcagrid share: those of VariableParameters, and then KERNEL, ADAPTIVE, BANDWIDTH,
/// COMPONENTS, MATRIX and ROBUST. It also declares the advice for each GwpcaErrorCode.
class GwpcaParameters {
 public:
  explicit GwpcaParameters(Algorithm& owner);

  /// Reads the variables, the sites, and whatever else `read_options` requests.
  [[nodiscard]] ScaledDataset read_dataset(RunContext& context, ReadOptions read_options = {}) const;
  [[nodiscard]] GwpcaOptions read_options(const RunContext& context) const;

  /// Logs how the values of `setup` were selected, and sets the outputs BANDWIDTH and COMPONENTS.
  void record_setup(RunContext& context, const ScaledDataset& dataset, const GwpcaSetup& setup) const;
  /// Returns a result that holds only the summary and the citation.
  [[nodiscard]] AlgorithmResult make_summary_result(const RunContext& context, const ScaledDataset& dataset,
                                                    const GwpcaSetup& setup, const LocalFits& fits) const;

 private:
  VariableParameters variables_;
  EnumParameter<Kernel> kernel_;
  BooleanParameter adaptive_;
  AutoNumberParameter<double> bandwidth_;
  AutoNumberParameter<int> component_count_;
  EnumParameter<bool> uses_correlation_;
  BooleanParameter robust_;
  ErrorAdvice advice_;
};

}  // namespace indicarta
