#pragma once

#include "algorithms/common/neighbor_graph.h"
#include "algorithms/common/weights_file.h"
#include "algorithms/framework/parameters.h"

namespace indicarta {

/// Declares NEIGHBORS, NEAREST, DISTANCE, TOLERANCE, CONNECT_ISLANDS and WEIGHTS_FILE, and the remedies for each
/// NeighborErrorCode. `advanced` applies to the first two, and the others are always advanced.
///
/// It also declares UNIQUE_ID, unless `owner` has already. So it must follow a member that does, such as ModelOutput.
class NeighborParameters {
 public:
  explicit NeighborParameters(Algorithm& owner, bool advanced = true);

  /// Returns the options as a saved model stores them: see resolve_distance().
  [[nodiscard]] NeighborOptions read_model_options(const RunContext& context, const Dataset& dataset,
                                                   const PeriodUnits& period_units = {}) const;
  /// Calls DeclaredParameter::warn_if_set() for each parameter. Call it if the other parameters need no graph.
  void warn_if_set(RunContext& context, const std::string& reason) const;
  /// Calls build_neighbor_graph() with the values of the parameters.
  [[nodiscard]] Graph build_graph(RunContext& context, const Dataset& dataset,
                                  const PeriodUnits& period_units = {}) const;

 private:
  [[nodiscard]] NeighborOptions read_options(const RunContext& context) const;
  void warn_of_ineffective_values(RunContext& context, bool has_polygons) const;

  EnumParameter<NeighborRule> rule_;
  NumberParameter<int> neighbor_count_;
  AutoNumberParameter<double> distance_;
  AutoNumberParameter<double> tolerance_;
  BooleanParameter connect_islands_;
  WeightsFileParameter weights_file_;
  /// It is empty if another member of the owner has declared it.
  std::optional<FieldParameter> unique_id_;
  ErrorAdvice advice_;
};

}  // namespace indicarta
