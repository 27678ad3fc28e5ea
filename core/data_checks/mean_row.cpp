#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>

#include "core/data_checks/aggregate_rows.h"
#include "core/data_checks/sum_matcher.h"

namespace indicarta {
namespace {

/// Spreadsheets export a mean with at least nine digits.
constexpr double kMeanTolerance = 1e-8;

bool is_mean_row(const RowMatrix& values, Index row) {
  Matrix deviations(values.rows(), std::min(values.cols(), kMaxMatchedVariables));
  std::vector<double> widths;
  for (Index j = 0; j < values.cols(); ++j) {
    const Eigen::ArrayXd differences = values.col(j).array() - values(row, j);
    const Eigen::ArrayXd observed = differences.isNaN().select(0.0, differences);
    const auto other_count = static_cast<double>(values.rows() - differences.isNaN().count() - 1);
    // The unit includes `row`, because a mean may have more decimals than the other rows.
    const double unit = estimate_rounding_unit(values(std::array<Index, 4>{row, 1, 2, values.rows() / 2}, j));
    const double width = unit + kMeanTolerance * (observed.abs().maxCoeff() + std::abs(values(row, j)));
    if (other_count < kMinOtherRowCount || std::abs(observed.sum()) / other_count > width / 2) return false;
    if (j >= deviations.cols()) continue;
    deviations.col(j) = observed / std::sqrt(other_count);
    // Among evenly spaced values, such as ranks, one row in n has the mean.
    widths.push_back(std::max(width, 2 * observed.abs().maxCoeff() / other_count));
  }
  // Two rows are tested.
  return 2 * estimate_box_probability(std::move(deviations), widths, /*skipped_count=*/0) <= kSignificance;
}

}  // namespace

std::optional<int> find_mean_row(const RowMatrix& values) {
  auto complete_rows = std::views::iota(0, static_cast<int>(values.rows())) |
                       std::views::filter([&](int row) { return !values.row(row).hasNaN(); });
  if (values.rows() <= kMinOtherRowCount || complete_rows.empty()) return std::nullopt;
  for (const int row : {complete_rows.back(), complete_rows.front()}) {
    if (is_mean_row(values, row)) return row;
  }
  return std::nullopt;
}

}  // namespace indicarta
