#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "algorithms/framework/run_context.h"
#include "core/composite_index/index_tree.h"

namespace indicarta {

/// The columns of the table, in the order of kNames. The values serve as indices.
struct SpecColumns {
  enum Column {
    kName,
    kLabel,
    kParent,
    kWeight,
    kDirection,
    kDenominator,
    kMin,
    kMax,
    kReference,
    kTransform,
    kScaling,
    kAggregation
  };
  static constexpr std::array kNames = {"name", "label", "parent",    "weight",    "direction", "denominator",
                                        "min",  "max",   "reference", "transform", "scaling",   "aggregation"};
};

/// An index as a user describes it, whether by a table or by the lists of the parameters.
struct IndexSpecification {
  std::vector<IndexRow> rows;
  /// The field by which each row is divided, or an empty string.
  std::vector<std::string> denominators;
};

/// The names of a table's first column, by which its header is found.
[[nodiscard]] std::vector<std::string> get_specification_key_columns();

/// Parses the value of SPEC, and logs the columns and rows that it ignores. Throws an InputError that names the row of
/// an invalid cell.
[[nodiscard]] IndexSpecification parse_specification(RunContext& context, const TextTable& table);

/// Parses a number with a decimal point or comma. Returns nothing for any other text, and for one such as 75,000, in
/// which the comma may separate thousands.
[[nodiscard]] std::optional<double> parse_setting_number(std::string text);

}  // namespace indicarta
