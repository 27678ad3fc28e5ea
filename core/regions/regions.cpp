#include "core/regions/regions.h"

#include <algorithm>
#include <cmath>

#include "core/base/errors.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/regions/bridge_orientation.h"
#include "core/regions/corner_contacts.h"
#include "core/regions/exact_search.h"
#include "core/regions/feasibility.h"
#include "core/regions/search.h"

namespace indicarta {
namespace {

/// The share of the progress that the search for feasible regions takes.
constexpr double kFeasibilityProgress = 0.2;

void validate_region_input(const RowMatrix& z, const Vector& bound_values, const RegionOptions& options) {
  if (options.region_count > z.rows()) {
    throw InputError(RegionErrorCode::kTooManyRegions,
                     tr("%1 regions cannot be made from %2 {2|feature|features}.", *options.region_count, z.rows()));
  }
  const auto is_invalid = [](double value) { return value < 0 || !std::isfinite(value); };
  if (const auto invalid = std::ranges::find_if(bound_values, is_invalid); invalid != bound_values.end()) {
    throw InputError(RegionErrorCode::kNegativeBoundValue,
                     tr("The values that count toward the bound must be finite and not negative; got %1.", *invalid));
  }
}

}  // namespace

RegionResult find_regions(const RowMatrix& z, const Graph& graph, const Sites& sites, const Vector& bound_values,
                          const RegionOptions& options, const Execution& execution) {
  using namespace regions;
  validate_region_input(z, bound_values, options);
  const double min_bound = bound_values.size() > 0 ? options.min_bound : 0;
  const FeasibilitySolver solver(graph, sites, bound_values, options, execution.without_progress());
  BridgedGraph problem = solver.bridge_parts(min_bound);

  Partition feasible_regions;
  int region_count = options.region_count.value_or(problem.max_region_count);
  const double search_start = min_bound > 0 ? kFeasibilityProgress : 0;
  if (min_bound > 0) {
    auto found = solver.find_feasible_regions(problem, execution.with_progress_range(0, search_start));
    if (!found) solver.throw_bound_error(min_bound, execution.with_progress_range(search_start, 1));
    feasible_regions = std::move(*found);
    region_count = options.region_count.value_or(feasible_regions.group_count);
  }

  NodeGraph& units = problem.units;
  discount_corner_contacts(units, sites, execution.without_progress());
  units.means = z.rowwise() - z.colwise().mean();
  const Objective objective =
      make_objective(units, region_count, options.compactness, problem.min_weight, execution.without_progress());
  const Partition partition =
      units.get_node_count() <= kMaxExactNodeCount
          ? find_optimal_regions(units, objective, region_count).value()
          : search_regions(units, objective, region_count, feasible_regions, options.effort,
                           derive_seed(options.seed, 1), execution.with_progress_range(search_start, 1));

  std::erase_if(problem.bridges,
                [&](const auto& bridge) { return partition.labels[bridge.first] != partition.labels[bridge.second]; });
  orient_bridges(problem.bridges, solver.get_parts(), units.weights);
  execution.report_progress(1);
  return {.partition = relabel_by_size(partition),
          .bridges = std::move(problem.bridges),
          .max_region_count = options.region_count ? 0 : problem.max_region_count};
}

Vector sum_by_region(const Vector& values, const Partition& partition) {
  Vector totals = Vector::Zero(partition.group_count);
  for (Index unit = 0; unit < values.size(); ++unit) totals(partition.labels[unit]) += values(unit);
  return totals;
}

}  // namespace indicarta
