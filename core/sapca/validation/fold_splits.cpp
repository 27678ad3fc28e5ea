#include "core/sapca/validation/fold_splits.h"

#include <algorithm>

namespace indicarta {
namespace {

/// The scores of one split of a few hundred units vary widely by chance. So splits are added until they hold out
/// kMinHeldOutCount units in total, up to kMaxSplitCount. Both are empirical, and trade that variance against time.
constexpr Index kMinHeldOutCount = 1500;
constexpr Index kMaxSplitCount = 5;

/// Standard errors fall with the square root of the number of held-out units, while the time grows linearly. Beyond
/// this many units, further folds are not scored for ranking. The value is empirical.
constexpr Index kSufficientHeldOutCount = 20'000;

}  // namespace

std::vector<Partition> make_fold_splits(Index unit_count) {
  std::vector<Partition> splits;
  while (std::ssize(splits) < kMaxSplitCount && std::ssize(splits) * unit_count < kMinHeldOutCount) {
    Partition split{.labels = make_index_range(unit_count), .group_count = kFoldCount};
    for (int& label : split.labels) label %= kFoldCount;
    // The complement of the seed gives the splits other random streams than the search.
    Random(~kValidationSeed, splits.size()).shuffle(split.labels);
    splits.push_back(std::move(split));
  }
  return splits;
}

int count_scored_folds(Index unit_count) {
  const Index sufficient_fold_count = (kSufficientHeldOutCount * kFoldCount + unit_count - 1) / unit_count;
  return static_cast<int>(std::min<Index>(kFoldCount, sufficient_fold_count));
}

std::vector<int> list_scored_units(const Partition& split) {
  const int fold_count = count_scored_folds(split.get_unit_count());
  std::vector<int> units = make_index_range(split.get_unit_count());
  std::erase_if(units, [&](int unit) { return split.labels[unit] >= fold_count; });
  return units;
}

}  // namespace indicarta
