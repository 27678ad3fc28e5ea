#pragma once

#include <string>
#include <vector>

#include "algorithms/common/missing_values.h"
#include "algorithms/common/variable_parameters.h"
#include "algorithms/composite_index/specification.h"
#include "core/composite_index/index_options.h"

namespace indicarta {

/// An index to fit, and the fields that it reads.
struct IndexDefinition {
  CompositeIndexOptions options;
  /// The indicators, and then the other denominators.
  std::vector<std::string> fields;
};

/// Declares the parameters that define a composite index, besides FIELDS and INVERT.
class IndexParameters {
 public:
  explicit IndexParameters(Algorithm& owner);

  [[nodiscard]] bool has_specification(const RunContext& context) const { return specification_.is_set(context); }
  /// Builds the index from SPEC, or else from `variables` and INDICATORS. It reads no row of INPUT. Throws InputError
  /// for an invalid combination of parameters.
  [[nodiscard]] IndexDefinition read_definition(RunContext& context, const VariableParameters& variables) const;

 private:
  [[nodiscard]] IndexSpecification read_table_specification(RunContext& context,
                                                            const VariableParameters& variables) const;
  /// Warns of each default that every node of `specification` overrides.
  void warn_of_overridden_defaults(RunContext& context, const IndexSpecification& specification,
                                   const IndexTree& tree) const;

  TableParameter specification_;
  ImputationParameter imputation_;
  EnumParameter<IndexScaling> scaling_;
  EnumParameter<IndexWeighting> weighting_;
  EnumParameter<IndexAggregation> aggregation_;
  MatrixParameter indicators_;
  EnumParameter<bool> high_is_bad_;
  BooleanParameter winsorize_;
  NumberParameter<int> class_count_;
  ErrorAdvice advice_;
};

}  // namespace indicarta
