#pragma once

#include <optional>

#include "core/sapca/parameter_selector.h"
#include "core/sapca/search/elite_pool.h"

namespace indicarta::sapca {

/// The regimes for one number of groups.
struct RegimeFit {
  EnergyParameters parameters;
  /// The groups are numbered in descending order of size.
  Partition partition;
  /// The best optima of the graph-cut search. It is empty after annealing.
  ElitePool pool;
  std::optional<RegimeValidation> validation;

  [[nodiscard]] bool passes_validation() const { return validation && validation->passes(); }
};

/// Finds and validates the regimes of one set of units for any number of groups.
class RegimeFitter {
 public:
  /// Keeps references to both arguments. Throws InputError as ParameterSelector does.
  RegimeFitter(const NodeSet& units, const SapcaOptions& options);

  [[nodiscard]] const NodeSet& get_units() const { return *units_; }
  [[nodiscard]] const SapcaOptions& get_options() const { return *options_; }
  [[nodiscard]] const ParameterSelector& get_selector() const { return selector_; }

  /// Returns the parameters for `group_count` groups, with each setting that the options omit selected from the data.
  [[nodiscard]] EnergyParameters select_parameters(int group_count, const Execution& execution) const;
  [[nodiscard]] RegimeFit find_regimes(const EnergyParameters& parameters, SapcaMethod method, Seed seed,
                                       const Execution& execution) const;
  /// Sets `fit.validation`, unless there are too few units to hold out a fold.
  void validate_regimes(RegimeFit& fit, const Execution& execution) const;

 private:
  const NodeSet* units_;
  const SapcaOptions* options_;
  ParameterSelector selector_;
};

}  // namespace indicarta::sapca
