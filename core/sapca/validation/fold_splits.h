#pragma once

#include <vector>

#include "core/base/partition.h"
#include "core/base/random.h"
#include "core/sapca/sapca_types.h"

/// The folds of cross-validation. They do not depend on the method, so that all methods are scored on the same ones.
/// A split is a Partition whose labels are fold indices.
namespace indicarta {

/// The seed of all folds, subsamples and searches that select a setting or validate a result. It is fixed, so that the
/// conclusions are a function of the data alone.
inline constexpr Seed kValidationSeed = 1;

/// Each fit then uses 80% of the units, and most neighbors of a held-out unit are among them.
inline constexpr int kFoldCount = 5;

/// Returns the number of units that remain if the largest fold of `unit_count` units is held out.
[[nodiscard]] constexpr Index get_min_training_count(Index unit_count) {
  const Index max_fold_size = (unit_count + kFoldCount - 1) / kFoldCount;
  return unit_count - max_fold_size;
}

/// Returns whether no fold is empty, and the units outside each fold can fill `group_count` groups of a valid size.
[[nodiscard]] constexpr bool can_cross_validate(Index unit_count, int group_count, int component_count) {
  return unit_count >= kFoldCount &&
         get_min_training_count(unit_count) >= Index{group_count} * get_group_size_limit(component_count);
}

/// Returns the random splits into kFoldCount folds of equal size. Small inputs get
/// several splits, whose scores are to be averaged.
[[nodiscard]] std::vector<Partition> make_fold_splits(Index unit_count);

/// Returns how many of each split's first folds suffice to rank models: all, unless fewer hold out 20,000 units.
[[nodiscard]] int count_scored_folds(Index unit_count);
/// Returns the units of those folds in ascending order.
[[nodiscard]] std::vector<int> list_scored_units(const Partition& split);

}  // namespace indicarta
