#include "core/regime_index/regime_index.h"

#include <cmath>

#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/composite_index/index_options.h"
#include "core/composite_index/ranking.h"

namespace indicarta {
namespace {

/// Returns the projection of `direction` onto those of the first `component_count` components that have variance.
Vector project_direction(const Vector& direction, const PcaResult& fit, Index component_count) {
  // The sum below would add rounding error to the weights of a group that is the whole layer.
  if (fit.eigenvalues(0) > 0 && fit.loadings.col(0) == direction) return direction;
  Vector projection = Vector::Zero(direction.size());
  for (Index j = 0; j < component_count && fit.eigenvalues(j) > 0; ++j) {
    projection += fit.loadings.col(j).dot(direction) * fit.loadings.col(j);
  }
  return projection;
}

/// Returns a vector of `unit_count` elements that has `values` at the indices `units`, and is missing elsewhere.
template <typename Values>
Vector scatter_values(const Values& values, const std::vector<int>& units, Index unit_count) {
  Vector scattered = Vector::Constant(unit_count, kMissing);
  for (Index i = 0; i < std::ssize(units); ++i) scattered(units[i]) = values[i];
  return scattered;
}

}  // namespace

RegimeIndex compute_regime_index(const RowMatrix& z, const Partition& partition, std::span<const PcaResult> group_fits,
                                 const PcaResult& global_fit, Index component_count) {
  const Index group_count = std::ssize(group_fits);
  const Vector global_loadings = global_fit.loadings.col(0);
  RegimeIndex index{.values = Vector::Constant(z.rows(), kMissing), .weights = RowMatrix(group_count, z.cols())};
  Vector group_levels(group_count);
  for (Index group = 0; group < group_count; ++group) {
    index.weights.row(group) = project_direction(global_loadings, group_fits[group], component_count);
    group_levels(group) = global_loadings.dot(group_fits[group].mean - global_fit.mean);
  }
  Vector deviation(z.cols());
  for (Index i = 0; i < z.rows(); ++i) {
    const int group = partition.labels[i];
    if (group == Partition::kNone) continue;
    deviation = z.row(i) - group_fits[group].mean;
    index.values(i) = group_levels(group) + index.weights.row(group).dot(deviation);
    if (!std::isfinite(index.values(i))) {
      throw InputError(tr("The index overflows in group %1, whose mean is too far from the values.", group + 1));
    }
  }
  return index;
}

IndexRanking rank_index(const Vector& values, std::span<const double> class_breaks) {
  std::vector<int> units = make_index_range(values.size());
  std::erase_if(units, [&](int unit) { return std::isnan(values(unit)); });
  const Ranking ranking(values(units));
  IndexRanking result;
  result.class_breaks.assign(class_breaks.begin(), class_breaks.end());
  if (class_breaks.empty()) result.class_breaks = ranking.compute_class_breaks(kDefaultClassCount, /*populations=*/{});
  result.ranks = scatter_values(ranking.get_ranks(), units, values.size());
  result.percentiles = scatter_values(ranking.compute_percentiles(), units, values.size());
  result.classes = scatter_values(ranking.assign_classes(result.class_breaks), units, values.size());
  return result;
}

}  // namespace indicarta
