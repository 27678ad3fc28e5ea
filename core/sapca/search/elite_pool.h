#pragma once

#include <vector>

#include "core/sapca/search/labeling.h"

namespace indicarta::sapca {

/// The best local optima that a search has found, without near duplicates.
class ElitePool {
 public:
  /// Inserts `labeling`. If a member is nearly the same partition, only the one with the lower energy is kept.
  void add_member(Labeling labeling);

  /// Returns the members in ascending order of energy.
  [[nodiscard]] const std::vector<Labeling>& get_members() const { return members_; }
  [[nodiscard]] const Labeling& get_best() const { return members_.front(); }
  /// Returns the labels of each member, best first.
  [[nodiscard]] std::vector<std::vector<int>> list_labels() const;

 private:
  std::vector<Labeling> members_;
};

/// Returns whether two labelings of the same nodes differ only in a few nodes, apart from the numbering of the groups.
[[nodiscard]] bool is_same_optimum(const Labeling& first, const Labeling& second);

}  // namespace indicarta::sapca
