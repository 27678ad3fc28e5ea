#pragma once

#include <functional>
#include <vector>

#include "core/base/execution.h"
#include "core/base/random.h"
#include "core/sapca/search/labeling.h"

namespace indicarta::sapca {

/// The local search that is applied to every member and offspring of a Population.
enum class LocalSearch {
  /// Applies run_descent().
  kDescent,
  /// Applies run_descent() and then refine_labels_batch(), for which the nodes must be units.
  kDescentAndRefinement,
};

/// The population of a memetic algorithm, which is a genetic algorithm with local search.
class Population {
 public:
  /// Makes member i by applying `local_search` to `make_labels(i)`, which may be called from several threads.
  Population(const NodeSet& nodes, const EnergyParameters& parameters, int member_count,
             const std::function<std::vector<int>(int)>& make_labels, LocalSearch local_search,
             const Execution& execution);

  /// Generates `offspring_count` labelings by crossover or mutation. Each replaces the most similar member if its
  /// energy is lower (crowding), which keeps the population diverse.
  void generate_offspring(int offspring_count, Seed seed, const Execution& execution);

  /// Returns the members in ascending order of energy.
  [[nodiscard]] const std::vector<Labeling>& get_members() const { return members_; }

 private:
  /// Returns one offspring, whose parent is drawn from the best `parent_fraction` of the members.
  [[nodiscard]] Labeling make_offspring(double parent_fraction, Random& random, const Execution& execution) const;
  [[nodiscard]] Index find_most_similar_member(const Labeling& labeling) const;
  void apply_local_search(Labeling& labeling, const Execution& execution) const;
  void sort_members();

  LocalSearch local_search_;
  std::vector<Labeling> members_;
};

}  // namespace indicarta::sapca
