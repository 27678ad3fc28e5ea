#pragma once

#include <optional>
#include <vector>

#include "core/gwpca/training_set.h"

/// The range of valid bandwidths, and grids of candidates in it.
namespace indicarta::gwpca {

/// The spacing of a geometric grid of bandwidths.
struct BandwidthGridOptions {
  /// The approximate ratio between the unit counts of windows at consecutive bandwidths. Distances grow by its square
  /// root.
  double growth_factor = 0;
  /// The spacing is widened if the grid would have more candidates.
  int max_candidate_count = 0;
};

/// Rounds up to an integer if `is_adaptive`, and otherwise to four significant digits, so that the value in the log
/// reproduces the run.
[[nodiscard]] double round_up_bandwidth(double bandwidth, bool is_adaptive);

/// Returns the minimum bandwidth at which the window of every training unit contains enough units, and so does that of
/// every site of `excluded_tree`, which may be null. The result is rounded up. Returns nothing if there is no such
/// bandwidth, or if all training sites coincide.
[[nodiscard]] std::optional<double> find_min_bandwidth(const TrainingSet& training_set, const KdTree* excluded_tree,
                                                       const Execution& execution);

/// Returns the number of units for an adaptive bandwidth, and the diagonal of their bounding box for a fixed one.
[[nodiscard]] double get_max_bandwidth(const TrainingSet& training_set);

/// Returns ascending bandwidths from `min_bandwidth` to the larger of it and get_max_bandwidth(), inclusive.
[[nodiscard]] std::vector<double> make_bandwidth_grid(const TrainingSet& training_set, double min_bandwidth,
                                                      const BandwidthGridOptions& options);

}  // namespace indicarta::gwpca
