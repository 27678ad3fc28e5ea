#include "core/composite_index/scenario_sampler.h"

#include <algorithm>
#include <utility>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/composite_index/error_code.h"

namespace indicarta {
namespace {

using enum UncertaintyFactor;

std::vector<int> list_weighted_indicators(const IndexTree& tree) {
  const Vector weights = tree.compute_overall_weights();
  std::vector<int> indicators = make_index_range(tree.indicator_count);
  std::erase_if(indicators, [&](int j) { return weights(j) == 0; });
  return indicators;
}

}  // namespace

ScenarioSampler::ScenarioSampler(const Eigen::Ref<const RowMatrix>& values, const IndexUnits& units,
                                 const CompositeIndexFit& fit, const UncertaintyOptions& options,
                                 const Execution& execution)
    : units_(units), fit_(fit), options_(options), weighted_indicators_(list_weighted_indicators(fit.model)) {
  const CompositeIndexModel& model = fit.model;
  if (is_varied(kScaling)) alternative_scalings_ = list_alternative_scalings(model);
  if (options.weight_noise == 0) std::erase(options_.factors, kWeights);
  if (alternative_scalings_.empty()) std::erase(options_.factors, kScaling);
  if (std::ranges::max(fit.scores.imputed_counts) == 0) std::erase(options_.factors, kImputation);
  if (is_varied(kAggregation) && !has_alternative_aggregation(model, fit.scores))
    std::erase(options_.factors, kAggregation);
  if (weighted_indicators_.size() < 2) std::erase(options_.factors, kIndicators);

  if (is_varied(kImputation)) imputation_errors_.emplace(values, units, model, execution);
  evaluator_.emplace(model, fit.scores, units, imputation_errors_ ? &*imputation_errors_ : nullptr);
  const Index variant_count = (1 + std::ssize(alternative_scalings_)) * (is_varied(kAggregation) ? 2 : 1);
  // A variant has its terms and, for percentiles, its base values.
  const auto variant_bytes = static_cast<double>(sizeof(double) * (variant_count + 1) * fit.scores.values.size());
  require_memory(variant_bytes + evaluator_->estimate_batch_bytes(), tr("Simulating ranks"),
                 CompositeIndexErrorCode::kSimulationTooLarge);
  for (const bool swap_aggregations : {false, true}) {
    if (swap_aggregations && !is_varied(kAggregation)) break;
    variants_.push_back(make_variant(model, fit.scores, units, std::nullopt, swap_aggregations, execution));
    for (const IndexScaling scaling : alternative_scalings_) {
      variants_.push_back(make_variant(model, fit.scores, units, scaling, swap_aggregations, execution));
    }
  }
}

bool ScenarioSampler::is_varied(UncertaintyFactor factor) const {
  return std::ranges::contains(options_.factors, factor);
}

Scenario ScenarioSampler::make_scenario(const Streams& streams) const {
  const auto get_stream = [&](UncertaintyFactor factor) { return streams[std::to_underlying(factor)]; };
  const auto derive_factor_seed = [&](UncertaintyFactor factor) {
    return derive_seed(derive_seed(options_.seed, get_stream(factor)), std::to_underlying(factor));
  };
  const std::size_t scaling_count = 1 + alternative_scalings_.size();
  const std::size_t aggregation_index = is_varied(kAggregation) ? get_stream(kAggregation) / scaling_count % 2 : 0;
  Scenario scenario{.variant = &variants_[aggregation_index * scaling_count + get_stream(kScaling) % scaling_count],
                    .weight_factors = Vector::Ones(fit_.model.get_node_count())};
  if (is_varied(kWeights)) {
    Random random(options_.seed, get_stream(kWeights));
    for (double& factor : scenario.weight_factors) factor = 1 + options_.weight_noise * (1 - 2 * random.next_uniform());
  }
  if (is_varied(kIndicators)) {
    scenario.weight_factors(weighted_indicators_[derive_factor_seed(kIndicators) % weighted_indicators_.size()]) = 0;
  }
  if (is_varied(kImputation)) scenario.imputation_seed = derive_factor_seed(kImputation);
  return scenario;
}

void ScenarioSampler::compute_indices(std::span<const Streams> draws, std::span<Vector> indices,
                                      const Execution& execution) const {
  std::vector<Scenario> scenarios;
  for (const Streams& streams : draws) scenarios.push_back(make_scenario(streams));
  evaluator_->compute_indices(scenarios, indices, execution);
}

}  // namespace indicarta
