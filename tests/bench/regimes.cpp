#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <utility>

#include "core/sapca/sapca.h"
#include "tests/bench/export.h"

using namespace indicarta;

namespace {

/// The order of DEFAULT_OPTIONS in regimes.py.
enum OptionIndex {
  kGroupCount,
  kComponentCount,
  kSpatialWeight,
  kMinGroupSize,
  kUseAnnealing,
  kEffort,
  kValidate,
  kUseKrzanowskiLai,
  kSeed
};

/// Returns nothing for NaN, which stands for an automatic option.
template <typename T>
std::optional<T> parse_optional(double value) {
  if (std::isnan(value)) return std::nullopt;
  return static_cast<T>(value);
}

SapcaOptions parse_options(const double* values) {
  return {.group_count = parse_optional<int>(values[kGroupCount]),
          .component_count = parse_optional<int>(values[kComponentCount]),
          .spatial_weight = parse_optional<double>(values[kSpatialWeight]),
          .min_group_size = parse_optional<int>(values[kMinGroupSize]),
          .method = values[kUseAnnealing] > 0 ? SapcaMethod::kAnnealing : SapcaMethod::kGraphCut,
          .effort = values[kEffort],
          .validate = values[kValidate] > 0,
          .criterion = values[kUseKrzanowskiLai] > 0 ? GroupCriterion::kKrzanowskiLai : GroupCriterion::kHeldOut,
          .seed = static_cast<Seed>(values[kSeed])};
}

}  // namespace

/// Runs fit_sapca() on a graph in CSR format, and returns the energy. It writes `labels`, `label_probabilities` if the
/// regimes were validated, and `statistics` in the order of STATISTIC_NAMES in regimes.py.
BENCH_EXPORT double run_sapca(const double* z, std::int64_t unit_count, std::int64_t variable_count,
                              const std::int64_t* row_offsets, const int* column_indices, const Point* sites,
                              const double* option_values, std::int64_t thread_count, int* labels,
                              double* label_probabilities, double* statistics) {
  const Graph graph{.row_offsets = {row_offsets, row_offsets + unit_count + 1},
                    .column_indices = {column_indices, column_indices + row_offsets[unit_count]}};
  const SapcaResult result =
      fit_sapca(bench::make_matrix(z, unit_count, variable_count), graph, {.points = {sites, sites + unit_count}},
                parse_options(option_values), Execution(static_cast<int>(thread_count)));
  const RegimeValidation validation = result.validation.value_or(RegimeValidation{});
  const std::array statistic_values = {static_cast<double>(result.partition.group_count),
                                       static_cast<double>(result.component_count),
                                       validation.heldout_share,
                                       validation.global_heldout_share,
                                       validation.stability,
                                       static_cast<double>(std::to_underlying(result.verdict))};
  std::ranges::copy(result.partition.labels, labels);
  std::ranges::copy(validation.label_probabilities, label_probabilities);
  std::ranges::copy(statistic_values, statistics);
  return result.energy;
}
