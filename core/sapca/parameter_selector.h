#pragma once

#include "core/base/execution.h"
#include "core/sapca/sapca_types.h"
#include "core/sapca/search/labeling.h"

namespace indicarta::sapca {

/// Turns SapcaOptions into EnergyParameters, and selects from the data each value that the options leave empty.
/// group_count_selection.h selects the number of groups.
class ParameterSelector {
 public:
  /// Keeps references to both arguments. `options` must have passed validate_sapca_options().
  /// Throws InputError if there are too few units for the groups, or if all variables are constant.
  ParameterSelector(const NodeSet& units, const SapcaOptions& options);

  /// Returns the largest number of groups that the units can fill to the minimum size.
  [[nodiscard]] int get_max_feasible_group_count(int component_count) const;
  /// Returns the given number of components, or else the number that Kaiser's rule finds within `group_count` groups.
  [[nodiscard]] int select_component_count(int group_count, const Execution& execution) const;
  /// Returns the parameters for these counts, with the given or the automatic boundary cost and minimum group size.
  [[nodiscard]] EnergyParameters make_parameters(int group_count, int component_count) const;

 private:
  [[nodiscard]] double select_boundary_cost(int component_count) const;
  [[nodiscard]] int select_min_group_size(int group_count, int component_count) const;

  const NodeSet* units_;
  const SapcaOptions* options_;
  PcaResult global_fit_;
};

}  // namespace indicarta::sapca
