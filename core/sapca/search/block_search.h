#pragma once

#include <span>
#include <vector>

#include "core/base/execution.h"
#include "core/base/random.h"
#include "core/sapca/search/coarsening.h"
#include "core/sapca/search/elite_pool.h"

/// Short searches on blocks that follow the data instead of the map alone.
namespace indicarta::sapca {

/// Several labelings of the units, best first.
using LabelSets = std::vector<std::vector<int>>;

/// The size of one search on blocks.
struct BlockBudget {
  int member_count = 0;
  int offspring_count = 0;
  /// The maximum number of labelings to return.
  int result_count = 0;
};

/// Returns up to `max_block_count` blocks of neighbors with similar values. Each variable gets a random weight from
/// `seed`, so that each search has other blocks.
[[nodiscard]] Coarsening make_value_coarsening(const NodeSet& units, int group_count, double max_block_count, Seed seed,
                                               const Execution& execution);

/// Returns up to `max_block_count` blocks that resolve the boundaries of all members of `pool`: neighbors share a block
/// if each member's groups fit them alike.
[[nodiscard]] Coarsening make_pool_coarsening(const ElitePool& pool, double max_block_count,
                                              const Execution& execution);

/// Evolves a population on the blocks of `coarsening`, whose first members start from `warm_starts`. Returns its best
/// distinct members as labels of the units.
[[nodiscard]] LabelSets search_blocks(const NodeSet& units, const EnergyParameters& parameters,
                                      const Coarsening& coarsening, const BlockBudget& budget,
                                      std::span<const std::vector<int>> warm_starts, Seed seed,
                                      const Execution& execution);

}  // namespace indicarta::sapca
