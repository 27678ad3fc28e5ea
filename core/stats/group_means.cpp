#include "core/stats/group_means.h"

namespace indicarta {

RowMatrix compute_group_means(const RowMatrix& values, const Partition& partition) {
  // Summing the offsets from the first row of each group makes the mean of equal values exact.
  RowMatrix first_rows = RowMatrix::Constant(partition.group_count, values.cols(), kMissing);
  RowMatrix offset_sums = RowMatrix::Zero(partition.group_count, values.cols());
  Eigen::ArrayXd group_sizes = Eigen::ArrayXd::Zero(partition.group_count);
  for (Index i = 0; i < values.rows(); ++i) {
    const int group = partition.labels[i];
    if (group == Partition::kNone) continue;
    if (group_sizes(group) == 0) first_rows.row(group) = values.row(i);
    ++group_sizes(group);
    offset_sums.row(group) += values.row(i) - first_rows.row(group);
  }
  return first_rows.array() + offset_sums.array().colwise() / group_sizes;
}

}  // namespace indicarta
