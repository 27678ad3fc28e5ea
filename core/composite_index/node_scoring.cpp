#include "core/composite_index/node_scoring.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "core/base/errors.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/composite_index/aggregation.h"
#include "core/composite_index/scaling.h"

namespace indicarta {
namespace {

/// The rows of a task are read once for each indicator, so they should fit the CPU cache.
constexpr Index kRowsPerCopyTask = 256;
constexpr Index kRowsPerAggregationTask = 8192;

/// Returns the first row of `values` that satisfies `predicate`, and the number of such rows, as in "Capri and 2 more
/// rows". It is empty if there is none.
std::string describe_rows_if(const VariableValues& values, const IndexUnits& units, bool (*predicate)(double)) {
  const auto first = std::find_if(values.begin(), values.end(), predicate);
  if (first == values.end()) return {};
  const Index row = first - values.begin();
  const std::string name = units.get_row_name ? units.get_row_name(row) : tr("row %1", row + 1);
  const Index other_count = std::count_if(first, values.end(), predicate) - 1;
  return other_count == 0 ? name : tr("%1 and %2 more {2|row|rows}", name, other_count);
}

bool is_not_finite(double value) { return !std::isfinite(value); }

void validate_logarithms(const IndexNode& node, const VariableValues& values, const IndexUnits& units) {
  if (node.transform == IndexTransform::kNone) return;
  const std::string rows = describe_rows_if(values, units, is_not_finite);
  if (rows.empty()) return;
  if (node.transform == IndexTransform::kLog) {
    throw InputError(
        tr("The logarithm of %1 is undefined for %2, where it is 0 or negative. Use the transform log1p, "
           "or give it a positive min.",
           node.description, rows));
  }
  throw InputError(
      tr("The transform log1p of %1 is undefined for %2, where it is -1 or less. Remove the transform, or "
         "give it a higher min.",
         node.description, rows));
}

void validate_nonnegative_scores(const IndexTree& tree, const IndexUnits& units, int aggregate,
                                 const IndexScores& scores) {
  for (const int child : tree.list_children(aggregate)) {
    const std::string rows =
        describe_rows_if(scores.node_scores.col(child), units, [](double score) { return score < 0; });
    if (rows.empty() || tree.nodes[child].weight == 0) continue;
    throw InputError(
        tr("The score of %1 is negative for %2, so the geometric mean or AMPI of %3 is undefined. Choose "
           "a scaling without negative scores, such as minmax or goalposts, or another aggregation.",
           tree.nodes[child].description, rows, tree.nodes[aggregate].description));
  }
}

}  // namespace

IndexScores initialize_scores(const Eigen::Ref<const RowMatrix>& values, const IndexUnits& units, const IndexTree& tree,
                              const Execution& execution) {
  const int indicator_count = tree.indicator_count;
  for (const IndexNode& node : std::span(tree.nodes).first(indicator_count)) {
    if (node.denominator_column == IndexNode::kNone) continue;
    const std::string rows =
        describe_rows_if(values.col(node.denominator_column), units, [](double value) { return value == 0; });
    if (rows.empty()) continue;
    throw InputError(tr("The denominator of %1 is 0 for %2. Filter such rows out, or make that value NULL.",
                        node.description, rows));
  }
  require_memory(sizeof(double) * static_cast<double>(values.rows() * (indicator_count + tree.get_node_count())),
                 tr("The scores of the index"), tr("Use fewer rows, indicators or aggregates."));
  IndexScores scores{.values = Matrix(values.rows(), indicator_count),
                     .node_scores = Matrix(values.rows(), tree.get_node_count()),
                     .imputed_counts = std::vector<int>(values.rows()),
                     .preprocessing_counts = std::vector<PreprocessingCounts>(indicator_count)};
  execution.parallel_for_blocks(values.rows(), kRowsPerCopyTask, [&](Index begin, Index end, int) {
    for (int j = 0; j < indicator_count; ++j) {
      auto observed = scores.values.col(j).segment(begin, end - begin);
      observed = compute_observed_values(tree, j, values.middleRows(begin, end - begin));
      for (Index i = begin; i < end; ++i) scores.imputed_counts[i] += std::isnan(observed(i - begin)) ? 1 : 0;
    }
  });
  return scores;
}

void impute_indicator(const CompositeIndexModel& model, const IndexUnits& units, int indicator, IndexScores& scores) {
  auto values = scores.values.col(indicator);
  if (model.imputation == IndexImputation::kSkip || !values.hasNaN()) return;
  make_imputer(model, indicator, values, units).impute_values(values, scores.preprocessing_counts[indicator]);
}

void transform_indicators(const IndexTree& tree, const IndexUnits& units, IndexScores& scores,
                          const Execution& execution) {
  execution.parallel_for(tree.indicator_count, [&](Index j, int) {
    const IndexNode& node = tree.nodes[j];
    PreprocessingCounts& counts = scores.preprocessing_counts[j];
    counts.winsorized_count = clamp_values(node.lower_winsor_limit, node.upper_winsor_limit, scores.values.col(j));
    counts.goalpost_count = clamp_and_transform(node, scores.values.col(j));
  });
  for (int j = 0; j < tree.indicator_count; ++j) validate_logarithms(tree.nodes[j], scores.values.col(j), units);
}

Vector compute_aggregate_values(const CompositeIndexModel& model, const IndexUnits& units, int aggregate,
                                const IndexScores& scores, const Execution& execution) {
  const IndexNode& node = model.nodes[aggregate];
  const bool is_geometric = node.aggregation == IndexAggregation::kGeometric;
  if (is_geometric || node.aggregation == IndexAggregation::kAmpi)
    validate_nonnegative_scores(model, units, aggregate, scores);
  const Aggregator aggregator(model);
  const std::vector<int> children = model.list_children(aggregate);
  Vector values(scores.node_scores.rows());
  execution.parallel_for_blocks(values.size(), kRowsPerAggregationTask, [&](Index begin, Index end, int) {
    Matrix block(Aggregator::kBlockSize, std::ssize(children));
    std::vector<const double*> terms(aggregate);
    for (Index first_row = begin; first_row < end; first_row += Aggregator::kBlockSize) {
      const auto row_count = static_cast<std::size_t>(std::min(Aggregator::kBlockSize, end - first_row));
      for (Index k = 0; k < block.cols(); ++k) {
        terms[children[k]] = &scores.node_scores(first_row, children[k]);
        if (!is_geometric) continue;
        std::copy_n(terms[children[k]], row_count, &block(0, k));
        convert_terms(/*from_logarithms=*/false, /*to_logarithms=*/true, {&block(0, k), row_count});
        terms[children[k]] = &block(0, k);
      }
      aggregator.aggregate_block(aggregate, terms, {&values(first_row), row_count});
      convert_terms(is_geometric, /*to_logarithms=*/false, {&values(first_row), row_count});
    }
  });
  if (const std::string rows = describe_rows_if(values, units, is_not_finite); !rows.empty()) {
    throw InputError(
        tr("The value of %1 overflows for %2. Check the indicators' units of measurement.", node.description, rows));
  }
  clamp_and_transform(node, values);
  validate_logarithms(node, values, units);
  return values;
}

}  // namespace indicarta
