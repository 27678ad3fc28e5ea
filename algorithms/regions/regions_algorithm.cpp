#include <memory>

#include "algorithms/clustering/cluster_outputs.h"
#include "algorithms/common/missing_values.h"
#include "algorithms/common/neighbor_parameters.h"
#include "algorithms/common/population_field.h"
#include "algorithms/common/variable_parameters.h"
#include "algorithms/regions/region_outputs.h"
#include "algorithms/regions/region_report.h"
#include "algorithms/registry.h"
#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/neighbors/group_coloring.h"
#include "core/stats/group_means.h"

namespace indicarta {
namespace {

/// The search takes the progress range up to this fraction, and dissolving takes the rest.
constexpr double kRegionSearchProgress = 0.9;

std::string get_region_advice(RegionErrorCode code) {
  switch (code) {
    case RegionErrorCode::kTooManyRegions:
      return tr("Lower REGIONS.");
    case RegionErrorCode::kBoundTooHigh:
      return tr("Lower MIN_BOUND to that value. With REGIONS, a higher EFFORT may reach slightly more.");
    case RegionErrorCode::kTooFewPositiveBoundValues:
      return tr("Lower REGIONS, or choose another BOUND_FIELD.");
    case RegionErrorCode::kNegativeBoundValue:
      return tr("Correct BOUND_FIELD.");
    case RegionErrorCode::kOutOfMemory:
      return tr("Use fewer FIELDS, or close other programs.");
  }
  return {};
}

class RegionsAlgorithm final : public Algorithm {
  AlgorithmMetadata get_metadata() const override {
    return {
        .id = "regions",
        .name = tr("Build regions"),
        .group = ToolboxGroup::kClustering,
        .tags =
            tr("regions,regionalization,zones,districts,max-p,maxp,skater,redcap,azp,contiguous,population,dissolve"),
        .summary = tr("Joins similar neighbors into connected regions, optionally with a minimum population."),
        .help = {tr("Give the number of regions, a minimum total such as a population, or both. With only a minimum, "
                    "it makes as many regions as it can (max-p). A small island joins the nearest region."),
                 tr("New fields: region (numbered from 1 in descending order of size) and color_id (a small number "
                    "that differs between neighboring regions, for maps). If missing values are imputed: imputed "
                    "(their number).")},
        .output_title = tr("Units with regions"),
        .needs_geometry = true};
  }

  AlgorithmResult execute(RunContext& context) const override {
    const RegionOptions options = read_search_options(context);
    const std::string bound_field = bound_field_.get_value(context);
    ReadOptions read_options = imputation_.add_read_options(context, {.spatial = true});
    if (!bound_field.empty()) read_options.auxiliary_fields = {bound_field};
    Dataset unscaled = variables_.read_unscaled_dataset(context, read_options);
    const Vector populations =
        bound_field.empty() ? Vector() : read_populations(context, unscaled, bound_field_.get_name(), bound_field);
    const Graph graph = neighbors_.build_graph(context, unscaled);
    unscaled = imputation_.impute_values(context, std::move(unscaled), neighbors_, &graph);
    const ScaledDataset dataset = variables_.scale_dataset(context, std::move(unscaled));

    context.start_phase(tr("Searching for regions"));
    RegionRun run{.dataset = dataset, .options = options, .bound_field = bound_field};
    run.regions = find_regions(dataset.z, graph, dataset.sites, options.min_bound > 0 ? populations : Vector(), options,
                               context.get_execution().with_progress_range(0, kRegionSearchProgress));

    context.start_phase(tr("Describing the regions"));
    const Partition& partition = run.get_partition();
    run.anova = compute_cluster_anova(dataset.z, partition);
    if (!bound_field.empty()) run.totals = sum_by_region(populations, partition);
    run.means = compute_group_means(dataset.values, partition);
    const NeighborOptions neighbors = neighbors_.read_model_options(context, dataset);
    run.has_contiguity_graph =
        dataset.shapes.kind == ShapeKind::kPolygons && neighbors.get_contiguity_rule() && !neighbors.connect_islands;
    run.color_indices = color_groups(graph, partition);
    return make_result(context, run);
  }

  /// Throws InputError unless the parameters determine a number of regions or a minimum total.
  RegionOptions read_search_options(const RunContext& context) const {
    const RegionOptions options{.region_count = region_count_.get_value(context),
                                .min_bound = min_bound_.get_value(context),
                                .compactness = compactness_.get_value(context),
                                .effort = effort_.get_value(context),
                                .seed = context.get_seed()};
    if (options.min_bound > 0 && bound_field_.get_value(context).empty()) {
      throw InputError(
          tr("MIN_BOUND is %1, but BOUND_FIELD is not set. Set it to the field whose total each region "
             "must reach, such as a population.",
             options.min_bound));
    }
    if (options.min_bound == 0 && !options.region_count) {
      throw InputError(
          tr("Neither REGIONS nor MIN_BOUND is set. Give the number of regions, or the total of "
             "BOUND_FIELD that each must reach, or both."));
    }
    return options;
  }

  AlgorithmResult make_result(RunContext& context, const RegionRun& run) const {
    context.set_output_value("REGIONS", std::int64_t{run.get_region_count()});
    context.set_output_value("WSS", run.anova.within_ss.sum());
    context.set_output_value("EXPLAINED", run.anova.compute_explained_share());
    AlgorithmResult result;
    result.summary = summarize_region_run(context, run);
    result.summary.append_range(run.dataset.transform_summary);
    add_region_fields(result, run);
    add_imputed_field(result, run.dataset);
    if (regions_output_.is_requested(context)) {
      result.tables[regions_output_.get_name()] =
          make_region_table(run, context.get_execution().with_progress_range(kRegionSearchProgress, 1));
    }
    if (profile_output_.is_requested(context)) {
      result.tables[profile_output_.get_name()] =
          make_profile_table(run.dataset, run.get_partition(), run.anova, "region");
    }
    if (context.is_report_requested()) result.report_sections = make_region_sections(context, run);
    result.citations = {
        "Duque, J. C., Anselin, L. and Rey, S. J. (2012). The max-p-regions problem. Journal of Regional Science 52, "
        "397–419."};
    return result;
  }

  VariableParameters variables_{*this, {.min_field_count = 1}};
  AutoNumberParameter<int> region_count_{*this,
                                         {.name = "REGIONS",
                                          .title = tr("Number of regions"),
                                          .help = tr("If not set, there are as many regions as can reach MIN_BOUND.")},
                                         {.min = 1, .max = kMaxRows}};
  FieldParameter bound_field_{
      *this,
      {.name = "BOUND_FIELD",
       .title = tr("Population or other count"),
       .help = tr("The field that is summed in each region, and whose sum must reach MIN_BOUND.")},
      Requirement::kOptional};
  NumberParameter<double> min_bound_{
      *this,
      {.name = "MIN_BOUND",
       .title = tr("Minimum total of each region"),
       .help = tr("The smallest total of BOUND_FIELD that a region may have. 0 sets no minimum.")},
      RegionOptions().min_bound,
      {.min = 0, .max = 1e18}};
  NumberParameter<double> compactness_{
      *this,
      {.name = "COMPACTNESS",
       .title = tr("Compactness"),
       .help = tr("The weight of short boundaries against similar indicators. 0 gives the most homogeneous regions, "
                  "which are often ragged. Higher values give rounder ones."),
       .advanced = true},
      RegionOptions().compactness,
      {.min = 0, .max = 1000}};
  NumberParameter<double> effort_{*this,
                                  {.name = "EFFORT",
                                   .title = tr("Search effort"),
                                   .help = tr("A multiplier for the length of the search: 3 searches about three times "
                                              "as long, and may find better regions."),
                                   .advanced = true},
                                  RegionOptions().effort,
                                  {.min = 0.01, .max = 1000}};
  ImputationParameter imputation_{*this};
  NeighborParameters neighbors_{*this};
  TableOutput regions_output_{*this,
                              {.name = "OUTPUT_REGIONS",
                               .title = tr("Dissolved regions"),
                               .help = tr("One feature for each region, with its size in units, its total of "
                                          "BOUND_FIELD, and the mean of each indicator.")},
                              TableGeometry::kPolygonsOrPoints};
  TableOutput profile_output_{
      *this,
      {.name = "OUTPUT_PROFILE",
       .title = tr("Region profiles"),
       .help = tr("A row for each indicator and region: the region's mean in original units, and how well the "
                  "indicator separates the regions.")}};
  ValueOutputs value_outputs_{*this,
                              {{.name = "WSS", .title = tr("Within-region sum of squares")},
                               {.name = "EXPLAINED", .title = tr("Between-region share of the variance")}}};
  ErrorAdvice advice_{*this, get_region_advice};
};

}  // namespace

std::unique_ptr<Algorithm> make_regions_algorithm() { return std::make_unique<RegionsAlgorithm>(); }

}  // namespace indicarta
