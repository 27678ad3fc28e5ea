#include "core/composite_index/sensitivity.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "core/composite_index/classification.h"

namespace indicarta {
namespace {

/// Returns the draws of two independent samples A and B, and then for each factor those of A with its stream from B.
std::vector<ScenarioSampler::Streams> make_design(const UncertaintyOptions& options) {
  const Index sample_size = options.simulation_count;
  std::vector<ScenarioSampler::Streams> draws(2 * sample_size);
  Random random(options.seed);
  for (ScenarioSampler::Streams& streams : draws) std::ranges::generate(streams, [&] { return random.next_bits(); });
  for (const UncertaintyFactor factor : options.factors) {
    for (Index s = 0; s < sample_size; ++s) {
      ScenarioSampler::Streams streams = draws[s];
      streams[std::to_underlying(factor)] = draws[sample_size + s][std::to_underlying(factor)];
      draws.push_back(streams);
    }
  }
  return draws;
}

/// Returns the mean absolute difference between the fitted ranks and those of each draw.
Vector compute_mean_rank_shifts(const ScenarioSampler& sampler, std::span<const ScenarioSampler::Streams> draws,
                                const Execution& execution) {
  const std::vector<int>& fitted_ranks = sampler.get_fit().scores.ranks;
  const Execution step_execution = execution.without_progress();
  Vector shifts(draws.size());
  std::vector<Vector> indices(sampler.get_batch_size());
  std::vector<Ranking> worker_rankings(execution.get_thread_count());
  for (Index begin = 0; begin < shifts.size(); begin += std::ssize(indices)) {
    const Index batch_size = std::min(std::ssize(indices), shifts.size() - begin);
    sampler.compute_indices(draws.subspan(begin, batch_size), indices, step_execution);
    step_execution.parallel_for(batch_size, [&](Index s, int worker) {
      worker_rankings[worker].compute_ranks(indices[s]);
      shifts(begin + s) =
          compute_rank_shifts(rank_within_periods(indices[s], worker_rankings[worker], sampler.get_units()),
                              fitted_ranks)
              .mean;
    });
    execution.report_progress(static_cast<double>(begin + batch_size) / static_cast<double>(shifts.size()));
  }
  return shifts;
}

}  // namespace

std::vector<SobolIndices> estimate_sobol_indices(const ScenarioSampler& sampler, const Execution& execution) {
  const UncertaintyOptions& options = sampler.get_options();
  if (options.factors.empty()) return {};
  const Index sample_size = options.simulation_count;
  const Vector shifts = compute_mean_rank_shifts(sampler, make_design(options), execution);
  // Centering does not change the expected estimates, and lowers their variance.
  const Eigen::ArrayXd deviations = shifts.array() - shifts.head(2 * sample_size).mean();
  const bool is_constant = shifts.head(2 * sample_size).minCoeff() == shifts.head(2 * sample_size).maxCoeff();
  const double variance = is_constant ? kMissing : deviations.head(2 * sample_size).square().mean();
  const auto sample_a = deviations.head(sample_size);
  const auto sample_b = deviations.segment(sample_size, sample_size);
  std::vector<SobolIndices> indices;
  for (const UncertaintyFactor factor : options.factors) {
    const Eigen::ArrayXd effects = deviations.segment((2 + std::ssize(indices)) * sample_size, sample_size) - sample_a;
    indices.push_back({.factor = factor,
                       .first_order = (sample_b * effects).mean() / variance,
                       .total = effects.square().mean() / (2 * variance)});
  }
  return indices;
}

}  // namespace indicarta
