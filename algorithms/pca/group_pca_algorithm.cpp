#include <algorithm>
#include <memory>

#include "algorithms/common/group_report.h"
#include "algorithms/common/loadings.h"
#include "algorithms/common/missing_values.h"
#include "algorithms/common/model_output.h"
#include "algorithms/pca/pca_report.h"
#include "algorithms/pca/regime_index_report.h"
#include "algorithms/registry.h"
#include "core/base/errors.h"
#include "core/base/text.h"

namespace indicarta {
namespace {

/// Returns the size of the smallest group that is fitted. A group with one unit fewer lies exactly in the affine
/// subspace of its own components, so all its residuals would be zero.
Index compute_min_group_size(int component_count) { return component_count + 2; }

/// Returns the groups that are large enough to fit `component_count` components, renumbered in their original order.
/// The units of the other groups get the label Partition::kNone. Throws InputError if no group remains.
CategoricalColumn select_fittable_groups(const CategoricalColumn& all_groups, int component_count) {
  const Index min_size = compute_min_group_size(component_count);
  const auto sizes = all_groups.partition.count_group_sizes();
  CategoricalColumn selected{.field = all_groups.field};
  std::vector<int> new_labels(sizes.size(), Partition::kNone);
  for (std::size_t group = 0; group < sizes.size(); ++group) {
    if (sizes[group] < min_size) continue;
    new_labels[group] = selected.partition.group_count;
    ++selected.partition.group_count;
    selected.levels.push_back(all_groups.levels[group]);
  }
  if (selected.levels.empty()) {
    throw InputError(
        tr("No group of \"%1\" has the %2 usable rows that %3 {3|component needs|components need}: the largest has %4. "
           "Choose a GROUP_FIELD with larger groups, or lower COMPONENTS.",
           all_groups.field, min_size, component_count, std::ranges::max(sizes)));
  }
  for (const int label : all_groups.partition.labels) selected.partition.labels.push_back(new_labels[label]);
  return selected;
}

/// Logs a warning about the groups that are not fitted, and one about those whose loadings are unreliable.
void warn_about_small_groups(RunContext& context, const CategoricalColumn& all_groups, int component_count,
                             Index variable_count) {
  const Index min_size = compute_min_group_size(component_count);
  const Index recommended_size = compute_recommended_group_size(component_count, variable_count);
  const auto sizes = all_groups.partition.count_group_sizes();
  std::vector<std::string> unfitted_groups;
  std::vector<std::string> unreliable_groups;
  Index unfitted_unit_count = 0;
  for (std::size_t group = 0; group < sizes.size(); ++group) {
    if (sizes[group] >= recommended_size) continue;
    std::string description = tr("%1 (n = %2)", all_groups.levels[group], sizes[group]);
    if (sizes[group] < min_size) {
      unfitted_groups.push_back(std::move(description));
      unfitted_unit_count += sizes[group];
    } else {
      unreliable_groups.push_back(std::move(description));
    }
  }
  if (!unfitted_groups.empty()) {
    context.log_warning(
        tr("%1 {1|group is|groups are} too small for %2 {2|component, which needs|components, which need} %3 rows. "
           "{1|Its|Their} %4 {4|row gets|rows get} global1, and NULL "
           "in the other new fields: %5. Merge them with others, or lower COMPONENTS.",
           unfitted_groups.size(), component_count, min_size, unfitted_unit_count, join_truncated(unfitted_groups)));
  }
  if (!unreliable_groups.empty()) {
    context.log_warning(
        tr("%1 {1|group has|groups have} fewer than %2 rows, so {1|its|their} loadings are very uncertain: %3.",
           unreliable_groups.size(), recommended_size, join_truncated(unreliable_groups)));
  }
}

std::vector<std::string> summarize_group_pca(const ScaledDataset& dataset, const GlobalPca& global_pca,
                                             const GroupedPca& grouped_pca, const CategoricalColumn& groups) {
  const Index unfitted_unit_count = std::ranges::count(groups.partition.labels, Partition::kNone);
  if (groups.partition.group_count == 1 && unfitted_unit_count == 0) {
    std::vector<std::string> summary = {
        tr("\"%1\" has only one value, so the output contains the global PCA.", groups.field)};
    summary.append_range(summarize_global_pca(dataset, global_pca));
    return summary;
  }
  std::vector<std::string> summary = {
      tr("A PCA within each group of \"%1\" explains %2 of the variance, and one global PCA %3 (groups: %4; "
         "components: %5).",
         groups.field, format_percent(grouped_pca.explained_share), format_percent(grouped_pca.global_explained_share),
         groups.partition.group_count, global_pca.component_count),
      tr("Any grouping increases the explained variance, so the increase does not show that the groups' loadings "
         "differ."),
      summarize_congruence(global_pca, grouped_pca, groups.levels)};
  summary.append_range(summarize_low_weights(grouped_pca.index, groups.levels));
  if (unfitted_unit_count > 0) {
    summary.push_back(
        tr("%1 {1|row is in a group|rows are in groups} too small to fit. {1|It has|They have} only global1, and "
           "{1|is|are} excluded from both shares.",
           unfitted_unit_count));
  }
  return summary;
}

std::vector<report::Section> make_group_pca_report(const RunContext& context, const ScaledDataset& dataset,
                                                   const GlobalPca& global_pca, const GroupedPca& grouped_pca,
                                                   const CategoricalColumn& groups) {
  const MapBuilder map_builder(context, dataset);
  const report::Section profile_section{.title = tr("Groups"),
                                        .blocks = make_group_profile(dataset, groups.partition, groups.levels)};
  return {make_group_map_section(map_builder, global_pca, grouped_pca,
                                 make_group_panel(groups.field, groups.partition, groups.levels),
                                 tr("The groups, with their numbers of units.")),
          make_regime_index_section(map_builder, dataset, global_pca, grouped_pca, groups.levels),
          make_group_loadings_section(dataset, global_pca, grouped_pca, groups.levels),
          profile_section,
          make_variance_section(global_pca),
          make_interpretation_section(/*is_grouped=*/true)};
}

class GroupPcaAlgorithm final : public Algorithm {
  AlgorithmMetadata get_metadata() const override {
    return {
        .id = "grouppca",
        .name = tr("PCA by group"),
        .group = ToolboxGroup::kComponents,
        .tags = tr("pca,principal,components,group,cluster,region,regional,index,loadings"),
        .summary = tr("Fits one principal component analysis for each value of a field."),
        .help = {tr("With an administrative field it gives regional indices; with a clustering's field, a PCA of each "
                    "cluster. The indicators are standardized once, over the whole layer."),
                 tr("New fields: score1, score2, … (within the unit's group, and not comparable between groups), "
                    "global1 (the first score of one PCA of the whole layer), residual, and l1_ and l2_ before each "
                    "indicator's name (its loadings on the group's first two components)."),
                 tr("The index, which is comparable between groups: idx, idx_rank (1 is highest), idx_pct (percentile, "
                    "0 to 100), idx_class (1 is lowest, 10 highest), and w_ before each indicator's name (its weight "
                    "in the unit's group). If missing values are imputed: imputed (their number)."),
                 tr("A group needs two more rows than there are components. A smaller one gets only global1.")},
        .output_title = tr("PCA by group")};
  }

  AlgorithmResult execute(RunContext& context) const override {
    const std::optional<int> requested_component_count = component_count_.get_value(context, variables_);
    const std::string group_field = group_field_.get_value(context);
    const ReadOptions read_options =
        model_output_.add_identifier_field(context, {.categorical_fields = {{group_field, CategoricalRole::kGroup}}});
    Dataset unscaled = variables_.read_unscaled_dataset(context, imputation_.add_read_options(context, read_options));
    unscaled = imputation_.impute_values(context, std::move(unscaled), neighbors_);
    const ScaledDataset dataset = variables_.scale_dataset(context, std::move(unscaled));

    context.start_phase(tr("Fitting"));
    const GlobalPca global_pca(dataset, requested_component_count);
    const CategoricalColumn& all_groups = dataset.categorical_columns.at(group_field);
    const CategoricalColumn groups = select_fittable_groups(all_groups, global_pca.component_count);
    warn_about_small_groups(context, all_groups, global_pca.component_count, dataset.z.cols());
    const GroupedPca grouped_pca(dataset, global_pca, groups.partition, context.get_execution());

    AlgorithmResult result{.summary = summarize_group_pca(dataset, global_pca, grouped_pca, groups),
                           .citations = {get_pca_citation(), get_sapca_citation()}};
    add_group_outputs(result, context, dataset, global_pca, grouped_pca, groups.levels);
    GroupPcaModel model{global_pca.make_model(dataset), groups.field, groups.levels, grouped_pca.fits,
                        grouped_pca.index_ranking.class_breaks};
    model_output_.save_model(context, dataset, std::move(model), result);
    if (context.is_report_requested()) {
      result.report_sections = make_group_pca_report(context, dataset, global_pca, grouped_pca, groups);
    }
    return result;
  }

  VariableParameters variables_{*this, {}};
  FieldParameter group_field_{*this,
                              {.name = "GROUP_FIELD",
                               .title = tr("Field with the groups"),
                               .help = tr("A field of any type, such as a region's name or a cluster's number. Rows in "
                                          "which it is NULL are skipped.")},
                              Requirement::kRequired};
  ComponentCountParameter component_count_{*this};
  ImputationParameter imputation_{*this};
  LoadingsOutput loadings_output_{*this};
  ModelOutput model_output_{*this};
  NeighborParameters neighbors_{*this};
  ValueOutputs value_outputs_{
      *this,
      {{.name = "EXPLAINED", .title = tr("Share of the variance that the groups' means and components explain")},
       {.name = "EXPLAINED_GLOBAL", .title = tr("Share of the variance that one global PCA explains")}}};
};

}  // namespace

std::unique_ptr<Algorithm> make_group_pca_algorithm() { return std::make_unique<GroupPcaAlgorithm>(); }

}  // namespace indicarta
