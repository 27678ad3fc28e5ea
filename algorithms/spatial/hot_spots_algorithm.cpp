#include <memory>

#include "algorithms/registry.h"
#include "algorithms/spatial/hot_spots_report.h"
#include "core/base/text.h"

namespace indicarta {
namespace {

class HotSpotsAlgorithm final : public Algorithm {
  AlgorithmMetadata get_metadata() const override {
    return {
        .id = "hotspots",
        .name = tr("Hot spots (Getis-Ord)"),
        .group = ToolboxGroup::kSpatial,
        .tags = tr("hot,cold,spots,hotspot,getis,ord,gi,moran,autocorrelation,cluster,fdr,permutation"),
        .summary = tr("Finds statistically significant spatial clusters of high or low values."),
        .help = {tr("Each feature's neighborhood is compared with the whole layer. The values may be negative, so "
                    "component scores and indices need no transformation. Use rates rather than counts, which mostly "
                    "reflect population size."),
                 tr("New fields: gi_z (above 0 for a neighborhood of high values), gi_p (two-sided) and gi_bin (1, 2 "
                    "and 3 for a hot spot at 90, 95 and 99% confidence; -1, -2 and -3 for a cold spot; otherwise 0). "
                    "They are NULL for a feature without neighbors.")},
        .output_title = tr("Hot spots"),
        .needs_geometry = true};
  }

  AlgorithmResult execute(RunContext& context) const override {
    const LocalTestInput input = local_test_.read_input(context, field_, kSignificanceLevels.back());
    const GetisOrdResult hot_spots = compute_getis_ord(input.values, input.graph, statistic_.get_value(context),
                                                       input.options, context.get_execution());

    AlgorithmResult result;
    result.summary = summarize_hot_spots(context, input, hot_spots);
    result.columns.push_back({.name = "gi_z", .values = hot_spots.z});
    result.columns.push_back({.name = "gi_p", .values = hot_spots.test.p_values});
    result.columns.push_back({.name = "gi_bin", .values = hot_spots.bins, .type = ColumnType::kInteger});
    result.style = {.column = "gi_bin", .legend = make_hot_spot_legend()};
    result.citations = {
        "Ord, J. K. and Getis, A. (1995). Local spatial autocorrelation statistics: distributional issues and an "
        "application. Geographical Analysis 27, 286–306."};
    if (context.is_report_requested()) result.report_sections = make_hot_spot_report(context, input, hot_spots);
    return result;
  }

  TestedFieldParameter field_{*this};
  EnumParameter<GetisOrdStatistic> statistic_{
      *this,
      {.name = "STATISTIC",
       .title = tr("Statistic"),
       .help = tr("gi_star includes a feature's own value in its neighborhood, and gi excludes it.")},
      {{"gi_star", GetisOrdStatistic::kGiStar}, {"gi", GetisOrdStatistic::kGi}},
      {{"gi_star", tr("Gi* (with the feature itself)")}, {"gi", tr("Gi (neighbors only)")}}};
  LocalTestParameters local_test_{*this};
};

}  // namespace

std::unique_ptr<Algorithm> make_hot_spots_algorithm() { return std::make_unique<HotSpotsAlgorithm>(); }

}  // namespace indicarta
