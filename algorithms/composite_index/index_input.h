#pragma once

#include <string>

#include "algorithms/common/missing_values.h"
#include "algorithms/composite_index/panel.h"
#include "core/composite_index/index_options.h"

namespace indicarta {

/// The fields that an index reads besides its indicators. Each may be empty.
struct IndexInputFields {
  std::string unique_id;
  std::string time;
  /// The groups of IndexImputation::kGroupMean.
  std::string group;
  std::string population;
  std::string summary;
};

/// Declares TIME_FIELD.
struct TimeFieldParameter : FieldParameter {
  explicit TimeFieldParameter(Algorithm& owner);
};

/// Returns the options that read `fields`, and the rows that `imputation` can use. Throws InputError if there is a time
/// field without an identifier.
[[nodiscard]] ReadOptions make_index_read_options(const IndexInputFields& fields, IndexImputation imputation);

/// Returns the periods of `dataset`, which was read with those options.
[[nodiscard]] Panel read_panel(const RunContext& context, const Dataset& dataset, const IndexInputFields& fields);

/// Returns all that an index needs to know of the rows, except the graph and the base rows.
[[nodiscard]] IndexUnits make_index_units(RunContext& context, const Dataset& dataset, const IndexInputFields& fields,
                                          const Panel& panel);

}  // namespace indicarta
