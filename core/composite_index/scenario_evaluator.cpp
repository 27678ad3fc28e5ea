#include "core/composite_index/scenario_evaluator.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/composite_index/aggregation.h"
#include "core/composite_index/scaling.h"

namespace indicarta {
namespace {

/// The number of index columns that a batch holds at a time.
constexpr int kBatchColumnCount = 24;
constexpr int kMinBatchSize = 4;
constexpr Index kRowsPerTask = 1024;

bool is_geometric(const IndexTree& tree, int node) {
  return tree.nodes[node].aggregation == IndexAggregation::kGeometric;
}

}  // namespace

struct ScenarioEvaluator::State {
  Aggregator aggregator;
  /// For each node: the drawn terms of an indicator, or the column of the root of a stage.
  std::vector<Vector> columns;
};

ScenarioEvaluator::ScenarioEvaluator(const IndexTree& tree, const IndexScores& scores, const IndexUnits& units,
                                     const ImputationErrors* imputation_errors)
    : scores_(&scores), units_(&units), imputation_errors_(imputation_errors) {
  std::vector<int> stage_roots(tree.nodes.size());
  for (int node = tree.get_root(); node >= 0; --node) {
    const bool is_stage_root = node == tree.get_root() || (!tree.is_indicator(node) && !tree.nodes[node].is_identity());
    stage_roots[node] = is_stage_root ? node : stage_roots[tree.nodes[node].parent];
  }
  for (int root = tree.indicator_count; root < tree.get_node_count(); ++root) {
    if (stage_roots[root] != root) continue;
    Stage& stage = stages_.emplace_back();
    for (int node = 0; node <= root; ++node) {
      if (stage_roots[node] == root) (tree.is_indicator(node) ? stage.indicators : stage.aggregates).push_back(node);
    }
  }
}

int ScenarioEvaluator::get_batch_size() const {
  return std::max(kBatchColumnCount / static_cast<int>(stages_.size()), kMinBatchSize);
}

double ScenarioEvaluator::estimate_batch_bytes() const {
  const Index drawn_count = imputation_errors_ != nullptr
                                ? std::reduce(scores_->imputed_counts.begin(), scores_->imputed_counts.end(), Index{0})
                                : 0;
  return sizeof(double) *
         static_cast<double>(get_batch_size() * (std::ssize(stages_) * scores_->index.size() + drawn_count));
}

void ScenarioEvaluator::aggregate_rows(const Stage& stage, const Scenario& scenario, State& state, Index begin,
                                       Index end, Matrix& block) const {
  const IndexTree& tree = scenario.variant->model;
  const Matrix& indicator_terms = scenario.variant->terms.size() > 0 ? scenario.variant->terms : scores_->node_scores;
  const int root = stage.aggregates.back();
  std::vector<const double*> terms(tree.nodes.size());
  for (Index first_row = begin; first_row < end; first_row += Aggregator::kBlockSize) {
    const Index end_row = std::min(first_row + Aggregator::kBlockSize, end);
    const auto row_count = static_cast<std::size_t>(end_row - first_row);
    for (const int j : stage.indicators) {
      terms[j] = &indicator_terms(first_row, j);
      if (state.columns[j].size() == 0) continue;
      std::copy_n(terms[j], row_count, &block(0, j));
      terms[j] = &block(0, j);
      const std::vector<int>& rows = imputation_errors_->get_rows(j);
      for (auto row = std::ranges::lower_bound(rows, first_row); row != rows.end() && *row < end_row; ++row) {
        block(*row - first_row, j) = state.columns[j](row - rows.begin());
      }
    }
    for (const Stage& other : stages_) {
      const Vector& column = state.columns[other.aggregates.back()];
      if (column.size() > 0) terms[other.aggregates.back()] = &column(first_row);
    }
    for (const int aggregate : stage.aggregates) {
      if (!state.aggregator.has_children(aggregate)) continue;
      const std::span result(aggregate == root ? &state.columns[root](first_row) : &block(0, aggregate), row_count);
      state.aggregator.aggregate_block(aggregate, terms, result);
      convert_terms(is_geometric(tree, aggregate), aggregate != root && tree.has_geometric_parent(aggregate), result);
      terms[aggregate] = result.data();
    }
  }
}

void ScenarioEvaluator::scale_stage(const Stage& stage, const Scenario& scenario, State& state) const {
  const IndexTree& tree = scenario.variant->model;
  const int root = stage.aggregates.back();
  const IndexNode& node = tree.nodes[root];
  Vector& values = state.columns[root];
  if (!state.aggregator.has_children(root)) return;
  if (root == tree.get_root() && units_->base_rows.empty() && node.scaling != IndexScaling::kAmpi) {
    // The transform and the scaling then change neither the ranks nor the classes. Otherwise the scaling may clamp
    // values, and a row may lie between the two base rows whose midpoint is a class break.
    clamp_values(node.min_goalpost, node.max_goalpost, values);
    if (node.inverted) values = -values;
    return;
  }
  clamp_and_transform(node, values);
  // An omitted or drawn value may leave the domain of the logarithm.
  values = values.array().isFinite().select(values, node.statistics.min);
  NodeScaler(tree, root).fit_and_scale(values, units_->base_rows, values);
  convert_terms(/*from_logarithms=*/false, tree.has_geometric_parent(root),
                {values.data(), static_cast<std::size_t>(values.size())});
}

void ScenarioEvaluator::compute_indices(std::span<const Scenario> scenarios, std::span<Vector> indices,
                                        const Execution& execution) const {
  const Index row_count = scores_->index.size();
  const Index node_count = scores_->node_scores.cols();
  std::vector<State> states;
  for (std::size_t s = 0; s < scenarios.size(); ++s) {
    states.emplace_back(Aggregator(scenarios[s].variant->model, scenarios[s].weight_factors),
                        std::vector<Vector>(node_count));
    states.back().columns.back() = std::move(indices[s]);
  }
  execution.parallel_for(std::ssize(scenarios), [&](Index s, int) {
    const IndexTree& tree = scenarios[s].variant->model;
    for (int j = 0; scenarios[s].imputation_seed && j < tree.indicator_count; ++j) {
      states[s].columns[j] = imputation_errors_->draw_terms(tree, j, *scenarios[s].imputation_seed);
    }
  });
  std::vector<Matrix> worker_blocks(execution.get_thread_count(), Matrix(Aggregator::kBlockSize, node_count));
  for (const Stage& stage : stages_) {
    for (State& state : states) state.columns[stage.aggregates.back()].resize(row_count);
    // Each range of rows is aggregated for the whole batch, so that its terms are read from main memory only once.
    execution.parallel_for_blocks(row_count, kRowsPerTask, [&](Index begin, Index end, int worker) {
      for (std::size_t s = 0; s < scenarios.size(); ++s) {
        aggregate_rows(stage, scenarios[s], states[s], begin, end, worker_blocks[worker]);
      }
    });
    execution.parallel_for(std::ssize(scenarios), [&](Index s, int) { scale_stage(stage, scenarios[s], states[s]); });
  }
  for (std::size_t s = 0; s < scenarios.size(); ++s) indices[s] = std::move(states[s].columns.back());
}

}  // namespace indicarta
