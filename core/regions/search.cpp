#include "core/regions/search.h"

#include <algorithm>
#include <cmath>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/regions/multilevel.h"
#include "core/regions/regions.h"

namespace indicarta::regions {
namespace {

/// The number of passes is this constant over the square root of the graph's size, within the limits below. A pass is
/// linear in that size, so a small layer gets a thorough search, and a large one a linear time.
constexpr double kPassBudget = 11'000;
constexpr double kMinPassCount = 4;
constexpr double kMaxPassCount = 100;
/// The population has one pair of members for this many passes.
constexpr int kPassesPerMemberPair = 12;
constexpr int kMaxMemberPairCount = 16;
/// The population shrinks with this power of the share of the passes that remain.
constexpr double kShrinkExponent = 1.5;
/// The share of the offspring that have a second parent.
constexpr double kCrossoverShare = 0.5;
/// A tile has at least this many regions and, on average, nodes. With many regions, a pass over the whole graph would
/// lose in some areas what it gains in others, so each tile is accepted or rejected by itself.
constexpr int kMinRegionsPerTile = 10;
constexpr int kMinNodesPerTile = 50;
/// A large graph is first searched on a level with this many nodes, or kCoarseNodesPerRegion for each region if that is
/// more, where passes are cheap. That level must be at least kMinCoarseningRatio times smaller.
constexpr int kMinCoarseNodeCount = 2000;
constexpr int kCoarseNodesPerRegion = 20;
constexpr int kMinCoarseningRatio = 5;

/// Returns the number of values and edges of `graph`, to which the time and the memory of a pass are proportional.
double get_graph_size(const NodeGraph& graph) {
  return static_cast<double>(graph.means.size() + std::ssize(graph.edges));
}

/// Returns a random partition of the nodes of `region_graph` into `tile_count` mostly connected tiles of equal size.
Partition draw_tiles(const NodeGraph& region_graph, int tile_count, Random& random) {
  const int region_count = region_graph.get_node_count();
  Partition tiles{.labels = std::vector<int>(region_count, Partition::kNone), .group_count = tile_count};
  std::vector<int> roots = make_index_range(region_count);
  random.shuffle(roots);
  Index assigned_count = 0;
  const auto get_current_tile = [&] { return static_cast<int>(assigned_count * tile_count / region_count); };
  std::vector<int> queue;
  for (const int root : roots) {
    const int tile = get_current_tile();
    queue.assign(1, root);
    for (std::size_t index = 0; index < queue.size() && get_current_tile() == tile; ++index) {
      const int region = queue[index];
      if (tiles.labels[region] != Partition::kNone) continue;
      tiles.labels[region] = tile;
      ++assigned_count;
      for (const Edge edge : region_graph.get_edges(region)) queue.push_back(edge.target);
    }
  }
  return tiles;
}

/// Schedules the passes of MultilevelSearch. Their number and their seeds do not depend on the thread count.
class RegionSearch {
 public:
  RegionSearch(const NodeGraph& graph, const Objective& objective, int region_count, double effort, Seed seed,
               const Execution& execution)
      : graph_(graph),
        objective_(objective),
        region_count_(region_count),
        effort_(effort),
        random_(seed),
        execution_(execution),
        pass_count_(std::ceil(
            effort * std::clamp(kPassBudget / std::sqrt(get_graph_size(graph)), kMinPassCount, kMaxPassCount))) {}

  Partition find_best_regions(const Partition& feasible_regions) {
    const int tile_count = std::min(region_count_ / kMinRegionsPerTile, graph_.get_node_count() / kMinNodesPerTile);
    const bool uses_tiles = tile_count >= 2;
    const double pair_count = std::clamp<double>(pass_count_ / kPassesPerMemberPair, 1, kMaxMemberPairCount);
    const int member_count = uses_tiles ? 2 : 2 * static_cast<int>(pair_count);
    create_population(member_count, feasible_regions);
    search_coarse_level();
    while (started_count_ < pass_count_) {
      if (uses_tiles) {
        improve_tiles(tile_count);
      } else {
        const double remaining_share = (pass_count_ - started_count_) / (pass_count_ - member_count);
        evolve_population(static_cast<int>(std::ceil(member_count * std::pow(remaining_share, kShrinkExponent))));
      }
    }
    return population_.front().regions;
  }

 private:
  /// Returns the execution for the next pass, with its range of the progress.
  Execution start_pass() {
    const double start = std::min(started_count_ / pass_count_, 1.0);
    ++started_count_;
    return execution_.with_progress_range(start, std::min(started_count_ / pass_count_, 1.0));
  }

  /// Returns the results of `run_pass(index, search)` for `count` concurrent passes.
  std::vector<Solution> run_passes(int count, const auto& run_pass) {
    std::vector<MultilevelSearch> searches;
    searches.reserve(count);
    for (int index = 0; index < count; ++index) {
      searches.emplace_back(graph_, objective_, region_count_, Random(random_.next_bits()), start_pass());
    }
    std::vector<Solution> solutions(count);
    execution_.without_progress().parallel_for(
        count, [&](Index index, int /*worker*/) { solutions[index] = run_pass(index, searches[index]); });
    return solutions;
  }

  void create_population(int member_count, const Partition& feasible_regions) {
    // The levels of a pass have 1.5 times the nodes of the graph, and each node has about 100 bytes of other state.
    const double pass_bytes = 1.5 * (sizeof(double) * get_graph_size(graph_) + 100.0 * graph_.get_node_count());
    require_memory(pass_bytes * std::min(member_count, execution_.get_thread_count()), tr("The search for regions"),
                   RegionErrorCode::kOutOfMemory);
    population_ = run_passes(member_count, [&](Index member, MultilevelSearch& search) {
      const bool starts_feasible = objective_.min_weight > 0 && member == 0;
      return starts_feasible ? search.merge_regions(feasible_regions) : search.construct_solution();
    });
    std::ranges::stable_sort(population_, {}, &Solution::value);
  }

  /// Runs a whole search on a coarse level, if the graph is large. The result competes with the best member.
  void search_coarse_level() {
    const Index node_count = std::max<Index>(kMinCoarseNodeCount, Index{kCoarseNodesPerRegion} * region_count_);
    if (graph_.get_node_count() < kMinCoarseningRatio * node_count) return;
    const Execution coarse_execution = start_pass();
    MultilevelSearch search(graph_, objective_, region_count_, Random(random_.next_bits()), start_pass());
    const Partition& best = population_.front().regions;
    Hierarchy hierarchy = search.coarsen_regions(best, static_cast<int>(node_count));
    Partition regions =
        search_regions(hierarchy.get_top_graph(), objective_, region_count_, hierarchy.restrict_regions(best), effort_,
                       random_.next_bits(), coarse_execution);
    population_.push_back(
        search.refine_regions(hierarchy, std::move(regions), MultilevelSearch::BoundMode::kPenalized));
    std::ranges::stable_sort(population_, {}, &Solution::value);
  }

  /// Keeps the best `member_count` members, and replaces each by its offspring unless that is worse.
  void evolve_population(int member_count) {
    population_.resize(member_count);
    // An even number of passes keeps two threads busy.
    const int offspring_count = member_count + member_count % 2;
    std::vector<int> other_parents(offspring_count);
    for (int index = 0; index < offspring_count; ++index) {
      const bool is_crossover = random_.next_uniform() < kCrossoverShare;
      other_parents[index] = is_crossover ? static_cast<int>(random_.next_index(member_count)) : index % member_count;
    }
    std::vector<Solution> offspring = run_passes(offspring_count, [&](Index index, MultilevelSearch& search) {
      const Partition& parent = population_[index % member_count].regions;
      if (other_parents[index] == index % member_count) return search.mutate_solution(parent);
      return search.combine_solutions(parent, population_[other_parents[index]].regions);
    });
    for (int index = 0; index < offspring_count; ++index) {
      Solution& parent = population_[index % member_count];
      if (offspring[index].value <= parent.value) parent = std::move(offspring[index]);
    }
    std::ranges::stable_sort(population_, {}, &Solution::value);
  }

  /// Divides the regions of the best member into tiles, and improves each. The member's value is not updated.
  void improve_tiles(int tile_count) {
    Partition& regions = population_.front().regions;
    const Partition tiles = draw_tiles(contract_nodes(graph_, regions, execution_), tile_count, random_);
    const auto labels_of_tile = tiles.list_group_members();
    const auto nodes_of_tile = compose_partitions(regions, tiles).list_group_members();
    const Seed seed = random_.next_bits();
    start_pass().parallel_for(tile_count, [&](Index tile, int /*worker*/) {
      improve_tile(nodes_of_tile[tile], labels_of_tile[tile], Random(seed, tile), regions);
    });
  }

  /// Mutates the regions with the ascending `labels`, which consist of `nodes`, unless the result is worse.
  void improve_tile(std::span<const int> nodes, std::span<const int> labels, Random random, Partition& regions) const {
    Partition parent{.group_count = static_cast<int>(labels.size())};
    for (const int node : nodes) {
      const auto match = std::ranges::lower_bound(labels, regions.labels[node]);
      parent.labels.push_back(static_cast<int>(match - labels.begin()));
    }
    const NodeGraph subgraph = extract_subgraph(graph_, nodes);
    MultilevelSearch search(subgraph, objective_, parent.group_count, random, execution_.without_progress());
    const Solution offspring = search.mutate_solution(parent);
    if (offspring.value > search.evaluate_regions(parent).value) return;
    for (int index = 0; index < std::ssize(nodes); ++index) {
      regions.labels[nodes[index]] = labels[offspring.regions.labels[index]];
    }
  }

  const NodeGraph& graph_;
  const Objective& objective_;
  int region_count_;
  double effort_;
  Random random_;
  const Execution& execution_;
  double pass_count_;
  double started_count_ = 0;
  /// It is in ascending order of value, and its first member is feasible.
  std::vector<Solution> population_;
};

}  // namespace

Partition search_regions(const NodeGraph& graph, const Objective& objective, int region_count,
                         const Partition& feasible_regions, double effort, Seed seed, const Execution& execution) {
  return RegionSearch(graph, objective, region_count, effort, seed, execution).find_best_regions(feasible_regions);
}

}  // namespace indicarta::regions
