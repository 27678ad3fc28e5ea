#pragma once

#include <span>
#include <string>
#include <vector>

#include "algorithms/common/neighbor_graph.h"
#include "algorithms/framework/parameters.h"

namespace indicarta {

/// Declares WEIGHTS_FILE, and the remedies for each WeightsFileErrorCode. `owner` must also declare UNIQUE_ID.
class WeightsFileParameter : public FileParameter {
 public:
  WeightsFileParameter(Algorithm& owner, std::string help);

 private:
  ErrorAdvice advice_;
};

/// The links of a weights file, with the file's unit for each unit of a dataset.
struct MatchedWeights {
  Graph file_graph;
  /// An element is Partition::kNone for an island that a GWT file omits.
  std::vector<int> file_units;

  /// Returns the graph whose unit i is `units[i]` of the dataset. `units` must be of one period.
  [[nodiscard]] Graph extract_graph(std::span<const int> units) const;
};

/// Reads WEIGHTS_FILE, and matches its ids with UNIQUE_ID or else `default_id_field`. If both are empty, it uses the
/// field that the file's header names, or else the row numbers.
///
/// Throws InputError if the parameter is not set, or if the ids do not match. docs/algorithms/neighbors.md lists the
/// checks.
[[nodiscard]] MatchedWeights match_weights_file(RunContext& context, const Dataset& dataset,
                                                const std::string& default_id_field, const PeriodUnits& period_units);

}  // namespace indicarta
