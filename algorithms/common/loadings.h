#pragma once

#include <span>
#include <string>
#include <vector>

#include "algorithms/framework/parameters.h"
#include "core/stats/pca.h"

/// The tables, fields and charts of loadings and eigenvalues that all PCA algorithms share.
namespace indicarta {

/// Declares OUTPUT_LOADINGS, the output for make_loadings_table().
struct LoadingsOutput : TableOutput {
  static constexpr auto kName = "OUTPUT_LOADINGS";
  explicit LoadingsOutput(Algorithm& owner);
};

/// The components of one group in the loadings table.
struct LoadingSet {
  /// It has one row for each variable, and one column for each component.
  Matrix loadings;
  Vector eigenvalues;
  /// Each component's share of the total variance.
  Vector shares;
  /// The one-based number of each component. If it is empty, they are numbered consecutively.
  std::vector<int> component_numbers;
};

/// Returns the loadings of the zero-based `component`. They are all missing if its direction is undetermined, which is
/// the case if it is one of several components with a zero eigenvalue.
[[nodiscard]] Vector get_determined_loadings(const PcaResult& pca, Index component);
/// Returns the first `component_count` components of `pca`.
[[nodiscard]] LoadingSet make_loading_set(const PcaResult& pca, Index component_count);

/// Throws InputError if a loadings table of these dimensions would not fit in memory.
void require_loadings_memory(Index group_count, Index component_count, Index variable_count);

/// Returns a table with the fields group, component, variable, loading, eigenvalue and share, ordered by the first
/// three. `loading_sets` has one element for each group. Without `group_names`, the groups are numbered from 1.
[[nodiscard]] Table make_loadings_table(const std::vector<std::string>& variable_names,
                                        std::span<const LoadingSet> loading_sets,
                                        const std::vector<std::string>& group_names = {});

/// Appends a field `prefix`<variable> for each column of `group_values`, with the value in the row of each unit's
/// group. It is missing for a unit in no group.
void append_group_values(std::vector<Column>& columns, const std::string& prefix,
                         const std::vector<std::string>& variable_names, const Partition& partition,
                         const RowMatrix& group_values);

/// Appends the fields l1_<variable> and l2_<variable>, the loadings of the first two components of each unit's group.
/// They are missing for a unit in no group, and where the result of get_determined_loadings() is missing.
void append_group_loadings(std::vector<Column>& columns, const std::vector<std::string>& variable_names,
                           const Partition& partition, std::span<const PcaResult> group_fits);

/// Returns "PC1", "PC2", …
[[nodiscard]] std::vector<std::string> make_component_names(Index component_count);

/// The plot shows all eigenvalues and Kaiser's threshold. The first `retained_count` bars are dark.
[[nodiscard]] report::ScreePlot make_scree_plot(const PcaResult& pca, Index retained_count);
/// The table has the eigenvalue, share and cumulative share of the first `retained_count` components and a few more.
[[nodiscard]] report::Table make_variance_table(const PcaResult& pca, Index retained_count);

/// The heat map has one row for each variable, and a color scale from -1 to 1.
[[nodiscard]] report::HeatMap make_loadings_heat_map(std::string caption,
                                                     const std::vector<std::string>& variable_labels,
                                                     std::vector<std::string> column_labels, Matrix loadings);

/// Appends "(inverted)" to the names of the variables that `scaling` negates, so that the signs of their loadings are
/// not misread.
[[nodiscard]] std::vector<std::string> make_variable_labels(std::vector<std::string> variable_names,
                                                            const Scaling& scaling);

}  // namespace indicarta
