#pragma once

#include <optional>
#include <string>
#include <vector>

#include "algorithms/framework/run_context.h"

namespace indicarta {

/// The periods of a table with one row for each unit and period. It has no periods without TIME_FIELD.
struct Panel {
  static constexpr int kNoRow = -1;

  std::string field;
  /// In chronological order.
  std::vector<std::string> periods;
  /// Each row's index into `periods`.
  Partition partition;
  /// For each row, that of the same unit in the latest earlier period that has one, or kNoRow.
  std::vector<int> previous_rows;

  [[nodiscard]] bool has_periods() const { return !periods.empty(); }
  /// Returns the row of the same unit as `row` in `period`, which must not be later than that of `row`, or kNoRow.
  [[nodiscard]] int find_earlier_row(int row, int period) const;
  /// Returns the index of the period `name`. Throws an InputError that names BASE_PERIOD if there is none.
  [[nodiscard]] int find_base_period(const std::string& name) const;
};

/// Returns the numeric value of each of `labels`, or nothing unless all are numbers.
[[nodiscard]] std::optional<Vector> parse_period_numbers(const std::vector<std::string>& labels);

/// Throws InputError if the order of the periods is ambiguous, or unless each row has an id that is unique within its
/// period.
[[nodiscard]] Panel make_panel(const RunContext& context, const CategoricalColumn& periods,
                               const CategoricalColumn& ids);

}  // namespace indicarta
