#include "core/gwpca/windows/kernel_window.h"

#include <algorithm>
#include <utility>

#include "core/gwpca/moments.h"

namespace indicarta::gwpca {
namespace {

/// Squared distances are clamped to these limits, so that they and their reciprocals stay finite.
constexpr double kMinSquaredRadius = 1e-100;
constexpr double kMaxSquaredRadius = 1e200;

/// The total weight that is assumed for a window until it contains enough units. It is below the smallest weight in the
/// kernel's support, 1e-12, so no unit of the support is omitted until then.
constexpr double kMinReferenceWeight = 1e-13;

/// A node gets a single weight only if its radius is at most this fraction of the distance over which the kernel
/// changes. The value is empirical: a larger one gives fewer terms and less accurate weights.
constexpr double kMaxCoarseRadiusRatio = 0.25;

/// Returns the fraction of a window's weight by which omitting or interpolating one node may change it.
constexpr double get_node_tolerance(WindowMode mode) {
  switch (mode) {
    case WindowMode::kExact:
      // This is comparable to the rounding error of the sums.
      return 1e-14;
    case WindowMode::kInterpolated:
      // A hundred nodes at this limit would reach kMaxInterpolationError.
      return 1e-8;
    case WindowMode::kCoarse:
      // This is empirical. Coarse windows are approximate anyway, so they trade accuracy for fewer terms.
      return 1e-3;
  }
  std::unreachable();
}

/// Returns whether `node` contains the units at the centers of the windows, which must be left out of them.
bool contains_queries(const KdTree::Node& node, const QueryBatch& batch) {
  return batch.kind == QueryKind::kTrainingUnits && node.begin <= batch.first_row && batch.first_row < node.end;
}

}  // namespace

// The weights of a node's check points are written temporarily after those of its grid points.
WindowFinder::TermBuffer::TermBuffer(TermKind term_kind)
    : kind(term_kind),
      rows(MomentSums::kMaxChunkSize),
      weights(MomentSums::kMaxChunkSize + FarFieldApproximation::kCheckPointCount) {}

void WindowFinder::TermBuffer::flush_if_full(Index additional_count, const ChunkConsumer& consume_chunk) {
  if (term_count + additional_count > MomentSums::kMaxChunkSize) flush_terms(consume_chunk);
}

void WindowFinder::TermBuffer::flush_terms(const ChunkConsumer& consume_chunk) {
  if (term_count == 0) return;
  const TermChunk chunk{
      .kind = kind, .rows = std::span(rows).first(term_count), .weights = std::span(weights).first(term_count)};
  term_count = 0;
  consume_chunk(chunk);
}

WindowFinder::WindowFinder(const KdTree& tree, const FarFieldApproximation& far_field, WindowOptions options,
                           Index min_neighbor_count)
    : tree_(tree),
      far_field_(far_field),
      options_(options),
      min_neighbor_count_(min_neighbor_count),
      radius_finder_(tree) {}

void WindowFinder::set_radii(const QueryBatch& batch, double bandwidth) {
  if (options_.is_adaptive) {
    const double rank = batch.kind == QueryKind::kExcludedUnits ? bandwidth - 1 : bandwidth;
    squared_radii_ =
        radius_finder_.find_squared_radii(batch, static_cast<Index>(std::clamp<double>(rank, 1, tree_.size())));
    if (tree_.sites.geographic) convert_squared_chords_to_arcs({&squared_radii_, 1});
  } else {
    squared_radii_.setConstant(std::min(bandwidth * bandwidth, kMaxSquaredRadius));
  }
  inverse_squared_radii_ = squared_radii_.max(kMinSquaredRadius).inverse();
  squared_supports_ = squared_radii_ * get_squared_support(options_.kernel);
  if (!tree_.sites.geographic) return;
  for (double& squared_support : squared_supports_) {
    const double chord = tree_.sites.convert_distance_to_chord(std::sqrt(squared_support));
    squared_support = std::min(chord * chord, kMaxSquaredRadius);
  }
}

void WindowFinder::convert_to_weights(std::span<SimdBatch> values) const {
  if (tree_.sites.geographic) convert_squared_chords_to_arcs(values);
  const SimdBatch inverse_squared_radii = inverse_squared_radii_;
  for (SimdBatch& value : values) value *= inverse_squared_radii;
  apply_kernel(options_.kernel, values);
}

bool WindowFinder::is_negligible(const KdTree::Node& node, const SimdBatch& min_squared_chords) const {
  if (has_compact_support(options_.kernel)) return (min_squared_chords - squared_supports_).minCoeff() > 0;
  SimdBatch max_weights = min_squared_chords;
  convert_to_weights({&max_weights, 1});
  const SimdBatch reference_weights =
      sizes_.weight_sums * sizes_.make_valid_mask(min_neighbor_count_) + kMinReferenceWeight;
  return (max_weights * node.size() - reference_weights * get_node_tolerance(far_field_.mode)).maxCoeff() <= 0;
}

void WindowFinder::add_leaf(const QueryBatch& batch, const KdTree::Node& leaf) {
  int* const rows = &unit_terms_.rows[unit_terms_.term_count];
  SimdBatch* const weights = &unit_terms_.weights[unit_terms_.term_count];
  const bool is_query_leaf = contains_queries(leaf, batch);
  const bool keeps_all_rows = is_query_leaf || !has_compact_support(options_.kernel);
  const SimdBatch squared_supports = squared_supports_;
  SimdBatch unit_counts = sizes_.unit_counts;
  Index kept_count = 0;
  for (int row = leaf.begin, end = leaf.end; row < end; ++row) {
    const SimdBatch squared_chords = batch.compute_squared_chords(tree_.positions[row]);
    const SimdBatch outside_mask = make_positive_mask(squared_chords - squared_supports);
    unit_counts += 1 - outside_mask;
    // The next row overwrites this one if it is outside all windows.
    rows[kept_count] = row;
    weights[kept_count] = squared_chords;
    kept_count += keeps_all_rows ? 1 : 1 - static_cast<Index>(outside_mask.minCoeff());
  }
  convert_to_weights({weights, weights + kept_count});
  if (is_query_leaf) {
    for (int lane = 0; lane < kBatchWidth; ++lane) weights[std::min(lane, batch.query_count - 1)][lane] = 0;
    unit_counts -= 1;
  }
  SimdBatch weight_sums = sizes_.weight_sums;
  SimdBatch squared_weight_sums = sizes_.squared_weight_sums;
  for (Index i = 0; i < kept_count; ++i) {
    weight_sums += weights[i];
    squared_weight_sums += weights[i].square();
  }
  sizes_.unit_counts = unit_counts;
  sizes_.weight_sums = weight_sums;
  sizes_.squared_weight_sums = squared_weight_sums;
  sizes_.term_count += kept_count;
  unit_terms_.term_count += kept_count;
}

bool WindowFinder::try_add_interpolated_node(const QueryBatch& batch, const KdTree::Node& node, int slot,
                                             const SimdBatch& min_squared_chords) {
  const SimdBatch inside_mask = 1 - make_positive_mask(node.compute_max_squared_chords(batch) - squared_supports_);
  if (has_compact_support(options_.kernel)) {
    // The kernel is not smooth at the end of its support.
    if (inside_mask.minCoeff() == 0) return false;
  } else {
    // The check points could miss a peak of the kernel that is much narrower than the node.
    if (node.get_squared_radius() > squared_radii_.max(min_squared_chords).minCoeff()) return false;
    // A node that is partly inside the support is not counted, but counts must be exact up to `min_neighbor_count_`.
    const SimdBatch partly_inside_mask = make_positive_mask(squared_supports_ - min_squared_chords) - inside_mask;
    if ((partly_inside_mask * (min_neighbor_count_ - sizes_.unit_counts)).maxCoeff() > 0) return false;
  }
  SimdBatch* const weights = &proxy_terms_.weights[proxy_terms_.term_count];
  for (int i = 0; i < FarFieldApproximation::kPositionCount; ++i) {
    weights[i] = batch.compute_squared_chords(far_field_.positions[slot * FarFieldApproximation::kPositionCount + i]);
  }
  convert_to_weights({weights, FarFieldApproximation::kPositionCount});
  SimdBatch weight_sums = sizes_.weight_sums;
  SimdBatch squared_weight_sums = sizes_.squared_weight_sums;
  for (int i = 0; i < FarFieldApproximation::kGridPointCount; ++i) {
    const int row = slot * FarFieldApproximation::kGridPointCount + i;
    proxy_terms_.rows[proxy_terms_.term_count + i] = row;
    const SimdBatch weighted_mass = weights[i] * far_field_.proxy_masses[row];
    weight_sums += weighted_mass;
    squared_weight_sums += weighted_mass * weights[i];
  }
  const SimdBatch max_errors = weight_sums * get_node_tolerance(far_field_.mode);
  if ((estimate_interpolation_error(weights) * node.size() - max_errors).maxCoeff() > 0) return false;
  sizes_.unit_counts += inside_mask * node.size();
  sizes_.weight_sums = weight_sums;
  sizes_.squared_weight_sums = squared_weight_sums;
  sizes_.term_count += FarFieldApproximation::kGridPointCount;
  proxy_terms_.term_count += FarFieldApproximation::kGridPointCount;
  return true;
}

bool WindowFinder::try_add_coarse_node(const QueryBatch& batch, const KdTree::Node& node, int slot,
                                       const SimdBatch& min_squared_chords) {
  // Without compact support, the length scale is twice the radius, or the distance to the node if that is larger.
  const SimdBatch squared_scales =
      has_compact_support(options_.kernel) ? squared_radii_ : SimdBatch((4 * squared_radii_).max(min_squared_chords));
  if (node.get_squared_radius() > kMaxCoarseRadiusRatio * kMaxCoarseRadiusRatio * squared_scales.minCoeff()) {
    return false;
  }
  const SimdBatch squared_chords = batch.compute_squared_chords(far_field_.positions[slot]);
  sizes_.unit_counts += make_positive_mask(squared_supports_ - squared_chords) * node.size();
  SimdBatch& weights = proxy_terms_.weights[proxy_terms_.term_count];
  weights = squared_chords;
  convert_to_weights({&weights, 1});
  sizes_.weight_sums += weights * node.size();
  sizes_.squared_weight_sums += weights.square() * node.size();
  ++sizes_.term_count;
  proxy_terms_.rows[proxy_terms_.term_count] = slot;
  ++proxy_terms_.term_count;
  return true;
}

void WindowFinder::push_children(const KdTree::Node& node, const Position& position) {
  const bool is_second_nearer = tree_.nodes[node.first_child + 1].compute_squared_chord_range(position).min <
                                tree_.nodes[node.first_child].compute_squared_chord_range(position).min;
  node_stack_.push_back(node.first_child + (is_second_nearer ? 0 : 1));
  node_stack_.push_back(node.first_child + (is_second_nearer ? 1 : 0));
}

WindowSizes WindowFinder::find_terms(const QueryBatch& batch, double bandwidth, const ChunkConsumer& consume_chunk) {
  set_radii(batch, bandwidth);
  sizes_ = {};
  const bool is_coarse = far_field_.mode == WindowMode::kCoarse;
  const Position first_position = batch.get_position(0);
  node_stack_.assign(1, 0);
  while (!node_stack_.empty()) {
    const int node_index = node_stack_.back();
    node_stack_.pop_back();
    const KdTree::Node& node = tree_.nodes[node_index];
    const SimdBatch min_squared_chords = node.compute_min_squared_chords(batch);
    if (is_negligible(node, min_squared_chords)) continue;
    const int slot = far_field_.get_slot(node_index);
    if (slot != FarFieldApproximation::kNoSlot && !contains_queries(node, batch)) {
      proxy_terms_.flush_if_full(is_coarse ? 1 : FarFieldApproximation::kGridPointCount, consume_chunk);
      const bool is_added = is_coarse ? try_add_coarse_node(batch, node, slot, min_squared_chords)
                                      : try_add_interpolated_node(batch, node, slot, min_squared_chords);
      if (is_added) continue;
    }
    if (node.is_leaf()) {
      unit_terms_.flush_if_full(kBatchWidth, consume_chunk);
      add_leaf(batch, node);
    } else {
      push_children(node, first_position);
    }
  }
  unit_terms_.flush_terms(consume_chunk);
  proxy_terms_.flush_terms(consume_chunk);
  sizes_.unit_counts *= make_positive_mask(squared_radii_);
  return sizes_;
}

}  // namespace indicarta::gwpca
