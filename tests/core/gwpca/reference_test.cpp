#include <format>

#include "core/gwpca/gwpca_grid.h"
#include "tests/core/gwpca/oracle.h"

namespace indicarta::testing {
namespace {

constexpr double kTolerance = 1e-8;

Sites read_sample_sites(const std::string& layer_name) {
  return compute_centroids(read_sample(layer_name + ".gpkg").get_shapes());
}

/// Returns the fields of `reference` whose names are `prefix` and a number from 1 to `field_count`.
RowMatrix get_numbered_fields(const Layer& reference, const std::string& prefix, Index field_count) {
  std::vector<std::string> field_names;
  for (Index i = 1; i <= field_count; ++i) field_names.push_back(prefix + std::to_string(i));
  return reference.get_matrix(field_names);
}

RowMatrix get_first_loadings(const Layer& reference, std::vector<std::string> variable_names) {
  for (std::string& name : variable_names) name.insert(0, "load1_");
  return reference.get_matrix(variable_names);
}

void expect_reference_components(const LocalFits& fits, const Layer& reference,
                                 const std::vector<std::string>& variable_names) {
  EXPECT_LE(max_abs_difference(fits.eigenvalues, get_numbered_fields(reference, "eig", std::ssize(variable_names))),
            kTolerance);
  EXPECT_LE(max_abs_difference_up_to_sign(fits.loadings[0].transpose(),
                                          get_first_loadings(reference, variable_names).transpose()),
            kTolerance);
}

struct FitCase {
  std::string layer_name;
  std::string kernel_name;
  WindowOptions window;
  int bandwidth = 0;

  [[nodiscard]] std::string get_window_name() const {
    return kernel_name + (window.is_adaptive ? "_adaptive" : "_fixed");
  }
};

FitCase make_adaptive_case(const std::string& layer_name, const std::string& kernel_name, Kernel kernel,
                           int bandwidth) {
  return {.layer_name = layer_name, .kernel_name = kernel_name, .window = {.kernel = kernel}, .bandwidth = bandwidth};
}

FitCase make_fixed_case(const std::string& layer_name, const std::string& kernel_name, Kernel kernel, int bandwidth) {
  FitCase fit_case = make_adaptive_case(layer_name, kernel_name, kernel, bandwidth);
  fit_case.window.is_adaptive = false;
  return fit_case;
}

class GwpcaReferenceFit : public ::testing::TestWithParam<FitCase> {};

TEST_P(GwpcaReferenceFit, MatchesReference) {
  const FitCase& fit_case = GetParam();
  const std::string file_name =
      std::format("{}_gwpca_{}_{}.csv", fit_case.layer_name, fit_case.get_window_name(), fit_case.bandwidth);
  SKIP_WITHOUT(file_name);
  const Layer reference = read_sample(file_name);
  const std::vector<std::string> variable_names = get_indicator_names(fit_case.layer_name);
  const RowMatrix z = read_sample_z_scores(fit_case.layer_name);
  const GwpcaOptions options{.window = fit_case.window, .bandwidth = fit_case.bandwidth, .component_count = z.cols()};
  const LocalFits fits = fit_gwpca(z, read_sample_sites(fit_case.layer_name), options).fits;

  expect_reference_components(fits, reference, variable_names);
  EXPECT_LE(max_abs_difference(fits.compute_share(0, 1), reference.get_numbers("prop1")), kTolerance);
  EXPECT_LE(max_abs_difference(fits.compute_share(0, 3), reference.get_numbers("cumprop3")), kTolerance);
  for (Index j = 0; j < 2; ++j) {
    std::vector<std::string> winners(z.rows());
    for (Index i = 0; i < z.rows(); ++i) winners[i] = variable_names[static_cast<Index>(fits.winning_variables(i, j))];
    EXPECT_EQ(winners, reference.get_texts(std::format("winner{}", j + 1)));
  }

  if (!reference.has_field("score1")) return;
  const Vector signs = fits.loadings[0].cwiseProduct(get_first_loadings(reference, variable_names)).rowwise().sum();
  const Vector uncentered_scores = fits.loadings[0].cwiseProduct(z).rowwise().sum();
  EXPECT_LE(max_abs_difference(fits.scores.col(0).cwiseProduct(signs), reference.get_numbers("score1_centred")),
            kTolerance);
  EXPECT_LE(max_abs_difference(uncentered_scores.cwiseProduct(signs), reference.get_numbers("score1")), kTolerance);
}

INSTANTIATE_TEST_SUITE_P(SampleLayers, GwpcaReferenceFit,
                         ::testing::Values(make_adaptive_case("dublin", "bisquare", Kernel::kBisquare, 131),
                                           make_adaptive_case("dublin", "boxcar", Kernel::kBoxcar, 60),
                                           make_adaptive_case("dublin", "exponential", Kernel::kExponential, 40),
                                           make_fixed_case("dublin", "gaussian", Kernel::kGaussian, 4000),
                                           make_fixed_case("dublin", "tricube", Kernel::kTricube, 15000),
                                           make_adaptive_case("georgia", "bisquare", Kernel::kBisquare, 60),
                                           make_fixed_case("georgia", "boxcar", Kernel::kBoxcar, 150000),
                                           make_fixed_case("georgia", "exponential", Kernel::kExponential, 60000),
                                           make_fixed_case("georgia", "gaussian", Kernel::kGaussian, 80000),
                                           make_adaptive_case("georgia", "tricube", Kernel::kTricube, 80)),
                         [](const auto& info) { return info.param.layer_name + "_" + info.param.get_window_name(); });

struct LayerCase {
  std::string layer_name;
  /// It is for an adaptive bisquare kernel and three components.
  int optimal_bandwidth = 0;
  CellGrid grid;
  double grid_bandwidth = 0;
};

class GwpcaReferenceLayer : public ::testing::TestWithParam<LayerCase> {
 protected:
  void SetUp() override {
    SKIP_WITHOUT(layer_name_ + ".gpkg");
    z_ = read_sample_z_scores(layer_name_);
    sites_ = read_sample_sites(layer_name_);
  }

  std::string layer_name_ = GetParam().layer_name;
  RowMatrix z_;
  Sites sites_;
};

TEST_P(GwpcaReferenceLayer, AdaptiveCurveAndOptimumMatchReference) {
  const Layer reference = read_sample(layer_name_ + "_cv_bisquare_adaptive.csv");
  const GwpcaResult result = fit_gwpca(z_, sites_, {.component_count = 3});
  const BandwidthCurve& curve = result.setup.curve;
  EXPECT_EQ(result.setup.bandwidth, GetParam().optimal_bandwidth);
  EXPECT_THAT(curve.bandwidths, ::testing::ElementsAreArray(reference.get_integers("neighbours")));
  EXPECT_LE(max_abs_difference(curve.errors.leftCols(5), get_numbered_fields(reference, "cv_q", 5)), kTolerance);
  EXPECT_NEAR(result.cv_score, reference.get_numbers("cv_q3").minCoeff(), kTolerance);
}

constexpr WindowOptions kFixedGaussian = {.kernel = Kernel::kGaussian, .is_adaptive = false};

TEST_P(GwpcaReferenceLayer, FixedBandwidthScoresMatchReference) {
  const Layer reference = read_sample(layer_name_ + "_cv_gaussian_fixed.csv");
  for (int q = 1; q <= 5; ++q) {
    const Vector cv_scores = reference.get_numbers("bandwidth").unaryExpr([&](double bandwidth) {
      return fit_gwpca(z_, sites_, {.window = kFixedGaussian, .bandwidth = bandwidth, .component_count = q}).cv_score;
    });
    EXPECT_LE(max_abs_difference(cv_scores, reference.get_numbers(std::format("cv_q{}", q))), kTolerance);
  }
}

TEST_P(GwpcaReferenceLayer, SelectedFixedBandwidthHasLowerScoreThanReferenceBandwidths) {
  const Layer reference = read_sample(layer_name_ + "_cv_gaussian_fixed.csv");
  EXPECT_LT(fit_gwpca(z_, sites_, {.window = kFixedGaussian, .component_count = 3}).cv_score,
            reference.get_numbers("cv_q3").minCoeff());
}

TEST_P(GwpcaReferenceLayer, GridMatchesReference) {
  const Layer reference = read_sample(layer_name_ + "_gwpca_grid_correlation.csv");
  GwpcaOptions options{.window = kFixedGaussian, .bandwidth = GetParam().grid_bandwidth, .component_count = z_.cols()};
  options.window.uses_correlation = true;
  const LocalFits fits = fit_gwpca_grid(z_, sites_, GetParam().grid, /*min_effective_count=*/0, options).fits;
  expect_reference_components(fits, reference, get_indicator_names(layer_name_));
  EXPECT_LE(max_abs_difference(fits.effective_unit_counts, reference.get_numbers("n_eff")), kTolerance);
}

TEST_P(GwpcaReferenceLayer, BandwidthAndPValueAreIndependentOfSignsAndRowOrder) {
  std::vector<int> order = make_index_range(z_.rows());
  Random(5).shuffle(order);
  RowMatrix changed_z = z_(order, Eigen::placeholders::all);
  changed_z.col(1) *= -1;
  const Sites changed_sites = select_sites(sites_, order);

  const GwpcaOptions automatic_options{.component_count = 3, .simulation_count = 39};
  const GwpcaResult original = fit_gwpca(z_, sites_, automatic_options);
  const GwpcaResult changed = fit_gwpca(changed_z, changed_sites, automatic_options);
  EXPECT_EQ(changed.setup.bandwidth, original.setup.bandwidth);
  EXPECT_EQ(changed.stationarity->p_value, original.stationarity->p_value);
  EXPECT_THAT(changed.stationarity->simulated_statistics,
              ::testing::Pointwise(::testing::DoubleNear(1e-12), original.stationarity->simulated_statistics));

  const GwpcaOptions given_options{.bandwidth = 34, .simulation_count = 39};
  EXPECT_EQ(fit_gwpca(changed_z, changed_sites, given_options).stationarity->p_value,
            fit_gwpca(z_, sites_, given_options).stationarity->p_value);
}

constexpr CellGrid kDublinGrid = {.top_left = {296000, 268000}, .cell_size = 4000, .column_count = 10, .row_count = 14};
constexpr CellGrid kGeorgiaGrid = {
    .top_left = {600000, 3900000}, .cell_size = 50000, .column_count = 10, .row_count = 11};

INSTANTIATE_TEST_SUITE_P(
    SampleLayers, GwpcaReferenceLayer,
    ::testing::Values(
        LayerCase{.layer_name = "dublin", .optimal_bandwidth = 34, .grid = kDublinGrid, .grid_bandwidth = 6000},
        LayerCase{.layer_name = "georgia", .optimal_bandwidth = 44, .grid = kGeorgiaGrid, .grid_bandwidth = 80000}),
    [](const auto& info) { return info.param.layer_name; });

TEST(GwpcaStationarity, RejectsOnDublinOnlyAtWideBandwidth) {
  SKIP_WITHOUT("dublin.gpkg");
  const RowMatrix z = read_sample_z_scores("dublin");
  const Sites sites = read_sample_sites("dublin");
  const auto compute_p_value = [&](double bandwidth) {
    return fit_gwpca(z, sites, {.bandwidth = bandwidth, .simulation_count = 199}).stationarity->p_value;
  };
  EXPECT_LE(compute_p_value(131), 0.02);
  EXPECT_NEAR(compute_p_value(34), 0.3, 0.12);
}

}  // namespace
}  // namespace indicarta::testing
