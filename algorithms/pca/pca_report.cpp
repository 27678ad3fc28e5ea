#include "algorithms/pca/pca_report.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "algorithms/common/group_report.h"
#include "algorithms/common/index_fields.h"
#include "algorithms/common/loadings.h"
#include "core/base/text.h"

namespace indicarta {
namespace {

/// The summary names the indicators whose loading on the first component is below this. The threshold is empirical: it
/// keeps loadings that are negligibly below zero out of the warning.
constexpr double kNegativeLoadingThreshold = -0.05;

/// Returns the absolute cosine between the first components of two fits, or NaN if either is undetermined.
double compute_congruence(const PcaResult& group_fit, const PcaResult& global_fit) {
  return std::abs(get_determined_loadings(group_fit, 0).dot(get_determined_loadings(global_fit, 0)));
}

/// Returns the label of the variable with the largest absolute loading on the first component, or an empty string if
/// `fit` has no variance.
std::string find_dominant_variable(const std::vector<std::string>& variable_labels, const PcaResult& fit) {
  Index dominant_index = 0;
  fit.loadings.col(0).cwiseAbs().maxCoeff(&dominant_index);
  return fit.eigenvalues(0) > 0 ? variable_labels[dominant_index] : "";
}

std::string describe_explained_variance(const GlobalPca& global_pca) {
  const PcaResult& fit = global_pca.fit;
  const Index variable_count = fit.eigenvalues.size();
  const std::string first_share = format_percent(fit.get_explained_share(1));
  if (global_pca.component_count == 1) {
    return tr("The first component explains %1 of the variance of the %2 indicators, and is the only one retained.",
              first_share, variable_count);
  }
  return tr(
      "The first component explains %1 of the variance of the %2 indicators, and the %3 retained components "
      "explain %4.",
      first_share, variable_count, global_pca.component_count,
      format_percent(fit.get_explained_share(global_pca.component_count)));
}

/// Names the dominant indicator of the first component, and those with negative loadings.
std::string describe_first_loadings(const ScaledDataset& dataset, const PcaResult& fit) {
  const auto variable_labels = make_variable_labels(dataset.labels, dataset.scaling);
  std::string paragraph = tr("Its score, score1, depends most on %1.", find_dominant_variable(variable_labels, fit));
  std::vector<std::string> negative_labels;
  for (Index j = 0; j < std::ssize(variable_labels); ++j) {
    if (fit.loadings(j, 0) < kNegativeLoadingThreshold) negative_labels.push_back(variable_labels[j]);
  }
  if (negative_labels.empty()) return paragraph;
  return paragraph + " " +
         tr("It decreases as these increase: %1. Before using it as an index, check that this is intended. List in "
            "INVERT the indicators for which a high value means less of what is measured.",
            join_truncated(negative_labels));
}

/// Returns whether the first two eigenvalues differ by less than one standard error, which for normal data is about
/// √(2 / n) times the eigenvalue.
bool has_close_leading_eigenvalues(const PcaResult& fit) {
  const double standard_error = fit.eigenvalues(0) * std::sqrt(2.0 / static_cast<double>(fit.unit_count));
  return fit.eigenvalues(0) - fit.eigenvalues(1) < standard_error;
}

report::Table make_congruence_table(const ScaledDataset& dataset, const GlobalPca& global_pca,
                                    const GroupedPca& grouped_pca, const std::vector<std::string>& group_names) {
  const auto variable_labels = make_variable_labels(dataset.labels, dataset.scaling);
  const auto make_row = [&](const std::string& name, const PcaResult& fit) -> std::vector<std::string> {
    if (fit.eigenvalues(0) == 0) return {name, std::to_string(fit.unit_count)};
    return {name,
            std::to_string(fit.unit_count),
            format_percent(fit.get_explained_share(1)),
            format_percent(fit.get_explained_share(global_pca.component_count)),
            format_fixed(compute_congruence(fit, global_pca.fit), 2),
            find_dominant_variable(variable_labels, fit)};
  };
  report::Table table{
      .caption = tr("Summary of each PCA. Shares are of the group's own variance. Congruence compares the first "
                    "component with the global one: 1 is the same direction, and 0 an orthogonal one."),
      .header = {"", tr("Units"), tr("Share of PC1"), tr("Share retained"), tr("Congruence"),
                 tr("Largest loading on PC1")}};
  table.rows.push_back(make_row(tr("Global"), global_pca.fit));
  for (Index group = 0; group < std::ssize(group_names); ++group) {
    table.rows.push_back(make_row(group_names[group], grouped_pca.fits[group]));
  }
  return table;
}

/// Returns the loadings of `component`, with a column for the global PCA and one for each displayed group.
report::HeatMap make_group_loadings_heat_map(const ScaledDataset& dataset, const GlobalPca& global_pca,
                                             const GroupedPca& grouped_pca, const std::vector<std::string>& group_names,
                                             int component) {
  RowMatrix loadings(grouped_pca.partition.group_count, dataset.z.cols());
  for (Index group = 0; group < loadings.rows(); ++group) {
    loadings.row(group) = get_determined_loadings(grouped_pca.fits[group], component);
  }
  return make_group_heat_map(
      tr("The loadings of component %1. Each group's sign is aligned with the global component.", component + 1),
      dataset, grouped_pca.partition, group_names, get_determined_loadings(global_pca.fit, component), loadings);
}

}  // namespace

std::vector<std::string> summarize_global_pca(const ScaledDataset& dataset, const GlobalPca& global_pca) {
  std::vector<std::string> summary = {describe_explained_variance(global_pca),
                                      describe_first_loadings(dataset, global_pca.fit)};
  if (has_close_leading_eigenvalues(global_pca.fit)) {
    summary.push_back(
        tr("The second component explains almost as much variance as the first, so small changes in the data "
           "could mix or swap them. Do not rely on the first alone."));
  }
  return summary;
}

std::string summarize_congruence(const GlobalPca& global_pca, const GroupedPca& grouped_pca,
                                 const std::vector<std::string>& group_names) {
  std::optional<Index> least_congruent_group;
  double min_congruence = 0;
  for (Index group = 0; group < std::ssize(group_names); ++group) {
    const double congruence = compute_congruence(grouped_pca.fits[group], global_pca.fit);
    if (std::isnan(congruence)) continue;
    if (!least_congruent_group || congruence < min_congruence) {
      least_congruent_group = group;
      min_congruence = congruence;
    }
  }
  std::string score_note =
      tr("score1 ranks units within their own group only; idx and global1 compare them across the layer.");
  if (!least_congruent_group) return score_note;
  return tr("The first component is least like the global one in \"%1\", with a congruence of %2 (1 is the same "
            "direction, 0 an orthogonal one).",
            group_names[*least_congruent_group], format_fixed(min_congruence, 2)) +
         " " + score_note;
}

report::Section make_score_map_section(const MapBuilder& map_builder, const GlobalPca& global_pca) {
  const report::MapPanel panel = make_quantile_panel("score1", global_pca.projection.scores.col(0), Ramp::kSequential);
  return {.title = tr("Map"),
          .blocks = {map_builder.make_map(tr("The score on the first component, in quantile classes."), {panel})}};
}

report::Section make_group_map_section(const MapBuilder& map_builder, const GlobalPca& global_pca,
                                       const GroupedPca& grouped_pca, report::MapPanel group_panel,
                                       const std::string& group_caption) {
  const Vector& index = grouped_pca.index.values;
  const Vector global_scores = global_pca.projection.scores.col(0);
  Vector all_values(2 * index.size());
  all_values << index, global_scores;
  const Legend legend = make_index_legend(grouped_pca.index_ranking.class_breaks, all_values);
  std::vector<report::MapPanel> score_panels = {{tr("idx: with each group's weights"), index, legend},
                                                {tr("global1: with one set of weights"), global_scores, legend}};
  const std::string score_caption = tr("The index and the first global score, both in the classes of the index.");
  return {.title = tr("Maps"),
          .blocks = {map_builder.make_map(group_caption, {std::move(group_panel)}),
                     map_builder.make_map(score_caption, std::move(score_panels))}};
}

report::Section make_variance_section(const GlobalPca& global_pca) {
  return {.title = tr("Variance"),
          .blocks = {make_scree_plot(global_pca.fit, global_pca.component_count),
                     make_variance_table(global_pca.fit, global_pca.component_count)}};
}

report::Section make_global_loadings_section(const ScaledDataset& dataset, const GlobalPca& global_pca) {
  return {.title = tr("Loadings"),
          .blocks = {make_loadings_heat_map(tr("The weight of each indicator in each retained component."),
                                            make_variable_labels(dataset.labels, dataset.scaling),
                                            make_component_names(global_pca.component_count),
                                            make_loading_set(global_pca.fit, global_pca.component_count).loadings)}};
}

report::Section make_group_loadings_section(const ScaledDataset& dataset, const GlobalPca& global_pca,
                                            const GroupedPca& grouped_pca,
                                            const std::vector<std::string>& group_names) {
  constexpr int kMaxDisplayedComponentCount = 3;
  const int component_count = global_pca.component_count;
  report::Section section{.title = tr("Loadings")};
  section.blocks.emplace_back(make_congruence_table(dataset, global_pca, grouped_pca, group_names));
  for (int component = 0; component < std::min(component_count, kMaxDisplayedComponentCount); ++component) {
    section.blocks.emplace_back(make_group_loadings_heat_map(dataset, global_pca, grouped_pca, group_names, component));
  }
  if (component_count > kMaxDisplayedComponentCount) {
    section.blocks.emplace_back(
        report::Paragraph{tr("The table OUTPUT_LOADINGS has all %1 components.", component_count)});
  }
  return section;
}

report::Section make_interpretation_section(bool is_grouped, std::vector<std::string> leading_items) {
  std::vector<std::string> items = std::move(leading_items);
  items.push_back(
      tr("A component is a weighted sum of the indicators, and its loadings are the weights. The first explains as "
         "much of the variance as any such sum can; each later one explains as much as possible of the remainder."));
  if (is_grouped) {
    items.push_back(
        tr("score1, score2, … are a unit's coordinates on its own group's components, with 0 at that group's mean. "
           "They cannot be compared between groups. idx can, and so can global1, the first score of one PCA of the "
           "whole layer."));
  } else {
    items.push_back(tr("score1, score2, … are a unit's coordinates on the components, with 0 at the layer's mean."));
  }
  items.push_back(
      tr("The sign of the first global component is chosen so that its loadings sum to a positive number. The sign "
         "of a later one has no meaning of its own."));
  items.push_back(
      tr("residual is the squared distance that the retained components leave unexplained. A unit with a large "
         "residual is poorly described by its scores."));
  if (is_grouped) {
    items.push_back(
        tr("The variance explained with groups counts the differences between their means as explained. "
           "It can only increase when a layer is split, even at random."));
  }
  return {.title = tr("How to read this"), .blocks = {report::List{std::move(items)}}};
}

std::string get_pca_citation() { return tr("Principal component analysis: Jolliffe (2002)."); }

std::string get_sapca_citation() {
  return tr("The SA-PCA paper: \"%1\".",
            "Constrained optimization for addressing spatial heterogeneity in principal component analysis: an "
            "application to composite indicators");
}

}  // namespace indicarta
