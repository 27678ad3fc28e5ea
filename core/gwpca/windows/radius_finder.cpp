#include "core/gwpca/windows/radius_finder.h"

#include <algorithm>
#include <limits>

namespace indicarta::gwpca {
namespace {

/// The relative margin by which every bound is widened, so that rounding error cannot invalidate it.
constexpr double kRoundingMargin = 1e-12;

/// Returns a lower bound on max(0, chord - `offset`)².
double get_lower_squared_bound(double squared_chord, double offset) {
  const double chord = std::sqrt(squared_chord);
  const double bound = std::max(0.0, chord - offset - kRoundingMargin * (chord + offset));
  return bound * bound;
}

/// Returns an upper bound on (chord + `offset`)².
double get_upper_squared_bound(double squared_chord, double offset) {
  const double bound = (std::sqrt(squared_chord) + offset) * (1 + kRoundingMargin);
  return bound * bound;
}

/// Returns the number of sites in an annulus above which a separate search for each query replaces the shared one.
///
/// Among evenly spread sites, the annulus of a batch contains O(√rank) sites. It contains far more if widely separated
/// queries lie beside a dense cluster. Both searches are exact, so the empirical coefficients affect only the speed.
double get_max_shared_annulus_size(Index rank) { return 4096 + 100 * std::sqrt(rank); }

}  // namespace

void RadiusFinder::tighten_bounds(Index rank) {
  constexpr int kBinCount = 32;
  using Histogram = std::array<int, kBinCount>;
  const double bin_width = (upper_bound_ - lower_bound_) / kBinCount;
  if (!(bin_width > std::numeric_limits<double>::min())) return;
  const double inverse_width = 1 / bin_width;
  const auto get_bin = [&](double squared_chord) {
    return static_cast<int>(std::min(std::max((squared_chord - lower_bound_) * inverse_width, 0.0), kBinCount - 1.0));
  };
  Histogram counts_by_min{};
  Histogram counts_by_max{};
  for (const FrontierNode& entry : frontier_) {
    counts_by_min[get_bin(entry.min)] += tree_.nodes[entry.node_index].size();
    counts_by_max[get_bin(entry.max)] += tree_.nodes[entry.node_index].size();
  }
  const auto find_bin_of_rank = [&](const Histogram& counts) {
    int bin = 0;
    Index cumulative_count = inner_count_ + counts[0];
    while (cumulative_count < rank) {
      ++bin;
      cumulative_count += counts[bin];
    }
    return bin;
  };
  upper_bound_ = (lower_bound_ + bin_width * (find_bin_of_rank(counts_by_max) + 1)) * (1 + kRoundingMargin);
  lower_bound_ = (lower_bound_ + bin_width * find_bin_of_rank(counts_by_min)) * (1 - kRoundingMargin);
}

void RadiusFinder::find_frontier_leaves(const Position& center, Index rank, double half_width) {
  const auto make_entry = [&](int node_index) {
    return FrontierNode{tree_.nodes[node_index].compute_squared_chord_range(center), node_index};
  };
  frontier_.assign(1, make_entry(0));
  inner_count_ = 0;
  lower_bound_ = 0;
  upper_bound_ = get_upper_squared_bound(frontier_[0].max, 0);
  while (true) {
    const double inner_limit = get_lower_squared_bound(lower_bound_, half_width);
    const double outer_limit = get_upper_squared_bound(upper_bound_, half_width);
    bool has_split_node = false;
    next_frontier_.clear();
    for (const FrontierNode& entry : frontier_) {
      const KdTree::Node& node = tree_.nodes[entry.node_index];
      if (entry.min > outer_limit) continue;
      if (entry.max < inner_limit) {
        inner_count_ += node.size();
      } else if (node.is_leaf()) {
        next_frontier_.push_back(entry);
      } else {
        next_frontier_.push_back(make_entry(node.first_child));
        next_frontier_.push_back(make_entry(node.first_child + 1));
        has_split_node = true;
      }
    }
    frontier_.swap(next_frontier_);
    if (!has_split_node) return;
    tighten_bounds(rank);
  }
}

double RadiusFinder::find_annulus(const Position& center, Index rank, double half_width) {
  find_frontier_leaves(center, rank, half_width);
  const std::size_t max_site_count = frontier_.size() * kBatchWidth;
  frontier_squared_chords_.resize(max_site_count);
  candidate_squared_chords_.resize(max_site_count);
  annulus_rows_.resize(max_site_count);

  // Both filters below are branchless: they write every site, and advance the output index only for those to keep.
  Index site_count = 0;
  Index candidate_count = 0;
  Index nearer_count = inner_count_;
  const double lower_bound = lower_bound_;
  const double upper_bound = upper_bound_;
  for (const FrontierNode& entry : frontier_) {
    const KdTree::Node& leaf = tree_.nodes[entry.node_index];
    for (int row = leaf.begin, end = leaf.end; row < end; ++row) {
      const double squared_chord = compute_squared_chord(center, tree_.positions[row]);
      annulus_rows_[site_count] = row;
      frontier_squared_chords_[site_count] = squared_chord;
      ++site_count;
      candidate_squared_chords_[candidate_count] = squared_chord;
      nearer_count += squared_chord < lower_bound;
      candidate_count += Index{squared_chord <= upper_bound} - Index{squared_chord < lower_bound};
    }
  }
  const auto candidates = candidate_squared_chords_.begin();
  const Index candidate_index = rank - nearer_count - 1;
  std::nth_element(candidates, candidates + candidate_index, candidates + candidate_count);
  const double squared_radius = candidates[candidate_index];

  const double inner_limit = get_lower_squared_bound(squared_radius, half_width);
  const double outer_limit = get_upper_squared_bound(squared_radius, half_width);
  Index annulus_size = 0;
  for (Index i = 0; i < site_count; ++i) {
    const double squared_chord = frontier_squared_chords_[i];
    annulus_rows_[annulus_size] = annulus_rows_[i];
    inner_count_ += squared_chord < inner_limit;
    annulus_size += Index{squared_chord <= outer_limit} - Index{squared_chord < inner_limit};
  }
  annulus_rows_.resize(annulus_size);
  return squared_radius;
}

SimdBatch RadiusFinder::select_in_lanes(Index rank, SimdBatch low, SimdBatch high, double density) const {
  // This is regula falsi on the site count, which is nearly linear in the squared chord. Each bound snaps to the next
  // site, so the result is exact even with ties. If convergence is slow, every second iteration is a bisection.
  constexpr int kLastIterationWithoutBisection = 5;
  // A trial value must be strictly below `high`, or the interval would not shrink.
  constexpr double kJustBelowOne = 1 - 1e-15;
  SimdBatch deficit_at_low = 0.5 + (high - low) * (density / 2);
  SimdBatch excess_at_high = deficit_at_low;
  for (int iteration = 0; (high - low).maxCoeff() > 0; ++iteration) {
    const bool is_bisection = iteration > kLastIterationWithoutBisection && iteration % 2 == 0;
    const SimdBatch fraction =
        is_bisection ? SimdBatch::Constant(0.5) : SimdBatch(deficit_at_low / (deficit_at_low + excess_at_high));
    const SimdBatch trial = (low + (high - low) * fraction).min(high * kJustBelowOne).max(low);
    SimdBatch outside_count = SimdBatch::Zero();
    SimdBatch max_inside = SimdBatch::Zero();
    SimdBatch min_outside = high;
    for (const SimdBatch& squared_chords : lane_squared_chords_) {
      const SimdBatch outside_mask = make_positive_mask(squared_chords - trial);
      outside_count += outside_mask;
      max_inside = max_inside.max(squared_chords - outside_mask * squared_chords);
      min_outside = min_outside.min((high - outside_mask * high).max(squared_chords * outside_mask));
    }
    for (int lane = 0; lane < kBatchWidth; ++lane) {
      if (low[lane] == high[lane]) continue;
      const double excess = static_cast<double>(std::ssize(lane_squared_chords_) - rank) - outside_count[lane];
      if (excess >= 0) {
        high[lane] = max_inside[lane];
        excess_at_high[lane] = excess + 0.5;
        if (excess == 0) low[lane] = high[lane];
      } else {
        low[lane] = min_outside[lane];
        deficit_at_low[lane] = -excess - 0.5;
        if (excess == -1) high[lane] = low[lane];
      }
    }
  }
  return high;
}

SimdBatch RadiusFinder::find_squared_radii(const QueryBatch& batch, Index rank) {
  Position center;
  for (int axis = 0; axis < 3; ++axis) {
    center[axis] = (batch.coordinates[axis].minCoeff() + batch.coordinates[axis].maxCoeff()) / 2;
  }
  // By the triangle inequality, a query's radius differs from the center's by at most its offset from the center. Only
  // sites within twice the offset of the center's radius can therefore be the query's `rank`-th nearest.
  const SimdBatch offsets = batch.compute_squared_chords(center).sqrt() * (1 + kRoundingMargin);
  const double half_width = 2 * offsets.maxCoeff();
  const double center_squared_radius = find_annulus(center, rank, half_width);
  if (half_width == 0) return SimdBatch::Constant(center_squared_radius);

  const Index annulus_size = std::ssize(annulus_rows_);
  if (annulus_size > get_max_shared_annulus_size(rank)) {
    SimdBatch squared_radii;
    for (int lane = 0; lane < kBatchWidth; ++lane)
      squared_radii[lane] = find_annulus(batch.get_position(lane), rank, 0);
    return squared_radii;
  }
  lane_squared_chords_.resize(annulus_size);
  for (Index i = 0; i < annulus_size; ++i) {
    lane_squared_chords_[i] = batch.compute_squared_chords(tree_.positions[annulus_rows_[i]]);
  }
  const auto get_lower_bound = [&](double offset) { return get_lower_squared_bound(center_squared_radius, offset); };
  const auto get_upper_bound = [&](double offset) { return get_upper_squared_bound(center_squared_radius, offset); };
  const double density = annulus_size / (get_upper_bound(half_width) - get_lower_bound(half_width));
  return select_in_lanes(rank - inner_count_, offsets.unaryExpr(get_lower_bound), offsets.unaryExpr(get_upper_bound),
                         density);
}

SimdBatch count_sites_within(const KdTree& tree, const QueryBatch& batch, const SimdBatch& max_squared_chords,
                             int node_index) {
  const KdTree::Node& node = tree.nodes[node_index];
  if ((node.compute_min_squared_chords(batch) - max_squared_chords).minCoeff() > 0) return SimdBatch::Zero();
  SimdBatch site_counts = SimdBatch::Constant(node.size());
  if ((node.compute_max_squared_chords(batch) - max_squared_chords).maxCoeff() <= 0) return site_counts;
  if (!node.is_leaf()) {
    return count_sites_within(tree, batch, max_squared_chords, node.first_child) +
           count_sites_within(tree, batch, max_squared_chords, node.first_child + 1);
  }
  for (int row = node.begin; row < node.end; ++row) {
    site_counts -= make_positive_mask(batch.compute_squared_chords(tree.positions[row]) - max_squared_chords);
  }
  return site_counts;
}

}  // namespace indicarta::gwpca
