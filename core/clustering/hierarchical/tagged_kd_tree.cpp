#include "core/clustering/hierarchical/tagged_kd_tree.h"

namespace indicarta::clustering {
namespace {

/// Partitions `rows` near the median of the variable with the largest variance, and returns the size of the lower part.
///
/// That size is a multiple of the largest power of kBatchWidth below the number of rows, so no node on any level of the
/// tree straddles the split. Ties are broken by row index. There must be more than kBatchWidth rows.
Index split_at_median(const RowMatrix& points, std::span<int> rows) {
  // The variances are estimated from a systematic sample of at most this many rows.
  constexpr Index kVarianceSampleSize = 256;
  const Index row_count = std::ssize(rows);
  const auto sampled_indices = Eigen::seq(0, row_count - 1, 1 + row_count / kVarianceSampleSize);
  const RowMatrix sample =
      points(Eigen::Map<const Eigen::ArrayXi>(rows.data(), row_count)(sampled_indices), Eigen::placeholders::all);
  Index split_variable = 0;
  (sample.rowwise() - sample.colwise().mean().eval()).colwise().squaredNorm().maxCoeff(&split_variable);

  Index subtree_size = kBatchWidth;
  while (subtree_size * kBatchWidth < row_count) subtree_size *= kBatchWidth;
  const Index subtree_count = (row_count + subtree_size - 1) / subtree_size;
  const Index lower_size = subtree_count / 2 * subtree_size;
  const auto get_sort_key = [&](int row) { return std::pair(points(row, split_variable), row); };
  std::ranges::nth_element(rows, rows.begin() + lower_size, {}, get_sort_key);
  return lower_size;
}

/// Reorders `rows` by recursive median splits, so that each batch is one leaf of a k-d tree.
void sort_into_leaves(const RowMatrix& points, std::span<int> rows, const Execution& execution) {
  if (std::ssize(rows) <= kBatchWidth) return;
  const Index lower_size = split_at_median(points, rows);
  const std::array parts = {rows.first(lower_size), rows.subspan(lower_size)};
  execution.parallel_for(2, [&](Index i, int) { sort_into_leaves(points, parts[i], execution); });
}

/// Returns the maximum Chebyshev distance from the first of `rows` to the others.
double compute_extent(const RowMatrix& points, std::span<const int> rows) {
  // The lower limit keeps the reciprocal of the extent, and its square, finite.
  double extent = 1e-100;
  for (const int row : rows) extent = std::max(extent, (points.row(row) - points.row(rows[0])).cwiseAbs().maxCoeff());
  return extent;
}

}  // namespace

TaggedKdTree::TaggedKdTree(const RowMatrix& points, const Eigen::ArrayXd& tags, std::vector<int> rows,
                           const Execution& execution)
    : points_(&points),
      tags_(&tags),
      row_of_slot_(std::move(rows)),
      slot_of_row_(points.rows()),
      origins_((get_slot_count() + kLeafGroupSize - 1) / kLeafGroupSize, points.cols()),
      scale_(1 / compute_extent(points, row_of_slot_)),
      leaves_(get_slot_count(), points.cols()),
      leaf_tags_(Eigen::ArrayXf::Zero(get_padded_size(get_slot_count()))) {
  sort_into_leaves(points, row_of_slot_, execution.without_progress());
  for (Index leaf_group = 0; leaf_group < origins_.rows(); ++leaf_group) {
    origins_.row(leaf_group) = points.row(row_of_slot_[leaf_group * kLeafGroupSize]);
  }
  for (Index box_count = leaves_.get_batch_count(); box_count > 1; box_count = count_batches(box_count)) {
    levels_.push_back({.min_corners = PackedPoints(box_count, points.cols(), kInfinity),
                       .max_corners = PackedPoints(box_count, points.cols(), -kInfinity)});
  }
  for (Index slot = 0; slot < get_slot_count(); ++slot) {
    if (slot % kLeafGroupSize == 0) execution.throw_if_cancelled();
    store_point(row_of_slot_[slot], slot);
  }
  reload_tags();
}

std::vector<int> TaggedKdTree::list_rows() const {
  auto rows = row_of_slot_;
  std::erase(rows, Partition::kNone);
  return rows;
}

void TaggedKdTree::remove_row(int row) {
  row_of_slot_[slot_of_row_[row]] = Partition::kNone;
  leaves_.mark_removed(slot_of_row_[row]);
}

void TaggedKdTree::replace_row(int old_row, int new_row) {
  store_point(new_row, slot_of_row_[old_row]);
  store_tag(new_row);
}

void TaggedKdTree::reload_tags() {
  for (Level& level : levels_) {
    const Index padded_size = get_padded_size(level.min_corners.size());
    level.min_tags.setConstant(padded_size, kInfinity);
    level.max_tags.setZero(padded_size);
  }
  for (const int row : list_rows()) store_tag(row);
}

void TaggedKdTree::store_point(int row, Index slot) {
  row_of_slot_[slot] = row;
  slot_of_row_[row] = static_cast<int>(slot);
  leaves_[slot] = compute_local_point(row, slot / kLeafGroupSize);
  Index box = slot;
  for (Level& level : levels_) {
    box /= kBatchWidth;
    level.min_corners[box] = level.min_corners[box].cwiseMin(points_->row(row));
    level.max_corners[box] = level.max_corners[box].cwiseMax(points_->row(row));
  }
}

void TaggedKdTree::store_tag(int row) {
  const double tag = (*tags_)(row);
  const Index slot = slot_of_row_[row];
  leaf_tags_(slot) = static_cast<float>(tag);
  Index box = slot;
  for (Level& level : levels_) {
    box /= kBatchWidth;
    level.min_tags(box) = std::min(level.min_tags(box), tag);
    level.max_tags(box) = std::max(level.max_tags(box), tag);
  }
}

}  // namespace indicarta::clustering
