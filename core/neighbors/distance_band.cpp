#include "core/neighbors/distance_band.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>
#include <numeric>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/neighbors/graph_operations.h"
#include "core/neighbors/knn.h"
#include "core/neighbors/neighbor_error_code.h"

namespace indicarta {
namespace {

/// Distances that differ by this proportion are tied. It is the resolution of the 10 digits that the log prints.
constexpr double kDistanceTieTolerance = 1e-9;
/// A centroid is within a few units in the last place of its exact position.
constexpr double kRelativeSiteError = 8 * std::numeric_limits<double>::epsilon();
/// A graph is refused if it exceeds both. The first takes 80 MB, and the second is the limit on nearest neighbors.
constexpr double kMaxUnconditionalLinkCount = 2e7;
constexpr double kMaxMeanDegree = 1000;
/// It affects only the speed.
constexpr Index kDistanceQueriesPerBlock = 64;

double compute_max_squared_chord(const Sites& sites, double distance) {
  const Box box = compute_bounds(sites.points);
  const double max_coordinate =
      sites.geographic ? Sites::kEarthRadius : std::max({-box.low.x, -box.low.y, box.high.x, box.high.y, 0.0});
  const double chord =
      sites.convert_distance_to_chord(distance) * (1 + kDistanceTieTolerance) + kRelativeSiteError * max_coordinate;
  return chord * chord;
}

[[noreturn]] void throw_too_many_distance_pairs(double max_link_count, bool is_memory_limit) {
  const auto pair_count = static_cast<Index>(max_link_count / 2);
  throw InputError(
      NeighborErrorCode::kTooManyDistancePairs,
      is_memory_limit
          ? tr("More than %1 pairs of features are within the distance, and no more fit in the free memory.",
               pair_count)
          : tr("More than %1 pairs of features are within the distance, which is the limit for this layer.",
               pair_count));
}

}  // namespace

MostRemoteUnit find_most_remote_unit(const Sites& sites, const Execution& execution) {
  if (sites.size() < 2) return {};
  const SiteIndex index(sites);
  std::vector<double> squared_chords(sites.size());
  execution.parallel_for_blocks(sites.size(), kDistanceQueriesPerBlock, [&](Index begin, Index end, int) {
    std::vector<Neighbor> nearest;
    for (Index unit = begin; unit < end; ++unit) {
      // The first result is the unit itself, or one that coincides with it.
      index.find_nearest(sites.get_position(sites.points[unit]), 2, nearest);
      squared_chords[unit] = nearest.back().squared_chord;
    }
  });
  const auto max_squared_chord = std::ranges::max_element(squared_chords);
  return {.unit = static_cast<int>(max_squared_chord - squared_chords.begin()),
          .distance = sites.convert_chord_to_distance(std::sqrt(*max_squared_chord))};
}

double round_up_distance(double distance) {
  constexpr double kDigitCount = 10;
  constexpr double kMaxDecimalCount = 6;
  // Up to 10^22, a power of ten is exact, so the quotient below is the double that its decimal text denotes.
  constexpr double kMaxExactExponent = 22;
  if (distance == 0) return 0;
  const double decimal_count = std::min(kDigitCount - 1 - std::floor(std::log10(distance)),
                                        distance >= 1 ? kMaxDecimalCount : kMaxExactExponent);
  const double power_of_ten = std::pow(10.0, std::abs(decimal_count));
  const auto round_up = [&](double value) {
    return decimal_count >= 0 ? std::ceil(value * power_of_ten) / power_of_ten
                              : std::ceil(value / power_of_ten) * power_of_ten;
  };
  // A small part of the tolerance is subtracted, so that 100 with a rounding error does not become 100.000001.
  return round_up(distance * (1 - kDistanceTieTolerance / 100));
}

Graph build_distance_graph(const Sites& sites, double distance, const Execution& execution) {
  const SiteIndex index(sites);
  const double max_squared_chord = compute_max_squared_chord(sites, distance);
  const auto visit_neighbor_lists = [&](const Execution& pass_execution, const auto& visit) {
    pass_execution.parallel_for_blocks(sites.size(), kDistanceQueriesPerBlock, [&](Index begin, Index end, int) {
      std::vector<int> neighbors;
      for (Index unit = begin; unit < end; ++unit) {
        index.find_within(sites.get_position(sites.points[unit]), max_squared_chord, neighbors);
        std::erase(neighbors, unit);
        visit(unit, neighbors);
      }
    });
  };

  const double size_limit = std::max(kMaxUnconditionalLinkCount, kMaxMeanDegree * static_cast<double>(sites.size()));
  const double max_link_count = std::min(size_limit, get_available_memory() / kWorkingBytesPerLink);
  Graph graph{.row_offsets = std::vector<Index>(sites.size() + 1)};
  std::atomic<Index> link_count = 0;
  visit_neighbor_lists(execution.with_progress_range(0, 0.3), [&](Index unit, const std::vector<int>& neighbors) {
    graph.row_offsets[unit + 1] = std::ssize(neighbors);
    const Index total_count = link_count += std::ssize(neighbors);
    if (static_cast<double>(total_count) > max_link_count) {
      throw_too_many_distance_pairs(max_link_count, max_link_count < size_limit);
    }
  });
  std::partial_sum(graph.row_offsets.begin(), graph.row_offsets.end(), graph.row_offsets.begin());
  graph.column_indices.resize(graph.row_offsets.back());
  visit_neighbor_lists(execution.with_progress_range(0.3, 1), [&](Index unit, std::vector<int>& neighbors) {
    std::ranges::sort(neighbors);
    std::ranges::copy(neighbors, graph.column_indices.begin() + graph.row_offsets[unit]);
  });
  return graph;
}

}  // namespace indicarta
