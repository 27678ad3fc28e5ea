#include "core/sapca/parameter_selector.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/sapca/search/quick_search.h"
#include "core/sapca/validation/fold_splits.h"
#include "core/stats/graded_eigen.h"

namespace indicarta::sapca {
namespace {

/// With the automatic spatial weight, a unit whose neighbors are all in other groups costs this many times the residual
/// variance of the global PCA. A smaller value lets noise fragment the regimes, and a larger one erases small regimes.
/// The value is empirical. It was tuned on 26 conditions with planted regimes, where it gave a mean adjusted Rand index
/// of 0.85 against 0.74 for the paper's w = 0.2, and it held on a second data generator.
constexpr double kBoundaryCostFactor = 10;

/// The floor of the residual sum of squares, as a fraction of the total. If the components fit the data exactly, it
/// keeps the boundary cost above the rounding error of the energy, so that the groups remain compact.
constexpr double kMinRelativeResidual = 1e-13;

constexpr int kGroupSizeDivisor = 100;

/// Limits each phase of select_component_count(), whose fixed-point iteration need not converge.
constexpr int kMaxComponentIterations = 4;

/// Applies Kaiser's rule to the eigenvalues of the groups' scatter matrices, pooled by rank, and then drops the
/// components that do not exceed the noise level.
int count_pooled_components(const Labeling& labeling) {
  const Index variable_count = labeling.get_nodes().get_variable_count();
  Vector eigenvalues = Vector::Zero(variable_count);
  for (const PcaResult& fit : labeling.get_fits()) {
    eigenvalues += fit.eigenvalues * static_cast<double>(fit.unit_count - 1);
  }
  // With many variables per unit, noise alone spreads the eigenvalues up to the Marchenko-Pastur edge.
  const double aspect_ratio =
      static_cast<double>(variable_count) * labeling.get_parameters().group_count / labeling.get_nodes().size();
  const double noise_edge = std::pow(1 + std::sqrt(aspect_ratio), 2);
  int component_count = count_kaiser_components(eigenvalues);
  while (component_count > 1 &&
         eigenvalues(component_count - 1) < noise_edge * eigenvalues.tail(variable_count - component_count).mean()) {
    --component_count;
  }
  return component_count;
}

}  // namespace

ParameterSelector::ParameterSelector(const NodeSet& units, const SapcaOptions& options)
    : units_(&units), options_(&options) {
  const int group_count = options.group_count.value_or(1);
  const int min_group_size = options.min_group_size.value_or(get_group_size_limit(options.component_count.value_or(1)));
  if (units.size() / min_group_size < group_count) {
    throw InputError(SapcaErrorCode::kTooFewUnits,
                     tr("%1 {1|regime|regimes} of at least %2 units {1|needs|need} %3 usable rows, but there are %4.",
                        group_count, min_group_size, Index{group_count} * min_group_size, units.size()));
  }
  global_fit_ = fit_pca(units.get_values());
  const bool has_variance = global_fit_.eigenvalues(0) > 0;
  if (!has_variance) throw InputError(SapcaErrorCode::kConstantVariables, tr("Every variable is constant."));
}

int ParameterSelector::get_max_feasible_group_count(int component_count) const {
  return units_->size() / options_->min_group_size.value_or(get_group_size_limit(component_count));
}

int ParameterSelector::select_component_count(int group_count, const Execution& execution) const {
  if (options_->component_count) return *options_->component_count;
  // This inverts get_group_size_limit().
  const int max_component_count = options_->min_group_size.value_or(units_->size() / group_count) - 2;
  if (group_count == 1) return std::min(count_kaiser_components(global_fit_.eigenvalues), max_component_count);

  const Coarsening coarsening =
      QuickSearch::make_coarsening(units_->get_graph(), units_->get_variable_count(), group_count);
  QuickSearch search(*units_, coarsening);
  std::map<int, int> cached_estimates;
  const auto estimate_count = [&](int assumed_count) {
    if (!cached_estimates.contains(assumed_count)) {
      const Labeling labeling =
          search.find_labeling(make_parameters(group_count, assumed_count), kValidationSeed, execution);
      cached_estimates[assumed_count] = count_pooled_components(labeling);
    }
    return std::min(cached_estimates[assumed_count], max_component_count);
  };
  // Start from below. With one component too many, a group can hold two regimes, and then appears to need it.
  int component_count = 1;
  for (int iteration = 0; iteration < kMaxComponentIterations; ++iteration) {
    component_count = estimate_count(component_count);
  }
  // For the same reason an overestimate is a fixed point, so test whether a smaller count is sufficient.
  for (int iteration = 0; iteration < kMaxComponentIterations && component_count > 1; ++iteration) {
    if (estimate_count(component_count - 1) >= component_count) break;
    --component_count;
  }
  return component_count;
}

EnergyParameters ParameterSelector::make_parameters(int group_count, int component_count) const {
  return {.group_count = group_count,
          .component_count = component_count,
          .boundary_cost = select_boundary_cost(component_count),
          .min_group_size = select_min_group_size(group_count, component_count)};
}

double ParameterSelector::select_boundary_cost(int component_count) const {
  if (options_->spatial_weight) return compute_boundary_cost(*options_->spatial_weight);
  const int unit_count = units_->size();
  const int residual_dimension = static_cast<int>(units_->get_variable_count()) - component_count;
  const Vector sums_of_squares = global_fit_.loadings.cwiseAbs2() * global_fit_.eigenvalues * (unit_count - 1);
  const double residual_sum = std::max(global_fit_.get_residual_sum(component_count),
                                       kMinRelativeResidual * compute_residual_scale(sums_of_squares, component_count));
  const double residual_variance = residual_sum / unit_count / residual_dimension;
  const auto& degrees = units_->get_graph().weighted_degrees;
  const double mean_degree = std::accumulate(degrees.begin(), degrees.end(), 0.0) / unit_count;
  return mean_degree > 0 ? kBoundaryCostFactor * residual_variance / mean_degree : 0;
}

int ParameterSelector::select_min_group_size(int group_count, int component_count) const {
  if (options_->min_group_size) return *options_->min_group_size;
  const int unit_count = units_->size();
  const auto recommended_size =
      static_cast<int>(compute_recommended_group_size(component_count, units_->get_variable_count()));
  const int preferred_size = std::max(recommended_size, (unit_count + kGroupSizeDivisor - 1) / kGroupSizeDivisor);
  // Capping it at half the mean group size leaves the search free to move units.
  const int half_mean_size = unit_count / (2 * group_count);
  return std::max(std::min(preferred_size, half_mean_size), get_group_size_limit(component_count));
}

}  // namespace indicarta::sapca
