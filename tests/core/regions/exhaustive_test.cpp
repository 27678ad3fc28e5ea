// Compares the regions of small graphs with an enumeration of all partitions.
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>

#include "core/regions/search.h"
#include "tests/core/regions/fixtures.h"

namespace indicarta::testing {
namespace {

constexpr double kNoSolution = std::numeric_limits<double>::infinity();

/// Calls `visit` with each partition of the units of `problem` into connected regions.
void enumerate_partitions(const RegionProblem& problem, const std::function<void(const Partition&)>& visit) {
  const int unit_count = problem.get_unit_count();
  Partition partition{.labels = std::vector<int>(unit_count)};
  std::vector<int> pieces(unit_count);
  const auto is_connected = [&] {
    std::iota(pieces.begin(), pieces.end(), 0);
    int piece_count = unit_count;
    for (const auto& [a, b] : problem.links) {
      if (partition.labels[a] != partition.labels[b] || pieces[a] == pieces[b]) continue;
      std::ranges::replace(pieces, int{pieces[a]}, int{pieces[b]});
      --piece_count;
    }
    return piece_count == partition.group_count;
  };
  const std::function<void(int, int)> assign_unit = [&](int unit, int group_count) {
    if (unit == unit_count) {
      partition.group_count = group_count;
      if (is_connected()) visit(partition);
      return;
    }
    for (int label = 0; label <= group_count; ++label) {
      partition.labels[unit] = label;
      assign_unit(unit + 1, std::max(group_count, label + 1));
    }
  };
  assign_unit(0, 0);
}

double compute_min_total(const RegionProblem& problem, const Partition& partition) {
  Vector totals = Vector::Zero(partition.group_count);
  for (int unit = 0; unit < problem.get_unit_count(); ++unit) {
    totals(partition.labels[unit]) += problem.bound_values(unit);
  }
  return totals.minCoeff();
}

/// The optima for one number of regions.
struct Optima {
  double wss = kNoSolution;
  double bounded_wss = kNoSolution;
  double max_min_total = 0;
};

/// Returns the optima for each number of regions.
std::vector<Optima> find_optima(const RegionProblem& problem, double min_bound) {
  std::vector<Optima> optima(problem.get_unit_count() + 1);
  enumerate_partitions(problem, [&](const Partition& partition) {
    const double wss = compute_region_wss(problem.z, partition);
    const double min_total = compute_min_total(problem, partition);
    Optima& best = optima[partition.group_count];
    best.wss = std::min(best.wss, wss);
    if (min_total >= min_bound) best.bounded_wss = std::min(best.bounded_wss, wss);
    best.max_min_total = std::max(best.max_min_total, min_total);
  });
  return optima;
}

class SmallRegionProblems : public ::testing::TestWithParam<int> {};

TEST_P(SmallRegionProblems, EqualExhaustiveOptimumInEachMode) {
  for (int unit_count = 1; unit_count <= 10; ++unit_count) {
    SCOPED_TRACE(unit_count);
    const RegionProblem problem = make_random_problem(unit_count, 2 * GetParam(), 100 * GetParam() + unit_count);
    const double min_bound = std::ceil(problem.bound_values.sum() / (3 + GetParam()));
    const std::vector<Optima> optima = find_optima(problem, min_bound);
    const auto expect_wss = [&](const RegionOptions& options, double expected) {
      EXPECT_NEAR(compute_region_wss(problem.z, solve_and_validate(problem, options).partition), expected, 1e-9);
    };
    int max_count = 0;
    for (int count = 1; count <= unit_count; ++count) {
      expect_wss({.region_count = count, .compactness = 0}, optima[count].wss);
      const RegionOptions bounded{.region_count = count, .min_bound = min_bound, .compactness = 0};
      if (optima[count].bounded_wss != kNoSolution) {
        expect_wss(bounded, optima[count].bounded_wss);
        max_count = count;
      } else if (optima[count].max_min_total > 0) {
        EXPECT_EQ(problem.get_suggested_bound(bounded), optima[count].max_min_total);
      } else {
        EXPECT_EQ(capture_error_code<RegionErrorCode>([&] { return problem.solve(bounded); }),
                  RegionErrorCode::kTooFewPositiveBoundValues);
      }
    }
    EXPECT_EQ(problem.solve({.min_bound = min_bound}).partition.group_count, max_count);
    expect_wss({.min_bound = min_bound, .compactness = 0}, optima[max_count].bounded_wss);
  }
}

// find_regions() solves these graphs exactly, so the heuristic is called directly.
TEST_P(SmallRegionProblems, HeuristicSearchFindsExhaustiveOptimum) {
  const RegionProblem problem = make_random_problem(9, 2 * GetParam(), GetParam());
  const std::vector<Optima> optima = find_optima(problem, 0);
  regions::NodeGraph graph =
      regions::make_unit_graph(build_symmetric_graph(9, problem.links), std::vector<regions::Weight>(9));
  graph.means = problem.z;
  for (int count = 1; count <= 9; ++count) {
    const Partition partition = regions::search_regions(graph, {}, count, {}, 1, 0, {});
    EXPECT_NEAR(compute_region_wss(problem.z, partition), optima[count].wss, 1e-9) << count;
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, SmallRegionProblems, ::testing::Range(0, 5));

/// Returns the objective of docs/regions-method.md on the queen grid of 3 × 3 units, whose 12 rook links count.
double compute_documented_objective(const RowMatrix& z, const Partition& partition, const RegionOptions& options) {
  static const auto kRookLinks = make_grid_problem(3, 3).links;
  const RowMatrix centered = z.rowwise() - z.colwise().mean();
  const double variance_scale = (centered.transpose() * centered / 9).norm();
  const double mean_size = 9.0 / partition.group_count;
  const double round_cut_factor = std::pow(24.0 / 9, 1.5) / 2;
  double excess_boundary = 0;
  double size_term = 0;
  for (const auto& [a, b] : kRookLinks) {
    if (partition.labels[a] != partition.labels[b]) excess_boundary += 2 / round_cut_factor;
  }
  for (const Index size : partition.count_group_sizes()) {
    excess_boundary -= std::sqrt(size);
    if (options.min_bound == 0) size_term += mean_size / static_cast<double>(size);
  }
  const double shape_term = 0.15 * (8 + std::sqrt(mean_size)) * excess_boundary + size_term;
  return compute_region_wss(z, partition) + options.compactness * variance_scale * shape_term;
}

TEST(CompactRegions, MinimizeDocumentedObjective) {
  RegionProblem problem = make_grid_problem(3, 3, /*is_queen=*/true);
  std::vector<Partition> partitions;
  enumerate_partitions(problem, [&](const Partition& partition) {
    if (partition.group_count == 3) partitions.push_back(partition);
  });
  for (int seed = 0; seed < 24; ++seed) {
    problem.z = 5 * make_normal_matrix(9, 3, seed).array() + 100;
    const RegionOptions options{.region_count = 3, .min_bound = 2.0 * (seed % 2), .compactness = 0.04 * (seed + 1)};
    double expected = kNoSolution;
    for (const Partition& partition : partitions) {
      if (compute_min_total(problem, partition) < options.min_bound) continue;
      expected = std::min(expected, compute_documented_objective(problem.z, partition, options));
    }
    EXPECT_NEAR(compute_documented_objective(problem.z, problem.solve(options).partition, options), expected, 1e-9);
  }
}

}  // namespace
}  // namespace indicarta::testing
