#include "tests/support/samples.h"

#include <filesystem>
#include <map>

#include "core/stats/scaling.h"

namespace indicarta::testing {

std::string get_source_path(const std::string& relative_path) { return INDICARTA_SOURCE "/" + relative_path; }

std::string find_sample_path(const std::string& file_name) {
  for (const std::filesystem::path directory :
       {INDICARTA_SOURCE "/examples", INDICARTA_SOURCE "/tests/data", INDICARTA_SAMPLES "/data",
        INDICARTA_SAMPLES "/reference", INDICARTA_SAMPLES}) {
    if (std::filesystem::exists(directory / file_name))
      return std::filesystem::canonical(directory / file_name).string();
  }
  return {};
}

std::vector<std::string> get_indicator_names(const std::string& layer_name) {
  const std::map<std::string, std::vector<std::string>> indicators_by_layer = {
      {"guerry", {"Crime_pers", "Crime_prop", "Literacy", "Donations", "Infants", "Suicides"}},
      {"georgia", {"PctRural", "PctBach", "PctEld", "PctFB", "PctPov", "PctBlack"}},
      {"dublin", {"DiffAdd", "LARent", "SC1", "Unempl", "LowEduc", "Age18_24", "Age25_44", "Age45_64"}},
      {"us_counties", {"HR90", "DNL90", "UE90", "DV90", "MA90", "MFIL89", "FP89", "BLK90", "GI89", "FH90"}},
      {"rome",
       {"log_density", "income", "paying_pct", "tax_rate", "exempt_pct", "mun_surtax", "spending", "std_need",
        "services"}},
      {"italy",
       {"log_density", "income", "paying_pct", "tax_rate", "exempt_pct", "reg_surtax", "mun_surtax", "spending",
        "std_need", "services"}}};
  return indicators_by_layer.at(layer_name);
}

RowMatrix read_sample_z_scores(const std::string& layer_name) {
  return compute_z_scores(read_sample(layer_name + ".gpkg").get_matrix(get_indicator_names(layer_name)));
}

RowMatrix make_normal_matrix(Index row_count, Index column_count, Seed seed) {
  Random random(seed);
  RowMatrix values(row_count, column_count);
  for (double& value : values.reshaped<Eigen::RowMajor>()) value = random.next_normal();
  return values;
}

double max_abs_difference(const Matrix& actual, const Matrix& expected) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  if (actual.rows() != expected.rows() || actual.cols() != expected.cols()) return kInfinity;
  if ((actual.array().isNaN() != expected.array().isNaN()).any()) return kInfinity;
  if (actual.size() == 0) return 0;
  // Equal infinities are tested for explicitly, because their difference is NaN.
  const auto is_equal = actual.array().isNaN() || actual.array() == expected.array();
  return is_equal.select(0.0, (actual - expected).array().abs()).maxCoeff();
}

double max_abs_difference_up_to_sign(const Matrix& actual, const Matrix& expected) {
  if (actual.cols() != expected.cols()) return std::numeric_limits<double>::infinity();
  double max_difference = 0;
  for (Index j = 0; j < actual.cols(); ++j) {
    const double difference = max_abs_difference(actual.col(j), expected.col(j));
    const double negated_difference = max_abs_difference(-actual.col(j), expected.col(j));
    max_difference = std::max(max_difference, std::min(difference, negated_difference));
  }
  return max_difference;
}

}  // namespace indicarta::testing
