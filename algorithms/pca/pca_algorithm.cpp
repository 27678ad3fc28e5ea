#include <memory>

#include "algorithms/common/loadings.h"
#include "algorithms/common/map_builder.h"
#include "algorithms/common/missing_values.h"
#include "algorithms/common/model_output.h"
#include "algorithms/pca/pca_report.h"
#include "algorithms/registry.h"
#include "core/base/text.h"

namespace indicarta {
namespace {

class PcaAlgorithm final : public Algorithm {
  AlgorithmMetadata get_metadata() const override {
    return {.id = "pca",
            .name = tr("Principal component analysis"),
            .group = ToolboxGroup::kComponents,
            .tags = tr("pca,principal,components,index,composite,indicator,scores,loadings,multivariate"),
            .summary = tr("Reduces several indicators to a few scores, with one set of weights for the whole layer."),
            .help = {tr("The first component is the weighted sum of the indicators that has the largest variance. Its "
                        "sign is chosen so that its weights sum to a positive number. It often serves as a composite "
                        "index."),
                     tr("New fields: score1, score2, … (the unit's score on each retained component) and residual (the "
                        "squared distance that they leave unexplained). If missing values are imputed: imputed (their "
                        "number).")},
            .output_title = tr("Principal components")};
  }

  AlgorithmResult execute(RunContext& context) const override {
    const std::optional<int> requested_component_count = component_count_.get_value(context, variables_);
    const ReadOptions read_options = model_output_.add_identifier_field(context);
    Dataset unscaled = variables_.read_unscaled_dataset(context, imputation_.add_read_options(context, read_options));
    unscaled = imputation_.impute_values(context, std::move(unscaled), neighbors_);
    const ScaledDataset dataset = variables_.scale_dataset(context, std::move(unscaled));
    context.start_phase(tr("Fitting"));
    const GlobalPca global_pca(dataset, requested_component_count);

    AlgorithmResult result{.summary = summarize_global_pca(dataset, global_pca), .citations = {get_pca_citation()}};
    add_global_outputs(result, context, dataset, global_pca);
    model_output_.save_model(context, dataset, global_pca.make_model(dataset), result);
    if (context.is_report_requested()) {
      const MapBuilder map_builder(context, dataset);
      result.report_sections = {make_score_map_section(map_builder, global_pca), make_variance_section(global_pca),
                                make_global_loadings_section(dataset, global_pca),
                                make_interpretation_section(/*is_grouped=*/false)};
    }
    return result;
  }

  VariableParameters variables_{*this, {}};
  ComponentCountParameter component_count_{*this};
  ImputationParameter imputation_{*this};
  LoadingsOutput loadings_output_{*this};
  ModelOutput model_output_{*this};
  NeighborParameters neighbors_{*this};
  ValueOutputs value_outputs_{
      *this, {{.name = "EXPLAINED", .title = tr("Share of the variance that the retained components explain")}}};
};

}  // namespace

std::unique_ptr<Algorithm> make_pca_algorithm() { return std::make_unique<PcaAlgorithm>(); }

}  // namespace indicarta
