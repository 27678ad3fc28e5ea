#include "algorithms/pca/spatial_pca_report.h"

#include <algorithm>

#include "algorithms/common/map_builder.h"
#include "core/base/text.h"

namespace indicarta {
namespace {

/// Returns the name of the output field with the scores of `component`, or an empty string if it is not retained.
std::string get_score_field_name(const RetainedSpatialComponents& components, Index component) {
  if (component < components.leading_count) return "score" + std::to_string(component + 1);
  const Index number_from_end = components.fit.eigenvalues.size() - component;
  return number_from_end <= components.trailing_count ? "negative" + std::to_string(number_from_end) : "";
}

std::string format_variance_share(const SpatialPcaResult& fit, Index component) {
  return format_percent(fit.variances(component) / fit.variances.sum());
}

std::string format_morans_i(const SpatialPcaResult& fit, Index component) {
  return format_fixed(fit.moran_i(component), 3);
}

std::string describe_last_component(const SpatialPcaResult& fit) {
  const Index last = fit.eigenvalues.size() - 1;
  if (fit.eigenvalues(last) < 0) {
    return tr(
        "The strongest contrast between neighbors, negative1, explains %1 of the variance and has a Moran's I of %2.",
        format_variance_share(fit, last), format_morans_i(fit, last));
  }
  return tr(
      "No component has a negative eigenvalue: neighbors are similar in every combination of these fields. So "
      "negative1 is only the weakest pattern, with a Moran's I of %1.",
      format_morans_i(fit, last));
}

report::Section make_eigenvalue_section(const RetainedSpatialComponents& components) {
  const SpatialPcaResult& fit = components.fit;
  report::ScreePlot scree_plot = {
      .caption = tr("Each component's eigenvalue, which is its variance times its Moran's I. Dark bars are the "
                    "retained components. Interpret only those that are well separated from the rest."),
      .x = {.title = tr("Component")},
      .y = {.title = tr("Eigenvalue")},
      .values = fit.eigenvalues};
  report::ScatterPlot scatter_plot = {
      .caption = tr("The two factors of each eigenvalue. A useful regional pattern has both a high variance and a high "
                    "Moran's I."),
      .x_axis = {.title = tr("Variance")},
      .y_axis = {.title = tr("Moran's I"), .marker = report::Marker{.value = 0, .label = tr("No autocorrelation")}},
      .x = fit.variances,
      .y = fit.moran_i};
  report::Table table = {.caption = tr("All components. The eigenvalues are not shares of the variance."),
                         .header = {tr("Component"), tr("Eigenvalue"), tr("Variance"), tr("Share of variance"),
                                    tr("Moran's I"), tr("Field")}};
  for (Index j = 0; j < fit.eigenvalues.size(); ++j) {
    const std::string number = std::to_string(j + 1);
    const std::string field_name = get_score_field_name(components, j);
    scree_plot.is_retained.push_back(!field_name.empty());
    scatter_plot.labels.push_back(number);
    table.rows.push_back({number, format_significant(fit.eigenvalues(j)), format_significant(fit.variances(j)),
                          format_variance_share(fit, j), format_morans_i(fit, j), field_name});
  }
  return {.title = tr("Variance and autocorrelation"), .blocks = {scree_plot, scatter_plot, table}};
}

}  // namespace

std::vector<int> RetainedSpatialComponents::list_indices() const {
  std::vector<int> indices = make_index_range(leading_count);
  for (Index j = 1; j <= trailing_count; ++j) indices.push_back(static_cast<int>(fit.eigenvalues.size() - j));
  return indices;
}

Matrix RetainedSpatialComponents::select_loadings() const {
  return fit.loadings(Eigen::placeholders::all, list_indices());
}

std::vector<std::string> summarize_spatial_pca(const ScaledDataset& dataset,
                                               const RetainedSpatialComponents& components) {
  const SpatialPcaResult& fit = components.fit;
  Index dominant_variable = 0;
  fit.loadings.col(0).cwiseAbs().maxCoeff(&dominant_variable);
  std::vector<std::string> summary = {
      tr("The first spatial component, score1, explains %1 of the variance and has a Moran's I of %2. Its largest "
         "weight is that of %3.",
         format_variance_share(fit, 0), format_morans_i(fit, 0), dataset.labels[dominant_variable])};
  if (fit.eigenvalues(0) <= 0) {
    summary.push_back(tr("No component has a positive eigenvalue, so none is a regional pattern."));
  }
  if (components.trailing_count > 0) summary.push_back(describe_last_component(fit));
  return summary;
}

Table make_spatial_loadings_table(const ScaledDataset& dataset, const RetainedSpatialComponents& components) {
  const SpatialPcaResult& fit = components.fit;
  std::vector<int> indices = components.list_indices();
  std::ranges::sort(indices);
  LoadingSet loading_set = {.loadings = fit.loadings(Eigen::placeholders::all, indices),
                            .eigenvalues = fit.eigenvalues(indices),
                            .shares = fit.variances(indices) / fit.variances.sum()};
  for (const int index : indices) loading_set.component_numbers.push_back(index + 1);
  Table table = make_loadings_table(dataset.names, {&loading_set, 1});

  // The table has one row for each variable of each retained component.
  const Index variable_count = fit.loadings.rows();
  const auto repeat_for_each_variable = [&](const Vector& component_values) {
    Vector values(variable_count * std::ssize(indices));
    for (Index j = 0; j < std::ssize(indices); ++j) {
      values.segment(j * variable_count, variable_count).setConstant(component_values(indices[j]));
    }
    return values;
  };
  table.columns.push_back({.name = "variance", .values = repeat_for_each_variable(fit.variances)});
  table.columns.push_back({.name = "moran_i", .values = repeat_for_each_variable(fit.moran_i)});
  return table;
}

std::vector<report::Section> make_spatial_pca_report(const RunContext& context, const ScaledDataset& dataset,
                                                     const RetainedSpatialComponents& components,
                                                     const RowMatrix& scores, const RowMatrix& lags) {
  std::vector<std::string> field_names;
  for (const int component : components.list_indices()) {
    field_names.push_back(get_score_field_name(components, component));
  }
  const auto make_score_panel = [&](Index column) {
    return make_quantile_panel(field_names[column], scores.col(column), Ramp::kDiverging);
  };
  std::vector<report::MapPanel> panels = {make_score_panel(0),
                                          make_quantile_panel("lag1", lags.col(0), Ramp::kDiverging)};
  if (components.leading_count > 1) panels.push_back(make_score_panel(1));
  if (components.trailing_count > 0) panels.push_back(make_score_panel(components.leading_count));

  const MapBuilder map_builder(context, dataset);
  const std::string map_caption =
      tr("The scores, in quantile classes. lag1 is the mean of score1 over each feature's neighbors.");
  const report::HeatMap loadings = make_loadings_heat_map(tr("The weight of each variable in the retained components."),
                                                          make_variable_labels(dataset.labels, dataset.scaling),
                                                          field_names, components.select_loadings());
  std::vector<report::Section> sections;
  sections.push_back({.title = tr("Scores"), .blocks = {map_builder.make_map(map_caption, std::move(panels))}});
  sections.push_back(make_eigenvalue_section(components));
  sections.push_back({.title = tr("Loadings"), .blocks = {loadings}});
  return sections;
}

}  // namespace indicarta
