#include "algorithms/gwpca/stationarity_report.h"

#include <algorithm>

#include "algorithms/gwpca/gwpca_report.h"
#include "core/autocorrelation/duplicate_units.h"
#include "core/autocorrelation/replication_detector.h"
#include "core/base/text.h"
#include "core/neighbors/knn.h"

namespace indicarta {
namespace {

constexpr double kSignificanceLevel = 0.05;
/// With s simulations the minimum p-value is 1 / (s + 1), so fewer than this cannot reach kSignificanceLevel.
constexpr Index kMinSimulationCount = 19;

ReplicationDetector make_replication_detector(const RunContext& context, const ScaledDataset& dataset) {
  // A polygon in a planar partition has about this many neighbors on average.
  constexpr Index kNeighborCount = 6;
  const int neighbor_count = static_cast<int>(std::min(kNeighborCount, dataset.get_unit_count() - 1));
  const Graph graph = build_knn_graph(dataset.sites, neighbor_count, context.get_execution().without_progress());
  return {dataset.z, graph, context.get_seed()};
}

std::string format_p_value(const StationarityResult& test) { return format_significant(test.p_value, 3); }

}  // namespace

std::string summarize_stationarity(const RunContext& context, const ScaledDataset& dataset,
                                   const StationarityResult& test) {
  const std::string p_value = format_p_value(test);
  if (std::ssize(test.simulated_statistics) < kMinSimulationCount) {
    return tr("The stationarity test gives p = %1, but SIMULATIONS must be at least %2 for p to reach %3.", p_value,
              kMinSimulationCount, kSignificanceLevel);
  }
  if (test.p_value > kSignificanceLevel) {
    return tr(
        "The first eigenvalue varies no more between locations than when the features are randomly permuted (p = %1), "
        "so the local differences may be due to chance.",
        p_value);
  }
  const ReplicationDetector detector = make_replication_detector(context, dataset);
  const Partition single_group{.labels = std::vector<int>(dataset.get_unit_count()), .group_count = 1};
  if (has_local_duplicates(dataset.z, dataset.sites, context.get_seed()) ||
      detector.has_replicated_units(single_group)) {
    return tr(
        "The stationarity test (p = %1) is not valid evidence on this layer: features repeat their neighbors' values, "
        "as when rows are duplicated, come from larger areas or are interpolated. That alone makes the test reject, "
        "and makes an automatic bandwidth too narrow. Run it with one row for each location that was measured.",
        p_value);
  }
  const std::vector<std::string> replicated_names = dataset.select_names(detector.find_replicated_variables());
  if (!replicated_names.empty()) {
    return tr(
        "The stationarity test (p = %1) is not valid evidence on this layer: most features share their value of %2 "
        "with a neighbor, as when values come from larger areas. That alone can make the test reject. To test the "
        "other indicators, run it on them alone.",
        p_value, join_truncated(replicated_names, kMaxVariables));
  }
  return tr(
      "The first eigenvalue varies more between locations than when the features are randomly permuted (p = %1). That "
      "shows spatial structure of some kind, not that the loadings differ.",
      p_value);
}

std::string describe_stationarity_test(const ScaledDataset& dataset, const StationarityResult& test,
                                       const GwpcaOptions& options) {
  std::string text =
      tr("The stationarity test used %1 permutations, and evaluated the first eigenvalue at %2 features.",
         test.simulated_statistics.size(), test.evaluated_unit_count);
  if (!options.bandwidth) {
    text +=
        " " + tr("Each permutation selected its own bandwidth from a short list of candidates, and the observed data "
                 "selected %1.",
                 format_bandwidth(test.bandwidth, options.window, dataset));
  }
  if (test.is_coarse) {
    text += " " + tr("Groups of distant features shared one weight, in the observed data and in all permutations.");
  }
  return text;
}

report::Section make_stationarity_section(const StationarityResult& test) {
  const report::Marker observed_marker{test.observed_statistic, tr("observed, p = %1", format_p_value(test))};
  report::Histogram histogram{
      .caption =
          tr("The statistic after each permutation of the features among their locations. The null hypothesis is "
             "no spatial structure at all: differences in the local means or variances are enough to reject it."),
      .axis = {.title = tr("Standard deviation of the first local eigenvalue"), .marker = observed_marker},
      .count_title = tr("Simulations"),
      .values = Vector::Map(test.simulated_statistics.data(), std::ssize(test.simulated_statistics))};
  return {.title = tr("Stationarity test"), .blocks = {std::move(histogram)}};
}

}  // namespace indicarta
