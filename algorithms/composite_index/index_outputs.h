#pragma once

#include <optional>
#include <string>
#include <vector>

#include "algorithms/composite_index/panel.h"
#include "algorithms/framework/run_context.h"
#include "core/composite_index/contributions.h"
#include "core/composite_index/sensitivity.h"
#include "core/composite_index/uncertainty.h"

/// The output fields and the layer style of a composite index, whether it was just fitted or read from a saved model.
namespace indicarta {

struct IndexSimulations {
  /// Its factors are those that were varied.
  UncertaintyOptions options;
  std::vector<IndexScaling> alternative_scalings;
  RankUncertainty ranks;
  /// It is empty unless OUTPUT_SENSITIVITY is requested.
  std::vector<SobolIndices> sobol_indices;
};

/// A dataset with the model that scored it and the scores. It does not own the members that are references.
struct ScoredIndex {
  const Dataset& dataset;
  const Panel& panel;
  const IndexUnits& units;
  const CompositeIndexModel& model;
  const IndexScores& scores;
  std::optional<IndexSimulations> simulations;

  /// Returns what reports call `node`: its label, or else its field's alias or its name.
  [[nodiscard]] std::string get_label(int node) const;
  [[nodiscard]] std::vector<std::string> list_indicator_labels() const;
  /// Returns the rows of the period with the index `period`, in descending order of the index. The default is the
  /// latest period, which maps and lists of units show. Without periods, it returns all rows.
  [[nodiscard]] std::vector<int> list_ranked_rows(std::optional<int> period = std::nullopt) const;
  /// Returns a sentence, with a leading space, that names the latest period. It is empty without periods.
  [[nodiscard]] std::string describe_latest_period() const;
  /// These return a noun phrase such as "worst-off class", which agrees with the meaning of a high index.
  [[nodiscard]] std::string get_high_class_name() const;
  [[nodiscard]] std::string get_low_class_name() const;
};

/// Adds the new fields, and styles the layer by class.
void add_index_outputs(AlgorithmResult& result, const ScoredIndex& index);

}  // namespace indicarta
