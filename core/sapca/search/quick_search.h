#pragma once

#include <optional>

#include "core/base/execution.h"
#include "core/base/random.h"
#include "core/sapca/search/coarsening.h"
#include "core/sapca/search/labeling.h"

namespace indicarta::sapca {

/// Runs short searches on one set of units, for the many fits that cross-validation and automatic selection need.
/// Each search evolves a small population of blocks, and then runs one descent on the units.
class QuickSearch {
 public:
  /// Returns the coarsening for searches with up to `max_group_count` groups.
  [[nodiscard]] static Coarsening make_coarsening(const WeightedGraph& graph, Index variable_count,
                                                  int max_group_count);

  /// Keeps references to both arguments.
  QuickSearch(const NodeSet& units, const Coarsening& coarsening);
  QuickSearch(const QuickSearch&) = delete;
  QuickSearch& operator=(const QuickSearch&) = delete;

  /// Returns a labeling of the units. If the previous search had one more group, its result is used as a warm start.
  [[nodiscard]] Labeling find_labeling(const EnergyParameters& parameters, Seed seed, const Execution& execution);

 private:
  const NodeSet* units_;
  const Coarsening* coarsening_;
  NodeSet blocks_;
  /// The best labeling of `blocks_` in the latest search.
  std::optional<Labeling> block_labeling_;
};

}  // namespace indicarta::sapca
