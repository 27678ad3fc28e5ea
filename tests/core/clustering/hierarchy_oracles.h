#pragma once

#include <algorithm>
#include <vector>

#include "core/clustering/hierarchical/hierarchy.h"
#include "tests/core/clustering/fixtures.h"

/// Textbook implementations of hierarchical clustering on a full distance matrix.
namespace indicarta::testing {

/// Returns the distance from cluster i to the union of clusters p and q, given their distances d and their sizes n.
/// For Ward, median and centroid linkage the distances are squared.
inline double apply_lance_williams(Linkage linkage, double d_ip, double d_iq, double d_pq, double n_i, double n_p,
                                   double n_q) {
  const double n_pq = n_p + n_q;
  switch (linkage) {
    case Linkage::kSingle:
      return std::min(d_ip, d_iq);
    case Linkage::kComplete:
      return std::max(d_ip, d_iq);
    case Linkage::kAverage:
      return (n_p * d_ip + n_q * d_iq) / n_pq;
    case Linkage::kWeighted:
      return (d_ip + d_iq) / 2;
    case Linkage::kMedian:
      return d_ip / 2 + d_iq / 2 - d_pq / 4;
    case Linkage::kCentroid:
      return (n_p * d_ip + n_q * d_iq) / n_pq - n_p * n_q * d_pq / (n_pq * n_pq);
    default:
      return ((n_i + n_p) * d_ip + (n_i + n_q) * d_iq - n_i * d_pq) / (n_i + n_pq);
  }
}

/// Returns the symmetric adjacency matrix of `graph`, or that of a complete graph if `graph` is null.
inline Eigen::ArrayXXi make_adjacency_matrix(int unit_count, const Graph* graph) {
  Eigen::ArrayXXi adjacency = Eigen::ArrayXXi::Constant(unit_count, unit_count, graph == nullptr ? 1 : 0);
  if (graph != nullptr) {
    for (int i = 0; i < unit_count; ++i) {
      for (const int j : graph->get_neighbors(i)) {
        adjacency(i, j) = 1;
        adjacency(j, i) = 1;
      }
    }
  }
  adjacency.matrix().diagonal().setZero();
  return adjacency;
}

/// Replays the merges of `tree`. Each must join adjacent clusters, have the height of the Lance-Williams recurrence,
/// and be the lowest possible merge; and no possible merge may remain. The check does not depend on how ties were
/// broken.
inline void expect_greedy_merges(const MergeTree& tree, const RowMatrix& points, Linkage linkage,
                                 const Graph* graph = nullptr) {
  const bool is_squared = linkage == Linkage::kWard || linkage == Linkage::kMedian || linkage == Linkage::kCentroid;
  const int exponent = is_squared ? 2 : 1;
  Eigen::ArrayXXd distances = compute_distance_matrix(points).array().pow(exponent);
  Eigen::ArrayXXi adjacency = make_adjacency_matrix(tree.unit_count, graph);
  // A merged cluster takes the matrix row and column p of its left child.
  auto row_of_node = make_index_range(tree.unit_count);
  Vector sizes = Vector::Ones(tree.unit_count);
  for (const auto& merge : tree.merges) {
    const int p = row_of_node.at(merge.left);
    const int q = row_of_node.at(merge.right);
    const double d_pq = distances(p, q);
    const double min_distance = (adjacency != 0).select(distances, d_pq).minCoeff();
    ASSERT_TRUE(adjacency(p, q));
    ASSERT_NEAR(std::pow(merge.height, exponent), d_pq, 1e-9 * d_pq + 1e-13);
    ASSERT_NEAR(min_distance, d_pq, 1e-9 * d_pq + 1e-13);
    for (int i = 0; i < tree.unit_count; ++i) {
      distances(i, p) =
          apply_lance_williams(linkage, distances(i, p), distances(i, q), d_pq, sizes(i), sizes(p), sizes(q));
      distances(p, i) = distances(i, p);
      adjacency(i, p) = static_cast<int>(i != p && i != q && adjacency(i, p) + adjacency(i, q) > 0);
      adjacency(p, i) = adjacency(i, p);
    }
    adjacency.row(q).setZero();
    adjacency.col(q).setZero();
    sizes(p) += sizes(q);
    ASSERT_EQ(merge.size, sizes(p));
    row_of_node.push_back(p);
  }
  EXPECT_EQ(adjacency.sum(), 0);
}

/// A cluster that DIANA splits.
struct DianaSplit {
  double diameter;
  Index size;
  auto operator<=>(const DianaSplit&) const = default;
};

/// Splits the cluster of `rows` recursively, and appends each split to `splits`.
inline void append_diana_splits(const Matrix& distances, const std::vector<int>& rows,
                                std::vector<DianaSplit>& splits) {
  if (rows.size() < 2) return;
  splits.push_back({.diameter = distances(rows, rows).maxCoeff(), .size = std::ssize(rows)});
  std::vector<int> splinter;
  std::vector<int> remainder = rows;
  while (remainder.size() > 1) {
    Vector excesses = distances(remainder, remainder).rowwise().sum() / (remainder.size() - 1.0);
    if (!splinter.empty()) excesses -= distances(remainder, splinter).rowwise().mean();
    Index max_index = 0;
    const double max_excess = excesses.maxCoeff(&max_index);
    if (max_excess <= 0 && !splinter.empty()) break;
    splinter.push_back(remainder[max_index]);
    remainder.erase(remainder.begin() + max_index);
  }
  append_diana_splits(distances, splinter, splits);
  append_diana_splits(distances, remainder, splits);
}

/// Returns all splits of DIANA in ascending order.
inline std::vector<DianaSplit> compute_naive_diana(const RowMatrix& points) {
  std::vector<DianaSplit> splits;
  append_diana_splits(compute_distance_matrix(points), make_index_range(points.rows()), splits);
  std::ranges::sort(splits);
  return splits;
}

}  // namespace indicarta::testing
