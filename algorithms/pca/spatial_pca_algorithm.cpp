#include <algorithm>
#include <memory>

#include "algorithms/common/neighbor_parameters.h"
#include "algorithms/common/variable_parameters.h"
#include "algorithms/pca/spatial_pca_report.h"
#include "algorithms/registry.h"
#include "core/autocorrelation/moran.h"
#include "core/base/errors.h"
#include "core/base/text.h"

namespace indicarta {
namespace {

constexpr auto kCitation =
    "Jombart, T., Devillard, S., Dufour, A.-B. and Pontier, D. (2008). Revealing cryptic spatial patterns in genetic "
    "variability by a new multivariate method. Heredity 101, 92–103.";

class SpatialPcaAlgorithm final : public Algorithm {
  AlgorithmMetadata get_metadata() const override {
    return {.id = "spca",
            .name = tr("Spatial PCA"),
            .group = ToolboxGroup::kComponents,
            .tags = tr("spca,pca,spatial,moran,autocorrelation,multispati,jombart,components,index"),
            .summary = tr("Finds the combinations of indicators that vary most, and most smoothly, across the map."),
            .help = {tr("Ordinary PCA maximizes variance. Spatial PCA maximizes variance times Moran's I. Its first "
                        "components are broad regional patterns, and its last, negative ones are contrasts between "
                        "neighbors. The weights are the same for the whole layer."),
                     tr("New fields: score1, score2, … (the leading components), lag1, lag2, … (their means over a "
                        "feature's neighbors; NULL for an island) and negative1, … (the last components, starting "
                        "with the lowest eigenvalue).")},
            .output_title = tr("Spatial components"),
            .needs_geometry = true};
  }

  AlgorithmResult execute(RunContext& context) const override {
    validate_leading_count(context);
    const ScaledDataset dataset = variables_.read_dataset(context, {.spatial = true});
    const Graph graph = neighbors_.build_graph(context, dataset);

    context.start_phase(tr("Fitting"));
    SpatialPcaResult fit = fit_spatial_pca(dataset.z, graph, context.get_execution());
    const RetainedSpatialComponents components = select_components(context, std::move(fit));
    const RowMatrix scores = dataset.z * components.select_loadings();
    RowMatrix lags(dataset.get_unit_count(), components.leading_count);
    for (Index j = 0; j < components.leading_count; ++j) lags.col(j) = compute_spatial_lag(scores.col(j), graph);

    AlgorithmResult result{.summary = summarize_spatial_pca(dataset, components), .citations = {kCitation}};
    result.summary.append_range(dataset.transform_summary);
    append_numbered_columns(result.columns, "score", scores.leftCols(components.leading_count));
    append_numbered_columns(result.columns, "lag", lags);
    append_numbered_columns(result.columns, "negative", scores.rightCols(components.trailing_count));
    result.style = {.column = "score1", .legend = make_quantile_legend(scores.col(0), Ramp::kDiverging)};
    if (loadings_output_.is_requested(context)) {
      result.tables[loadings_output_.get_name()] = make_spatial_loadings_table(dataset, components);
    }
    if (context.is_report_requested()) {
      result.report_sections = make_spatial_pca_report(context, dataset, components, scores, lags);
    }
    return result;
  }

  void validate_leading_count(const RunContext& context) const {
    const Index field_count = std::ssize(variables_.get_names(context));
    const int leading_count = leading_count_.get_value(context);
    // With fewer than two fields, read_dataset() throws an error about FIELDS instead.
    if (field_count > 1 && leading_count > field_count) {
      throw InputError(
          tr("COMPONENTS must be at most the number of FIELDS, %1; got %2. Lower it.", field_count, leading_count));
    }
  }

  /// Retains the requested components of `fit`. If it has too few, the leading ones take precedence, and a warning is
  /// logged.
  RetainedSpatialComponents select_components(RunContext& context, SpatialPcaResult fit) const {
    const Index available_count = fit.eigenvalues.size();
    const Index requested_leading_count = leading_count_.get_value(context);
    const Index requested_trailing_count = trailing_count_.get_value(context);
    const Index leading_count = std::min(requested_leading_count, available_count);
    const Index trailing_count = std::min(requested_trailing_count, available_count - leading_count);
    if (requested_leading_count + requested_trailing_count > available_count) {
      context.log_warning(
          tr("COMPONENTS is %1 and NEGATIVE is %2, but the fields give only %3 {3|component|components}. %4 leading "
             "and %5 negative {5|component is|components are} written.",
             requested_leading_count, requested_trailing_count, available_count, leading_count, trailing_count));
    }
    return {.fit = std::move(fit), .leading_count = leading_count, .trailing_count = trailing_count};
  }

  VariableParameters variables_{*this, {}};
  NumberParameter<int> leading_count_{
      *this,
      {.name = "COMPONENTS",
       .title = tr("Leading components"),
       .help = tr("How many of the components with the highest eigenvalues to write. They are the regional patterns.")},
      2,
      {.min = 1, .max = kMaxVariables}};
  NumberParameter<int> trailing_count_{
      *this,
      {.name = "NEGATIVE",
       .title = tr("Negative components"),
       .help = tr("How many of the components with the lowest eigenvalues to write. Those with a negative eigenvalue "
                  "are contrasts between neighbors.")},
      1,
      {.min = 0, .max = kMaxVariables}};
  NeighborParameters neighbors_{*this};
  LoadingsOutput loadings_output_{*this};
};

}  // namespace

std::unique_ptr<Algorithm> make_spatial_pca_algorithm() { return std::make_unique<SpatialPcaAlgorithm>(); }

}  // namespace indicarta
