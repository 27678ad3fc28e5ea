#pragma once

#include <array>
#include <optional>
#include <vector>

#include "core/base/enum_names.h"
#include "core/composite_index/scenario_evaluator.h"

namespace indicarta {

/// A choice that the simulations may vary.
enum class UncertaintyFactor { kWeights, kScaling, kImputation, kAggregation, kIndicators };
inline constexpr int kUncertaintyFactorCount = 5;

[[nodiscard]] inline EnumNames<UncertaintyFactor> get_uncertainty_factor_names() {
  using enum UncertaintyFactor;
  return {{"weights", kWeights},
          {"scaling", kScaling},
          {"imputation", kImputation},
          {"aggregation", kAggregation},
          {"indicators", kIndicators}};
}

struct UncertaintyOptions {
  int simulation_count = 999;
  /// Each weight is multiplied by a factor that is uniform on 1 ± `weight_noise`. It must be in [0, 1].
  double weight_noise = 0.25;
  std::vector<UncertaintyFactor> factors = {UncertaintyFactor::kWeights, UncertaintyFactor::kScaling,
                                            UncertaintyFactor::kImputation};
  Seed seed = 1;
};

/// Draws and evaluates the scenarios of a Monte Carlo simulation of a fitted index.
class ScenarioSampler {
 public:
  /// For each factor, the number that determines its draw. Equal consecutive numbers cycle through the variants.
  using Streams = std::array<std::uint64_t, kUncertaintyFactorCount>;

  /// `values` and `units` are the arguments of the fit. `units` and `fit` must outlive the sampler. Throws InputError
  /// if too little memory is free.
  ScenarioSampler(const Eigen::Ref<const RowMatrix>& values, const IndexUnits& units, const CompositeIndexFit& fit,
                  const UncertaintyOptions& options, const Execution& execution);
  ScenarioSampler(const ScenarioSampler&) = delete;
  ScenarioSampler& operator=(const ScenarioSampler&) = delete;

  [[nodiscard]] const IndexUnits& get_units() const { return units_; }
  [[nodiscard]] const CompositeIndexFit& get_fit() const { return fit_; }
  /// Its factors are those that can change this index. Imputation is none if no value was imputed, for example.
  [[nodiscard]] const UncertaintyOptions& get_options() const { return options_; }
  /// Returns the scalings that replace those of the indicators in some scenarios.
  [[nodiscard]] const std::vector<IndexScaling>& get_alternative_scalings() const { return alternative_scalings_; }
  [[nodiscard]] int get_batch_size() const { return evaluator_->get_batch_size(); }

  /// Like ScenarioEvaluator::compute_indices(), for the scenario of each element of `draws`.
  void compute_indices(std::span<const Streams> draws, std::span<Vector> indices, const Execution& execution) const;

 private:
  [[nodiscard]] bool is_varied(UncertaintyFactor factor) const;
  [[nodiscard]] Scenario make_scenario(const Streams& streams) const;

  const IndexUnits& units_;
  const CompositeIndexFit& fit_;
  UncertaintyOptions options_;
  std::vector<IndexScaling> alternative_scalings_;
  /// The indicators that have a weight.
  std::vector<int> weighted_indicators_;
  /// One for each scaling with the given aggregations, followed by those with the swapped ones.
  std::vector<IndexVariant> variants_;
  std::optional<ImputationErrors> imputation_errors_;
  std::optional<ScenarioEvaluator> evaluator_;
};

}  // namespace indicarta
