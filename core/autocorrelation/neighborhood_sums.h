#pragma once

#include <span>
#include <vector>

#include "core/neighbors/graph.h"

namespace indicarta {

/// The null hypothesis of the test of one unit.
enum class Randomization {
  /// The unit belongs to its own neighborhood, and its value is permuted with the others.
  kTotal,
  /// The unit keeps its value, and its neighborhood is a sample of the other values.
  kConditional,
};

/// The sum over each unit's neighborhood, as a sample from the values that are permuted: the population.
struct NeighborhoodSums {
  /// The z-scores of the units that are not fixed.
  Vector population;
  /// The index of each unit in `population`, or -1 if it is fixed.
  std::vector<int> population_indices;
  /// The sum and the number of the values of `population` in each unit's neighborhood.
  Vector sums;
  std::vector<int> sizes;
  /// Each sum, standardized by its mean and variance under the null hypothesis. It is missing for an island, and if all
  /// permutations give the same sum.
  Vector z;
};

/// `fixed_units`, which must be in ascending order, keep their values in every permutation, and so are omitted from
/// the sums. Without any, NeighborhoodSums::z is Gi* or Gi of Ord and Getis (1995).
[[nodiscard]] NeighborhoodSums compute_neighborhood_sums(const Vector& values, const Graph& graph,
                                                         Randomization randomization,
                                                         std::span<const int> fixed_units = {});

}  // namespace indicarta
