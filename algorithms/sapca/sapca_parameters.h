#pragma once

#include "algorithms/framework/parameters.h"
#include "core/sapca/sapca_types.h"

namespace indicarta {

/// The parameters that set SapcaOptions, and the advice for each SapcaErrorCode in terms of them.
class SapcaParameters {
 public:
  explicit SapcaParameters(Algorithm& owner);
  [[nodiscard]] SapcaOptions read_options(const RunContext& context) const;
  /// Warns of each parameter that is set, but has no effect with the values of the others.
  void warn_of_unused_values(RunContext& context) const;

 private:
  AutoNumberParameter<int> group_count_;
  AutoNumberParameter<int> component_count_;
  AutoNumberParameter<double> spatial_weight_;
  AutoNumberParameter<int> min_group_size_;
  EnumParameter<SapcaMethod> method_;
  NumberParameter<double> effort_;
  NumberParameter<double> initial_temperature_;
  NumberParameter<double> cooling_factor_;
  BooleanParameter validate_;
  NumberParameter<int> max_group_count_;
  EnumParameter<GroupCriterion> criterion_;
  ErrorAdvice advice_;
};

}  // namespace indicarta
