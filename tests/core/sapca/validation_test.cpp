#include <gmock/gmock.h>

#include "core/sapca/sapca.h"
#include "core/stats/rand_index.h"
#include "core/stats/scaling.h"
#include "tests/core/sapca/fixtures.h"

namespace indicarta::testing {
namespace {

enum class NullScenario { kPureNoise, kIndependent, kAutocorrelated, kHeavyTails, kSkewed, kMeanShifts };
constexpr int kNullScenarioCount = 6;

/// Returns the solution of the spatial autoregression z = `innovations` + (0.9 / 4) A z, by Gauss-Seidel iteration.
RowMatrix apply_spatial_autoregression(const RowMatrix& innovations, const Graph& graph) {
  RowMatrix z = innovations;
  for (int iteration = 0; iteration < 30; ++iteration) {
    for (int unit = 0; unit < z.rows(); ++unit) {
      z.row(unit) = innovations.row(unit);
      for (const int neighbor : graph.get_neighbors(unit)) z.row(unit) += 0.9 / 4 * z.row(neighbor);
    }
  }
  return z;
}

/// Returns 240 units with one set of loadings. `seed` also selects the NullScenario.
RegimeProblem make_null_problem(Seed seed) {
  const auto scenario = static_cast<NullScenario>(seed % kNullScenarioCount);
  RegimeProblem problem = make_planted_problem({.column_count = 15,
                                                .row_count = 16,
                                                .regime_count = 1,
                                                .noise_share = scenario == NullScenario::kPureNoise ? 1 : 0.3,
                                                .seed = seed});
  RowMatrix& z = problem.z;
  if (scenario == NullScenario::kAutocorrelated) {
    z = apply_spatial_autoregression(z, problem.graph);
  } else if (scenario == NullScenario::kHeavyTails) {
    z.array().colwise() /= make_normal_matrix(z.rows(), 3, seed).rowwise().norm().array();
  } else if (scenario == NullScenario::kSkewed) {
    z = z.array().exp();
  } else if (scenario == NullScenario::kMeanShifts) {
    const RowMatrix shifts = z.topRows(3);
    for (int band = 0; band < 3; ++band) z.middleRows(80 * band, 80).rowwise() += shifts.row(band).reverse();
  }
  z = compute_z_scores(z);
  return problem;
}

// The tests of the suite SapcaStudy repeat the search many times to measure error rates. The sanitizer runs skip them.

TEST(SapcaStudy, ReportsNoRegimesOnNullLayers) {
  int false_positive_count = 0;
  for (Seed seed = 0; seed < 120; ++seed) {
    const auto [z, graph, sites, true_regimes] = make_null_problem(seed);
    if (fit_sapca(z, graph, sites, {.effort = 0.1, .max_group_count = 4}).partition.group_count > 1)
      ++false_positive_count;
  }
  EXPECT_LE(false_positive_count, 2);
}

struct PlantedTrial {
  SapcaResult result;
  bool has_correct_group_count = false;
  /// The result of mark_correct_labels().
  Vector is_label_correct;
};

/// Returns automatic fits of ten problems with two to four planted regimes. They are computed once for each process.
const std::vector<PlantedTrial>& get_planted_trials() {
  static const std::vector<PlantedTrial> kTrials = [] {
    std::vector<PlantedTrial> trials;
    for (Seed seed = 0; seed < 10; ++seed) {
      const int regime_count = 2 + static_cast<int>(seed % 3);
      const auto [z, graph, sites, true_regimes] =
          make_planted_problem({.regime_count = regime_count, .variable_count = 10, .noise_share = 0.4, .seed = seed});
      const SapcaResult result = fit_sapca(z, graph, sites, {.effort = 0.1, .max_group_count = 6, .seed = seed});
      trials.push_back({.result = result,
                        .has_correct_group_count = result.partition.group_count == regime_count,
                        .is_label_correct = mark_correct_labels(result.partition, true_regimes)});
    }
    return trials;
  }();
  return kTrials;
}

TEST(SapcaStudy, RecoversPlantedRegimes) {
  for (const PlantedTrial& trial : get_planted_trials()) {
    const RegimeValidation& validation = *trial.result.validation;
    EXPECT_EQ(trial.result.verdict, SapcaVerdict::kRegimes);
    EXPECT_GT(validation.heldout_share, validation.global_heldout_share);
    EXPECT_GT(trial.is_label_correct.mean(), 0.95);
  }
  EXPECT_GE(std::ranges::count(get_planted_trials(), true, &PlantedTrial::has_correct_group_count), 9);
}

TEST(SapcaStudy, LabelProbabilitiesAreCalibrated) {
  double uncertain_count = 0;
  double uncertain_probability_sum = 0;
  double uncertain_correct_count = 0;
  double incorrect_count = 0;
  double incorrect_probability_sum = 0;
  for (const PlantedTrial& trial : get_planted_trials()) {
    const Vector& probabilities = trial.result.validation->label_probabilities;
    const Vector is_uncertain = (probabilities.array() < 0.9).cast<double>();
    const Vector is_incorrect = 1 - trial.is_label_correct.array();
    uncertain_count += is_uncertain.sum();
    uncertain_probability_sum += is_uncertain.dot(probabilities);
    uncertain_correct_count += is_uncertain.dot(trial.is_label_correct);
    incorrect_count += is_incorrect.sum();
    incorrect_probability_sum += is_incorrect.dot(probabilities);
    // With a wrong number of groups, the folds split or merge different regimes, so low probabilities are correct.
    if (trial.has_correct_group_count) {
      EXPECT_GT(probabilities.mean(), 0.85);
    }
  }
  EXPECT_LT(uncertain_probability_sum / uncertain_count, uncertain_correct_count / uncertain_count + 0.1);
  EXPECT_LT(incorrect_probability_sum / incorrect_count, 0.8);
}

TEST(SapcaVerdict, IsStationaryForStableMeanShifts) {
  auto [z, graph, sites, true_regimes] = make_planted_problem({.column_count = 30, .row_count = 40, .regime_count = 1});
  const RowMatrix shifts = make_normal_matrix(4, z.cols(), 9);
  for (int band = 0; band < 4; ++band) z.middleRows(300 * band, 300).rowwise() += shifts.row(band);
  const SapcaResult result = fit_sapca(compute_z_scores(z), graph, sites, {.group_count = 4, .effort = 0.01});
  EXPECT_GT(result.validation->heldout_share, result.validation->global_heldout_share + 0.1);
  EXPECT_TRUE(result.validation->is_stable());
  EXPECT_EQ(result.verdict, SapcaVerdict::kStationary);
}

TEST(SapcaVerdict, StationaryLayerNeedsNoSearch) {
  const auto [z, graph, sites, true_regimes] = make_planted_problem({.regime_count = 1});
  const SapcaResult result = fit_sapca(z, graph, sites);
  EXPECT_EQ(result.verdict, SapcaVerdict::kStationary);
  EXPECT_EQ(result.partition.group_count, 1);
  EXPECT_THAT(result.candidates, ::testing::IsEmpty());
}

TEST(SapcaStudy, VerdictIsGradualOnDublin) {
  SKIP_WITHOUT("dublin.gpkg");
  const auto [z, graph, sites, best_partition] = read_reference_problem("dublin");
  const SapcaResult result = fit_sapca(z, graph, sites);
  EXPECT_EQ(result.verdict, SapcaVerdict::kGradual);
  EXPECT_EQ(result.partition.group_count, 1);
  EXPECT_LT(result.candidates[1].stability, get_min_stability(2));
}

TEST(SapcaStudy, SurplusGroupsAreUnconfirmed) {
  for (Seed seed = 1; seed <= 4; ++seed) {
    const auto [z, graph, sites, true_regimes] = make_planted_problem({.regime_count = 2, .seed = seed});
    const SapcaResult result = fit_sapca(z, graph, sites, {.group_count = 3, .effort = 0.3});
    EXPECT_THAT(result.validation->unconfirmed_groups, ::testing::ElementsAre(2)) << seed;
    EXPECT_EQ(result.verdict, SapcaVerdict::kGradual);
  }
}

TEST(SapcaStudy, SmallPlantedRegimeIsConfirmed) {
  // The first two rows of the grid, which are 4% of the units, get the loadings of another problem.
  auto [z, graph, sites, true_regimes] =
      make_planted_problem({.column_count = 40, .row_count = 50, .regime_count = 1, .noise_share = 0.2});
  z.topRows(80) = make_planted_problem({.regime_count = 1, .noise_share = 0.2, .seed = 2}).z.topRows(80);
  const SapcaResult result =
      fit_sapca(compute_z_scores(z), graph, sites, {.group_count = 2, .component_count = 2, .effort = 0.3});
  EXPECT_NEAR(result.partition.count_group_sizes().back(), 80, 8);
  EXPECT_THAT(result.validation->unconfirmed_groups, ::testing::IsEmpty());
}

TEST(SapcaStudy, WeakEvidenceGivesNoRegimes) {
  int weak_count = 0;
  for (Seed seed = 1; seed <= 40; ++seed) {
    const auto [z, graph, sites, true_regimes] =
        make_planted_problem({.column_count = 8, .row_count = 8, .regime_count = 2, .noise_share = 0.65, .seed = seed});
    const SapcaResult result = fit_sapca(z, graph, sites, {.effort = 0.05, .max_group_count = 2});
    if (result.test->outcome != StationarityOutcome::kNonstationary || result.test->p_value <= kMaxRegimePValue)
      continue;
    ++weak_count;
    EXPECT_EQ(result.verdict, SapcaVerdict::kGradual);
    EXPECT_THAT(result.candidates, ::testing::IsEmpty());
  }
  EXPECT_GT(weak_count, 0);
}

TEST(SapcaVerdict, IsAboutTheGivenMap) {
  const auto [z, graph, sites, true_regimes] =
      make_planted_problem({.column_count = 16, .row_count = 15, .regime_count = 2});
  const auto get_verdict = [&](const SapcaOptions& options) { return fit_sapca(z, graph, sites, options).verdict; };
  EXPECT_EQ(get_verdict({.group_count = 1}), SapcaVerdict::kGradual);
  EXPECT_EQ(get_verdict({.group_count = 2, .effort = 0.1}), SapcaVerdict::kRegimes);
  EXPECT_EQ(get_verdict({.group_count = 4, .effort = 0.1}), SapcaVerdict::kGradual);
  EXPECT_EQ(get_verdict({.group_count = 2, .effort = 0.1, .validate = false}), SapcaVerdict::kUntestable);
}

TEST(SapcaVerdict, IgnoresCovarianceThatImputationCreates) {
  auto [z, graph, sites, true_regimes] = make_planted_problem({.regime_count = 1});
  constexpr int kImputedCount = 150;
  z.topLeftCorner(kImputedCount, 4).setZero();
  const SapcaOptions options{.group_count = 1, .imputed_units = make_index_range(kImputedCount)};
  EXPECT_EQ(fit_sapca(z, graph, sites, {.group_count = 1}).test->outcome, StationarityOutcome::kNonstationary);
  EXPECT_EQ(fit_sapca(z, graph, sites, options).verdict, SapcaVerdict::kStationary);
}

TEST(SapcaStability, IsMeanRandIndexOfSubsampleFits) {
  const auto [z, graph, sites, true_regimes] =
      make_planted_problem({.column_count = 15, .row_count = 16, .noise_share = 0.6});
  const SapcaResult result = fit_sapca(z, graph, sites, {.group_count = 3, .effort = 0.1});
  std::vector<int> omission_counts(z.rows());
  double index_sum = 0;
  for (const SubsampleFit& fit : result.validation->subsample_fits) {
    for (Index unit = 0; unit < z.rows(); ++unit)
      omission_counts[unit] += fit.partition.labels[unit] == Partition::kNone ? 1 : 0;
    index_sum += compute_adjusted_rand_index(fit.partition.labels, result.partition.labels);
    // Each fit is that of its own units, and its groups have the numbers of the final ones.
    const auto members = fit.partition.list_group_members();
    for (int group = 0; group < 3; ++group) {
      EXPECT_LT(max_abs_difference(fit.group_fits[group].eigenvalues, fit_pca(z, members[group]).eigenvalues), 1e-9);
      const auto has_same_label = [&](int unit) { return result.partition.labels[unit] == group; };
      EXPECT_GT(2 * std::ranges::count_if(members[group], has_same_label), std::ssize(members[group]));
    }
  }
  EXPECT_THAT(omission_counts, ::testing::Each(1));
  EXPECT_NEAR(result.validation->stability, index_sum / kSubsampleCount, 1e-12);
  EXPECT_LT(result.validation->stability, 1);
}

TEST(SapcaStudy, SeedChangesNeitherVerdictNorGroupCount) {
  SKIP_WITHOUT("us_counties.gpkg");
  const auto [z, graph, sites, best_partition] = read_reference_problem("us_counties");
  const SapcaResult expected = fit_sapca(z, graph, sites);
  ASSERT_EQ(expected.verdict, SapcaVerdict::kRegimes);
  for (Seed seed = 2; seed <= 3; ++seed) {
    const SapcaResult result = fit_sapca(z, graph, sites, {.seed = seed});
    EXPECT_EQ(result.verdict, expected.verdict);
    EXPECT_EQ(result.partition.group_count, expected.partition.group_count);
    EXPECT_LE(result.energy, expected.energy);
    EXPECT_GT(compute_adjusted_rand_index(result.partition.labels, expected.partition.labels), 0.9);
  }
}

}  // namespace
}  // namespace indicarta::testing
