#include <algorithm>
#include <memory>

#include "algorithms/common/loadings.h"
#include "algorithms/common/missing_values.h"
#include "algorithms/common/model_output.h"
#include "algorithms/common/neighbor_parameters.h"
#include "algorithms/registry.h"
#include "algorithms/sapca/sapca_outputs.h"
#include "algorithms/sapca/sapca_parameters.h"
#include "algorithms/sapca/sapca_report.h"
#include "core/base/text.h"
#include "core/sapca/option_validation.h"
#include "core/sapca/sapca.h"

namespace indicarta {
namespace {

/// A saved model lists the members of each regime by their UNIQUE_ID.
constexpr bool kModelRequiresUniqueId = true;

std::vector<int> list_imputed_units(const Dataset& dataset) {
  std::vector<int> units = make_index_range(dataset.is_imputed.rows());
  std::erase_if(units, [&](int unit) { return !dataset.is_imputed.row(unit).any(); });
  return units;
}

class SapcaAlgorithm final : public Algorithm {
  [[nodiscard]] AlgorithmMetadata get_metadata() const override {
    return {
        .id = "sapca",
        .name = tr("Spatial regimes (SA-PCA)"),
        .group = ToolboxGroup::kComponents,
        .tags = tr("sapca,sa-pca,pca,regimes,regions,spatial,heterogeneity,composite,index,annealing,loadings"),
        .summary = tr("Finds regions in which the indicators combine differently, and fits a PCA to each."),
        .help =
            {tr("A regime is a set of units that share one PCA. A spatial penalty favors the same regime for "
                "neighbors, but a regime need not be connected. Only the layer and the indicators are required: all "
                "other settings have defaults or are automatic."),
             tr("The report begins and the log ends with the verdict: stationary (one set of weights serves, a normal "
                "outcome), regimes (the weights vary, and the map survives a change of the data), gradual (they vary, "
                "but no map survives) or untestable."),
             tr("New fields: regime; regime_p (its probability); score1, score2, … (within the regime, and not "
                "comparable between regimes); global1 (the first score of one PCA of the whole layer); residual; "
                "and l1_ and l2_ before each indicator's name (its loadings on the regime's first two components)."),
             tr("The index, which is comparable between regimes: idx, idx_rank (1 is highest), rank_low and rank_high "
                "(its 90% interval), idx_pct (percentile, 0 "
                "to 100), idx_class (1 is lowest, 10 highest), and w_ before each indicator's name (its weight in the "
                "unit's regime). If missing values are imputed: imputed (their number).")},
        .output_title = tr("Regimes"),
        .needs_geometry = true};
  }

  [[nodiscard]] AlgorithmResult execute(RunContext& context) const override {
    SapcaOptions options = parameters_.read_options(context);
    // Invalid options are rejected before the layer is read. read_dataset() reports too few FIELDS.
    validate_sapca_options(options, std::max<Index>(std::ssize(variables_.get_names(context)), 2));
    parameters_.warn_of_unused_values(context);
    const ReadOptions read_options = model_output_.add_identifier_field(context, {.spatial = true});
    Dataset unscaled = variables_.read_unscaled_dataset(context, imputation_.add_read_options(context, read_options));
    const Graph graph = neighbors_.build_graph(context, unscaled);
    unscaled = imputation_.impute_values(context, std::move(unscaled), neighbors_, &graph);
    const ScaledDataset dataset = variables_.scale_dataset(context, std::move(unscaled));
    options.imputed_units = list_imputed_units(dataset);

    context.start_phase(options.validate ? tr("Searching and validating") : tr("Searching"));
    const SapcaResult fit = fit_sapca(dataset.z, graph, dataset.sites, options, context.get_execution());
    const int group_count = fit.partition.group_count;

    context.start_phase(tr("Scoring"));
    const GlobalPca global_pca(dataset, fit.component_count);
    const GroupedPca regime_pca(dataset, global_pca, fit.partition, context.get_execution().without_progress());
    if (group_count > 1 && !options.group_count && group_count == options.max_group_count) {
      context.log_warning(
          tr("%1 regimes were selected, which is the largest candidate. Raise MAX_GROUPS to try more.", group_count));
    }
    const SapcaRun run{.dataset = dataset,
                       .graph = graph,
                       .options = options,
                       .fit = fit,
                       .global_pca = global_pca,
                       .regime_pca = regime_pca,
                       .regime_names = make_regime_names(group_count)};
    AlgorithmResult result{.summary = summarize_sapca(run)};
    add_sapca_outputs(result, context, run);
    const NeighborOptions neighbor_options = neighbors_.read_model_options(context, dataset);
    SapcaModel model{global_pca.make_model(dataset), regime_pca.fits, fit.spatial_weight, neighbor_options,
                     regime_pca.index_ranking.class_breaks};
    model_output_.save_model(context, dataset, std::move(model), result, fit.partition);
    if (context.is_report_requested()) {
      result.report_sections = make_sapca_sections(run, MapBuilder(context, dataset));
      result.citations = list_sapca_citations(fit);
    }
    return result;
  }

  VariableParameters variables_{*this, {}};
  SapcaParameters parameters_{*this};
  ImputationParameter imputation_{*this};
  LoadingsOutput loadings_output_{*this};
  ModelOutput model_output_{*this, kModelRequiresUniqueId};
  NeighborParameters neighbors_{*this};
  ValueOutputs value_outputs_{
      *this,
      {{.name = "VERDICT", .title = tr("stationary, regimes, gradual or untestable"), .is_text = true},
       {"STABILITY", tr("Mean adjusted Rand index of the map with those of subsamples")},
       {"P_VALUE", tr("p-value of the test that the loadings vary over space")},
       {"ENERGY", tr("Energy, U")},
       {"RESIDUAL", tr("Residual sum of squares, I")},
       {"AGREEMENT", tr("Ordered pairs of neighbors in the same regime, V")},
       {"EXPLAINED", tr("Share of the variance that the regimes explain")},
       {"EXPLAINED_GLOBAL", tr("Share of the variance that one global PCA explains")},
       {"HELDOUT", tr("Share of held-out units' variance that the regimes explain")},
       {"HELDOUT_GLOBAL", tr("Share of held-out units' variance that one global PCA explains")},
       {"LOADINGS_Z", tr("z statistic of the test that the loadings vary over space")}}};
};

}  // namespace

std::unique_ptr<Algorithm> make_sapca_algorithm() { return std::make_unique<SapcaAlgorithm>(); }

}  // namespace indicarta
