#pragma once

#include <optional>

#include "core/base/enum_names.h"
#include "core/neighbors/contiguity.h"

namespace indicarta {

enum class NeighborRule {
  /// Points have no contiguity, so these two mean kNearest for them.
  kQueen,
  kRook,
  kNearest,
  /// The units whose sites are within a distance.
  kDistance,
  /// The links of a GAL or GWT file.
  kFile,
};

/// The user's definition of neighbors. A saved model stores it, to build the graph of another layer in the same way.
struct NeighborOptions {
  NeighborRule rule = NeighborRule::kQueen;
  int neighbor_count = 5;
  /// See ContiguityOptions::tolerance.
  std::optional<double> tolerance;
  /// The distance of NeighborRule::kDistance. If empty, it is the smallest that leaves no island.
  std::optional<double> distance;
  /// The length of the unit of `distance`. If it is empty or the layer's is unknown, `distance` is in the layer's unit.
  std::optional<double> meters_per_unit;
  /// Whether the links of find_component_links() are added.
  bool connect_islands = false;

  /// Returns nothing unless `rule` is queen or rook.
  [[nodiscard]] std::optional<ContiguityRule> get_contiguity_rule() const {
    if (rule == NeighborRule::kQueen) return ContiguityRule::kQueen;
    return rule == NeighborRule::kRook ? std::optional(ContiguityRule::kRook) : std::nullopt;
  }
  bool operator==(const NeighborOptions&) const = default;
};

/// Returns the names of the rules that derive the neighbors from the geometry.
[[nodiscard]] inline EnumNames<NeighborRule> get_geometric_rule_names() {
  return {{"queen", NeighborRule::kQueen},
          {"rook", NeighborRule::kRook},
          {"nearest", NeighborRule::kNearest},
          {"distance", NeighborRule::kDistance}};
}

[[nodiscard]] inline EnumNames<NeighborRule> get_neighbor_rule_names() {
  EnumNames<NeighborRule> names = get_geometric_rule_names();
  names.emplace_back("file", NeighborRule::kFile);
  return names;
}

}  // namespace indicarta
