#include "algorithms/common/transform_summary.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/base/text.h"
#include "core/composite_index/preprocessing.h"
#include "core/stats/pca.h"

namespace indicarta {
namespace {

/// A field with a larger absolute skewness is named. An exponential distribution has 2, and ordinary rates and
/// percentages often reach that, so a lower limit would name a field in almost every layer.
constexpr double kMaxAbsSkewness = 3;
/// A field is named only if normal scores leave at most this fraction of its skewness. They cannot separate ties, so
/// they are no remedy for a rare binary indicator.
constexpr double kMaxRemainingSkewness = 0.5;
/// A row with a larger share of the total sum of squares can form a leading component by itself.
constexpr double kMaxTotalShare = 0.1;
/// A row with a larger share of one field's sum of squares outweighs all other rows in that field.
constexpr double kMaxFieldShare = 0.5;
/// In a small layer every row has a large share, so a dominant row must also have this multiple of the others' mean.
/// For one normal variable, that is a deviation of 5 standard deviations.
constexpr double kMinShareRatio = 25;

/// Returns the skewness of each strongly skewed variable, by its index.
std::map<Index, double> find_skewed_variables(const Dataset& dataset, const Execution& execution) {
  Vector skewnesses = Vector::Zero(dataset.values.cols());
  execution.parallel_for(dataset.values.cols(), [&](Index j, int) {
    const Vector values = dataset.values.col(j);
    const double skewness = compute_skewness_kurtosis(values).skewness;
    if (std::abs(skewness) <= kMaxAbsSkewness) return;
    const NormalScoreTable table = fit_normal_scores(values);
    const Vector scores = values.unaryExpr([&](double value) { return table.compute_score(value); });
    const double remaining_skewness = compute_skewness_kurtosis(scores).skewness;
    if (std::abs(remaining_skewness) <= kMaxRemainingSkewness * std::abs(skewness)) skewnesses(j) = skewness;
  });
  std::map<Index, double> skewed_variables;
  for (Index j = 0; j < skewnesses.size(); ++j) {
    if (skewnesses(j) != 0) skewed_variables[j] = skewnesses(j);
  }
  return skewed_variables;
}

/// Returns the share of each row that has more than `max_share` of the sum of `squares`, by its index.
std::map<Index, double> find_dominant_shares(const Vector& squares, double max_share) {
  const double sum = squares.sum();
  const auto other_count = static_cast<double>(squares.size() - 1);
  std::map<Index, double> shares;
  for (Index i = 0; i < squares.size(); ++i) {
    const double share = squares(i) / sum;
    if (share > max_share && share * other_count > kMinShareRatio * (1 - share)) shares[i] = share;
  }
  return shares;
}

std::string describe_field_share(const RunContext& context, Index unit, double share, const std::string& field) {
  return tr("%1 has %2 of the variance of %3", context.get_unit_name(unit), format_percent(share), field);
}

std::string describe_dominance(const std::vector<std::string>& descriptions) {
  return tr("Single rows dominate, so check their values: %1.", join_truncated(descriptions));
}

/// Returns a description of each row that dominates all variables together or one of `skewed_variables`, by its index.
std::map<Index, std::string> describe_dominant_rows(const RunContext& context, const ScaledDataset& dataset,
                                                    const std::map<Index, double>& skewed_variables) {
  std::map<Index, std::string> descriptions;
  for (const auto& [unit, share] : find_dominant_shares(dataset.z.rowwise().squaredNorm(), kMaxTotalShare)) {
    descriptions[unit] = tr("%1 has %2 of the total variance", context.get_unit_name(unit), format_percent(share));
  }
  for (const auto& [variable, skewness] : skewed_variables) {
    for (const auto& [unit, share] : find_dominant_shares(dataset.z.col(variable).cwiseAbs2(), kMaxFieldShare)) {
      descriptions.try_emplace(unit, describe_field_share(context, unit, share, dataset.names[variable]));
    }
  }
  return descriptions;
}

/// Returns the share of the first component without the `dominant_rows`. It is missing if too few rows remain, or if a
/// variable is then constant and cannot be standardized.
double compute_remaining_share(const ScaledDataset& dataset, const std::map<Index, std::string>& dominant_rows,
                               bool is_standardized) {
  std::vector<int> rows = make_index_range(dataset.get_unit_count());
  std::erase_if(rows, [&](int row) { return dominant_rows.contains(row); });
  if (std::ssize(rows) <= dataset.values.cols()) return kMissing;
  const RowMatrix values = dataset.values(rows, Eigen::placeholders::all);
  const RowMatrix z = fit_scaling(values, is_standardized).scale_values(values);
  return z.allFinite() ? fit_pca(z).get_explained_share(1) : kMissing;
}

std::string summarize_dominant_rows(const ScaledDataset& dataset, const std::map<Index, std::string>& dominant_rows,
                                    bool is_standardized) {
  const auto descriptions = dominant_rows | std::views::values | std::ranges::to<std::vector>();
  std::string text = describe_dominance(descriptions);
  if (dataset.z.cols() == 1) return text;
  const double remaining_share = compute_remaining_share(dataset, dominant_rows, is_standardized);
  if (std::isnan(remaining_share)) return text;
  return text + " " +
         tr("The first component of a global PCA explains %1 of the variance with these rows, and %2 without.",
            format_percent(fit_pca(dataset.z).get_explained_share(1)), format_percent(remaining_share));
}

std::string summarize_skewed_variables(const Dataset& dataset, const std::map<Index, double>& skewed_variables) {
  std::vector<std::string> items;
  items.reserve(skewed_variables.size());
  for (const auto& [variable, skewness] : skewed_variables) {
    items.push_back(tr("%1 (skewness %2)", dataset.names[variable], format_fixed(skewness, 1)));
  }
  return tr("These indicators are strongly skewed, so their few extreme values can determine the result: %1.",
            join_truncated(items));
}

}  // namespace

std::vector<std::string> summarize_dominant_values(const RunContext& context, const Eigen::Ref<const Matrix>& values,
                                                   const std::vector<std::string>& labels) {
  std::vector<std::string> descriptions;
  for (Index j = 0; j < values.cols(); ++j) {
    const Vector squares = (values.col(j).array() - values.col(j).mean()).square();
    for (const auto& [unit, share] : find_dominant_shares(squares, kMaxFieldShare)) {
      descriptions.push_back(describe_field_share(context, unit, share, labels[j]));
    }
  }
  if (descriptions.empty()) return {};
  return {describe_dominance(descriptions)};
}

std::vector<std::string> summarize_transform(const RunContext& context, const ScaledDataset& dataset,
                                             bool is_standardized) {
  if (!dataset.normal_scores.empty()) {
    return {
        tr("The indicators were converted to normal scores, so the result depends on the order of their values, "
           "and not on the distances between them.")};
  }
  const auto skewed_variables = find_skewed_variables(dataset, context.get_execution().without_progress());
  const auto dominant_rows = describe_dominant_rows(context, dataset, skewed_variables);
  std::string paragraph;
  if (!skewed_variables.empty()) paragraph += summarize_skewed_variables(dataset, skewed_variables) + " ";
  if (!dominant_rows.empty()) paragraph += summarize_dominant_rows(dataset, dominant_rows, is_standardized) + " ";
  if (paragraph.empty()) return {};
  return {paragraph + tr("To limit the influence of extreme values, set TRANSFORM=normal_scores.")};
}

}  // namespace indicarta
