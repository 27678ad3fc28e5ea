#include "algorithms/common/loadings.h"

#include <algorithm>

#include "core/base/memory.h"
#include "core/base/text.h"

namespace indicarta {

LoadingsOutput::LoadingsOutput(Algorithm& owner)
    : TableOutput(owner, {.name = kName,
                          .title = tr("Loadings"),
                          .help = tr("A table with one row for each group, component and variable: the loading, and "
                                     "the component's eigenvalue and share of the variance.")}) {}

Vector get_determined_loadings(const PcaResult& pca, Index component) {
  const Index variable_count = pca.eigenvalues.size();
  // The eigenvalues are in descending order. The last component is determined by orthogonality even if its eigenvalue
  // is zero, unless the one before it is zero too.
  const bool is_undetermined = pca.eigenvalues(std::min(component, variable_count - 2)) == 0;
  return is_undetermined ? Vector::Constant(variable_count, kMissing) : Vector(pca.loadings.col(component));
}

LoadingSet make_loading_set(const PcaResult& pca, Index component_count) {
  Matrix loadings(pca.loadings.rows(), component_count);
  for (Index j = 0; j < component_count; ++j) loadings.col(j) = get_determined_loadings(pca, j);
  return {.loadings = std::move(loadings),
          .eigenvalues = pca.eigenvalues.head(component_count),
          .shares = pca.eigenvalues.head(component_count) / pca.eigenvalues.sum()};
}

void require_loadings_memory(Index group_count, Index component_count, Index variable_count) {
  // A row takes 48 bytes in the table's six columns. The rest is an allowance for the loading sets and for the
  // temporary vectors of make_loadings_table().
  constexpr double kBytesPerRow = 128;
  const auto row_count = static_cast<double>(group_count * component_count * variable_count);
  require_memory(kBytesPerRow * row_count, tr("The loadings table"),
                 tr("Lower COMPONENTS, or leave out OUTPUT_LOADINGS."));
}

Table make_loadings_table(const std::vector<std::string>& variable_names, std::span<const LoadingSet> loading_sets,
                          const std::vector<std::string>& group_names) {
  Index row_count = 0;
  for (const LoadingSet& set : loading_sets) row_count += set.loadings.size();
  std::vector<int> group_indices(row_count);
  std::vector<int> component_numbers(row_count);
  std::vector<int> variable_indices(row_count);
  Vector loadings(row_count);
  Vector eigenvalues(row_count);
  Vector shares(row_count);
  Index row = 0;
  for (int group = 0; group < std::ssize(loading_sets); ++group) {
    const LoadingSet& set = loading_sets[group];
    for (int component = 0; component < set.loadings.cols(); ++component) {
      for (int variable = 0; variable < set.loadings.rows(); ++variable) {
        group_indices[row] = group;
        component_numbers[row] = set.component_numbers.empty() ? component + 1 : set.component_numbers[component];
        variable_indices[row] = variable;
        loadings(row) = set.loadings(variable, component);
        eigenvalues(row) = set.eigenvalues(component);
        shares(row) = set.shares(component);
        ++row;
      }
    }
  }
  Table table;
  table.columns.push_back(group_names.empty() ? make_label_column("group", {.labels = group_indices})
                                              : make_text_column("group", group_indices, group_names));
  table.columns.push_back(make_integer_column("component", component_numbers));
  table.columns.push_back(make_text_column("variable", variable_indices, variable_names));
  table.columns.push_back({.name = "loading", .values = std::move(loadings)});
  table.columns.push_back({.name = "eigenvalue", .values = std::move(eigenvalues)});
  table.columns.push_back({.name = "share", .values = std::move(shares)});
  return table;
}

void append_group_values(std::vector<Column>& columns, const std::string& prefix,
                         const std::vector<std::string>& variable_names, const Partition& partition,
                         const RowMatrix& group_values) {
  for (Index variable = 0; variable < group_values.cols(); ++variable) {
    Vector values(partition.get_unit_count());
    std::ranges::transform(partition.labels, values.data(), [&](int label) {
      return label == Partition::kNone ? kMissing : group_values(label, variable);
    });
    columns.push_back({.name = prefix + variable_names[variable], .values = std::move(values)});
  }
}

void append_group_loadings(std::vector<Column>& columns, const std::vector<std::string>& variable_names,
                           const Partition& partition, std::span<const PcaResult> group_fits) {
  RowMatrix loadings(group_fits.size(), variable_names.size());
  for (const Index component : {0, 1}) {
    for (Index group = 0; group < loadings.rows(); ++group) {
      loadings.row(group) = get_determined_loadings(group_fits[group], component);
    }
    append_group_values(columns, component == 0 ? "l1_" : "l2_", variable_names, partition, loadings);
  }
}

std::vector<std::string> make_component_names(Index component_count) {
  std::vector<std::string> names;
  for (Index number = 1; number <= component_count; ++number) names.push_back(tr("PC%1", number));
  return names;
}

report::ScreePlot make_scree_plot(const PcaResult& pca, Index retained_count) {
  const report::Marker kaiser_threshold{.value = pca.eigenvalues.mean(), .label = tr("Mean")};
  return {.caption = tr("Scree plot: the variance of each component of the whole layer. Dark bars are the retained "
                        "components. Kaiser's rule retains those above the mean."),
          .x = {.title = tr("Component")},
          .y = {.title = tr("Eigenvalue"), .marker = kaiser_threshold},
          .values = pca.eigenvalues,
          .is_retained = std::vector<bool>(retained_count, true)};
}

report::Table make_variance_table(const PcaResult& pca, Index retained_count) {
  constexpr Index kMaxDiscardedRowCount = 3;
  report::Table table{.caption = tr("The variance of the leading components of the whole layer."),
                      .header = {tr("Component"), tr("Eigenvalue"), tr("Share"), tr("Cumulative"), tr("Retained")}};
  // Fixed decimals align in a column, but suit only eigenvalues of about the size that standardized variables give.
  const bool has_moderate_scale = pca.eigenvalues(0) >= 1 && pca.eigenvalues(0) < 1000;
  const auto names = make_component_names(std::min(pca.eigenvalues.size(), retained_count + kMaxDiscardedRowCount));
  for (Index j = 0; j < std::ssize(names); ++j) {
    const double eigenvalue = pca.eigenvalues(j);
    table.rows.push_back({names[j], has_moderate_scale ? format_fixed(eigenvalue, 3) : format_significant(eigenvalue),
                          format_percent(eigenvalue / pca.eigenvalues.sum()),
                          format_percent(pca.get_explained_share(j + 1)), j < retained_count ? tr("yes") : tr("no")});
  }
  return table;
}

report::HeatMap make_loadings_heat_map(std::string caption, const std::vector<std::string>& variable_labels,
                                       std::vector<std::string> column_labels, Matrix loadings) {
  return {.caption = std::move(caption),
          .rows = variable_labels,
          .columns = std::move(column_labels),
          .values = std::move(loadings),
          .limit = 1};
}

std::vector<std::string> make_variable_labels(std::vector<std::string> variable_names, const Scaling& scaling) {
  for (Index j = 0; j < std::ssize(variable_names); ++j) {
    if (scaling.scale(j) < 0) variable_names[j] = tr("%1 (inverted)", variable_names[j]);
  }
  return variable_names;
}

}  // namespace indicarta
