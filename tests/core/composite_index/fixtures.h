#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include <gmock/gmock.h>

#include "core/base/errors.h"
#include "core/composite_index/composite_index.h"
#include "core/composite_index/index_tree.h"
#include "tests/support/input_errors.h"
#include "tests/support/samples.h"

namespace indicarta::testing {

/// Returns the row of a node whose description is its name.
inline IndexRow make_row(const std::string& name, int parent = IndexNode::kNone, double weight = kMissing) {
  IndexRow row;
  row.node.name = name;
  row.node.description = name;
  row.node.parent = parent;
  row.node.weight = weight;
  return row;
}

/// Describes an index with one scaling and one aggregation. Its indicators are named x0, x1, …
struct UniformIndex {
  IndexScaling scaling = IndexScaling::kZScore;
  IndexWeighting weighting = IndexWeighting::kPca;
  IndexAggregation aggregation = IndexAggregation::kMean;
  bool high_is_bad = false;
  int inverted_indicator = IndexNode::kNone;
  /// Each indicator's domain, numbered from 0 without gaps. It is empty for a flat index.
  std::vector<int> domains;
  /// The weights of the first nodes: the indicators, and then the domains.
  std::vector<double> weights;
  IndexImputation imputation = IndexImputation::kSkip;
  bool winsorize = false;
  int class_count = kDefaultClassCount;
};

inline CompositeIndexOptions make_index_options(int indicator_count, const UniformIndex& index = {}) {
  const int domain_count = index.domains.empty() ? 0 : std::ranges::max(index.domains) + 1;
  std::vector<IndexRow> rows;
  for (int j = 0; j < indicator_count; ++j) {
    rows.push_back(make_row("x" + std::to_string(j), indicator_count + (domain_count > 0 ? index.domains[j] : 0)));
    rows.back().node.inverted = j == index.inverted_indicator;
  }
  for (int d = 0; d < domain_count; ++d)
    rows.push_back(make_row("d" + std::to_string(d), indicator_count + domain_count));
  rows.push_back(make_row("index"));
  for (std::size_t node = 0; node < index.weights.size(); ++node) rows[node].node.weight = index.weights[node];
  return {.tree = build_index_tree(rows, {.scaling = index.scaling, .aggregation = index.aggregation}),
          .imputation = index.imputation,
          .winsorize = index.winsorize,
          .weighting = index.weighting,
          .high_is_bad = index.high_is_bad,
          .class_count = index.class_count};
}

/// Returns log-normal variables that have a common factor and different scales.
inline RowMatrix make_correlated_values(Index unit_count, Index variable_count, Seed seed) {
  RowMatrix values = make_normal_matrix(unit_count, variable_count, seed);
  values.colwise() += Vector(make_normal_matrix(unit_count, 1, seed + 1));
  return (0.5 * values).array().exp().rowwise() * RowVector::LinSpaced(variable_count, 1, 500).array();
}

/// Returns two indices of five indicators for every released combination of a scaling and an aggregation. x1 is
/// inverted. One index is flat, and the other has three domains, winsorization and median imputation.
inline std::vector<UniformIndex> make_uniform_indices() {
  const std::vector<UniformIndex> methods = {
      {.scaling = IndexScaling::kZScore},
      {.scaling = IndexScaling::kMinMax},
      {.scaling = IndexScaling::kPercentile},
      {.scaling = IndexScaling::kMinMax, .aggregation = IndexAggregation::kGeometric},
      {.scaling = IndexScaling::kPercentile, .aggregation = IndexAggregation::kGeometric},
      {.aggregation = IndexAggregation::kAmpi},
      {.aggregation = IndexAggregation::kAmpi, .high_is_bad = true}};
  std::vector<UniformIndex> indices;
  for (UniformIndex index : methods) {
    index.inverted_indicator = 1;
    indices.push_back(index);
    index.domains = {0, 1, 0, 2, 1};
    index.winsorize = true;
    index.imputation = IndexImputation::kMedian;
    indices.push_back(index);
  }
  return indices;
}

}  // namespace indicarta::testing
