#include "core/autocorrelation/getis_ord.h"

#include <algorithm>
#include <cmath>

namespace indicarta {
namespace {

double compute_bin(double z, double p_value, const std::array<double, 3>& cutoffs) {
  if (std::isnan(z)) return kMissing;
  const Index level_count = std::ranges::count_if(cutoffs, [p_value](double cutoff) { return p_value <= cutoff; });
  return static_cast<double>(z < 0 ? -level_count : level_count);
}

}  // namespace

GetisOrdResult compute_getis_ord(const Vector& values, const Graph& graph, GetisOrdStatistic statistic,
                                 const LocalTestOptions& options, const Execution& execution) {
  validate_local_test_input(values, graph);
  const Randomization randomization =
      statistic == GetisOrdStatistic::kGiStar ? Randomization::kTotal : Randomization::kConditional;
  GetisOrdResult result{.z = compute_neighborhood_sums(values, graph, randomization).z};
  result.test = test_neighborhood_sums(values, graph, randomization, result.z, options, execution);
  result.bins = result.test.directions.binaryExpr(result.test.p_values, [&](double z, double p_value) {
    return compute_bin(z, p_value, result.test.p_value_cutoffs);
  });
  return result;
}

}  // namespace indicarta
