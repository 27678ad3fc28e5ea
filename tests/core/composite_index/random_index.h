#pragma once

#include <string>
#include <utility>
#include <vector>

#include "tests/core/composite_index/naive_index.h"

namespace indicarta::testing {

/// Generates an index of up to four levels, with every setting drawn at random. Most are defined for their values.
class IndexGenerator {
 public:
  IndexGenerator(Seed seed, int unit_count) : random_(seed) {
    add_subtree(IndexNode::kNone, /*depth=*/0, /*needs_nonnegative_score=*/false, /*is_below_ampi=*/false);
    input_.options.imputation = static_cast<IndexImputation>(random_.next_index(4));
    input_.options.winsorize = draw_event(0.3);
    input_.options.high_is_bad = draw_event(0.5);
    draw_values(unit_count);
    draw_units(unit_count);
  }

  [[nodiscard]] IndexCase get_case() const { return input_; }

 private:
  using enum IndexScaling;

  bool draw_event(double probability) { return random_.next_uniform() < probability; }

  /// Draws the settings of `row` that map its value to its score.
  void draw_scaling(IndexRow& row, bool needs_nonnegative_score, bool is_below_ampi) {
    IndexNode& node = row.node;
    const bool is_indicator = !row.aggregation;
    const bool has_geometric_parent =
        node.parent != IndexNode::kNone && input_.rows[node.parent].aggregation == IndexAggregation::kGeometric;
    auto scaling = !is_indicator && draw_event(0.5) ? kNone : static_cast<IndexScaling>(random_.next_index(8));
    if (scaling == kZScore && (needs_nonnegative_score || is_below_ampi)) scaling = kPercentile;
    if (scaling == kMinMax && ((needs_nonnegative_score && !has_geometric_parent) || is_below_ampi)) scaling = kAmpi;
    // AMPI's penalty may exceed the mean.
    if (scaling == kNone && needs_nonnegative_score && row.aggregation == IndexAggregation::kAmpi)
      scaling = kPercentile;
    row.scaling = scaling;
    if (!is_indicator && scaling == kNone && draw_event(0.8)) return;

    const bool may_be_negative = !needs_nonnegative_score || scaling != kNone;
    node.inverted = may_be_negative && draw_event(0.3);
    if (draw_event(0.15)) node.transform = IndexTransform::kLog1p;
    if (may_be_negative && draw_event(0.15)) node.transform = IndexTransform::kLog;
    const bool needs_min = !is_indicator && node.transform != IndexTransform::kNone;
    if (scaling == kGoalposts || needs_min || draw_event(0.2)) node.min_goalpost = is_indicator ? 1.25 : 0.125;
    if (scaling == kGoalposts || draw_event(0.2)) node.max_goalpost = is_indicator ? 7.5 : 115;
    if (scaling == kAmpi && draw_event(0.5)) node.reference = 3;
  }

  void add_subtree(int parent, int depth, bool needs_nonnegative_score, bool is_below_ampi) {
    const int index = static_cast<int>(input_.rows.size());
    IndexRow row = make_row("n" + std::to_string(index), parent);
    if (draw_event(0.7)) row.node.weight = 0.2 + 3 * random_.next_uniform();
    // The first child always has a weight.
    if (parent != index - 1 && draw_event(0.1)) row.node.weight = 0;
    const bool is_indicator = depth == 3 || (depth > 0 && draw_event(0.6));
    if (!is_indicator) row.aggregation = static_cast<IndexAggregation>(random_.next_index(4));
    draw_scaling(row, needs_nonnegative_score, is_below_ampi);
    input_.rows.push_back(row);
    if (is_indicator) {
      indicator_rows_.push_back(index);
      return;
    }
    const bool is_ampi = row.aggregation == IndexAggregation::kAmpi;
    const bool needs_nonnegative_children =
        is_ampi || row.aggregation == IndexAggregation::kGeometric || (needs_nonnegative_score && row.scaling == kNone);
    const Index child_count = depth == 0 ? 2 + random_.next_index(3) : 1 + random_.next_index(3);
    for (Index k = 0; k < child_count; ++k)
      add_subtree(index, depth + 1, needs_nonnegative_children, is_below_ampi || is_ampi);
  }

  /// The last column is the denominator. A column is either continuous, or consists of integers with many ties.
  void draw_values(int unit_count) {
    const int indicator_count = static_cast<int>(indicator_rows_.size());
    input_.values = (1 + 0.8 * make_normal_matrix(unit_count, indicator_count + 1, random_.next_bits()).array()).exp();
    for (int j = 0; j <= indicator_count; ++j) {
      auto column = input_.values.col(j);
      if (j < indicator_count && draw_event(0.3)) {
        column = column.array().ceil();
        continue;
      }
      if (j < indicator_count && draw_event(0.3))
        input_.rows[indicator_rows_[j]].node.denominator_column = indicator_count;
      for (double& value : column) {
        if (input_.options.imputation != IndexImputation::kSkip && draw_event(0.1)) value = kMissing;
      }
    }
  }

  void draw_units(int unit_count) {
    IndexUnits& units = input_.units;
    std::vector<std::pair<int, int>> edges(unit_count);
    for (auto& [from, to] : edges) {
      from = static_cast<int>(random_.next_index(unit_count));
      to = static_cast<int>(random_.next_index(unit_count));
    }
    units.graph = build_symmetric_graph(unit_count, edges);
    if (input_.options.imputation == IndexImputation::kGroupMean || draw_event(0.3)) {
      // Group d has one unit, so it may have no observed value. Some units are in no group.
      units.imputation_labels = {"a", "b", "c", "d"};
      units.imputation_groups = {.labels = {3}, .group_count = 4};
      for (int i = 1; i < unit_count; ++i)
        units.imputation_groups.labels.push_back(static_cast<int>(random_.next_index(4)) - 1);
    }
    if (draw_event(0.5)) return;
    units.period_rows.resize(2);
    for (int i = 0; i < unit_count; ++i) units.period_rows[random_.next_index(2)].push_back(i);
    if (draw_event(0.6)) units.base_rows = units.period_rows[1];
  }

  Random random_;
  IndexCase input_;
  std::vector<int> indicator_rows_;
};

/// Returns the row of a generated case from which `node` was built.
inline int get_generated_row(const IndexNode& node) { return std::stoi(node.name.substr(1)); }

}  // namespace indicarta::testing
