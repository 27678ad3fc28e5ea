#pragma once

#include <optional>
#include <vector>

#include "core/base/execution.h"
#include "core/base/matrix.h"

/// Detection of rows that aggregate other rows. docs/checks.md has the false-alarm probabilities.
namespace indicarta {

struct AggregateRows {
  /// The totals and subtotals, in ascending order.
  std::vector<int> rows;
  /// A variable in which one of `rows` is a sum.
  Index variable = 0;
  /// Whether the other rows add up to a multiple of the total, so that they include subtotals that were not found.
  bool has_unidentified_subtotals = false;
};

/// Finds the rows of `values` that are the sum of all other rows, or of the rows directly before or after them, up to
/// rounding and missing values. Variables with negative values are ignored.
///
/// Each of `groupings` is searched too. It labels the rows such that a subtotal has the label of its members, or the
/// one before theirs, as the ranks of hierarchical codes do. Takes O(n log n) time for each.
[[nodiscard]] AggregateRows find_aggregate_rows(const RowMatrix& values, const std::vector<std::vector<int>>& groupings,
                                                const Execution& execution = {});

/// Returns the first or the last complete row if it is the mean of the other rows in every variable, up to rounding.
[[nodiscard]] std::optional<int> find_mean_row(const RowMatrix& values);

}  // namespace indicarta
