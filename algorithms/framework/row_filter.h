#pragma once

#include <string>
#include <vector>

#include "algorithms/framework/dataset.h"
#include "algorithms/framework/input_layer.h"
#include "algorithms/framework/run_context.h"

namespace indicarta {

struct SkipReason {
  /// Such as "no geometry".
  std::string description;
  /// The number of rows with this reason, and of those that have no other.
  Index row_count = 0;
  Index exclusive_row_count = 0;
  /// The field that has no value, if that is the reason.
  std::string field;
};
/// The reasons for skipping rows, in descending order of their row counts.
using SkipReasons = std::vector<SkipReason>;

/// Returns text such as "3 with no geometry, 12 with no value in "income"".
[[nodiscard]] std::string format_skip_reasons(const SkipReasons& reasons);

/// The rows of INPUT that a method can use.
struct FilteredRows {
  Dataset dataset;
  /// The indices of the other rows, in ascending order.
  std::vector<int> skipped_rows;
  SkipReasons skip_reasons;
};

struct RowFilterOptions {
  /// Whether a value that resembles an undeclared missing-value sentinel is an error.
  bool detect_sentinels = true;
  /// The names of ReadOptions::auxiliary_fields, as the layer spells them.
  std::vector<std::string> auxiliary_names;
};

/// Selects the usable rows of `table`, which was read from `layer`, and sorts them into the order that Dataset
/// specifies. Throws InputError if there are too few usable rows, or if a check of docs/checks.md fails.
[[nodiscard]] FilteredRows filter_rows(RunContext& context, const InputLayer& layer, RawTable table,
                                       const ReadOptions& read_options, const RowFilterOptions& options);

}  // namespace indicarta
