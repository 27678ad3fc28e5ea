#pragma once

#include <optional>
#include <string>
#include <vector>

#include "algorithms/composite_index/index_outputs.h"

/// Reports the scores of a composite index, whether it was just fitted or read from a saved model.
namespace indicarta {

/// Returns a paragraph that gives the method, and the units with the lowest and the highest index.
[[nodiscard]] std::string summarize_index(const RunContext& context, const ScoredIndex& index);

/// Returns a section with a map and a table of the classes.
[[nodiscard]] report::Section make_index_map_section(const RunContext& context, const ScoredIndex& index);

/// Returns a section on the highest and the lowest units, with their rank intervals and contributions.
[[nodiscard]] report::Section make_index_extremes_section(const RunContext& context, const ScoredIndex& index);

/// Returns a table of the rank, index, class and uncertainty of `rows`.
[[nodiscard]] report::Table make_index_unit_table(const RunContext& context, const ScoredIndex& index,
                                                  const std::vector<int>& rows, std::string caption);

/// The parts of the index of some rows, as differences from their means.
struct ContributionDeviations {
  /// The indicators' labels and, for AMPI, the penalty.
  std::vector<std::string> parts;
  /// It has one row for each of the given rows, and one column for each part.
  Matrix values;
  std::string axis_title;
};

/// The means are over `reference_rows`. Returns nothing if the contributions do not add up.
[[nodiscard]] std::optional<ContributionDeviations> compute_contribution_deviations(
    const ScoredIndex& index, const std::vector<int>& rows, const std::vector<int>& reference_rows);

}  // namespace indicarta
