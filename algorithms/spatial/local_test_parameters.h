#pragma once

#include <string>

#include "algorithms/common/neighbor_parameters.h"
#include "algorithms/common/variable_parameters.h"
#include "core/autocorrelation/local_significance.h"
#include "core/autocorrelation/moran.h"

namespace indicarta {

/// What the local tests of one field have in common: the data, the options, and the global test.
struct LocalTestInput {
  [[nodiscard]] const std::string& get_field_label() const { return dataset.labels.front(); }

  Dataset dataset;
  /// The only column of `dataset`.
  Vector values;
  Graph graph;
  LocalTestOptions options;
  MoranResult moran;
};

/// Declares FIELD. It is separate from LocalTestParameters, so that an algorithm's own parameters can follow it.
class TestedFieldParameter : public FieldParameter {
 public:
  explicit TestedFieldParameter(Algorithm& owner);
};

/// Declares the parameters of the neighbors and of number parsing, PERMUTATIONS and FDR, the outputs MORAN_I and
/// MORAN_Z, and the remedies for each LocalTestErrorCode.
class LocalTestParameters {
 public:
  explicit LocalTestParameters(Algorithm& owner);

  /// Reads `field`, builds the graph, starts the phase of the test and sets the outputs. It warns if PERMUTATIONS is
  /// too low for `min_level`, the lowest significance level that the algorithm uses.
  [[nodiscard]] LocalTestInput read_input(RunContext& context, const TestedFieldParameter& field,
                                          double min_level) const;

 private:
  NeighborParameters neighbors_;
  NumberParameter<int> permutation_count_;
  BooleanParameter control_fdr_;
  NumberParsingParameters number_parsing_;
  ValueOutputs outputs_;
  ErrorAdvice advice_;
};

}  // namespace indicarta
