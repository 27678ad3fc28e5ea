#include "core/neighbors/knn.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <numeric>
#include <ranges>

#include <boost/unordered/unordered_flat_map.hpp>
#include <nanoflann.hpp>

#include "core/base/errors.h"
#include "core/base/random.h"
#include "core/base/text.h"
#include "core/neighbors/neighbor_error_code.h"

namespace indicarta {
namespace {

struct PositionHash {
  std::size_t operator()(const Position& position) const {
    std::uint64_t hash = 0;
    // Adding 0 converts -0 to 0, which compares equal.
    for (const double value : position) hash = mix_splitmix64(hash ^ std::bit_cast<std::uint64_t>(value + 0.0));
    return hash;
  }
};

/// The distinct positions of the sites, as a nanoflann dataset. A k-d tree cannot prune among coincident points, so it
/// indexes each position once.
class UniquePointSet {
 public:
  explicit UniquePointSet(const Sites& sites) : point_index_by_unit_(sites.size()), units_(sites.size()) {
    validate_coordinate_range(compute_bounds(sites.points));
    boost::unordered_flat_map<Position, int, PositionHash> point_index_by_position(sites.size());
    positions_.reserve(sites.size());
    for (Index unit = 0; unit < sites.size(); ++unit) {
      const Position position = sites.get_position(sites.points[unit]);
      const auto [entry, is_new] = point_index_by_position.try_emplace(position, static_cast<int>(positions_.size()));
      if (is_new) positions_.push_back(position);
      point_index_by_unit_[unit] = entry->second;
    }
    // A counting sort of the units by point index, which fills each range from its end.
    unit_offsets_.resize(positions_.size() + 1);
    for (const int point_index : point_index_by_unit_) ++unit_offsets_[point_index];
    std::partial_sum(unit_offsets_.begin(), unit_offsets_.end(), unit_offsets_.begin());
    for (int unit = static_cast<int>(sites.size()) - 1; unit >= 0; --unit) {
      int& offset = unit_offsets_[point_index_by_unit_[unit]];
      --offset;
      units_[offset] = unit;
    }
  }

  [[nodiscard]] int get_point_index(Index unit) const { return point_index_by_unit_[unit]; }
  /// Returns the units at one position, in ascending order.
  [[nodiscard]] std::span<const int> get_units(std::size_t point_index) const {
    return {units_.data() + unit_offsets_[point_index], units_.data() + unit_offsets_[point_index + 1]};
  }

  // nanoflann's dataset interface.
  [[nodiscard]] std::size_t kdtree_get_point_count() const { return positions_.size(); }
  [[nodiscard]] double kdtree_get_pt(std::size_t point_index, std::size_t axis) const {
    return positions_[point_index][axis];
  }
  template <typename Bounds>
  bool kdtree_get_bbox(Bounds&) const {
    return false;
  }

 private:
  std::vector<Position> positions_;
  std::vector<int> point_index_by_unit_;
  std::vector<int> unit_offsets_;
  std::vector<int> units_;
};

/// Up to this many neighbors are kept sorted by insertion, and more in a max-heap. It affects only the speed.
constexpr std::size_t kMaxInsertionSortCount = 256;

constexpr auto is_nearer = [](const Neighbor& a, const Neighbor& b) {
  return a.squared_chord < b.squared_chord || (a.squared_chord == b.squared_chord && a.unit < b.unit);
};

/// Returns a search radius with a margin above rounding error, so that nanoflann reports every tie. It would otherwise
/// break ties by the layout of its tree.
double add_search_margin(double squared_chord) {
  return squared_chord * (1 + 1e-9) + std::numeric_limits<double>::min();
}

/// A nanoflann result set that appends the units within `max_squared_chord` to `units`.
struct BoundedUnitSet {
  const UniquePointSet& points;
  std::vector<int>& units;
  double max_squared_chord;

  [[nodiscard]] double worstDist() const { return add_search_margin(max_squared_chord); }
  [[nodiscard]] static bool full() { return true; }
  static void sort() {}
  bool addPoint(double squared_chord, std::size_t point_index) {
    if (squared_chord > max_squared_chord) return true;
    for (const int unit : points.get_units(point_index)) units.push_back(unit);
    return true;
  }
};

/// A nanoflann result set that keeps the `capacity` nearest units in `neighbors`.
struct NearestUnitSet {
  const UniquePointSet& points;
  std::vector<Neighbor>& neighbors;
  std::size_t capacity;
  double max_squared_chord = std::numeric_limits<double>::infinity();

  [[nodiscard]] double worstDist() const { return add_search_margin(max_squared_chord); }
  [[nodiscard]] static bool full() { return true; }
  static void sort() {}
  bool addPoint(double squared_chord, std::size_t point_index) {
    for (const int unit : points.get_units(point_index)) {
      if (squared_chord > max_squared_chord) break;
      const Neighbor candidate = {squared_chord, unit};
      const bool is_inserted =
          capacity <= kMaxInsertionSortCount ? insert_sorted(candidate) : insert_in_heap(candidate);
      if (!is_inserted) break;
    }
    return true;
  }

  /// Returns false if the set is full of nearer units.
  bool insert_sorted(Neighbor candidate) {
    if (neighbors.size() < capacity) {
      neighbors.push_back(candidate);
    } else if (is_nearer(neighbors.back(), candidate)) {
      return false;
    }
    std::size_t i = neighbors.size() - 1;
    for (; i > 0 && is_nearer(candidate, neighbors[i - 1]); --i) neighbors[i] = neighbors[i - 1];
    neighbors[i] = candidate;
    if (neighbors.size() == capacity) max_squared_chord = neighbors.back().squared_chord;
    return true;
  }

  /// Returns false if the set is full of nearer units. The heap is built when the set becomes full.
  bool insert_in_heap(Neighbor candidate) {
    if (neighbors.size() < capacity) {
      neighbors.push_back(candidate);
      if (neighbors.size() < capacity) return true;
      std::ranges::make_heap(neighbors, is_nearer);
    } else {
      if (is_nearer(neighbors.front(), candidate)) return false;
      std::ranges::pop_heap(neighbors, is_nearer);
      neighbors.back() = candidate;
      std::ranges::push_heap(neighbors, is_nearer);
    }
    max_squared_chord = neighbors.front().squared_chord;
    return true;
  }
};

/// Overwrites `sample` with a random sample without replacement from `population`, by Floyd's algorithm. The sample
/// excludes `excluded_unit`. `population` is in ascending order, and `sample` must be a subset of it on entry.
void resample_units(std::span<int> sample, std::span<const int> population, int excluded_unit, Random& random) {
  const auto excluded = std::ranges::lower_bound(population, excluded_unit);
  const bool has_excluded_unit = excluded != population.end() && *excluded == excluded_unit;
  const Index eligible_count = std::ssize(population) - (has_excluded_unit ? 1 : 0);
  if (eligible_count == std::ssize(sample)) return;
  const auto get_eligible_unit = [&](Index i) {
    return population[has_excluded_unit && i >= excluded - population.begin() ? i + 1 : i];
  };
  for (Index i = 0; i < std::ssize(sample); ++i) {
    const Index max_index = eligible_count - std::ssize(sample) + i;
    const int drawn_unit = get_eligible_unit(random.next_index(max_index + 1));
    sample[i] = std::ranges::contains(sample.first(i), drawn_unit) ? get_eligible_unit(max_index) : drawn_unit;
  }
}

/// Redraws the `neighbors` of `unit` among the units that coincide with them, keeping the count at each position.
void resample_coincident_neighbors(std::span<int> neighbors, int unit, const SiteIndex& index) {
  const auto has_coincident_unit = [&](int neighbor) { return index.get_coincident_units(neighbor).size() > 1; };
  if (std::ranges::none_of(neighbors, has_coincident_unit)) return;
  const auto get_position_key = [&](int neighbor) { return index.get_coincident_units(neighbor).front(); };
  const auto are_coincident = [&](int a, int b) { return get_position_key(a) == get_position_key(b); };
  std::ranges::sort(neighbors, {}, get_position_key);
  Random random(0, unit);
  for (const auto group : neighbors | std::views::chunk_by(are_coincident)) {
    resample_units(group, index.get_coincident_units(group.front()), unit, random);
  }
}

}  // namespace

struct SiteIndex::Tree {
  explicit Tree(const Sites& sites) : points(sites), kd_tree(3, points) {}

  UniquePointSet points;
  nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Simple_Adaptor<double, UniquePointSet>, UniquePointSet, 3> kd_tree;
};

SiteIndex::SiteIndex(const Sites& sites) : tree_(std::make_unique<Tree>(sites)) {}
SiteIndex::~SiteIndex() = default;

void SiteIndex::find_nearest(const Position& position, Index neighbor_count, std::vector<Neighbor>& neighbors) const {
  neighbors.clear();
  NearestUnitSet result_set{tree_->points, neighbors, static_cast<std::size_t>(neighbor_count)};
  if (neighbor_count > 0) tree_->kd_tree.findNeighbors(result_set, position.data());
  if (neighbor_count > kMaxInsertionSortCount) std::ranges::sort(neighbors, is_nearer);
}

void SiteIndex::find_within(const Position& position, double max_squared_chord, std::vector<int>& units) const {
  units.clear();
  BoundedUnitSet result_set{tree_->points, units, max_squared_chord};
  tree_->kd_tree.findNeighbors(result_set, position.data());
}

std::span<const int> SiteIndex::get_coincident_units(Index unit) const {
  return tree_->points.get_units(tree_->points.get_point_index(unit));
}

Graph build_knn_graph(const Sites& sites, int neighbor_count, const Execution& execution) {
  if (neighbor_count >= sites.size()) {
    throw InputError(NeighborErrorCode::kTooFewUnits, tr("Each feature needs %1 nearest {1|neighbor|neighbors}, but "
                                                         "there {2|is|are} only %2 usable {2|feature|features}.",
                                                         neighbor_count, sites.size()));
  }
  const SiteIndex index(sites);
  Graph graph{.row_offsets = std::vector<Index>(sites.size() + 1),
              .column_indices = std::vector<int>(sites.size() * neighbor_count)};
  constexpr Index kLinksPerBlock = 8192;
  const Index block_size = 1 + kLinksPerBlock / (neighbor_count + 1);
  execution.parallel_for_blocks(sites.size(), block_size, [&](Index begin, Index end, int) {
    std::vector<Neighbor> nearest;
    for (Index unit = begin; unit < end; ++unit) {
      index.find_nearest(sites.get_position(sites.points[unit]), neighbor_count + 1, nearest);
      std::erase_if(nearest, [&](const Neighbor& neighbor) { return neighbor.unit == unit; });
      const std::span neighbors(graph.column_indices.data() + unit * neighbor_count, neighbor_count);
      for (int i = 0; i < neighbor_count; ++i) neighbors[i] = nearest[i].unit;
      resample_coincident_neighbors(neighbors, static_cast<int>(unit), index);
      std::ranges::sort(neighbors);
      graph.row_offsets[unit + 1] = (unit + 1) * neighbor_count;
    }
  });
  return graph;
}

}  // namespace indicarta
