#include "algorithms/common/missing_values.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/stats/quantile.h"

namespace indicarta {
namespace {

constexpr std::size_t kMaxListedVariables = 30;
constexpr std::size_t kMaxListedUnits = 10;

/// Returns each unit's number of imputed values.
std::vector<int> count_imputed_values(const Dataset& dataset) {
  std::vector<int> counts(dataset.get_unit_count());
  for (Index i = 0; i < std::ssize(counts); ++i) counts[i] = static_cast<int>(dataset.is_imputed.row(i).count());
  return counts;
}

void warn_fully_imputed_units(RunContext& context, const std::vector<int>& unit_counts, Index variable_count) {
  std::vector<std::string> unit_names;
  for (Index i = 0; i < std::ssize(unit_counts); ++i) {
    if (unit_counts[i] != variable_count) continue;
    // The other units are only counted, so their names are not looked up.
    unit_names.push_back(unit_names.size() < kMaxListedUnits ? context.get_unit_name(i) : "");
  }
  if (unit_names.empty()) return;
  context.log_warning(tr(
      "%1 {1|row has|rows have} no value at all, so {1|its|their} results are computed from imputed values only: %2.",
      unit_names.size(), join_truncated(unit_names, kMaxListedUnits)));
}

}  // namespace

ReadOptions add_imputation_options(IndexImputation method, ReadOptions read_options) {
  if (method == IndexImputation::kNeighbors) read_options.spatial = true;
  read_options.keep_incomplete = method != IndexImputation::kSkip;
  return read_options;
}

bool needs_imputation_graph(IndexImputation method, const Dataset& dataset) {
  return method == IndexImputation::kNeighbors && dataset.values.hasNaN();
}

void warn_if_neighbors_are_unused(RunContext& context, IndexImputation method, const NeighborParameters& neighbors) {
  if (method == IndexImputation::kNeighbors) return;
  neighbors.warn_if_set(context, tr("neighbors are used only with MISSING=neighbors"));
}

ImputationParameter::ImputationParameter(Algorithm& owner, bool has_group_mean)
    : EnumParameter(
          owner,
          {.name = "MISSING",
           .title = tr("Missing values"),
           .help = tr("skip: a row with a missing value gets no result. neighbors: the value is imputed with "
                      "the mean of the neighbors that have one, or else with the median. median: it is "
                      "imputed with the layer's median. The field imputed counts each row's imputed values.") +
                   (has_group_mean ? " " + tr("group_mean: it is imputed with the mean of its group. With periods, "
                                              "each period is imputed by itself.")
                                   : ""),
           .advanced = has_group_mean},
          has_group_mean ? get_index_imputation_names() : get_imputation_names(),
          {{"skip", tr("Skip the row")},
           {"neighbors", tr("Mean of the neighbors")},
           {"median", tr("Median of the layer")},
           {"group_mean", tr("Mean of the group")}}) {}

ReadOptions ImputationParameter::add_read_options(const RunContext& context, ReadOptions read_options) const {
  return add_imputation_options(get_value(context), std::move(read_options));
}

Dataset ImputationParameter::impute_values(RunContext& context, Dataset dataset, const NeighborParameters& neighbors,
                                           const Graph* graph) const {
  const IndexImputation method = get_value(context);
  if (graph == nullptr) warn_if_neighbors_are_unused(context, method, neighbors);
  if (method == IndexImputation::kSkip) return dataset;
  RowVector medians(dataset.values.cols());
  context.get_execution().without_progress().parallel_for(
      medians.size(), [&](Index j, int) { medians(j) = compute_quantile(dataset.values.col(j), 0.5); });
  ImputationModel model{.method = method, .medians = medians};
  if (method == IndexImputation::kNeighbors) model.neighbors = neighbors.read_model_options(context, dataset);
  Graph built_graph;
  if (graph == nullptr && needs_imputation_graph(method, dataset))
    built_graph = neighbors.build_graph(context, dataset);
  impute_dataset(context, dataset, model, graph != nullptr ? *graph : built_graph);
  return dataset;
}

void impute_dataset(RunContext& context, Dataset& dataset, const ImputationModel& model, const Graph& graph) {
  if (model.method == IndexImputation::kSkip) return;
  dataset.imputation = model;
  dataset.is_imputed = dataset.values.array().isNaN();
  std::vector<PreprocessingCounts> counts(dataset.values.cols());
  for (Index j = 0; j < dataset.values.cols(); ++j) {
    context.get_execution().throw_if_cancelled();
    const Imputer imputer{.graph = model.method == IndexImputation::kNeighbors ? &graph : nullptr,
                          .median = model.medians(j)};
    Vector values = dataset.values.col(j);
    imputer.impute_values(values, counts[j]);
    dataset.values.col(j) = values;
  }
  warn_imputed_values(context, dataset, model.method, count_imputed_values(dataset), counts);
}

void add_imputed_field(AlgorithmResult& result, const Dataset& dataset) {
  if (dataset.imputation.method == IndexImputation::kSkip) return;
  result.columns.push_back(make_integer_column("imputed", count_imputed_values(dataset)));
}

std::string format_variable_counts(const Dataset& dataset, std::span<const PreprocessingCounts> counts,
                                   Index PreprocessingCounts::* count_member) {
  std::vector<std::string> items;
  for (std::size_t j = 0; j < counts.size(); ++j) {
    const Index count = counts[j].*count_member;
    if (count > 0) items.push_back(tr("%1 (%2)", dataset.names[j], count));
  }
  return join_truncated(items, kMaxListedVariables);
}

void warn_imputed_values(RunContext& context, const Dataset& dataset, IndexImputation method,
                         const std::vector<int>& unit_counts, std::span<const PreprocessingCounts> variable_counts) {
  const Index incomplete_row_count = std::ssize(unit_counts) - std::ranges::count(unit_counts, 0);
  if (incomplete_row_count == 0) return;
  std::string message =
      tr("%1 of %2 rows had missing values, which were imputed; the field imputed counts them per row.",
         incomplete_row_count, unit_counts.size());
  const std::string neighbor_counts =
      format_variable_counts(dataset, variable_counts, &PreprocessingCounts::neighbor_imputed_count);
  if (!neighbor_counts.empty()) message += " " + tr("From neighbors: %1.", neighbor_counts);
  const std::string group_counts =
      format_variable_counts(dataset, variable_counts, &PreprocessingCounts::group_imputed_count);
  if (!group_counts.empty()) message += " " + tr("With the mean of the group: %1.", group_counts);
  const std::string median_counts =
      format_variable_counts(dataset, variable_counts, &PreprocessingCounts::median_imputed_count);
  if (!median_counts.empty()) {
    message += " " + (method == IndexImputation::kNeighbors
                          ? tr("With the median, since no neighbor had a value: %1.", median_counts)
                          : tr("With the median: %1.", median_counts));
  }
  context.log_warning(message);
  warn_fully_imputed_units(context, unit_counts, std::ssize(variable_counts));
}

}  // namespace indicarta
