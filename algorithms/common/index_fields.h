#pragma once

#include <span>
#include <string>
#include <vector>

#include "algorithms/framework/algorithm_result.h"

/// The fields and legends that the composite index and the regime index share.
namespace indicarta {

/// Appends the fields idx, idx_rank, idx_pct and idx_class.
void append_index_columns(std::vector<Column>& columns, Vector index, Vector ranks, Vector percentiles, Vector classes);

/// Returns make_category_legend(`labels`, `first_value`) with colors from light to dark. It needs at least two labels.
[[nodiscard]] Legend make_ordinal_legend(const std::vector<std::string>& labels, int first_value);
/// Returns a legend for idx_class that labels each class with its range of index values. It needs at least one break.
[[nodiscard]] Legend make_class_legend(std::span<const double> breaks, bool high_is_bad = false);
/// Returns a legend with the same classes for idx. Its outer classes extend to the extremes of `index`.
[[nodiscard]] Legend make_index_legend(std::span<const double> breaks, const Vector& index);

}  // namespace indicarta
