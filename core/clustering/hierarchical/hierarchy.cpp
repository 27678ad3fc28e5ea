#include "core/clustering/hierarchical/hierarchy.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/base/errors.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/clustering/distinct_rows.h"
#include "core/clustering/hierarchical/tree_builders.h"

namespace indicarta {
namespace {

using namespace clustering;

/// A limit on the number of rows, above which a run on unfavorable data could take hours. It is `thousands` of rows up
/// to kReferenceVariableCount variables, and is proportional to m^-`exponent` for a larger number m of variables.
///
/// The sizes are empirical: they trade the largest accepted input against the longest run. Only Ward's linkage on ten
/// variables has been timed at its limit (docs/performance.md).
struct RowLimit {
  double thousands;
  double exponent;
};
constexpr Index kReferenceVariableCount = 10;

/// These linkages compare all pairs of rows in O(n^2 m) time, so the exponent 0.5 keeps the time at the limit constant.
constexpr RowLimit kAllPairsRowLimit{.thousands = 400, .exponent = 0.5};
/// A k-d tree prunes most pairs with up to about ten variables, which allows more rows. It prunes almost none with
/// several dozen, so the limit falls faster, and is close to kAllPairsRowLimit at 200 variables.
constexpr RowLimit kKdTreeRowLimit{.thousands = 1000, .exponent = 0.75};

Index get_max_row_count(Linkage linkage, Index variable_count, bool is_contiguous) {
  // Contiguous Ward takes about linear time, and needs only its 2 n - 1 node indices to fit an int.
  if (is_contiguous && linkage == Linkage::kWard) return std::numeric_limits<int>::max() / 2;
  const bool uses_kd_tree = !is_contiguous && (is_center_linkage(linkage) || linkage == Linkage::kSingle);
  const RowLimit limit = uses_kd_tree ? kKdTreeRowLimit : kAllPairsRowLimit;
  const double variable_ratio =
      static_cast<double>(kReferenceVariableCount) / std::max(variable_count, kReferenceVariableCount);
  return 1000 * std::lround(limit.thousands * std::pow(variable_ratio, limit.exponent));
}

/// Throws InputError if the run would exceed the available memory or get_max_row_count().
void validate_problem_size(Index row_count, Index variable_count, Linkage linkage, bool is_contiguous) {
  const bool is_ward_feasible = row_count <= get_max_row_count(Linkage::kWard, variable_count, is_contiguous);
  const auto code = is_ward_feasible ? HierarchyErrorCode::kLinkageTooExpensive : HierarchyErrorCode::kTooManyRows;
  if (!is_contiguous && is_matrix_linkage(linkage)) {
    require_memory(estimate_matrix_linkage_bytes(row_count),
                   tr("This linkage's distance matrix for %1 rows", row_count), code);
  }
  if (const Index limit = get_max_row_count(linkage, variable_count, is_contiguous); row_count > limit) {
    throw InputError(code, tr("With %1 variables this linkage accepts at most %2 rows, because more could take hours; "
                              "got %3.",
                              variable_count, limit, row_count));
  }
  // The estimate is 5 copies of the data, and 40 values for each row in the tree, the priority queue and the edges.
  const auto value_count = static_cast<double>(row_count * (5 * variable_count + 40));
  require_memory(value_count * sizeof(double), tr("Hierarchical clustering of %1 rows", row_count),
                 HierarchyErrorCode::kOutOfMemory);
}

MergeTree build_distinct_row_tree(const RowMatrix& points, const Eigen::ArrayXd& multiplicities, Linkage linkage,
                                  const Execution& execution) {
  if (is_center_linkage(linkage)) return build_center_linkage_tree(points, multiplicities, linkage, execution);
  if (is_matrix_linkage(linkage)) return build_matrix_linkage_tree(points, multiplicities, linkage, execution);
  if (linkage == Linkage::kSingle) return build_single_linkage_tree(points, execution);
  return build_divisive_tree(points, multiplicities, execution);
}

}  // namespace

MergeTree build_hierarchy(const RowMatrix& points, Linkage linkage, const Execution& execution) {
  validate_clustering_input(points, /*cluster_count=*/1);
  const Partition identical_rows = group_identical_rows(points);
  const int distinct_count = identical_rows.group_count;
  validate_problem_size(distinct_count, points.cols(), linkage, /*is_contiguous=*/false);

  MergeTree tree{.unit_count = static_cast<int>(points.rows())};
  RowMatrix distinct_points(distinct_count, points.cols());
  Eigen::ArrayXd multiplicities = Eigen::ArrayXd::Zero(distinct_count);
  // `tree_nodes[i]` is the node of `tree` that corresponds to node i of `distinct_tree`.
  std::vector<int> tree_nodes(distinct_count);
  for (int unit = 0; unit < tree.unit_count; ++unit) {
    const int group = identical_rows.labels[unit];
    distinct_points.row(group) = points.row(unit);
    if (multiplicities(group) == 0) {
      tree_nodes[group] = unit;
    } else {
      tree_nodes[group] = tree.add_merge(tree_nodes[group], unit, /*height=*/0);
    }
    ++multiplicities(group);
  }

  const MergeTree distinct_tree = build_distinct_row_tree(distinct_points, multiplicities, linkage, execution);
  for (const auto& merge : distinct_tree.merges) {
    const int node = tree.add_merge(tree_nodes[merge.left], tree_nodes[merge.right], merge.height);
    tree_nodes.push_back(node);
  }
  return tree;
}

MergeTree build_contiguous_hierarchy(const RowMatrix& points, const Graph& graph, Linkage linkage,
                                     const Execution& execution) {
  validate_contiguous_linkage(linkage);
  validate_clustering_input(points, /*cluster_count=*/1);
  validate_problem_size(points.rows(), points.cols(), linkage, /*is_contiguous=*/true);
  return build_contiguous_linkage_tree(points, graph, linkage, execution);
}

void validate_contiguous_linkage(Linkage linkage) {
  if (linkage == Linkage::kDivisive) {
    throw InputError(HierarchyErrorCode::kDivisiveWithContiguity,
                     tr("Divisive clustering does not support a contiguity constraint."));
  }
}

}  // namespace indicarta
