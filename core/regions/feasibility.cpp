#include "core/regions/feasibility.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <format>
#include <functional>
#include <limits>
#include <stdexcept>

#include "core/base/disjoint_sets.h"
#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/neighbors/component_links.h"
#include "core/neighbors/graph_operations.h"
#include "core/regions/exact_search.h"
#include "core/regions/packing.h"

namespace indicarta::regions {
namespace {

/// A total that is below the bound by at most this share reaches it, which covers the rounding of a sum.
constexpr double kBoundTolerance = 1e-12;
/// The total of all weights is below 2 to this power, so no sum overflows.
constexpr int kWeightBitCount = 61;
/// Without a bound, a part with less than this share of the units of a mean region is bridged.
constexpr double kMinPartShare = 0.25;
/// The significant digits of a bound that an error message suggests.
constexpr int kBoundDigitCount = 6;
/// The bisection stops when the bounds that succeeded and failed differ by this share.
constexpr double kBisectionTolerance = 0.002;
/// The share of the remaining progress that one trial of the bisection takes.
constexpr double kTrialProgressShare = 0.15;

struct FixedPointBound {
  std::vector<Weight> weights;
  Weight min_weight = 0;
};

/// Converts `values` and `min_bound` to fixed point. A value above the bound counts as the bound.
FixedPointBound convert_to_fixed_point(const Vector& values, double min_bound) {
  const Vector shares = values.cwiseMin(min_bound) / min_bound;
  const double scale = std::ldexp(1.0, kWeightBitCount - 1 - std::ilogb(std::max(shares.sum(), 1.0)));
  FixedPointBound bound{.min_weight = std::llround(scale * (1 - kBoundTolerance))};
  bound.weights.reserve(shares.size());
  for (const double share : shares) bound.weights.push_back(std::llround(scale * share));
  return bound;
}

/// Rounds the positive `bound` down to kBoundDigitCount digits, or to an integer if that keeps more.
double round_bound_down(double bound) {
  // The padding lets a sum such as 0.7 + 0.1 round to 0.8, but it leaves an integer as it is.
  const double padded = bound + std::min(bound * kBoundTolerance / 2, 0.5);
  // format_significant() prints all the integer digits of these values.
  if (padded >= std::pow(10.0, kBoundDigitCount - 1) && padded < 1e15) return std::floor(padded);
  // Truncating the text gives exactly the number that the printed bound is parsed as.
  std::string text = std::format("{:.16e}", padded);
  text.erase(kBoundDigitCount + 1, text.find('e') - (kBoundDigitCount + 1));
  double rounded = 0;
  std::from_chars(text.data(), text.data() + text.size(), rounded);
  return rounded;
}

/// Returns the largest bound b for which the `values`, each limited to b, total `region_count` × b.
double compute_bound_limit(const Vector& values, int region_count) {
  Vector sorted = values;
  std::ranges::sort(sorted);
  // The units after `index` are regions of their own, and the others share the remaining regions.
  const Index first_index = sorted.size() - region_count;
  double total = sorted.head(first_index).sum();
  double limit = std::numeric_limits<double>::infinity();
  for (Index index = first_index; index < sorted.size(); ++index) {
    total += sorted(index);
    limit = std::min(limit, total / static_cast<double>(index - first_index + 1));
  }
  return limit;
}

}  // namespace

FeasibilitySolver::FeasibilitySolver(const Graph& graph, const Sites& sites, const Vector& bound_values,
                                     const RegionOptions& options, const Execution& execution)
    : graph_(symmetrize_graph(graph)), bound_values_(bound_values), options_(options), execution_(execution) {
  execution.throw_if_cancelled();
  parts_ = find_connected_components(graph_);
  if (parts_.group_count > 1) part_links_ = find_component_links(sites, parts_, execution);
}

std::vector<std::pair<int, int>> FeasibilitySolver::select_bridges(const std::vector<Weight>& weights,
                                                                   Weight min_weight) const {
  std::vector<Index> sizes = parts_.count_group_sizes();
  std::vector<Weight> totals = sum_group_weights(weights, parts_);
  const auto unit_count = static_cast<int>(graph_.get_unit_count());
  const int region_count = options_.region_count.value_or(unit_count);
  const auto is_too_small = [&](int part) {
    if (min_weight > 0) return totals[part] < min_weight;
    return static_cast<double>(sizes[part]) < kMinPartShare * unit_count / region_count;
  };
  DisjointSets sets(parts_.group_count);
  std::vector<std::pair<int, int>> bridges;
  const auto select_links = [&](const auto& is_needed) {
    for (const auto& [unit, other_unit] : part_links_) {
      int part = sets.find_root(parts_.labels[unit]);
      int other_part = sets.find_root(parts_.labels[other_unit]);
      if (part == other_part || !(is_needed(part) || is_needed(other_part))) continue;
      bridges.emplace_back(unit, other_unit);
      sets.merge_sets(other_part, part);
      sizes[other_part] += sizes[part];
      totals[other_part] += totals[part];
    }
  };
  select_links(is_too_small);
  select_links([&](int /*part*/) { return parts_.group_count - std::ssize(bridges) > region_count; });
  return bridges;
}

BridgedGraph FeasibilitySolver::bridge_parts(double min_bound) const {
  const Index unit_count = graph_.get_unit_count();
  FixedPointBound bound = min_bound > 0 ? convert_to_fixed_point(bound_values_, min_bound)
                                        : FixedPointBound{.weights = std::vector<Weight>(unit_count)};
  BridgedGraph problem{.bridges = select_bridges(bound.weights, bound.min_weight), .min_weight = bound.min_weight};
  execution_.throw_if_cancelled();
  const Graph bridged = add_mutual_links(graph_, problem.bridges);
  execution_.throw_if_cancelled();
  if (bound.min_weight > 0) {
    for (const Weight total : sum_group_weights(bound.weights, find_connected_components(bridged))) {
      problem.max_region_count += static_cast<int>(total / bound.min_weight);
    }
  } else {
    problem.max_region_count = static_cast<int>(unit_count);
  }
  problem.units = make_unit_graph(bridged, std::move(bound.weights));
  return problem;
}

std::optional<Partition> FeasibilitySolver::find_feasible_regions(const BridgedGraph& problem,
                                                                  const Execution& execution) const {
  const int min_count = options_.region_count.value_or(1);
  if (problem.max_region_count < min_count) return std::nullopt;
  const int target_count = options_.region_count.value_or(problem.max_region_count);
  if (problem.units.get_node_count() <= kMaxExactNodeCount) {
    for (int count = target_count; count >= min_count; --count) {
      if (auto regions = find_optimal_regions(problem.units, {.min_weight = problem.min_weight}, count)) return regions;
    }
    return std::nullopt;
  }
  // A low effort shortens the search for a low objective, but it must not cause an error.
  const double effort = options_.region_count ? std::max(options_.effort, 1.0) : options_.effort;
  Partition regions = pack_regions(problem.units, problem.min_weight, target_count, effort, options_.seed, execution);
  if (regions.group_count < min_count) return std::nullopt;
  return regions;
}

double FeasibilitySolver::find_largest_bound_exactly(double failed_bound) const {
  // The optimum is the total of some set of units. The bridges depend on the bound, so each total is tested with its
  // own.
  std::vector<double> totals = {0};
  for (const double value : bound_values_) {
    const std::size_t count = totals.size();
    for (std::size_t index = 0; index < count; ++index) totals.push_back(totals[index] + value);
  }
  std::ranges::sort(totals, std::greater());
  std::optional<std::vector<std::pair<int, int>>> solved_bridges;
  double max_min_total = 0;
  for (const double total : totals) {
    const double bound = round_bound_down(total);
    if (bound >= failed_bound) continue;
    const BridgedGraph problem = bridge_parts(bound);
    if (problem.bridges != solved_bridges) {
      max_min_total = maximize_min_total(problem.units, bound_values_, *options_.region_count);
      solved_bridges = problem.bridges;
    }
    if (round_bound_down(max_min_total) >= bound) return bound;
  }
  throw std::logic_error("The least positive bound value must be a feasible bound.");
}

double FeasibilitySolver::find_largest_bound_by_bisection(double failed_bound, const Execution& execution) const {
  // Each positive unit reaches the least positive value by itself, so that bound succeeds.
  const double min_positive_value = (bound_values_.array() > 0).select(bound_values_, failed_bound).minCoeff();
  double lower = round_bound_down(min_positive_value);
  double upper = std::min(failed_bound, compute_bound_limit(bound_values_, *options_.region_count));
  double min_total = lower;
  double progress_end = 0;
  // Only rounded bounds are tried, so a run with the result repeats a search that has succeeded.
  const auto try_bound = [&](double bound) {
    const double progress_start = progress_end;
    progress_end += kTrialProgressShare * (1 - progress_end);
    const Execution progress = execution.with_progress_range(progress_start, progress_end);
    const std::optional<Partition> regions = find_feasible_regions(bridge_parts(bound), progress);
    if (!regions) return false;
    min_total = round_bound_down(sum_by_region(bound_values_, *regions).minCoeff());
    lower = bound;
    return true;
  };
  if (const double limit = round_bound_down(upper); limit < failed_bound && try_bound(limit)) return limit;
  while (upper > lower * (1 + kBisectionTolerance)) {
    const double bound = round_bound_down(std::sqrt(lower) * std::sqrt(upper));
    if (bound <= lower || bound >= upper) break;
    if (!try_bound(bound)) upper = bound;
  }
  // With few distinct values, the totals that were reached are likely to be the exact optimum.
  if (min_total > lower && min_total < failed_bound) try_bound(min_total);
  return lower;
}

void FeasibilitySolver::throw_bound_error(double min_bound, const Execution& execution) const {
  const int region_count = options_.region_count.value_or(1);
  const Index positive_count = (bound_values_.array() > 0).count();
  if (positive_count < region_count) {
    throw InputError(RegionErrorCode::kTooFewPositiveBoundValues,
                     tr("Each region needs a feature with a positive value to reach the bound, but %1 {1|feature has|"
                        "features have} one, for %2 {2|region|regions}.",
                        positive_count, region_count));
  }
  const std::string requested = format_significant(min_bound, std::numeric_limits<double>::digits10);
  if (region_count == 1) {
    throw InputError(RegionErrorCode::kBoundTooHigh,
                     tr("The bound %1 exceeds the total of all features. The largest bound that works is %2.",
                        requested, format_significant(round_bound_down(bound_values_.sum()), kBoundDigitCount)));
  }
  const double largest_bound = graph_.get_unit_count() <= kMaxExactNodeCount
                                   ? find_largest_bound_exactly(min_bound)
                                   : find_largest_bound_by_bisection(min_bound, execution);
  throw InputError(
      RegionErrorCode::kBoundTooHigh,
      tr("The search found no %1 connected regions that each reach the bound %2. The largest bound that works "
         "is %3.",
         region_count, requested, format_significant(largest_bound, kBoundDigitCount)));
}

}  // namespace indicarta::regions
