#include "core/regime_index/intervals.h"

#include <algorithm>
#include <cmath>
#include <mutex>

#include "core/composite_index/ranking.h"
#include "core/regime_index/regime_index.h"
#include "core/stats/distributions.h"

namespace indicarta {
namespace {

constexpr double kConfidenceLevel = 0.9;
constexpr double kDegreesOfFreedom = kSubsampleCount - 1;

/// Returns the half-widths of the intervals of `estimate`, whose value in a subsample is `compute_replicate(fit)`.
/// The deviations are from `estimate` and not from the replicates' mean, which is the conservative variant.
template <typename Function>
RowMatrix compute_margins(const RowMatrix& estimate, std::span<const SubsampleFit> fits, Function compute_replicate) {
  RowMatrix squared_sums = RowMatrix::Zero(estimate.rows(), estimate.cols());
  for (const SubsampleFit& fit : fits) squared_sums += (compute_replicate(fit) - estimate).cwiseAbs2();
  // The square of Student's t has the F distribution with one degree of freedom in the numerator.
  const double squared_t = compute_f_quantile(kConfidenceLevel, 1, kDegreesOfFreedom);
  return (squared_t * kDegreesOfFreedom / kSubsampleCount * squared_sums).cwiseSqrt();
}

/// Returns the subsample's global fit, with the signs of the fit to all units.
PcaResult align_global_fit(const SubsampleFit& fit, const PcaResult& reference) {
  PcaResult global_fit = fit.global_fit;
  align_loadings(global_fit.loadings, reference.loadings);
  return global_fit;
}

}  // namespace

RankIntervals compute_rank_intervals(const IntervalInputs& inputs, const Execution& execution) {
  const Partition& partition = inputs.partition;
  const auto compute_index = [&](const Partition& groups, std::span<const PcaResult> fits,
                                 const PcaResult& global_fit) {
    return compute_regime_index(inputs.z, groups, fits, global_fit, inputs.component_count).values;
  };
  const Vector index = compute_index(partition, inputs.group_fits, inputs.global_fit);
  const std::vector<int> ranks = Ranking(index).get_ranks();
  RankIntervals intervals{.low = ranks, .high = ranks};
  std::mutex mutex;
  execution.parallel_for(std::ssize(inputs.subsample_fits), [&](Index i, int) {
    const SubsampleFit& fit = inputs.subsample_fits[i];
    const PcaResult global_fit = align_global_fit(fit, inputs.global_fit);
    const Vector refitted_index = compute_index(partition, fit.group_fits, global_fit);
    // A subsample shares most of its units with the layer, so a smooth change is this much smaller than a sampling
    // error.
    const Vector error = std::sqrt(kDegreesOfFreedom) * (refitted_index - index);
    // A change of the unit's regime has its full size already. An omitted unit keeps its regime.
    Vector shift = compute_index(fit.partition, fit.group_fits, global_fit) - refitted_index;
    shift = shift.array().isNaN().select(0, shift);
    // An error stays below the largest of ten others with a probability of 10/11, which is about kConfidenceLevel.
    Ranking ranking;
    for (const double sign : {-1.0, 1.0}) {
      ranking.compute_ranks(index + shift + sign * error);
      const std::scoped_lock lock(mutex);
      for (Index unit = 0; unit < index.size(); ++unit) {
        intervals.low[unit] = std::min(intervals.low[unit], ranking.get_ranks()[unit]);
        intervals.high[unit] = std::max(intervals.high[unit], ranking.get_ranks()[unit]);
      }
    }
  });
  return intervals;
}

RowMatrix compute_loading_margins(const IntervalInputs& inputs, int component) {
  const auto collect_loadings = [&](std::span<const PcaResult> fits) {
    RowMatrix loadings(fits.size(), inputs.z.cols());
    for (Index group = 0; group < loadings.rows(); ++group) {
      const auto loading_vector = fits[group].loadings.col(component);
      const bool is_reversed = loading_vector.dot(inputs.group_fits[group].loadings.col(component)) < 0;
      loadings.row(group) = (is_reversed ? -1 : 1) * loading_vector.transpose();
    }
    return loadings;
  };
  return compute_margins(collect_loadings(inputs.group_fits), inputs.subsample_fits,
                         [&](const SubsampleFit& fit) { return collect_loadings(fit.group_fits); });
}

RowMatrix compute_weight_margins(const IntervalInputs& inputs) {
  const auto compute_weights = [&](std::span<const PcaResult> fits, const PcaResult& global_fit) {
    const RowMatrix no_units(0, inputs.z.cols());
    return compute_regime_index(no_units, {}, fits, global_fit, inputs.component_count).weights;
  };
  return compute_margins(compute_weights(inputs.group_fits, inputs.global_fit), inputs.subsample_fits,
                         [&](const SubsampleFit& fit) {
                           return compute_weights(fit.group_fits, align_global_fit(fit, inputs.global_fit));
                         });
}

}  // namespace indicarta
