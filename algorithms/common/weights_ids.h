#pragma once

#include <string>
#include <vector>

#include "algorithms/common/neighbor_graph.h"
#include "core/neighbors/weights_reader.h"

namespace indicarta {

/// Returns the index in `file.ids` of each unit of `dataset`, or Partition::kNone for an island that a GWT file omits.
///
/// The ids are values of `id_field`. If that is empty or does not match, they are values of the field that the file's
/// header names. Without either field they are row numbers. Throws InputError if they do not match, or if the match is
/// ambiguous or implausible.
[[nodiscard]] std::vector<int> find_file_units(RunContext& context, const Dataset& dataset, const WeightsFile& file,
                                               const std::string& id_field, const PeriodUnits& period_units);

}  // namespace indicarta
