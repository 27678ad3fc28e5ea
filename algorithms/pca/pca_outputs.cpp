#include "algorithms/pca/pca_outputs.h"

#include "algorithms/common/loadings.h"
#include "algorithms/common/missing_values.h"
#include "algorithms/common/score_fields.h"
#include "core/base/errors.h"
#include "core/base/memory.h"
#include "core/base/text.h"

namespace indicarta {
namespace {

void require_grouped_pca_memory(const ScaledDataset& dataset, int group_count, int component_count) {
  const auto m = static_cast<double>(dataset.z.cols());
  // Each group has m × m loadings, and m eigenvalues, means and weights. Each unit has 3 m fields of loadings and
  // weights. Its scores and the four values of its index are stored both as results and as fields.
  const double values_per_unit = 3 * m + 2 * (component_count + 4);
  const double value_count =
      group_count * m * (m + 3) + static_cast<double>(dataset.get_unit_count()) * values_per_unit;
  require_memory(sizeof(double) * value_count, tr("A PCA of each of %1 groups", group_count),
                 tr("Use fewer groups, FIELDS or rows."));
}

/// Adds the table OUTPUT_LOADINGS to `result` if it is requested.
void add_loadings_table(AlgorithmResult& result, const RunContext& context, const ScaledDataset& dataset,
                        std::span<const PcaResult> fits, int component_count,
                        const std::vector<std::string>& group_names) {
  if (!context.is_output_requested(LoadingsOutput::kName)) return;
  require_loadings_memory(std::ssize(fits), component_count, dataset.z.cols());
  std::vector<LoadingSet> loading_sets;
  for (const PcaResult& fit : fits) loading_sets.push_back(make_loading_set(fit, component_count));
  result.tables[LoadingsOutput::kName] = make_loadings_table(dataset.names, loading_sets, group_names);
}

}  // namespace

ComponentCountParameter::ComponentCountParameter(Algorithm& owner)
    : count_(owner,
             {.name = "COMPONENTS",
              .title = tr("Number of components"),
              .help = tr("How many components to retain, up to the number of indicators. If it is left out, Kaiser's "
                         "rule retains those of the whole layer whose eigenvalue is above the mean.")},
             {.min = 1, .max = kMaxVariables}) {}

std::optional<int> ComponentCountParameter::get_value(const RunContext& context,
                                                      const VariableParameters& variables) const {
  const Index field_count = std::ssize(variables.get_names(context));
  const std::optional<int> component_count = count_.get_value(context);
  if (component_count && *component_count > field_count) {
    throw InputError(tr("COMPONENTS must be at most the number of FIELDS, %1; got %2. Lower it, or leave it out.",
                        field_count, *component_count));
  }
  return component_count;
}

GlobalPca::GlobalPca(const ScaledDataset& dataset, std::optional<int> requested_component_count)
    : fit(fit_pca(dataset.z)),
      component_count(requested_component_count.value_or(count_kaiser_components(fit.eigenvalues))),
      projection(project_units(dataset.z, fit, component_count)) {}

PcaModel GlobalPca::make_model(const ScaledDataset& dataset) const {
  PcaModel model{dataset.scaling, component_count, fit, dataset.imputation, dataset.normal_scores};
  if (!model.is_scaled_by_moments()) model.original_moments = fit_scaling(dataset.values);
  return model;
}

GroupedPca::GroupedPca(const ScaledDataset& dataset, const GlobalPca& global_pca, Partition groups,
                       const Execution& execution)
    : partition(std::move(groups)) {
  require_grouped_pca_memory(dataset, partition.group_count, global_pca.component_count);
  fits = fit_group_pca(dataset.z, partition, global_pca.fit, execution);
  projection = project_units(dataset.z, partition.labels, fits, global_pca.component_count);
  index = compute_regime_index(dataset.z, partition, fits, global_pca.fit, global_pca.component_count);
  index_ranking = rank_index(index.values);
  double total_sum_of_squares = 0;
  double residual_sum = 0;
  double global_residual_sum = 0;
  for (Index i = 0; i < dataset.get_unit_count(); ++i) {
    if (partition.labels[i] == Partition::kNone) continue;
    total_sum_of_squares += (dataset.z.row(i) - global_pca.fit.mean).squaredNorm();
    residual_sum += projection.residuals(i);
    global_residual_sum += global_pca.projection.residuals(i);
  }
  explained_share = 1 - residual_sum / total_sum_of_squares;
  global_explained_share = 1 - global_residual_sum / total_sum_of_squares;
}

void add_global_outputs(AlgorithmResult& result, RunContext& context, const ScaledDataset& dataset,
                        const GlobalPca& global_pca) {
  add_global_score_fields(result, global_pca.projection);
  add_imputed_field(result, dataset);
  result.summary.append_range(dataset.transform_summary);
  context.set_output_value("COMPONENTS", std::int64_t{global_pca.component_count});
  context.set_output_value("EXPLAINED", global_pca.fit.get_explained_share(global_pca.component_count));
  add_loadings_table(result, context, dataset, {&global_pca.fit, 1}, global_pca.component_count, /*group_names=*/{});
}

void add_group_outputs(AlgorithmResult& result, RunContext& context, const ScaledDataset& dataset,
                       const GlobalPca& global_pca, const GroupedPca& grouped_pca,
                       const std::vector<std::string>& group_names) {
  add_group_score_fields(result, dataset.names, grouped_pca.partition, grouped_pca.fits, grouped_pca.projection,
                         global_pca.projection.scores.col(0));
  add_regime_index_fields(result, dataset.names, grouped_pca.partition, grouped_pca.index, grouped_pca.index_ranking);
  add_imputed_field(result, dataset);
  result.summary.append_range(dataset.transform_summary);
  context.set_output_value("COMPONENTS", std::int64_t{global_pca.component_count});
  context.set_output_value("EXPLAINED", grouped_pca.explained_share);
  context.set_output_value("EXPLAINED_GLOBAL", grouped_pca.global_explained_share);
  add_loadings_table(result, context, dataset, grouped_pca.fits, global_pca.component_count, group_names);
}

}  // namespace indicarta
