#pragma once

#include <string>
#include <vector>

#include "algorithms/composite_index/specification.h"

namespace indicarta {

/// The parameters that describe an index without SPEC.
struct IndicatorList {
  std::vector<std::string> fields;
  std::vector<std::string> inverted_fields;
  /// The value of INDICATORS: rows of a field, its domain and its weight.
  std::vector<std::string> cells;
  IndexWeighting weighting = IndexWeighting::kEqual;
  IndexAggregation aggregation = IndexAggregation::kMean;
};

/// Returns the specification of `list`. A custom weight is an indicator's share of the whole index, so a domain weighs
/// as much as its indicators together. Throws InputError if only some indicators have a domain or a weight.
[[nodiscard]] IndexSpecification make_list_specification(const IndicatorList& list);

}  // namespace indicarta
