#include "algorithms/apply_model/model_comparison.h"

#include <algorithm>
#include <cmath>

#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/composite_index/preprocessing.h"

namespace indicarta {
namespace {

/// A larger shift of a mean, in standard deviations of the base layer, causes a warning. It often results from another
/// unit of measurement.
constexpr double kMaxPlausibleShift = 2;
/// A smaller shift, in the same unit, is taken as rounding error and displayed as 0.
constexpr double kMinDisplayedShift = 1e-9;
constexpr std::size_t kMaxListedVariables = 30;
/// A spread that changes by this factor suggests another unit of measurement. It is below the factor of 10 between per
/// cent and per mille, and above the changes among four censuses of US counties, which reach 4.5.
constexpr double kMinUnitFactor = 8;
/// The spread of fewer values can be small by chance.
constexpr Index kMinValueCount = 10;

/// One variable's statistics in the base layer, in its original units.
struct BaseMoments {
  double mean = 0;
  /// The bounds of the standard deviation. They are equal if the model determines it.
  double min_sd = 0;
  double max_sd = 0;
  /// The number of extreme values that `mean` and the bounds may not reflect.
  Index winsorized_count = 0;
};

BaseMoments get_base_moments(const SavedIndexModel& model, Index j) {
  // A version 1 file has the moments of the winsorized values.
  const IndexNode& node = model.index.nodes[std::min<Index>(j, model.index.get_root())];
  const bool is_winsorized = std::isfinite(node.lower_winsor_limit) || std::isfinite(node.upper_winsor_limit);
  const double sd = model.field_moments.scale(j);
  return {model.field_moments.center(j), sd, sd, is_winsorized ? kMaxWinsorizedCount : 0};
}

BaseMoments get_base_moments(const PcaModel& model, Index j) {
  const bool has_original_moments = model.original_moments.center.size() > 0;
  const Scaling& moments = has_original_moments ? model.original_moments : model.scaling;
  const bool has_scales = has_original_moments || model.is_scaled_by_moments();
  if (has_scales) return {moments.center(j), std::abs(moments.scale(j)), std::abs(moments.scale(j))};
  // A version 1 file has only the first loadings. The variance along the others is between their eigenvalues.
  const Vector& eigenvalues = model.global.eigenvalues;
  const RowVector squared_loadings = model.global.loadings.row(j).cwiseAbs2();
  const Index stored_count = squared_loadings.size();
  const auto compute_sd = [&](Index omitted_component) {
    return std::sqrt(squared_loadings.dot(eigenvalues.head(stored_count)) +
                     std::max(0.0, 1 - squared_loadings.sum()) * eigenvalues(omitted_component));
  };
  const Index last = eigenvalues.size() - 1;
  return {moments.center(j), compute_sd(last), compute_sd(std::min(stored_count, last))};
}
BaseMoments get_base_moments(const GroupPcaModel& model, Index j) { return get_base_moments(model.pca, j); }
BaseMoments get_base_moments(const SapcaModel& model, Index j) { return get_base_moments(model.pca, j); }

/// One variable in the base layer and in the scored one.
struct VariableComparison {
  std::string name;
  std::string label;
  BaseMoments base;
  /// The values that are not missing.
  Eigen::ArrayXd values;
  double mean = 0;
  /// It is NaN for a single value.
  double sd = 0;
};

std::vector<VariableComparison> compare_variables(const SavedModel& model, const Dataset& dataset) {
  const Scaling moments = fit_scaling(dataset.values, /*standardize=*/true);
  std::vector<VariableComparison> variables(dataset.values.cols());
  for (Index j = 0; j < dataset.values.cols(); ++j) {
    std::vector<double> values(dataset.values.col(j).begin(), dataset.values.col(j).end());
    std::erase_if(values, [](double value) { return std::isnan(value); });
    VariableComparison& variable = variables[j];
    variable.name = dataset.names[j];
    variable.label = dataset.labels[j];
    variable.base = std::visit([&](const auto& fit) { return get_base_moments(fit, j); }, model.fit);
    variable.values = Eigen::ArrayXd::Map(values.data(), std::ssize(values));
    variable.mean = moments.center(j);
    variable.sd = moments.scale(j);
  }
  return variables;
}

/// No part of the base layer has a larger sum of squares about the base mean than the whole, so this test is valid for
/// a single row too. The most extreme value is omitted, so that one outlier does not decide.
bool has_grown_by_unit_factor(const VariableComparison& variable, Index base_count) {
  Eigen::ArrayXd squares = (variable.values - variable.base.mean).square();
  const Index kept_count = std::max<Index>(1, squares.size() - 1 - variable.base.winsorized_count);
  std::nth_element(squares.begin(), squares.begin() + kept_count - 1, squares.end());
  const double max_sd = kMinUnitFactor * variable.base.max_sd;
  return squares.head(kept_count).sum() > max_sd * max_sd * static_cast<double>(std::max(base_count, squares.size()));
}

bool has_shrunk_by_unit_factor(const VariableComparison& variable, Index base_count) {
  const BaseMoments& base = variable.base;
  if (variable.values.size() < kMinValueCount || !(variable.sd > 0)) return false;
  // A smaller unit shrinks the mean too, unless that is near 0. The removal of an outlier does not.
  constexpr double kMinMeanFactor = kMinUnitFactor / 2;
  constexpr double kMaxCenteredMean = 0.1;
  if (kMinMeanFactor * std::abs(variable.mean) > std::max(std::abs(base.mean), kMaxCenteredMean * base.max_sd))
    return false;
  // If 0 is this many standard deviations from the base mean, no ordinary part of the layer is near 0.
  constexpr double kMinZeroDistance = 3;
  if (std::abs(base.mean) > kMinZeroDistance * base.max_sd) return kMinUnitFactor * variable.sd < base.max_sd;
  // A part of a skewed variable can have a far smaller spread than the whole: a fiftieth in one US state. The exponent
  // is empirical, and requires a factor of 64 from half of the units.
  constexpr double kPartExponent = 3;
  const double share = std::min(1.0, static_cast<double>(variable.values.size()) / static_cast<double>(base_count));
  return kMinUnitFactor * variable.sd < std::pow(share, kPartExponent) * base.min_sd;
}

std::string format_base_sd(const BaseMoments& base) {
  const std::string low = format_significant(base.min_sd);
  const std::string high = format_significant(base.max_sd);
  return low == high ? low : tr("%1 to %2", low, high);
}

void validate_units_of_measurement(RunContext& context, std::span<const VariableComparison> variables,
                                   Index base_count) {
  std::vector<std::string> changes;
  for (const VariableComparison& variable : variables) {
    // A field that was constant has no spread to compare.
    if (variable.base.max_sd == 0) continue;
    if (!has_grown_by_unit_factor(variable, base_count) && !has_shrunk_by_unit_factor(variable, base_count)) continue;
    changes.push_back(tr("\"%1\" (mean %2 and standard deviation %3 in the base layer, but %4 and %5 here)",
                         variable.name, format_significant(variable.base.mean), format_base_sd(variable.base),
                         format_significant(variable.mean),
                         format_significant(std::isnan(variable.sd) ? 0 : variable.sd)));
  }
  if (changes.empty()) return;
  context.stop_or_warn(
      tr("{2|This field seems|These fields seem} to have another unit of measurement than in the model's base layer: "
         "%1. Convert the values to the base layer's unit, or fit a new model.",
         join_truncated(changes, kMaxListedVariables), changes.size()));
}

void warn_shifted_means(RunContext& context, std::span<const VariableComparison> variables) {
  std::vector<std::string> shifts;
  for (const VariableComparison& variable : variables) {
    if (std::abs(variable.mean - variable.base.mean) > kMaxPlausibleShift * variable.base.max_sd) {
      shifts.push_back(tr("%1 (from %2 to %3)", variable.name, variable.base.mean, variable.mean));
    }
  }
  if (shifts.empty()) return;
  context.log_warning(tr(
      "The mean of these indicators differs from the base layer's by more than %1 standard deviations: %2. Check that "
      "their unit of measurement and their definition are unchanged.",
      kMaxPlausibleShift, join_truncated(shifts, kMaxListedVariables)));
}

report::Table make_comparison_table(std::span<const VariableComparison> variables) {
  report::Table table{
      .caption = tr("Each indicator's mean and standard deviation (SD) in the model's base layer and in this one."),
      .header = {tr("Indicator"), tr("Base mean"), tr("Mean"), tr("Change"), tr("Base SD"), tr("SD")}};
  for (const VariableComparison& variable : variables) {
    const double shift = variable.mean - variable.base.mean;
    const double displayed_shift = std::abs(shift) > kMinDisplayedShift * variable.base.max_sd ? shift : 0;
    table.rows.push_back({variable.label, format_significant(variable.base.mean), format_significant(variable.mean),
                          format_significant(displayed_shift), format_base_sd(variable.base),
                          std::isnan(variable.sd) ? "" : format_significant(variable.sd)});
  }
  return table;
}

}  // namespace

void validate_no_empty_variables(const Dataset& dataset) {
  std::vector<std::string> empty_names;
  for (Index j = 0; j < dataset.values.cols(); ++j) {
    if (dataset.values.col(j).array().isNaN().all()) empty_names.push_back(dataset.names[j]);
  }
  if (empty_names.empty()) return;
  throw InputError(tr("These fields have no value in any row: %1. If they come from a join, check that the keys match.",
                      join_truncated(empty_names)));
}

report::Section compare_with_base_layer(RunContext& context, const SavedModel& model, const Dataset& dataset) {
  const std::vector<VariableComparison> variables = compare_variables(model, dataset);
  validate_units_of_measurement(context, variables, model.unit_count);
  warn_shifted_means(context, variables);
  report::Table table = make_comparison_table(variables);
  return {.title = tr("Compared with the base layer"), .blocks = {std::move(table)}};
}

}  // namespace indicarta
