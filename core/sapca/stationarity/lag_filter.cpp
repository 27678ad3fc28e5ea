#include "core/sapca/stationarity/lag_filter.h"

#include <algorithm>
#include <cmath>

#include "core/base/random.h"
#include "core/neighbors/knn.h"
#include "core/sapca/stationarity/score_transforms.h"
#include "core/stats/cross_products.h"
#include "core/stats/distributions.h"
#include "core/stats/symmetric_eigen.h"

namespace indicarta::sapca {
namespace {

/// An island gets the mean number of neighbors of a planar subdivision.
constexpr int kIslandNeighborCount = 6;
/// A wider neighborhood is replaced like that of an island, because its lag leaves short-range autocorrelation in the
/// residuals. On 25 autoregressive lattices of 400 units, the test rejected 1 with about 40 neighbors, and 5 with 140.
constexpr Index kMaxLagDegree = 30;
/// The two-sided level of each of the two tests for autocorrelation. A false positive only costs power. The bias from
/// an autocorrelation that is too weak to be detected is negligible, because it is of second order.
constexpr double kAutocorrelationLevel = 0.01;
/// A link's weight is its squared distance to the power -e, where e rises from 0 to 1 between these ratios of the
/// links' dispersion to that of random pairs. In simulations of 121 units, the ratio is typically 0.9 to 1.3 for
/// autoregressive fields, and 1.6 to 2.5 if small areas account for 80% of the variance.
constexpr double kMinDispersionRatio = 1.35;
constexpr double kMaxDispersionRatio = 1.7;
/// From this many units, e is always 1. The few links across the borders between large regions hardly change the
/// dispersion, but their residuals are significant on such a layer, which has power to spare.
constexpr Index kMinLargeUnitCount = 10'000;
/// This multiple of the mean squared distance is added to each link's, so that equal values have a finite weight.
constexpr double kDistanceOffset = 0.01;

/// Returns the weighted mean of `scores` over each unit's neighbors. `link_weights` has one element for each link.
RowMatrix compute_spatial_lags(const RowMatrix& scores, const Graph& graph, const Vector& link_weights,
                               const Execution& execution) {
  RowMatrix lags(scores.rows(), scores.cols());
  execution.parallel_for_blocks(scores.rows(), kRowsPerTask, [&](Index begin, Index end, int) {
    for (Index unit = begin; unit < end; ++unit) {
      lags.row(unit).setZero();
      double weight_sum = 0;
      for (Index link = graph.row_offsets[unit]; link < graph.row_offsets[unit + 1]; ++link) {
        lags.row(unit) += link_weights(link) * scores.row(graph.column_indices[link]);
        weight_sum += link_weights(link);
      }
      lags.row(unit) /= weight_sum;
    }
  });
  return lags;
}

/// Returns the product of each element of `scores` with its unweighted lag.
RowMatrix compute_lag_products(const RowMatrix& scores, const Graph& graph, const Execution& execution) {
  RowMatrix products = compute_spatial_lags(scores, graph, Vector::Ones(graph.get_link_count()), execution);
  products.array() *= scores.array();
  return products;
}

/// Returns the two-sided p-value of a sum over `unit_count` units of the products of their values with their lags.
/// `square_sum` is the sum of the products' squares, and `expected_sum` the expectation without autocorrelation.
double compute_moran_p_value(double sum, double square_sum, double expected_sum, double unit_count) {
  // A mutual link occurs in the products of both of its units, which at most doubles the variance. The variance is
  // estimated from the products, since regimes and heavy tails make it larger than normal theory predicts.
  const double variance = 2 * (square_sum - sum * sum / unit_count);
  return variance > 0 ? 2 * compute_normal_upper_tail(std::abs(sum - expected_sum) / std::sqrt(variance)) : 1;
}

/// Returns whether Moran's I is significant for any column of the z-scores `scores`, with a Bonferroni correction.
bool has_autocorrelated_variable(const RowMatrix& scores, const Graph& graph, const Execution& execution) {
  const RowMatrix products = compute_lag_products(scores, graph, execution);
  RowVector sums = RowVector::Zero(scores.cols());
  RowVector square_sums = sums;
  for (Index unit = 0; unit < scores.rows(); ++unit) {
    sums += products.row(unit);
    square_sums += products.row(unit).cwiseAbs2();
  }
  return std::ranges::any_of(make_index_range(scores.cols()), [&](int j) {
    const double p_value = compute_moran_p_value(sums(j), square_sums(j), -1, static_cast<double>(scores.rows()));
    return p_value * static_cast<double>(scores.cols()) <= kAutocorrelationLevel;
  });
}

/// Returns whether the sum of Moran's I over the columns of `whitened` is significant.
bool has_pooled_autocorrelation(const RowMatrix& whitened, const Graph& graph, const Execution& execution) {
  const Vector products = compute_lag_products(whitened, graph, execution).rowwise().sum();
  const auto unit_count = static_cast<double>(whitened.rows());
  const double expected_sum = -whitened.squaredNorm() / (unit_count - 1);
  return compute_moran_p_value(products.sum(), products.squaredNorm(), expected_sum, unit_count) <=
         kAutocorrelationLevel;
}

/// Returns, for each link, the distance between the rows of `values` of its source unit and of `get_target(unit,
/// link)`.
template <typename GetTarget>
Eigen::ArrayXd compute_link_distances(const RowMatrix& values, const Graph& graph, GetTarget get_target,
                                      const Execution& execution) {
  Eigen::ArrayXd distances(graph.get_link_count());
  execution.parallel_for_blocks(values.rows(), kRowsPerTask, [&](Index begin, Index end, int) {
    for (Index unit = begin; unit < end; ++unit) {
      for (Index link = graph.row_offsets[unit]; link < graph.row_offsets[unit + 1]; ++link) {
        distances(link) = (values.row(unit) - values.row(get_target(unit, link))).norm();
      }
    }
  });
  return distances;
}

/// Returns the squared coefficient of variation of `distances`, or 0 if they are all 0.
double compute_dispersion(const Eigen::ArrayXd& distances) {
  const double mean = distances.mean();
  return mean > 0 ? (distances / mean - 1).square().mean() : 0;
}

/// Returns more weight for similar neighbors if the links are a mixture of small and large differences, as they are
/// within and between areas. With equal weights, all residuals along a border would follow the two areas' difference.
Vector compute_link_weights(const RowMatrix& scores, const Graph& graph, const Execution& execution) {
  const RowMatrix whitened = whiten_columns(scores, execution).scores;
  const auto get_neighbor = [&](Index, Index link) { return graph.column_indices[link]; };
  // A control is a pseudorandom other unit. Rows at a fixed offset would be systematically far apart in Hilbert order.
  const auto get_control = [&](Index unit, Index link) {
    return (unit + 1 + static_cast<Index>(mix_splitmix64(link) % (scores.rows() - 1))) % scores.rows();
  };
  const Eigen::ArrayXd distances = compute_link_distances(whitened, graph, get_neighbor, execution);
  const double dispersion = compute_dispersion(distances);
  const double control_dispersion = compute_dispersion(compute_link_distances(whitened, graph, get_control, execution));
  Vector weights = Vector::Ones(distances.size());
  const bool is_large = scores.rows() >= kMinLargeUnitCount;
  if (!is_large && dispersion <= kMinDispersionRatio * control_dispersion) return weights;
  const double ratio = is_large ? kMaxDispersionRatio : std::min(dispersion / control_dispersion, kMaxDispersionRatio);
  const double exponent = (ratio - kMinDispersionRatio) / (kMaxDispersionRatio - kMinDispersionRatio);
  const double offset = kDistanceOffset * distances.square().mean();
  execution.parallel_for_blocks(distances.size(), kRowsPerTask, [&](Index begin, Index end, int) {
    for (Index link = begin; link < end; ++link)
      weights(link) = std::pow(distances(link) * distances(link) + offset, -exponent);
  });
  return weights;
}

/// Returns the coefficients of each variable (columns) on the lags of all variables (rows). They are shrunk toward one
/// pooled slope on each variable's own lag, with the weight of as many units as there are variables.
Matrix fit_lag_coefficients(const RowMatrix& scores, const RowMatrix& lags, const Execution& execution) {
  const Index variable_count = scores.cols();
  const auto load_rows = [&](Index first_row, Eigen::Ref<RowMatrix> block) {
    block << lags.middleRows(first_row, block.rows()), scores.middleRows(first_row, block.rows());
  };
  const Matrix products = compute_cross_products(scores.rows(), 2 * variable_count, load_rows, execution);
  const Matrix gram_matrix = products.topLeftCorner(variable_count, variable_count);
  Matrix targets = products.topRightCorner(variable_count, variable_count);
  if (gram_matrix.trace() <= 0) return Matrix::Zero(variable_count, variable_count);
  const double ridge = gram_matrix.trace() / static_cast<double>(scores.rows());
  const double pooled_slope = targets.trace() / gram_matrix.trace();
  targets.diagonal().array() += ridge * pooled_slope;
  const auto [eigenvalues, eigenvectors] = compute_eigenpairs(gram_matrix);
  const Matrix scaled_eigenvectors = eigenvectors * (eigenvalues.array() + ridge).inverse().matrix().asDiagonal();
  return scaled_eigenvectors * Matrix(eigenvectors.transpose() * targets);
}

}  // namespace

Graph make_lag_graph(const Graph& graph, const Sites& sites, const Execution& execution) {
  const auto has_local_lag = [&](Index unit) {
    return graph.get_degree(unit) > 0 && graph.get_degree(unit) <= kMaxLagDegree;
  };
  if (std::ranges::all_of(make_index_range(sites.size()), has_local_lag)) return graph;
  const Graph nearest = build_knn_graph(sites, kIslandNeighborCount, execution);
  Graph linked;
  for (Index unit = 0; unit < sites.size(); ++unit) {
    linked.column_indices.append_range((has_local_lag(unit) ? graph : nearest).get_neighbors(unit));
    linked.row_offsets.push_back(linked.get_link_count());
  }
  return linked;
}

bool has_autocorrelation(const RowMatrix& scores, const Graph& graph, const Execution& execution) {
  return has_autocorrelated_variable(scores, graph, execution) ||
         has_pooled_autocorrelation(whiten_columns(scores, execution).scores, graph, execution);
}

RowMatrix compute_lag_residuals(RowMatrix scores, const Graph& graph, const Execution& execution) {
  const RowMatrix lags = compute_spatial_lags(scores, graph, compute_link_weights(scores, graph, execution), execution);
  const Matrix coefficients = fit_lag_coefficients(scores, lags, execution);
  execution.parallel_for_blocks(scores.rows(), kRowsPerTask, [&](Index begin, Index end, int) {
    scores.middleRows(begin, end - begin).noalias() -= lags.middleRows(begin, end - begin) * coefficients;
  });
  return scores;
}

}  // namespace indicarta::sapca
