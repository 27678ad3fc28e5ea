#pragma once

#include <span>
#include <string>
#include <vector>

#include "algorithms/common/neighbor_parameters.h"
#include "core/composite_index/imputation.h"

/// The parameter MISSING, and the imputation and its messages. Fitting and applying a model share them.
namespace indicarta {

/// Returns `read_options`, changed to keep the incomplete rows and to read the geometry if `method` needs them.
[[nodiscard]] ReadOptions add_imputation_options(IndexImputation method, ReadOptions read_options = {});

/// Returns whether imputing the missing values of `dataset` with `method` needs a neighbor graph.
[[nodiscard]] bool needs_imputation_graph(IndexImputation method, const Dataset& dataset);
/// Warns of each of `neighbors` that is set, unless `method` uses it. It suits algorithms that need no graph otherwise.
void warn_if_neighbors_are_unused(RunContext& context, IndexImputation method, const NeighborParameters& neighbors);

/// Declares MISSING.
class ImputationParameter : public EnumParameter<IndexImputation> {
 public:
  /// With `has_group_mean`, it is an advanced parameter that also offers group_mean.
  explicit ImputationParameter(Algorithm& owner, bool has_group_mean = false);

  /// Calls add_imputation_options() with the value of MISSING.
  [[nodiscard]] ReadOptions add_read_options(const RunContext& context, ReadOptions read_options = {}) const;
  /// Fits the imputation to `dataset`, and calls impute_dataset(). `graph` is the dataset's graph by `neighbors`. If it
  /// is null, it is built when needed.
  [[nodiscard]] Dataset impute_values(RunContext& context, Dataset dataset, const NeighborParameters& neighbors,
                                      const Graph* graph = nullptr) const;
};

/// Replaces the missing `dataset.values`, sets `dataset.imputation` and `dataset.is_imputed`, and logs the counts.
/// `graph` is read only if needs_imputation_graph().
void impute_dataset(RunContext& context, Dataset& dataset, const ImputationModel& model, const Graph& graph);

/// Appends the field imputed, each unit's number of imputed values, unless the method is IndexImputation::kSkip.
void add_imputed_field(AlgorithmResult& result, const Dataset& dataset);

/// Returns a list such as "income (12), jobs (3)" of the variables whose `count_member` is positive. It may be empty.
[[nodiscard]] std::string format_variable_counts(const Dataset& dataset, std::span<const PreprocessingCounts> counts,
                                                 Index PreprocessingCounts::* count_member);

/// Warns of the number of imputed values in each variable, and of the units without any observed value.
/// `unit_counts` has each unit's number of imputed values.
void warn_imputed_values(RunContext& context, const Dataset& dataset, IndexImputation method,
                         const std::vector<int>& unit_counts, std::span<const PreprocessingCounts> variable_counts);

}  // namespace indicarta
