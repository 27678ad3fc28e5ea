#include <memory>

#include "algorithms/common/neighbor_parameters.h"
#include "algorithms/common/variable_parameters.h"
#include "algorithms/comparison/compare_advice.h"
#include "algorithms/comparison/compare_report.h"
#include "algorithms/pca/pca_report.h"
#include "algorithms/registry.h"
#include "algorithms/sapca/verdict_report.h"
#include "core/base/text.h"
#include "core/comparison/comparison.h"
#include "core/sapca/sapca_types.h"

namespace indicarta {
namespace {

/// The values of BEST, and of the field `method` of OUTPUT_TABLE.
constexpr MethodArray<const char*> kMethodIds{{"pca", "kmeans_pca", "sapca", "gwpca"}};
/// The fields of OUTPUT that hold the first scores.
constexpr MethodArray<const char*> kScoreFieldNames{{"global1", "cluster1", "regime1", "gw1"}};
/// The fields that are mapped. The first scores of different groups are not on one scale, but their regime index is.
constexpr MethodArray<const char*> kMappedFieldNames{{"global1", "idx_kmeans", "idx_sapca", "gw1"}};

/// Returns OUTPUT_TABLE, which has a row for each method and number of components.
Table make_score_table(const ComparisonResult& comparison) {
  const std::vector<std::string> share_names = {"explained", "heldout", "heldout_se", "within"};
  RowMatrix shares(std::ssize(kComparedMethods) * comparison.component_count, std::ssize(share_names));
  std::vector<int> method_indices;
  std::vector<int> component_counts;
  for (const ComparedMethod method : kComparedMethods) {
    const MethodScores& scores = comparison.scores[method];
    for (int j = 0; j < comparison.component_count; ++j) {
      const Index row = std::ssize(method_indices);
      shares.row(row) << scores.explained_shares(j), scores.heldout_shares(j), scores.heldout_standard_errors(j),
          scores.within_shares(j);
      method_indices.push_back(std::to_underlying(method));
      component_counts.push_back(j + 1);
    }
  }
  const std::vector<std::string> method_ids(kMethodIds.values.begin(), kMethodIds.values.end());
  Table table{.columns = {make_text_column("method", method_indices, method_ids),
                          make_integer_column("components", component_counts)}};
  append_named_columns(table.columns, "", share_names, shares);
  return table;
}

void set_value_outputs(RunContext& context, const ComparisonResult& comparison) {
  context.set_output_value("BEST", std::string(kMethodIds[comparison.best_method]));
  context.set_output_value("VERDICT", get_verdict_id(comparison.verdict));
  context.set_output_value("GROUPS", std::int64_t{comparison.group_count});
  context.set_output_value("COMPONENTS", std::int64_t{comparison.component_count});
  context.set_output_value("BANDWIDTH", std::int64_t{comparison.bandwidth});
  context.set_output_value("SPATIAL_WEIGHT", comparison.spatial_weight);
}

class CompareAlgorithm final : public Algorithm {
  [[nodiscard]] AlgorithmMetadata get_metadata() const override {
    return {.id = "compare",
            .name = tr("Compare PCA methods"),
            .group = ToolboxGroup::kComponents,
            .tags = tr("compare,comparison,pca,sapca,gwpca,k-means,cross-validation,held out"),
            .summary = tr("Selects the best of global PCA, k-means then PCA, SA-PCA and GWPCA for a layer."),
            .help = {tr("Fits all four methods, and scores them by cross-validation on held-out units. The best is the "
                        "simplest method whose score is within one standard error of the highest, among those that "
                        "agree with the verdict of SA-PCA."),
                     tr("New fields, each a score on the first component: global1, cluster1, regime1 and gw1. "
                        "idx_kmeans and idx_sapca put the clusters' and the regimes' scores on one scale.")},
            .output_title = tr("Compared scores"),
            .needs_geometry = true};
  }

  [[nodiscard]] AlgorithmResult execute(RunContext& context) const override {
    const ComparisonOptions options{.group_count = group_count_.get_value(context),
                                    .component_count = component_count_.get_value(context),
                                    .bandwidth = bandwidth_.get_value(context),
                                    .spatial_weight = spatial_weight_.get_value(context),
                                    .seed = context.get_seed()};
    const ScaledDataset dataset = variables_.read_dataset(context, {.spatial = true});
    const Graph graph = neighbors_.build_graph(context, dataset);
    context.start_phase(tr("Comparing"));
    const ComparisonResult comparison =
        compare_methods(dataset.z, graph, dataset.sites, options, context.get_execution());

    set_value_outputs(context, comparison);
    AlgorithmResult result{.summary = summarize_comparison(comparison)};
    result.summary.append_range(dataset.transform_summary);
    for (const ComparedMethod method : kComparedMethods) {
      result.columns.push_back({.name = kScoreFieldNames[method], .values = comparison.scores[method].first_scores});
    }
    for (const ComparedMethod method : {ComparedMethod::kKMeansPca, ComparedMethod::kSapca}) {
      result.columns.push_back({.name = kMappedFieldNames[method], .values = comparison.scores[method].index});
    }
    result.style = {.column = kMappedFieldNames[comparison.best_method],
                    .legend = make_quantile_legend(comparison.scores[comparison.best_method].index, Ramp::kDiverging)};
    result.tables[table_output_.get_name()] = make_score_table(comparison);
    if (context.is_report_requested()) {
      result.report_sections = make_comparison_sections(comparison, MapBuilder(context, dataset));
      result.citations = {get_sapca_citation(), get_pca_citation()};
    }
    return result;
  }

  VariableParameters variables_{*this, {}};
  AutoNumberParameter<int> group_count_{
      *this,
      {.name = "GROUPS",
       .title = tr("Number of clusters and regimes"),
       .help = tr("For both k-means and SA-PCA. If it is omitted, SA-PCA selects it, but at least two are tried.")},
      {.min = 1, .max = SapcaOptions::kGroupCountLimit}};
  AutoNumberParameter<int> component_count_{
      *this,
      {.name = "COMPONENTS",
       .title = tr("Number of components"),
       .help =
           tr("For all four methods, and less than the number of indicators. If it is omitted, SA-PCA selects it.")},
      {.min = 1, .max = kMaxVariables - 1}};
  AutoNumberParameter<int> bandwidth_{
      *this,
      {.name = "BANDWIDTH",
       .title = tr("Neighbors in a GWPCA window"),
       .help = tr("The bandwidth of an adaptive bisquare kernel. If it is omitted, cross-validation selects it.")},
      {.min = 3}};
  AutoNumberParameter<double> spatial_weight_{
      *this,
      {.name = "SPATIAL_WEIGHT",
       .title = tr("Spatial weight of SA-PCA"),
       .help = tr("At least 0 and less than 1. Higher values give more compact regimes.")},
      {.min = 0, .max = 1}};
  NeighborParameters neighbors_{*this};
  TableOutput table_output_{
      *this,
      {.name = "OUTPUT_TABLE",
       .title = tr("Variance explained"),
       .help = tr("A row for each method and number of components, with its in-sample and held-out shares.")}};
  ValueOutputs value_outputs_{*this,
                              {{.name = "BEST", .title = tr("The best method for the layer"), .is_text = true},
                               {.name = "VERDICT", .title = tr("The verdict of SA-PCA"), .is_text = true}}};
  ComparisonAdvice advice_{*this};
};

}  // namespace

std::unique_ptr<Algorithm> make_compare_algorithm() { return std::make_unique<CompareAlgorithm>(); }

}  // namespace indicarta
