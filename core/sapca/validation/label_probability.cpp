#include "core/sapca/validation/label_probability.h"

#include <algorithm>

namespace indicarta::sapca {

Eigen::VectorXf compute_label_probabilities(std::span<const int> labels, const Labeling& labeling,
                                            const Execution& execution) {
  constexpr int kUnitsPerBlock = 4096;
  // These two floors prevent a division by zero and an underflow in exp().
  constexpr double kMinDivisor = 1e-300;
  constexpr double kMinLogOdds = -100;
  const NodeSet& nodes = labeling.get_nodes();
  const EnergyParameters& parameters = labeling.get_parameters();
  const auto training_count = std::ranges::count(nodes.get_unit_counts(), 1);
  const auto degrees_of_freedom = training_count * (nodes.get_variable_count() - parameters.component_count);
  const double residual_sum = std::max(labeling.get_residual_sum(), labeling.estimate_rounding_error());
  const double variance = residual_sum / static_cast<double>(degrees_of_freedom);

  Eigen::VectorXf probabilities(nodes.size());
  Vector label_weights(parameters.group_count);
  for (int begin = 0; begin < nodes.size(); begin += kUnitsPerBlock) {
    execution.throw_if_cancelled();
    const int end = std::min(begin + kUnitsPerBlock, nodes.size());
    Matrix energies =
        compute_subspace_distances(nodes.get_values(), begin, end, labeling.get_fits(), parameters.component_count);
    for (int unit = begin; unit < end; ++unit) {
      nodes.get_graph().sum_weights_by_label(unit, labeling.get_labels(), label_weights);
      auto unit_energies = energies.row(unit - begin);
      unit_energies -= parameters.boundary_cost * label_weights.transpose();
      unit_energies.array() -= unit_energies.minCoeff();
    }
    const Matrix odds = (-energies.array() / std::max(2 * variance, kMinDivisor)).max(kMinLogOdds).exp();
    const Vector odds_sums = odds.rowwise().sum();
    for (int unit = begin; unit < end; ++unit) {
      const double label_odds = odds(unit - begin, labels[unit]);
      probabilities(unit) = static_cast<float>(label_odds / odds_sums(unit - begin));
    }
  }
  return probabilities;
}

}  // namespace indicarta::sapca
