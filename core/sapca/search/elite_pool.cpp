#include "core/sapca/search/elite_pool.h"

#include <algorithm>
#include <ranges>

#include "core/stats/rand_index.h"

namespace indicarta::sapca {
namespace {

/// The pool must fit into the population that recombines it, beside some new members.
constexpr std::size_t kMaxEliteCount = 8;
/// Descents that end in the same basin differ in a few boundary nodes, which leaves their adjusted Rand index above
/// this. The value is empirical: a lower one would discard distinct optima, and a higher one fill the pool with copies.
constexpr double kMinSameOptimumIndex = 0.95;

}  // namespace

bool is_same_optimum(const Labeling& first, const Labeling& second) {
  return compute_adjusted_rand_index(first.get_labels(), second.get_labels()) >= kMinSameOptimumIndex;
}

void ElitePool::add_member(Labeling labeling) {
  const auto is_duplicate = [&](const Labeling& member) { return is_same_optimum(member, labeling); };
  const auto duplicate = std::ranges::find_if(members_, is_duplicate);
  if (duplicate == members_.end()) {
    members_.push_back(std::move(labeling));
  } else if (labeling.get_energy() < duplicate->get_energy()) {
    *duplicate = std::move(labeling);
  }
  std::ranges::stable_sort(members_, {}, &Labeling::get_energy);
  if (members_.size() > kMaxEliteCount) members_.pop_back();
}

std::vector<std::vector<int>> ElitePool::list_labels() const {
  return members_ | std::views::transform(&Labeling::get_labels) | std::ranges::to<std::vector>();
}

}  // namespace indicarta::sapca
