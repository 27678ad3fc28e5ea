#include "core/data_checks/sum_matcher.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>
#include <numeric>

namespace indicarta {
namespace {

/// The relative error of a sum of values that were stored in single precision.
constexpr double kStorageTolerance = 1e-7;
/// The relative error of a decimal fraction that is scaled to an integer.
constexpr double kDivisionTolerance = 1e-13;
/// A grand total often includes a remainder that belongs to no row, such as "region unknown".
constexpr double kGrandTotalTolerance = 1e-3;
/// A suppressed cell may hide up to this multiple of the mean of the other members.
constexpr double kMaxSuppressedRatio = 3;
/// The number of members from which the spread of their sum is estimated. It bounds the time for one match.
constexpr Index kMaxSampledMemberCount = 32;

/// Returns the largest power of ten from 10^-6 to 10^6 that divides `value`, or else 0.
double find_decimal_unit(double value) {
  for (const double unit : {1e6, 1e5, 1e4, 1e3, 1e2, 1e1, 1.0, 1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6}) {
    const double quotient = value / unit;
    if (std::abs(quotient - std::round(quotient)) <= kDivisionTolerance * quotient) return unit;
  }
  return 0;
}

}  // namespace

double estimate_rounding_unit(const Eigen::Ref<const Vector, 0, Eigen::InnerStride<>>& values) {
  // A few hundred values have a common divisor by chance with a negligible probability.
  const Index stride = values.size() / 512 + 1;
  for (int scale = 1; scale <= 1'000'000; scale *= 10) {
    std::int64_t divisor = 0;
    bool is_integral = true;
    for (Index i = 0; i < values.size() && is_integral; i += stride) {
      const double scaled = std::abs(values(i)) * scale;
      if (std::isnan(scaled)) continue;
      is_integral = scaled < 1e15 && std::abs(scaled - std::round(scaled)) <= kDivisionTolerance * scaled;
      if (is_integral) divisor = std::gcd(divisor, std::llround(scaled));
    }
    if (is_integral) return static_cast<double>(divisor) / scale;
  }
  return 0;
}

double estimate_box_probability(Matrix samples, std::span<const double> widths, Index skipped_count) {
  const double normal_factor = std::sqrt(2 * std::numbers::pi);
  double probability = 1;
  // Gram-Schmidt orthogonalization leaves the spread of each column given the earlier ones.
  for (Index j = 0; j < samples.cols(); ++j) {
    const double spread = samples.col(j).norm();
    if (normal_factor * spread <= widths[j]) continue;
    if (j >= skipped_count) probability *= widths[j] / (normal_factor * spread);
    samples.col(j) /= spread;
    for (Index k = j + 1; k < samples.cols(); ++k)
      samples.col(k) -= samples.col(j).dot(samples.col(k)) * samples.col(j);
  }
  return probability;
}

SumMatcher::SumMatcher(const RowMatrix& values, std::span<const double> units, std::vector<int> rows)
    : values_(values),
      units_(units),
      rows_(std::move(rows)),
      prefix_sums_(std::ssize(rows_) + 1, values.cols()),
      missing_counts_(std::ssize(rows_) + 1, values.cols()) {
  prefix_sums_.row(0).setZero();
  missing_counts_.row(0).setZero();
  for (Index i = 0; i < std::ssize(rows_); ++i) {
    for (Index j = 0; j < values.cols(); ++j) {
      const double value = values(rows_[i], j);
      prefix_sums_(i + 1, j) = prefix_sums_(i, j) + (std::isnan(value) ? 0 : value);
      missing_counts_(i + 1, j) = missing_counts_(i, j) + (std::isnan(value) ? 1 : 0);
    }
  }
}

double SumMatcher::compute_match_width(const Query& query, Index variable) const {
  const Index begin = query.index + 1;
  const double total = query.multiple * values_(rows_[query.index], variable);
  const double sum = prefix_sums_(query.end, variable) - prefix_sums_(begin, variable);
  const double error = std::abs(total - sum);
  const auto member_count = static_cast<double>(query.end - begin);
  const double unit = units_[variable];
  const double storage_error = kStorageTolerance * total;
  // The rounding errors of k + 1 cells have a standard deviation of sqrt((k + 1) / 12) units. This allows 3.5 of them.
  double tolerance = unit * std::sqrt(member_count + 1) + storage_error;
  if (query.is_grand_total) tolerance = std::max(tolerance, kGrandTotalTolerance * total);
  // A row as large as all others together is so rare that round amounts need not weaken the evidence.
  const double resolution = (query.is_grand_total && query.multiple == 1 ? std::min(unit, 1.0) : unit) + storage_error;
  if (!(total > 0 && sum > 0)) return 0;
  if (error <= tolerance) return 2 * error + resolution;
  const int missing_count = missing_counts_(query.end, variable) - missing_counts_(begin, variable);
  const bool is_suppressed = total > sum && error * member_count <= kMaxSuppressedRatio * missing_count * sum;
  return is_suppressed ? error + resolution : 0;
}

double SumMatcher::estimate_probability(const Query& query, double max_probability) const {
  std::array<double, kMaxMatchedVariables> widths{compute_match_width(query, query.lead)};
  if (widths[0] == 0) return 1;
  std::array<Index, kMaxMatchedVariables> variables{query.lead};
  const auto row = values_.row(rows_[query.index]);
  const Index member_count = query.end - query.index - 1;
  // The density of a value near the sum is about 1 / sum. Any variable could have been the lead.
  double probability = widths[0] / (query.multiple * row(query.lead));
  double lower_bound = 1;
  Index match_count = 1;
  for (Index j = 0; j < values_.cols(); ++j) {
    const double width = j == query.lead ? 0 : compute_match_width(query, j);
    if (width == 0) continue;
    widths[match_count] = width;
    variables[match_count] = j;
    ++match_count;
    lower_bound *= std::min(1.0, width / (3 * query.multiple * row(j)));
  }
  // Any subset of this size could have matched: the factor is the binomial coefficient.
  for (Index k = 0; k < match_count; ++k) probability *= static_cast<double>(values_.cols() - k) / (k + 1);
  if (probability * lower_bound > max_probability) return probability;

  // A row is the largest of k + 1 with probability 1 / (k + 1). Dividing that by ln²(k + 1) gives a sum over k of 1.
  if (!query.is_grand_total) probability *= std::max(1.0, std::pow(std::log(member_count + 1), 2));
  // Some rows may be rounded more coarsely than the variable as a whole, and then match more easily.
  const double lead_width = widths[0];
  for (Index k = 0; k < match_count; ++k) {
    double unit = query.is_grand_total ? 1 : std::numeric_limits<double>::infinity();
    for (const Index index : {query.index, query.index + 1, query.end - 1}) {
      unit = std::min(unit, find_decimal_unit(values_(rows_[index], variables[k])));
    }
    // The sum of equal members is a multiple of their value, as many other rows may be.
    const double first_member = values_(rows_[query.index + 1], variables[k]);
    const auto is_like_first = [&](int member) {
      return std::abs(values_(member, variables[k]) - first_member) <= widths[k];
    };
    const auto members = std::span(rows_).subspan(query.index + 1, std::min(member_count, kMaxSampledMemberCount));
    if (member_count > 1 && std::ranges::all_of(members, is_like_first)) unit = std::max(unit, first_member);
    widths[k] = std::max(widths[k], unit);
  }
  probability *= widths[0] / lead_width;
  if (match_count == 1) return probability;

  const Index sample_count = std::min(member_count, kMaxSampledMemberCount);
  Matrix samples(sample_count, match_count);
  for (Index i = 0; i < sample_count; ++i) {
    const int member = rows_[query.index + 1 + i * member_count / sample_count];
    for (Index k = 0; k < match_count; ++k) samples(i, k) = values_(member, variables[k]);
  }
  samples = samples.array().isNaN().select(0.0, samples * std::sqrt(static_cast<double>(member_count) / sample_count));
  return probability * estimate_box_probability(std::move(samples), widths, /*skipped_count=*/1);
}

std::vector<SumMatch> SumMatcher::find_subtotals(Index min_member_count, double max_probability) const {
  const Index row_count = std::ssize(rows_);
  std::vector<SumMatch> matches;
  for (Index index = 0; index + min_member_count < row_count; ++index) {
    SumMatch best{.row = rows_[index]};
    for (Index lead = 0; lead < values_.cols(); ++lead) {
      const double* sums = prefix_sums_.col(lead).data();
      const double target = sums[index + 1] + values_(best.row, lead);
      const Index min_end = index + 1 + min_member_count;
      // Most rows are smaller than the next two together. The comparison is false for a missing value.
      if (!(sums[min_end] <= target * (1 + kStorageTolerance) + 2 * units_[lead])) continue;
      // An exponential search finds the first sum that reaches the target.
      Index step = 1;
      while (min_end + step < row_count && sums[min_end + step] < target) step *= 2;
      const Index limit = std::min(min_end + step, row_count);
      const Index upper_end = std::lower_bound(sums + min_end + step / 2, sums + limit, target) - sums;
      for (Index end = std::max(min_end, upper_end - 1); end <= upper_end; ++end) {
        const double probability = estimate_probability({.index = index, .end = end, .lead = lead}, max_probability);
        if (probability >= best.probability) continue;
        best = {.row = best.row, .member_count = end - index - 1, .variable = lead, .probability = probability};
      }
    }
    if (best.probability <= max_probability) matches.push_back(best);
  }
  return matches;
}

SumMatch SumMatcher::match_total(Index lead, int multiple) const {
  const Query query{.end = std::ssize(rows_), .lead = lead, .multiple = multiple, .is_grand_total = true};
  return {.row = rows_.front(),
          .member_count = query.end - 1,
          .variable = lead,
          .probability = estimate_probability(query, /*max_probability=*/1)};
}

}  // namespace indicarta
