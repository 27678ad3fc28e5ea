#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/base/execution.h"
#include "core/composite_index/imputation_errors.h"
#include "core/composite_index/variants.h"

namespace indicarta {

/// One way to compute the index.
struct Scenario {
  const IndexVariant* variant = nullptr;
  /// The factor of each node's weight. A factor of 0 omits the node. At least one indicator must keep its weight.
  Vector weight_factors;
  /// With it, the imputed values are drawn anew.
  std::optional<Seed> imputation_seed;
};

/// Recomputes a fitted index in other scenarios. The scaling of each aggregate is fitted again, since its values
/// change. All arguments of the constructor must outlive the evaluator.
class ScenarioEvaluator {
 public:
  /// `imputation_errors` may be null if no scenario draws values.
  ScenarioEvaluator(const IndexTree& tree, const IndexScores& scores, const IndexUnits& units,
                    const ImputationErrors* imputation_errors);

  /// Returns the number of scenarios to evaluate in one call. A larger batch reads the terms less often.
  [[nodiscard]] int get_batch_size() const;
  /// Returns the bytes that a batch takes.
  [[nodiscard]] double estimate_batch_bytes() const;

  /// Sets element s of `indices` to an increasing function of the index in scenario s.
  void compute_indices(std::span<const Scenario> scenarios, std::span<Vector> indices,
                       const Execution& execution) const;

 private:
  /// A subtree that is evaluated row by row. Its leaves are indicators, or the roots of earlier stages.
  struct Stage {
    std::vector<int> indicators;
    /// In ascending order, so the last is the root of the stage. The scores of the others equal their values.
    std::vector<int> aggregates;
  };
  struct State;

  /// Writes the values of the root of `stage` for the rows [`begin`, `end`). `block` is scratch space.
  void aggregate_rows(const Stage& stage, const Scenario& scenario, State& state, Index begin, Index end,
                      Matrix& block) const;
  /// Converts the values of the root of `stage` to its terms.
  void scale_stage(const Stage& stage, const Scenario& scenario, State& state) const;

  const IndexScores* scores_;
  const IndexUnits* units_;
  const ImputationErrors* imputation_errors_;
  /// In ascending order of their roots.
  std::vector<Stage> stages_;
};

}  // namespace indicarta
