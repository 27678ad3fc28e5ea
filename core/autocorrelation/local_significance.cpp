#include "core/autocorrelation/local_significance.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "core/autocorrelation/mode.h"
#include "core/autocorrelation/permutation_counter.h"
#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/stats/distributions.h"
#include "core/stats/scaling.h"

namespace indicarta {
namespace {

/// The variance of a conditional sum divides by n - 2.
constexpr Index kMinTestedUnitCount = 3;

/// A unit is a hub if its column of the row-standardized weights sums to more than this; the mean is 1. If the column
/// sums to 2 / α, an extreme value of that unit alone makes all its neighbors discoveries at the false discovery rate
/// α. That is 20 at the level 0.1, and half of it leaves a margin for chance.
constexpr double kMaxColumnSum = 10;

/// Ties are broken if at least this share of the units have the same value. Otherwise few sums are tied.
constexpr double kMinModeShare = 0.1;
/// The minimum size of the systematic sample from which that share is estimated in a larger layer.
constexpr Index kModeSampleSize = 1000;
/// Neighbors of higher orders break ties until the sample has this many values. Seven ones among equally many ones and
/// zeros have the two-sided p-value 1 / 64, which is well below the level 0.05.
constexpr Index kMinTieBreakSampleSize = 7;
/// Ties are not broken if the sample would have more values than this. It bounds the time, and larger sums have so
/// many possible values that a tie has little probability.
constexpr Index kMaxTieBreakSampleSize = 64;

/// A unit with fewer extreme permutations than this is retested: its p-value has a relative standard error above 10%.
constexpr int kMinExtremeCount = 100;
/// The retest has LocalTestOptions::permutation_count for each this many units. With 9,999 permutations, its minimum
/// p-value is then 0.2 / n, so four units are enough for a discovery at the level 0.05 on a layer of any size.
constexpr Index kUnitsPerRetestMultiple = 1000;
/// The limit on the retest, which bounds its time. The default options reach it at 10 million units.
constexpr Index kMaxRetestPermutationCount = 100'000'000;
/// Above this sample size, the retest's permutations decrease in inverse proportion, so that their cost is constant.
constexpr Index kMaxFullRetestSampleSize = 16;
/// The part of the progress range that is assigned to the first test.
constexpr double kFirstTestProgress = 0.3;

std::vector<int> find_hubs(const Graph& graph) {
  Vector column_sums = Vector::Zero(graph.get_unit_count());
  for (Index unit = 0; unit < graph.get_unit_count(); ++unit) {
    if (graph.get_degree(unit) == 0) continue;
    const double weight = 1 / static_cast<double>(graph.get_degree(unit));
    for (const int neighbor : graph.get_neighbors(unit)) column_sums(neighbor) += weight;
  }
  std::vector<int> hubs = make_index_range(graph.get_unit_count());
  std::erase_if(hubs, [&](int unit) { return column_sums(unit) <= kMaxColumnSum; });
  return hubs;
}

bool has_frequent_value(const Vector& values) {
  const Index stride = std::max<Index>(1, values.size() / kModeSampleSize);
  const Vector sample = values(Eigen::seq(0, values.size() - 1, stride));
  const Index mode_count = (sample.array() == find_mode(sample)).count();
  return mode_count > 1 && static_cast<double>(mode_count) >= kMinModeShare * static_cast<double>(sample.size());
}

/// Finds the units that break ties by a breadth-first search, which ignores fixed units.
class TieBreakSearch {
 public:
  /// `sums` and `graph` must outlive the search.
  TieBreakSearch(const NeighborhoodSums& sums, const Graph& graph)
      : sums_(&sums), graph_(&graph), last_origins_(graph.get_unit_count(), -1) {}

  /// Returns `query` with the second-order neighbors of `origin` as its tie-breaking sum, and those of higher orders if
  /// they are too few. Returns it unchanged if they are too many. Call it at most once for each `origin`.
  TailQuery add_tie_break(int origin, const TailQuery& query) {
    if (query.sum_size >= kMaxTieBreakSampleSize) return query;
    last_origins_[origin] = origin;
    frontier_ = {origin};
    advance_frontier(origin);
    TailQuery result = query;
    do {
      advance_frontier(origin);
      for (const int unit : frontier_) result.tie_break_sum += sums_->population(sums_->population_indices[unit]);
      result.tie_break_size += static_cast<int>(frontier_.size());
    } while (!frontier_.empty() && result.get_sample_size() < kMinTieBreakSampleSize);
    return result.get_sample_size() <= kMaxTieBreakSampleSize ? result : query;
  }

 private:
  /// Replaces the frontier by its unvisited neighbors. It stops once they exceed kMaxTieBreakSampleSize.
  void advance_frontier(int origin) {
    std::swap(frontier_, previous_frontier_);
    frontier_.clear();
    for (const int unit : previous_frontier_) {
      for (const int neighbor : graph_->get_neighbors(unit)) {
        if (last_origins_[neighbor] == origin || sums_->population_indices[neighbor] < 0) continue;
        last_origins_[neighbor] = origin;
        frontier_.push_back(neighbor);
        if (std::ssize(frontier_) > kMaxTieBreakSampleSize) return;
      }
    }
  }

  const NeighborhoodSums* sums_;
  const Graph* graph_;
  /// The origin of the last search that visited each unit.
  std::vector<int> last_origins_;
  std::vector<int> frontier_;
  std::vector<int> previous_frontier_;
};

/// Permutation tests, and the unit of each.
struct UnitQueries {
  std::vector<int> units;
  std::vector<TailQuery> queries;
};

/// Returns the queries of `units`.
///
/// On discrete values, ties can make significance impossible: five ones among equally many ones and zeros have the
/// two-sided p-value 1 / 16. Mid-p values would exceed the level, but a permutation test that orders tied sums by a
/// second statistic is exact. It is used only where the normal approximation is significant, so that the higher-order
/// neighbors cannot make an unremarkable sum significant.
UnitQueries make_queries(const NeighborhoodSums& sums, const Graph& graph, Randomization randomization,
                         const Vector& directions, std::vector<int> units) {
  const bool is_discrete = has_frequent_value(sums.population);
  const double min_tie_break_z = compute_normal_quantile(1 - kSignificanceLevels.front() / 2);
  TieBreakSearch search(sums, graph);
  std::vector<TailQuery> queries;
  queries.reserve(units.size());
  for (const int unit : units) {
    TailQuery query{.sum = sums.sums(unit), .sum_size = sums.sizes[unit], .sign = directions(unit) < 0 ? -1 : 1};
    if (randomization == Randomization::kConditional) query.excluded_index = sums.population_indices[unit];
    if (is_discrete && query.sign * sums.z(unit) >= min_tie_break_z) query = search.add_tie_break(unit, query);
    queries.push_back(query);
  }
  return {.units = std::move(units), .queries = std::move(queries)};
}

/// Sets the p-values of `tests` and the maximum permutation count in `result`. Those in the far tail are retested with
/// more permutations. The permutations of the two tests are independent, so the p-value of either is valid.
void run_permutation_tests(const Vector& population, const UnitQueries& tests, const LocalTestOptions& options,
                           const Execution& execution, LocalTestResult& result) {
  // Sets the p-values of `selection`, and returns its numbers of extreme permutations.
  const auto run_test = [&](const UnitQueries& selection, const PermutationCountFunction& get_permutation_count,
                            Seed seed, const Execution& test_execution) {
    auto extreme_counts =
        count_extreme_permutations(population, selection.queries, get_permutation_count, seed, test_execution);
    for (const auto [unit, query, extreme_count] :
         std::views::zip(selection.units, selection.queries, extreme_counts)) {
      const Index permutation_count = get_permutation_count(query.get_sample_size());
      result.p_values(unit) = std::min(1.0, 2 * (1.0 + extreme_count) / (1 + static_cast<double>(permutation_count)));
      result.max_permutation_count = std::max(result.max_permutation_count, permutation_count);
    }
    return extreme_counts;
  };

  const auto get_first_test_count = [&](Index) { return options.permutation_count; };
  const std::vector<int> extreme_counts = run_test(tests, get_first_test_count, derive_seed(options.seed, 0),
                                                   execution.with_progress_range(0, kFirstTestProgress));

  const Index retest_multiple = (result.p_values.size() + kUnitsPerRetestMultiple - 1) / kUnitsPerRetestMultiple;
  const Index full_retest_count = std::min(kMaxRetestPermutationCount, options.permutation_count * retest_multiple);
  const auto get_retest_count = [&](Index sample_size) {
    return full_retest_count * kMaxFullRetestSampleSize / std::max(sample_size, kMaxFullRetestSampleSize);
  };
  UnitQueries retests;
  for (const auto [unit, query, extreme_count] : std::views::zip(tests.units, tests.queries, extreme_counts)) {
    if (extreme_count >= kMinExtremeCount) continue;
    if (get_retest_count(query.get_sample_size()) <= options.permutation_count) continue;
    retests.units.push_back(unit);
    retests.queries.push_back(query);
  }
  run_test(retests, get_retest_count, derive_seed(options.seed, 1),
           execution.with_progress_range(kFirstTestProgress, 1));
}

/// Returns the Benjamini-Hochberg cutoff for each significance level: the largest threshold `level` × `rank` / n that
/// the p-value of that rank does not exceed, or 0 if there is none.
std::array<double, 3> compute_fdr_cutoffs(const Vector& p_values) {
  std::vector<double> candidates;
  std::ranges::copy_if(p_values, std::back_inserter(candidates),
                       [](double p_value) { return p_value <= kSignificanceLevels.front(); });
  std::ranges::sort(candidates);
  const auto test_count = static_cast<double>(p_values.array().isFinite().count());
  std::array<double, 3> cutoffs{};
  for (std::size_t rank = 1; rank <= candidates.size(); ++rank) {
    for (auto [level, cutoff] : std::views::zip(kSignificanceLevels, cutoffs)) {
      const double threshold = level * static_cast<double>(rank) / test_count;
      if (candidates[rank - 1] <= threshold) cutoff = threshold;
    }
  }
  return cutoffs;
}

}  // namespace

void validate_local_test_input(const Vector& values, const Graph& graph) {
  if (values.size() < kMinTestedUnitCount) {
    throw InputError(LocalTestErrorCode::kTooFewUnits,
                     tr("The test needs at least %1 usable features; got %2.", kMinTestedUnitCount, values.size()));
  }
  if (values.minCoeff() == values.maxCoeff()) {
    throw InputError(LocalTestErrorCode::kConstantValues,
                     tr("The variable is constant: it is %1 in every feature.", values(0)));
  }
  require_links(graph);
  const Vector z = compute_z_scores(values);
  if (!z.allFinite() || z.isZero()) {
    throw InputError(LocalTestErrorCode::kVarianceOutOfRange,
                     tr("The variable ranges from %1 to %2, so its variance is too large or too small to compute.",
                        values.minCoeff(), values.maxCoeff()));
  }
}

LocalTestResult test_neighborhood_sums(const Vector& values, const Graph& graph, Randomization randomization,
                                       const Vector& directions, const LocalTestOptions& options,
                                       const Execution& execution) {
  LocalTestResult result{.randomization = randomization,
                         .directions = directions,
                         .p_values = directions.array().isNaN().select(kMissing, Vector::Ones(values.size())),
                         .hubs = find_hubs(graph)};
  const NeighborhoodSums sums = compute_neighborhood_sums(values, graph, randomization, result.hubs);
  std::vector<int> units = make_index_range(values.size());
  std::erase_if(units, [&](int unit) {
    return std::isnan(directions(unit)) || directions(unit) == 0 || std::isnan(sums.z(unit));
  });
  // An extreme hub sets the sign of `directions` for all its neighbors, which would hide every cluster of the other
  // sign.
  if (!result.hubs.empty()) result.directions(units) = sums.z(units);
  if (options.permutation_count == 0) {
    for (const int unit : units) {
      const double directed_z = result.directions(unit) < 0 ? -sums.z(unit) : sums.z(unit);
      result.p_values(unit) = std::min(1.0, 2 * compute_normal_upper_tail(directed_z));
    }
  } else if (!units.empty()) {
    const UnitQueries tests = make_queries(sums, graph, randomization, result.directions, std::move(units));
    result.has_tie_breaks = std::ranges::any_of(tests.queries, &TailQuery::tie_break_size);
    run_permutation_tests(sums.population, tests, options, execution, result);
  }
  result.p_value_cutoffs = options.control_fdr ? compute_fdr_cutoffs(result.p_values) : kSignificanceLevels;
  return result;
}

}  // namespace indicarta
