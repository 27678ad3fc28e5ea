#include <format>

#include "algorithms/common/loadings.h"
#include "algorithms/common/map_builder.h"
#include "algorithms/common/unit_ids.h"
#include "algorithms/gwpca/gwpca_parameters.h"
#include "algorithms/gwpca/gwpca_report.h"
#include "algorithms/gwpca/stationarity_report.h"
#include "algorithms/registry.h"
#include "core/base/text.h"
#include "core/gwpca/gwpca.h"

namespace indicarta {
namespace {

std::vector<Column> make_output_columns(const ScaledDataset& dataset, const GwpcaResult& fit, bool is_robust) {
  const LocalFits& fits = fit.fits;
  std::vector<Column> columns;
  append_numbered_columns(columns, "eigen", fits.eigenvalues);
  for (Index j = 0; j < fit.setup.component_count; ++j) {
    columns.push_back({std::format("share{}", j + 1), fits.compute_share(j, 1)});
  }
  columns.push_back({"share", fits.compute_share(0, fit.setup.component_count)});
  append_numbered_columns(columns, "score", fits.scores);
  columns.push_back({"winner1", fits.winning_variables.col(0), ColumnType::kText, dataset.names});
  columns.push_back({"winner2", fits.winning_variables.col(1), ColumnType::kText, dataset.names});
  columns.push_back({"n_eff", fits.effective_unit_counts});
  columns.push_back({"cv_error", fits.cv_errors});
  if (is_robust) {
    Vector outlier_flags = Vector::Zero(dataset.get_unit_count());
    outlier_flags(fit.setup.outliers).setOnes();
    columns.push_back({"outlier", std::move(outlier_flags), ColumnType::kInteger});
  }
  append_named_columns(columns, "l1_", dataset.names, fits.loadings[0]);
  append_named_columns(columns, "l2_", dataset.names, fits.loadings[1]);
  return columns;
}

/// Returns the remedy for units without a fit.
std::string get_bandwidth_advice(std::optional<double> min_valid_bandwidth, WindowOptions window) {
  if (min_valid_bandwidth) {
    return tr("The smallest BANDWIDTH that is valid for every feature is %1.",
              format_significant(*min_valid_bandwidth, 10));
  }
  if (window.is_adaptive) {
    return tr(
        "No BANDWIDTH is valid for every feature, because too many features have the same location or are equidistant. "
        "Turn ADAPTIVE off, or use fewer FIELDS.");
  }
  // With a fixed bandwidth, only an outlier can be unfitted while all the other features coincide.
  return tr("All features except the outliers have the same location. Raise BANDWIDTH, or turn ROBUST off.");
}

void warn_of_degenerate_windows(RunContext& context, const ScaledDataset& dataset, const GwpcaResult& fit,
                                WindowOptions window) {
  const Index variable_count = dataset.z.cols();
  const Index min_neighbor_count = variable_count + 1;
  if (fit.unfitted_count > 0) {
    context.log_warning(tr(
        "%1 {1|feature gets|features get} NULL results: {1|its window contains|their windows contain} fewer than the "
        "%2 other features that %3 variables "
        "require. %4",
        fit.unfitted_count, min_neighbor_count, variable_count, get_bandwidth_advice(fit.min_valid_bandwidth, window)));
  }
  const Index small_window_count = (fit.fits.effective_unit_counts.array() < min_neighbor_count).count();
  if (small_window_count > 0) {
    context.log_warning(
        tr("%1 {1|window has|windows have} fewer than %2 effective features (see n_eff), so {1|its|their} components "
           "are unreliable and {1|its|their} shares too high.",
           small_window_count, min_neighbor_count));
  }
  const Index constant_window_count = (fit.fits.variances.array() == 0).count();
  if (constant_window_count > 0) {
    context.log_warning(
        tr("All indicators are constant in %1 {1|window, which gets|windows, which get} NULL shares, winners and "
           "loadings.",
           constant_window_count));
  }
}

/// Returns a loadings table with one group for each unit's window, in the layer's order.
Table make_window_loadings_table(const ScaledDataset& dataset, const LocalFits& fits,
                                 const std::vector<std::string>& unit_ids) {
  const Index component_count = fits.eigenvalues.cols();
  require_loadings_memory(dataset.get_unit_count(), component_count, dataset.z.cols());
  std::vector<LoadingSet> loading_sets;
  std::vector<std::string> group_names;
  for (const int unit : get_layer_order(dataset)) {
    Matrix loadings(dataset.z.cols(), component_count);
    for (Index j = 0; j < component_count; ++j) loadings.col(j) = fits.loadings[j].row(unit);
    const Vector eigenvalues = fits.eigenvalues.row(unit);
    const Vector shares = eigenvalues / fits.variances[unit];
    loading_sets.push_back({loadings, eigenvalues, shares});
    group_names.push_back(unit_ids[unit]);
  }
  return make_loadings_table(dataset.names, loading_sets, group_names);
}

std::vector<report::Section> make_report_sections(const RunContext& context, const ScaledDataset& dataset,
                                                  const GwpcaResult& fit, const GwpcaOptions& options) {
  const MapBuilder map_builder(context, dataset);
  report::Section map_section{.title = tr("Maps")};
  map_section.blocks.emplace_back(map_builder.make_map(
      tr("The indicator with the largest absolute loading in each window."), make_winner_panels(dataset, fit.fits)));
  map_section.blocks.emplace_back(map_builder.make_map(get_share_map_caption(), make_share_panels(fit.fits)));

  std::vector<report::Section> sections;
  sections.push_back(std::move(map_section));
  sections.push_back(make_local_distribution_section(dataset, fit.setup, fit.fits));
  if (!options.bandwidth) sections.push_back(make_bandwidth_section(dataset, fit.setup, options.window));
  if (fit.stationarity) sections.push_back(make_stationarity_section(*fit.stationarity));
  return sections;
}

class GwpcaAlgorithm final : public Algorithm {
  [[nodiscard]] AlgorithmMetadata get_metadata() const override {
    return {
        .id = "gwpca",
        .name = tr("Geographically weighted PCA"),
        .group = ToolboxGroup::kComponents,
        .tags = tr("gwpca,local,pca,principal components,kernel,bandwidth,heterogeneity,gwmodel"),
        .summary = tr("Finds the principal components of a moving window around each feature."),
        .help = {tr("Shows how the covariance of the indicators varies in space. Each feature gets the PCA of its "
                    "neighborhood, in which nearer features have more weight. Distances are between centroids."),
                 tr("New fields: eigen1…, share1… and their sum share; score1…, which are comparable only between "
                    "neighbors; winner1 and winner2, the indicators with the largest loadings; n_eff, the effective "
                    "number of features in the window; cv_error; the loadings l1_* and l2_*; and, for a robust run, "
                    "outlier.")},
        .output_title = tr("Local components"),
        .needs_geometry = true};
  }

  [[nodiscard]] AlgorithmResult execute(RunContext& context) const override {
    GwpcaOptions options = parameters_.read_options(context);
    options.simulation_count = simulation_count_.get_value(context);
    options.keeps_all_loadings = loadings_table_.is_requested(context);
    const std::string id_field = id_field_.get_value(context);
    const ScaledDataset dataset =
        parameters_.read_dataset(context, {.categorical_fields = {{id_field, CategoricalRole::kIdentifier}}});
    context.start_phase(tr("Local components"));
    const GwpcaResult fit = fit_gwpca(dataset.z, dataset.sites, options, context.get_execution());

    parameters_.record_setup(context, dataset, fit.setup);
    warn_of_degenerate_windows(context, dataset, fit, options.window);
    context.set_output_value("CV_SCORE", fit.cv_score);

    AlgorithmResult result = parameters_.make_summary_result(context, dataset, fit.setup, fit.fits);
    result.columns = make_output_columns(dataset, fit, options.is_robust);
    result.style = {.column = "winner1", .legend = make_winner_legend(dataset, fit.fits, 0)};
    if (fit.stationarity) {
      context.log_info(describe_stationarity_test(dataset, *fit.stationarity, options));
      context.set_output_value("P_VALUE", fit.stationarity->p_value);
      result.summary.push_back(summarize_stationarity(context, dataset, *fit.stationarity));
    }
    result.summary.append_range(dataset.transform_summary);
    if (loadings_table_.is_requested(context)) {
      result.tables[loadings_table_.get_name()] =
          make_window_loadings_table(dataset, fit.fits, get_unit_ids(context, dataset, id_field));
    }
    if (context.is_report_requested()) result.report_sections = make_report_sections(context, dataset, fit, options);
    return result;
  }

  GwpcaParameters parameters_{*this};
  NumberParameter<int> simulation_count_{
      *this,
      {.name = "SIMULATIONS",
       .title = tr("Simulations of the stationarity test"),
       .help = tr("The number of random permutations of the features among their locations, to test whether the first "
                  "eigenvalue varies more than by chance. 0 skips the test."),
       .advanced = true},
      99,
      {.min = 0, .max = 99'999}};
  FieldParameter id_field_{*this,
                           {.name = "UNIQUE_ID",
                            .title = tr("Field that identifies each unit"),
                            .help = tr("It identifies each feature in the table of loadings. Without one, the layer's "
                                       "primary key is used, or else the row number, in the new field row_id."),
                            .advanced = true},
                           Requirement::kOptional};
  TableOutput loadings_table_{
      *this,
      {.name = LoadingsOutput::kName,
       .title = tr("Loadings"),
       .help = tr("A table with one row for each feature, component and variable: the local loading, and the "
                  "component's eigenvalue and share of the variance. Its field group identifies the feature.")}};
  ValueOutputs outputs_{*this,
                        {{.name = "CV_SCORE", .title = tr("Sum of the leave-one-out errors")},
                         {.name = "P_VALUE", .title = tr("p-value of the stationarity test")}}};
};

}  // namespace

std::unique_ptr<Algorithm> make_gwpca_algorithm() { return std::make_unique<GwpcaAlgorithm>(); }

}  // namespace indicarta
