#pragma once

#include <vector>

#include "algorithms/composite_index/index_outputs.h"

/// Summarizes an index by SUMMARY_FIELD.
namespace indicarta {

/// The index of one larger area in one period.
struct GroupSummary {
  /// Indices into the levels of the field, and into the periods.
  int group = 0;
  int period = 0;
  int unit_count = 0;
  /// The sum of the populations, or else `unit_count`.
  double weight = 0;
  /// These are weighted, and missing if `weight` is 0.
  double mean = 0;
  double high_class_share = 0;
  /// The rank of `mean` within the period, where 1 is the highest. It is missing if `mean` is.
  double rank = kMissing;
};

/// Returns the summaries of the values of `groups`, by period and rank. It warns of the rows that are in no group.
[[nodiscard]] std::vector<GroupSummary> summarize_groups(RunContext& context, const ScoredIndex& index,
                                                         const CategoricalColumn& groups);

/// Returns OUTPUT_SUMMARY.
[[nodiscard]] Table make_summary_table(const ScoredIndex& index, const CategoricalColumn& groups,
                                       const std::vector<GroupSummary>& summaries);
/// Returns a section with the summaries of the latest period.
[[nodiscard]] report::Section make_summary_section(const ScoredIndex& index, const CategoricalColumn& groups,
                                                   const std::vector<GroupSummary>& summaries);

}  // namespace indicarta
