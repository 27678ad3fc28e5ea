#pragma once

#include <string>
#include <utility>
#include <vector>

#include <gmock/gmock.h>

#include "core/regions/regions.h"
#include "tests/support/input_errors.h"
#include "tests/support/samples.h"

namespace indicarta::testing {

/// The input of find_regions().
struct RegionProblem {
  RowMatrix z;
  Sites sites;
  std::vector<std::pair<int, int>> links;
  Vector bound_values;

  [[nodiscard]] int get_unit_count() const { return static_cast<int>(sites.size()); }
  [[nodiscard]] RegionResult solve(const RegionOptions& options, const Execution& execution = {}) const {
    return find_regions(z, build_symmetric_graph(sites.size(), links), sites, bound_values, options, execution);
  }
  /// Expects `options` to be refused, and returns the bound that the message suggests.
  [[nodiscard]] double get_suggested_bound(const RegionOptions& options) const {
    const auto error = capture_input_error([&] { return solve(options); });
    expect_input_error(error, RegionErrorCode::kBoundTooHigh, "The largest bound that works is ");
    const std::string message = error ? error->what() : " nan";
    return std::stod(message.substr(message.rfind(' ')));
  }
};

/// Appends a separate grid with unit spacing, whose first site is (`left`, 0). Every unit of `problem` then gets three
/// normal values, and the bound value 1.
inline void append_grid(RegionProblem& problem, int column_count, int row_count, double left, bool is_queen = false) {
  for (int row = 0; row < row_count; ++row) {
    for (int column = 0; column < column_count; ++column) {
      const int unit = problem.get_unit_count();
      problem.sites.points.push_back({left + column, static_cast<double>(row)});
      if (column > 0) problem.links.emplace_back(unit, unit - 1);
      if (row == 0) continue;
      problem.links.emplace_back(unit, unit - column_count);
      if (is_queen && column > 0) problem.links.emplace_back(unit, unit - column_count - 1);
      if (is_queen && column + 1 < column_count) problem.links.emplace_back(unit, unit - column_count + 1);
    }
  }
  problem.z = make_normal_matrix(problem.get_unit_count(), 3, 1);
  problem.bound_values = Vector::Ones(problem.get_unit_count());
}

inline RegionProblem make_grid_problem(int column_count, int row_count, bool is_queen = false) {
  RegionProblem problem;
  append_grid(problem, column_count, row_count, 0, is_queen);
  return problem;
}

/// Returns a random tree with up to `extra_link_count` more links. A third of the integer bound values are 0.
inline RegionProblem make_random_problem(int unit_count, int extra_link_count, Seed seed) {
  Random random(seed);
  RegionProblem problem{.z = make_normal_matrix(unit_count, 2, seed), .bound_values = Vector(unit_count)};
  for (int unit = 0; unit < unit_count; ++unit) {
    problem.sites.points.push_back({random.next_uniform(), random.next_uniform()});
    problem.bound_values(unit) = unit % 3 == 2 ? 0 : std::ceil(10 * std::exp(random.next_normal()));
    if (unit > 0) problem.links.emplace_back(unit, random.next_index(unit));
  }
  for (int link = 0; link < extra_link_count; ++link) {
    const Index unit = random.next_index(unit_count);
    problem.links.emplace_back(unit, random.next_index(unit_count));
  }
  return problem;
}

inline double compute_region_wss(const RowMatrix& z, const Partition& partition) {
  double wss = 0;
  for (const auto& members : partition.list_group_members()) {
    const RowMatrix rows = z(members, Eigen::placeholders::all);
    wss += (rows.rowwise() - rows.colwise().mean()).squaredNorm();
  }
  return wss;
}

/// Returns the number of connected pieces that `partition` has over `links`.
inline int count_pieces(const Partition& partition, std::vector<std::pair<int, int>> links) {
  std::erase_if(links, [&](auto link) { return partition.labels[link.first] != partition.labels[link.second]; });
  return find_connected_components(build_symmetric_graph(partition.get_unit_count(), links)).group_count;
}

/// Expects the regions of `result` to be connected, to be sorted by size, and to satisfy `options`.
inline void expect_valid_regions(const RegionProblem& problem, const RegionOptions& options,
                                 const RegionResult& result) {
  const Partition& partition = result.partition;
  EXPECT_EQ(partition, relabel_by_size(partition));
  EXPECT_EQ(partition.group_count, options.region_count.value_or(partition.group_count));
  if (!options.region_count) {
    EXPECT_LE(partition.group_count, result.max_region_count);
  }
  auto links = problem.links;
  links.append_range(result.bridges);
  EXPECT_EQ(count_pieces(partition, links), partition.group_count);
  for (const auto& members : partition.list_group_members()) {
    EXPECT_GE(problem.bound_values(members).sum(), options.min_bound * (1 - 1e-12));
  }
}

/// Solves `problem`, and expects valid regions.
inline RegionResult solve_and_validate(const RegionProblem& problem, const RegionOptions& options) {
  RegionResult result = problem.solve(options);
  expect_valid_regions(problem, options, result);
  return result;
}

}  // namespace indicarta::testing
