#include "core/regions/objective.h"

#include <cmath>
#include <limits>

#include "core/stats/cross_products.h"

namespace indicarta::regions {
namespace {

/// Scales the boundary term so that a compactness of 1 gives regions without narrow extensions that still follow the
/// data.
constexpr double kBoundaryScale = 0.15;
/// The weight √(mean region size) gives the same shapes at any resolution. This offset keeps the noise of single units
/// from making the boundaries of small regions irregular.
constexpr double kBoundaryOffset = 8;
/// Scales the cost of a region of one unit, so that at a compactness of 1 only an extreme outlier is one.
constexpr double kSingletonScale = 1;

/// Returns the Frobenius norm of the covariance matrix of the `centered` rows. It is the scale of the change in WSS
/// when a unit changes its region, and unlike the trace it grows only as √m with m uncorrelated variables.
double compute_covariance_norm(const RowMatrix& centered, const Execution& execution) {
  const auto load_rows = [&](Index first_row, Eigen::Ref<RowMatrix> block) {
    block = centered.middleRows(first_row, block.rows());
  };
  const Matrix products = compute_cross_products(centered.rows(), centered.cols(), load_rows, execution);
  return products.stableNorm() / static_cast<double>(centered.rows());
}

}  // namespace

Objective make_objective(const NodeGraph& units, int region_count, double compactness, Weight min_weight,
                         const Execution& execution) {
  double degree_sum = 0;
  for (const Edge edge : units.edges) degree_sum += edge.link_count;
  if (compactness == 0 || degree_sum == 0) return {.min_weight = min_weight};
  const double unit_count = units.get_node_count();
  const double covariance_norm = compute_covariance_norm(units.means, execution);
  // With constant values only the boundary term remains, and any positive scale gives the same regions.
  const double variance_scale = covariance_norm > 0 ? covariance_norm : 1;
  const double mean_size = unit_count / region_count;
  const double boundary_weight =
      compactness * kBoundaryScale * variance_scale * (kBoundaryOffset + std::sqrt(mean_size));
  // A bound already determines how small a region may be.
  const double singleton_cost = min_weight > 0 ? 0 : compactness * kSingletonScale * variance_scale * mean_size;
  // In a planar layer with the mean degree d, a round region of s units has about d^1.5 √s / 2 cut links.
  const double mean_degree = degree_sum / unit_count;
  const double round_cut_factor = mean_degree * std::sqrt(mean_degree) / 2;
  // Each cut link is on the boundary of two regions.
  return {.cut_cost = 2 * boundary_weight / round_cut_factor,
          .size_reward = boundary_weight,
          .singleton_cost = singleton_cost,
          .min_weight = min_weight};
}

double evaluate_objective(const NodeGraph& graph, const Partition& regions, const Objective& objective,
                          const Execution& execution) {
  const NodeGraph contracted = contract_nodes(graph, regions, execution);
  if (std::ranges::min(contracted.weights) < objective.min_weight) return std::numeric_limits<double>::infinity();
  double value = 0;
  for (int node = 0; node < graph.get_node_count(); ++node) {
    value += graph.sizes[node] * (graph.means.row(node) - contracted.means.row(regions.labels[node])).squaredNorm();
  }
  for (const Edge edge : contracted.edges) value += objective.cut_cost * edge.link_count / 2;
  for (const int size : contracted.sizes) value += objective.compute_size_cost(size);
  return value;
}

}  // namespace indicarta::regions
