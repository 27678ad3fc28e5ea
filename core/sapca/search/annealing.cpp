#include "core/sapca/search/annealing.h"

#include <cmath>

namespace indicarta::sapca {
namespace {

/// The number of units between two progress reports.
constexpr int kProgressInterval = 16;
/// The number of sweeps is not known in advance, so each one multiplies the remaining progress by this factor.
constexpr double kProgressDecay = 0.97;

/// Returns random labels that give the groups equal sizes.
std::vector<int> make_balanced_labels(int unit_count, int group_count, Random& random) {
  std::vector<int> labels(unit_count);
  for (int unit = 0; unit < unit_count; ++unit) labels[unit] = unit % group_count;
  random.shuffle(labels);
  return labels;
}

}  // namespace

std::vector<int> run_annealing(const NodeSet& units, const EnergyParameters& parameters, double initial_temperature,
                               double cooling_factor, Seed seed, const Execution& execution) {
  const int group_count = parameters.group_count;
  const Index variable_count = units.get_variable_count();
  Random random(seed);
  Labeling labeling(units, parameters, make_balanced_labels(units.size(), group_count, random));
  const double rounding_error = labeling.estimate_rounding_error();
  std::vector<double> residual_sums;
  for (const PcaResult& fit : labeling.get_fits()) {
    residual_sums.push_back(fit.get_residual_sum(parameters.component_count));
  }

  RowVector trial_moments;
  const auto compute_trial_residual = [&](int group, int unit, double sign) {
    trial_moments = labeling.get_moments(group);
    units.add_to_moments(unit, sign, trial_moments);
    const Vector eigenvalues = compute_scatter_eigenvalues(trial_moments, variable_count);
    return eigenvalues.tail(variable_count - parameters.component_count).sum();
  };
  // This is 1 - w, which converts a change of E to one of U.
  const double energy_scale = 2 / (2 + parameters.boundary_cost);
  Vector label_weights(group_count);
  double temperature = initial_temperature;
  bool has_changed = true;
  for (int sweep = 0; has_changed; ++sweep) {
    has_changed = false;
    for (int unit = 0; unit < units.size(); ++unit) {
      if (unit % kProgressInterval == 0) {
        execution.report_progress(1 - std::pow(kProgressDecay, sweep + static_cast<double>(unit) / units.size()));
      }
      const int source = labeling.get_labels()[unit];
      const int target = static_cast<int>((source + 1 + random.next_index(group_count - 1)) % group_count);
      if (labeling.get_size_surplus(source) <= 0) continue;
      units.get_graph().sum_weights_by_label(unit, labeling.get_labels(), label_weights);
      const double source_residual = compute_trial_residual(source, unit, -1);
      const double target_residual = compute_trial_residual(target, unit, 1);
      const double residual_change = source_residual - residual_sums[source] + target_residual - residual_sums[target];
      const double energy_change =
          residual_change + parameters.boundary_cost * (label_weights(source) - label_weights(target));
      // Moves that do not change the energy would be accepted at every temperature, and prevent termination.
      if (std::abs(energy_change) <= rounding_error) continue;
      if (energy_change > 0) {
        const double acceptance_probability = std::exp(-energy_scale * energy_change / temperature);
        if (random.next_uniform() >= acceptance_probability) continue;
      }
      labeling.move_node(unit, target);
      residual_sums[source] = source_residual;
      residual_sums[target] = target_residual;
      has_changed = true;
    }
    temperature *= cooling_factor;
  }
  return labeling.get_labels();
}

}  // namespace indicarta::sapca
