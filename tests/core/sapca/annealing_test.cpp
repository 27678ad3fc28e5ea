#include <gmock/gmock.h>

#include "core/sapca/sapca.h"
#include "tests/core/sapca/fixtures.h"

namespace indicarta::testing {
namespace {

/// Runs the SA-PCA paper's Appendix 1 literally, recomputing U from its definition for each proposal. It draws random
/// numbers in the same order as the product, so both must accept the same moves.
Partition run_reference_annealing(const RowMatrix& z, const Graph& graph, const SapcaOptions& options) {
  const int group_count = *options.group_count;
  const auto compute_energy = [&](const Partition& partition) {
    return compute_reference_energy(z, graph, partition, *options.component_count, *options.spatial_weight);
  };
  Random random(options.seed);
  Partition current{.labels = make_index_range(z.rows()), .group_count = group_count};
  for (int& label : current.labels) label %= group_count;
  random.shuffle(current.labels);
  double energy = compute_energy(current);
  for (int sweep = 0;; ++sweep) {
    const double temperature = options.initial_temperature * std::pow(options.cooling_factor, sweep);
    const Partition before_sweep = current;
    for (int unit = 0; unit < z.rows(); ++unit) {
      const int old_label = current.labels[unit];
      Partition proposal = current;
      proposal.labels[unit] = static_cast<int>((old_label + 1 + random.next_index(group_count - 1)) % group_count);
      if (proposal.count_group_sizes()[old_label] < *options.min_group_size) continue;
      const double proposal_energy = compute_energy(proposal);
      const double change = proposal_energy - energy;
      if (change > 0 && random.next_uniform() >= std::exp(-change / temperature)) continue;
      current = proposal;
      energy = proposal_energy;
    }
    if (current == before_sweep) return relabel_by_size(current);
  }
}

TEST(Annealing, MatchesReferenceImplementation) {
  for (Seed seed = 0; seed < 6; ++seed) {
    const RowMatrix z = make_normal_matrix(36, 4, seed);
    const Graph graph = make_random_graph(36, 0.1, seed);
    const SapcaOptions options{.group_count = 3,
                               .component_count = 1,
                               .spatial_weight = 0.3,
                               .min_group_size = 9,
                               .method = SapcaMethod::kAnnealing,
                               .initial_temperature = 1.5,
                               .cooling_factor = 0.8,
                               .validate = false,
                               .seed = seed};
    EXPECT_EQ(fit_sapca(z, graph, make_grid_sites(6, 6), options).partition, run_reference_annealing(z, graph, options))
        << seed;
  }
}

class AnnealingOnGeorgia : public ::testing::Test {
 protected:
  static inline const SapcaOptions kOptions{.group_count = 4,
                                            .component_count = 2,
                                            .spatial_weight = 0.2,
                                            .min_group_size = 10,
                                            .method = SapcaMethod::kAnnealing,
                                            .validate = false};

  /// Returns the final energies for six seeds.
  [[nodiscard]] Vector compute_energies(SapcaOptions options) const {
    Vector energies(6);
    for (Index i = 0; i < energies.size(); ++i) {
      options.seed = i;
      const SapcaResult result = fit_sapca(problem_.z, problem_.graph, problem_.sites, options);
      EXPECT_NEAR(result.energy, compute_reference_energy(problem_.z, problem_.graph, result.partition, 2, 0.2), 1e-9);
      EXPECT_GE(result.partition.count_group_sizes().back(), 10);
      energies(i) = result.energy;
    }
    return energies;
  }

  RegimeProblem problem_ = read_reference_problem("georgia");
};

TEST_F(AnnealingOnGeorgia, EndsAboveGraphCutEnergyForEverySeed) {
  SapcaOptions graph_cut_options = kOptions;
  graph_cut_options.method = SapcaMethod::kGraphCut;
  graph_cut_options.effort = 0.1;
  EXPECT_GT(compute_energies(kOptions).minCoeff(), compute_energies(graph_cut_options).maxCoeff());
}

TEST_F(AnnealingOnGeorgia, MeanEnergyIsNearThatOfIndependentImplementation) {
  // That implementation has other random numbers, so only its median is comparable, within the variation of the seeds.
  EXPECT_NEAR(compute_energies(kOptions).mean(), -28.5, 12);
}

TEST_F(AnnealingOnGeorgia, HigherInitialTemperatureLowersMeanEnergy) {
  SapcaOptions hot_options = kOptions;
  hot_options.initial_temperature = 1;
  EXPECT_LT(compute_energies(hot_options).mean(), compute_energies(kOptions).mean());
}

}  // namespace
}  // namespace indicarta::testing
