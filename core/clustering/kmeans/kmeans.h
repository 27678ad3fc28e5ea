#pragma once

#include <vector>

#include "core/base/execution.h"
#include "core/clustering/kmeans/kmeans_types.h"

namespace indicarta {

/// Returns the best of several k-means runs from greedy k-means++ starts (Arthur and Vassilvitskii 2007).
///
/// With more than one start, a swap-based local search follows: further runs start from the best one, with some of its
/// centers reinitialized. The best run has the lowest sum of squares, to which each unit in the residue adds the
/// squared radius. On large datasets the starts run on weighted random samples, and only the best advance to all units.
///
/// The result does not depend on the thread count. Throws InputError if an option is invalid, if there are fewer
/// distinct rows than clusters, if memory is insufficient, or if the fit would take hours.
[[nodiscard]] KMeansResult fit_kmeans(const RowMatrix& points, const KMeansOptions& options,
                                      const Execution& execution = {});

/// Performs one run from the rows of `initial_centers`, and visits the units in row order.
/// Ignores `options.cluster_count` and `options.start_count`.
[[nodiscard]] KMeansResult fit_kmeans_from_centers(const RowMatrix& points, const RowMatrix& initial_centers,
                                                   const KMeansOptions& options, const Execution& execution = {});

/// Returns fit_kmeans() for 2, 3, … `max_cluster_count` clusters, or up to the number of distinct rows if that is
/// lower. Ignores `options.cluster_count`.
[[nodiscard]] std::vector<KMeansResult> fit_kmeans_series(const RowMatrix& points, int max_cluster_count,
                                                          const KMeansOptions& options,
                                                          const Execution& execution = {});

}  // namespace indicarta
