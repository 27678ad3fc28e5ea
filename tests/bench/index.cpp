#include <algorithm>

#include "core/composite_index/composite_index.h"
#include "core/composite_index/contributions.h"
#include "core/composite_index/index_tree.h"
#include "core/composite_index/uncertainty.h"
#include "core/model/saved_model.h"
#include "tests/bench/export.h"

using namespace indicarta;

namespace {

/// Returns the options of a flat index with PCA weights, which the benchmark's peer uses too.
CompositeIndexOptions make_options(Index variable_count, bool use_percentiles) {
  std::vector<IndexRow> rows(variable_count + 1);
  for (Index j = 0; j < variable_count; ++j) {
    rows[j].node.name = "x" + std::to_string(j);
    rows[j].node.parent = static_cast<int>(variable_count);
  }
  const IndexDefaults defaults{.scaling = use_percentiles ? IndexScaling::kPercentile : IndexScaling::kZScore};
  return {.tree = build_index_tree(rows, defaults), .weighting = IndexWeighting::kPca};
}

}  // namespace

/// Writes rows of `unit_count` numbers to `output`: the index, the ranks and, if `simulation_count` is positive, the
/// two bounds of the rank intervals. Returns the sum of the other output fields, so that computing them is timed too.
BENCH_EXPORT double compute_index(const double* values, std::int64_t unit_count, std::int64_t variable_count,
                                  std::int64_t use_percentiles, std::int64_t simulation_count,
                                  std::int64_t thread_count, double* output) {
  const Execution execution(static_cast<int>(thread_count));
  const CompositeIndexOptions options = make_options(variable_count, use_percentiles != 0);
  const Eigen::Map<const RowMatrix> matrix(values, unit_count, variable_count);
  const IndexUnits units;
  const CompositeIndexFit fit = fit_composite_index(matrix, units, options, execution);
  std::ranges::copy(fit.scores.index, output);
  std::ranges::copy(fit.scores.ranks, output + unit_count);
  if (simulation_count > 0) {
    const UncertaintyOptions uncertainty_options{.simulation_count = static_cast<int>(simulation_count)};
    const ScenarioSampler sampler(matrix, units, fit, uncertainty_options, execution);
    const RankUncertainty uncertainty = simulate_rank_uncertainty(sampler, execution);
    std::ranges::copy(uncertainty.rank_low, output + 2 * unit_count);
    std::ranges::copy(uncertainty.rank_high, output + 3 * unit_count);
  }
  double sum = fit.scores.ranking.compute_percentiles().sum();
  const Contributions contributions = find_contributions(fit.model).value();
  for (Index j = 0; j < variable_count; ++j) sum += contributions.compute_values(fit.scores, j).sum();
  return sum;
}

/// Fits a model that lists every unit, and writes, reads and applies it. Returns the size of its file in bytes.
BENCH_EXPORT double round_trip_model(const double* values, std::int64_t unit_count, std::int64_t variable_count,
                                     std::int64_t use_percentiles, std::int64_t thread_count) {
  const Execution execution(static_cast<int>(thread_count));
  const RowMatrix matrix = bench::make_matrix(values, unit_count, variable_count);
  const CompositeIndexOptions options = make_options(variable_count, use_percentiles != 0);
  SavedModel model{.unit_count = unit_count, .unique_id = "id", .members = {{}}};
  CompositeIndexModel index_model = fit_composite_index(matrix, {}, options, execution).model;
  model.fit = SavedIndexModel{.index = std::move(index_model), .field_moments = fit_scaling(matrix)};
  for (Index j = 0; j < variable_count; ++j) model.fields.push_back(options.tree.nodes[j].name);
  for (Index i = 0; i < unit_count; ++i) model.members.front().push_back(std::to_string(i));

  const std::string text = write_model(model, execution);
  const SavedModel restored_model = read_model(text, execution);
  const IndexScores scores =
      apply_composite_index(matrix, {}, std::get<SavedIndexModel>(restored_model.fit).index, execution);
  return scores.index.allFinite() ? static_cast<double>(text.size()) : kMissing;
}
