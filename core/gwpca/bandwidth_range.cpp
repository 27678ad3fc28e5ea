#include "core/gwpca/bandwidth_range.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace indicarta::gwpca {
namespace {

/// This margin keeps rounding error from raising a count to the next integer, and from leaving the minimum distance
/// just too small.
constexpr double kRoundingTolerance = 1e-9;
/// If every unit has enough coincident units, any positive distance is valid. The range then starts at the diagonal
/// divided by this, because a geometric grid needs a positive start.
constexpr double kDiagonalToMinBandwidthRatio = 1000;

double get_diagonal(const KdTree& tree) {
  return tree.sites.convert_chord_to_distance(2 * std::sqrt(tree.nodes[0].get_squared_radius()));
}

/// Returns the minimum bandwidth at which all windows of `batch` contain enough units, before rounding.
double find_batch_min_bandwidth(const TrainingSet& training_set, const QueryBatch& batch, RadiusFinder& finder) {
  const Sites& sites = training_set.tree.sites;
  const bool is_training_batch = batch.kind == QueryKind::kTrainingUnits;
  // A training unit is its own nearest site, but is left out of its window.
  const Index rank = training_set.get_min_neighbor_count() + (is_training_batch ? 1 : 0);
  const double support = std::sqrt(get_squared_support(training_set.window.kernel));
  const SimdBatch min_radii = finder.find_squared_radii(batch, rank).unaryExpr([&](double squared_chord) {
    return sites.convert_chord_to_distance(std::sqrt(squared_chord)) / support;
  });
  if (!training_set.window.is_adaptive) return min_radii.maxCoeff();

  // An adaptive radius must reach the first site beyond the minimum radius. An excluded unit is not in the tree, but
  // counts as a neighbor too.
  constexpr double kMaxChord = 1e100;
  const SimdBatch min_chords =
      min_radii.unaryExpr([&](double radius) { return std::min(sites.convert_distance_to_chord(radius), kMaxChord); });
  return count_sites_within(training_set.tree, batch, min_chords.square()).maxCoeff() + (is_training_batch ? 1 : 2);
}

}  // namespace

double round_up_bandwidth(double bandwidth, bool is_adaptive) {
  if (is_adaptive) return std::ceil(bandwidth - kRoundingTolerance);
  const double exponent = std::floor(std::log10(bandwidth)) - 3;
  // Negative powers of ten are not exactly representable, so the power is always positive.
  const double power = std::pow(10, std::abs(exponent));
  return exponent < 0 ? std::ceil(bandwidth * power) / power : std::ceil(bandwidth / power) * power;
}

std::optional<double> find_min_bandwidth(const TrainingSet& training_set, const KdTree* excluded_tree,
                                         const Execution& execution) {
  const KdTree& tree = training_set.tree;
  if (tree.size() <= training_set.get_min_neighbor_count() || get_diagonal(tree) == 0) return std::nullopt;

  constexpr Index kBlockSize = 32;
  const Index training_batch_count = tree.get_batch_count();
  const Index excluded_batch_count = excluded_tree != nullptr ? excluded_tree->get_batch_count() : 0;
  Vector batch_minima(training_batch_count + excluded_batch_count);
  execution.parallel_for_blocks(batch_minima.size(), kBlockSize, [&](Index begin, Index end, int) {
    RadiusFinder finder(tree);
    for (Index i = begin; i < end; ++i) {
      const QueryBatch batch = i < training_batch_count
                                   ? tree.get_batch(i)
                                   : excluded_tree->get_batch(i - training_batch_count, QueryKind::kExcludedUnits);
      batch_minima[i] = find_batch_min_bandwidth(training_set, batch, finder);
    }
  });

  const double min_bandwidth = batch_minima.maxCoeff();
  if (training_set.window.is_adaptive) {
    return min_bandwidth <= tree.size() ? std::optional(min_bandwidth) : std::nullopt;
  }
  const double min_distance =
      min_bandwidth > 0 ? min_bandwidth * (1 + kRoundingTolerance) : get_diagonal(tree) / kDiagonalToMinBandwidthRatio;
  return round_up_bandwidth(min_distance, /*is_adaptive=*/false);
}

double get_max_bandwidth(const TrainingSet& training_set) {
  if (training_set.window.is_adaptive) return training_set.tree.size();
  const double diagonal = get_diagonal(training_set.tree);
  return diagonal > 0 ? round_up_bandwidth(diagonal, /*is_adaptive=*/false) : 0;
}

std::vector<double> make_bandwidth_grid(const TrainingSet& training_set, double min_bandwidth,
                                        const BandwidthGridOptions& options) {
  const bool is_adaptive = training_set.window.is_adaptive;
  const double max_bandwidth = std::max(min_bandwidth, get_max_bandwidth(training_set));
  const double log_range = std::log(max_bandwidth / min_bandwidth);
  // The unit count of a window grows with the square of a fixed bandwidth.
  const double log_unit_count_range = log_range * (is_adaptive ? 1 : 2);
  const double step_count =
      std::min(std::ceil(log_unit_count_range / std::log(options.growth_factor)), options.max_candidate_count - 1.0);
  std::set<double> bandwidths = {min_bandwidth, max_bandwidth};
  for (int i = 1; i < step_count; ++i) {
    const double bandwidth = min_bandwidth * std::exp(log_range * i / step_count);
    bandwidths.insert(std::min(max_bandwidth, round_up_bandwidth(bandwidth, is_adaptive)));
  }
  return {bandwidths.begin(), bandwidths.end()};
}

}  // namespace indicarta::gwpca
