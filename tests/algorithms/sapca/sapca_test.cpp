#include <ranges>
#include <sstream>

#include <Eigen/SVD>

#include "core/base/partition.h"
#include "tests/support/algorithm_runner.h"

namespace indicarta::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

/// Returns the residual sum of squares of each regime's mean and first `component_count` singular vectors.
double compute_reference_residual(const RowMatrix& z, const std::vector<int>& labels, Index component_count) {
  std::map<int, std::vector<int>> rows_by_label;
  for (int row = 0; row < z.rows(); ++row) rows_by_label[labels[row]].push_back(row);
  double residual_sum = 0;
  for (const auto& [label, rows] : rows_by_label) {
    const Matrix values = z(rows, Eigen::placeholders::all);
    const Matrix scatter = values.transpose() * values - values.colwise().sum().transpose() * values.colwise().mean();
    const Eigen::JacobiSVD<Matrix, Eigen::NoQRPreconditioner> svd(scatter);
    residual_sum += svd.singularValues().tail(z.cols() - component_count).sum();
  }
  return residual_sum;
}

/// Returns the number of links in `list_field` of `neighbor_lists` whose ends have the same regime in `output`.
int count_agreements(const Layer& output, const Layer& neighbor_lists, const std::string& id_field,
                     const std::string& list_field) {
  const auto output_ids = output.get_integers(id_field);
  const auto regimes = output.get_integers("regime");
  std::map<int, int> regime_by_id;
  for (const auto [id, regime] : std::views::zip(output_ids, regimes)) regime_by_id[id] = regime;
  const auto ids = neighbor_lists.get_integers(id_field);
  const auto lists = neighbor_lists.get_texts(list_field);
  int agreement_count = 0;
  for (const auto [id, list] : std::views::zip(ids, lists)) {
    std::istringstream stream(list);
    for (const int neighbor_id : std::views::istream<int>(stream)) {
      if (regime_by_id.at(neighbor_id) == regime_by_id.at(id)) ++agreement_count;
    }
  }
  return agreement_count;
}

struct EnergyCase {
  std::string layer_name;
  std::string id_field;
  /// The field of the layer's reference neighbor lists that corresponds to `arguments`.
  std::string list_field;
  Arguments arguments;
};

const std::vector<EnergyCase> kEnergyCases = {
    {"guerry", "id", "queen", {{"GROUPS", "3"}, {"COMPONENTS", "2"}, {"SPATIAL_WEIGHT", "0.2"}, {"MIN_SIZE", "10"}}},
    {"guerry", "id", "rook", {{"GROUPS", "3"}, {"METHOD", "annealing"}, {"NEIGHBORS", "rook"}}},
    {"georgia", "AreaKey", "knn5", {{"GROUPS", "4"}, {"NEIGHBORS", "nearest"}}}};

class SapcaOutput : public ::testing::TestWithParam<EnergyCase> {
 protected:
  static RunResult run_case() {
    Arguments arguments = GetParam().arguments;
    arguments.insert({{"VALIDATE", "false"}, {"EFFORT", "0.1"}});
    return run_algorithm("sapca", make_sample_arguments(GetParam().layer_name, arguments));
  }
};

TEST_P(SapcaOutput, EnergyMatchesWrittenLabels) {
  const auto& [layer_name, id_field, list_field, arguments] = GetParam();
  const RunResult result = run_case();
  const Layer output = result.read_output_layer();
  const RowMatrix z = read_sample_z_scores(layer_name);
  const double residual = compute_reference_residual(z, output.get_integers("regime"), result.get_number("COMPONENTS"));
  const int agreement = count_agreements(output, read_sample(layer_name + "_neighbours.csv"), id_field, list_field);
  const double weight = result.get_number("SPATIAL_WEIGHT");
  EXPECT_NEAR(result.get_number("ENERGY"), (1 - weight) * residual - weight * agreement, 1e-8);
  EXPECT_NEAR(result.get_number("RESIDUAL"), residual, 1e-8);
  EXPECT_EQ(result.get_number("AGREEMENT"), agreement);
  EXPECT_NEAR(output.get_numbers("residual").sum(), residual, 1e-8);
  EXPECT_NEAR(result.get_number("EXPLAINED"), 1 - residual / z.squaredNorm(), 1e-10);
}

TEST_P(SapcaOutput, RegimeSizesDescendAndRespectMinSize) {
  const RunResult result = run_case();
  const auto labels = result.read_output_layer().get_integers("regime");
  for (int regime = 2; regime <= result.get_number("GROUPS"); ++regime) {
    EXPECT_LE(std::ranges::count(labels, regime), std::ranges::count(labels, regime - 1));
    EXPECT_GE(std::ranges::count(labels, regime), result.get_number("MIN_SIZE"));
  }
}

INSTANTIATE_TEST_SUITE_P(, SapcaOutput, ::testing::ValuesIn(kEnergyCases),
                         [](const auto& info) { return info.param.list_field; });

TEST(SapcaAlgorithm, ResultOnItalyIsIndependentOfRowOrderAndThreadCount) {
  SKIP_WITHOUT("italy.gpkg");
  constexpr int kRowCount = 7890;
  constexpr int kCompleteRowCount = 6503;
  const Layer layer = read_sample("italy.gpkg");
  auto permutation = make_index_range(layer.size());
  Random(1).shuffle(permutation);
  const std::string shuffled_path = write_temp_layer(layer.select_rows(permutation));
  const RunResult expected =
      run_algorithm("sapca", make_sample_arguments("italy", {{"GROUPS", "3"}, {"THREADS", "1"}}));
  const RunResult result = run_algorithm(
      "sapca", make_sample_arguments("italy", {{"GROUPS", "3"}, {"THREADS", "3"}, {"INPUT", shuffled_path}}));
  EXPECT_EQ(expected.get_number("USED"), kCompleteRowCount);
  const std::vector<std::string> fields = {"id",       "regime",    "regime_p", "score1",  "global1",
                                           "residual", "l2_income", "idx",      "rank_low"};
  const RowMatrix expected_values = expected.read_output_layer().sort_by_field("id").get_matrix(fields);
  EXPECT_EQ(expected_values.array().isNaN().count(), (kRowCount - kCompleteRowCount) * 8);
  EXPECT_EQ(max_abs_difference(expected_values, result.read_output_layer().sort_by_field("id").get_matrix(fields)), 0);
  EXPECT_EQ(result.get_number("ENERGY"), expected.get_number("ENERGY"));
}

class ReplicatedIndicator : public ::testing::Test {
 protected:
  /// Returns arguments for a grid on which the field `province` is constant within blocks of 3 × 3 cells.
  static Arguments make_arguments() {
    Layer layer = make_grid_layer(12, 12);
    const RowMatrix values = make_normal_matrix(144, 3, 1);
    layer.set_field("own1", values.col(0));
    layer.set_field("own2", values.col(1));
    layer.set_field("province", Vector::NullaryExpr(144, [&](Index i) { return values(i / 36 * 36 + i % 12 / 3, 2); }));
    return {{"INPUT", write_temp_layer(layer)}, {"FIELDS", "own1;province;own2"}};
  }
};

TEST_F(ReplicatedIndicator, IsNamedBySapca) {
  EXPECT_THAT(run_algorithm("sapca", make_arguments()).log, HasSubstr("for larger units: province."));
}

TEST_F(ReplicatedIndicator, IsReportedByCompare) {
  EXPECT_THAT(run_algorithm("compare", make_arguments()).log, HasSubstr("biased toward the local methods"));
}

struct InvalidArgumentsCase {
  std::string name;
  Arguments arguments;
  std::string expected_cause;
  std::string expected_advice;
};

const std::vector<InvalidArgumentsCase> kInvalidArgumentsCases = {
    {"TooManyComponents", {{"COMPONENTS", "6"}}, "[1, 5]; got 6", "Set COMPONENTS"},
    {"SpatialWeightOfOne", {{"SPATIAL_WEIGHT", "1"}}, "[0, 1); got 1", "Set SPATIAL_WEIGHT"},
    {"TooSmallMinSize", {{"COMPONENTS", "3"}, {"MIN_SIZE", "4"}}, "got 4", "Raise MIN_SIZE"},
    {"ZeroEffort", {{"EFFORT", "0"}}, "got 0", "Set EFFORT"},
    {"CoolingOfOne", {{"COOLING", "1"}}, "got 1", "Set COOLING"},
    {"TooFewRows", {{"GROUPS", "9"}, {"MIN_SIZE", "10"}}, "there are 85", "Lower GROUPS, MIN_SIZE"},
    {"TooFewCandidates", {{"CRITERION", "krzanowski_lai"}, {"MAX_GROUPS", "1"}}, "only 2", "Raise MAX_GROUPS"}};

class SapcaAlgorithmRejects : public ::testing::TestWithParam<InvalidArgumentsCase> {};

TEST_P(SapcaAlgorithmRejects, InvalidArguments) {
  const auto& [name, arguments, expected_cause, expected_advice] = GetParam();
  EXPECT_THAT(get_error_message("sapca", make_sample_arguments("guerry", arguments)),
              AllOf(HasSubstr(expected_cause), HasSubstr(expected_advice)));
}

INSTANTIATE_TEST_SUITE_P(, SapcaAlgorithmRejects, ::testing::ValuesIn(kInvalidArgumentsCases),
                         [](const auto& info) { return info.param.name; });

TEST(SapcaAlgorithm, RejectsModelOutputWithoutUniqueId) {
  const Arguments arguments = make_sample_arguments("guerry", {{"OUTPUT_MODEL", make_temp_path("model.json")}});
  EXPECT_THAT(get_error_message("sapca", arguments), HasSubstr("UNIQUE_ID"));
}

}  // namespace
}  // namespace indicarta::testing
