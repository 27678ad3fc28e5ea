#include "algorithms/sapca/regime_description.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <ranges>

#include "algorithms/common/loadings.h"
#include "core/base/text.h"
#include "core/stats/group_means.h"

namespace indicarta {
namespace {

// These constants decide only what the text mentions.

/// A list names at most this many indicators.
constexpr Index kMaxListedCount = 3;
/// An indicator leads a component if its loading is at least this fraction of the largest.
constexpr double kMinLeadingFraction = 0.7;
/// A weight differs from the global one if the difference exceeds both this and the margin of its interval.
constexpr double kMinWeightDifference = 0.08;
/// A mean differs from the layer's if the difference exceeds this many standard deviations.
constexpr double kMinMeanDifference = 0.25;
/// A regime lies toward one side if its centroid is this many standard distances from the layer's.
constexpr double kMinCentroidOffset = 0.3;
/// An indicator is nearly constant in a regime if its variance there is below this fraction of that in the layer.
constexpr double kMaxConstantVarianceRatio = 0.01;
/// A regime is called imputed if this fraction of its units is, and at least twice the fraction of the other units.
constexpr double kMinImputedShare = 0.25;

/// Returns the indices of the largest `scores` that exceed `threshold`, in descending order of score.
std::vector<int> select_top_variables(const Vector& scores, double threshold) {
  std::vector<int> variables = make_index_range(scores.size());
  std::erase_if(variables, [&](int j) { return !std::isgreater(scores(j), threshold); });
  std::ranges::stable_sort(variables, std::greater(), [&](int j) { return scores(j); });
  variables.resize(std::min(std::ssize(variables), kMaxListedCount));
  return variables;
}

/// Returns a list such as "a, b and c". It is empty if `variables` is.
template <typename Function>
std::string join_variables(const std::vector<int>& variables, Function format_variable) {
  const auto items = variables | std::views::transform(format_variable) | std::ranges::to<std::vector>();
  if (items.size() < 2) return join_truncated(items);
  return tr("%1 and %2", join_truncated(std::span(items).first(items.size() - 1)), items.back());
}

/// Returns where the centroid of `members` lies on the map, or an empty string if it is near the layer's. The text
/// names no compass direction, since the axes of a CRS can point anywhere.
std::string describe_position(const Sites& sites, std::span<const int> members) {
  Eigen::MatrixX2d points(sites.size(), 2);
  for (Index unit = 0; unit < sites.size(); ++unit) points.row(unit) << sites.points[unit].x, sites.points[unit].y;
  if (sites.geographic) {
    // Longitudes are taken relative to their circular mean, so that a layer may cross the antimeridian.
    constexpr double kRadiansPerDegree = std::numbers::pi / 180;
    const Eigen::ArrayXd angles = kRadiansPerDegree * points.col(0);
    const double mean_longitude = std::atan2(angles.sin().sum(), angles.cos().sum()) / kRadiansPerDegree;
    for (double& longitude : points.col(0)) longitude = std::remainder(longitude - mean_longitude, 360);
  }
  points.rowwise() -= points.colwise().mean().eval();
  const Eigen::RowVector2d offset = points(members, Eigen::indexing::all).colwise().mean();
  const double standard_distance = points.norm() / std::sqrt(static_cast<double>(sites.size()));
  if (offset.norm() <= kMinCentroidOffset * standard_distance) return {};
  const std::array sides = {tr("left"),  tr("bottom left"), tr("bottom"), tr("bottom right"),
                            tr("right"), tr("top right"),   tr("top"),    tr("top left")};
  const double turns = std::atan2(offset.y(), offset.x()) / (2 * std::numbers::pi) + 0.5;
  return tr("Its center lies toward the %1 of the map.", sides[std::lround(turns * sides.size()) % sides.size()]);
}

std::string describe_leading_variables(const PcaResult& fit, const std::vector<std::string>& labels) {
  if (fit.eigenvalues(0) == 0) return tr("Its units all have the same values.");
  const Vector loadings = fit.loadings.col(0);
  const auto variables =
      select_top_variables(loadings.cwiseAbs(), kMinLeadingFraction * loadings.cwiseAbs().maxCoeff());
  const auto format_loading = [&](int j) { return tr("%1 (%2)", labels[j], format_fixed(loadings(j), 2)); };
  return tr("Its units differ most in %1, which lead its first component.", join_variables(variables, format_loading));
}

std::string describe_weights(const SapcaRun& run, int regime, const std::vector<std::string>& labels) {
  const Eigen::ArrayXd weights = run.regime_pca.index.weights.row(regime);
  const Eigen::ArrayXd global_weights = run.global_pca.fit.loadings.col(0);
  Eigen::ArrayXd distances = (weights - global_weights).abs();
  if (const auto inputs = run.get_interval_inputs()) {
    const Eigen::ArrayXd margins = compute_weight_margins(*inputs).row(regime);
    distances = (distances > margins).select(distances, 0);
  }
  const auto format_weight = [&](int j) {
    return tr("%1 (%2 against %3)", labels[j], format_fixed(weights(j), 2), format_fixed(global_weights(j), 2));
  };
  const auto list_variables = [&](const auto& is_listed) {
    return join_variables(select_top_variables(is_listed.select(distances, 0), kMinWeightDifference), format_weight);
  };
  const auto is_reversed =
      weights * global_weights < 0 && weights.abs().min(global_weights.abs()) > kMinWeightDifference / 2;
  const std::string higher = list_variables(!is_reversed && weights.abs() > global_weights.abs());
  const std::string lower = list_variables(!is_reversed && weights.abs() < global_weights.abs());
  const std::string reversed = list_variables(is_reversed);
  std::vector<std::string> clauses;
  if (!higher.empty()) clauses.push_back(tr("gives more weight to %1", higher));
  if (!lower.empty()) clauses.push_back(tr("gives less weight to %1", lower));
  if (!reversed.empty()) clauses.push_back(tr("reverses %1", reversed));
  if (clauses.empty()) return tr("Its weights in the index are close to those of the whole layer.");
  return tr("Compared with the whole layer, its index %1.", join_truncated(clauses));
}

std::string describe_means(const Dataset& dataset, std::span<const int> members) {
  const Scaling layer_scaling = fit_scaling(dataset.values);
  const RowMatrix means = dataset.values(members, Eigen::indexing::all).colwise().mean();
  const Vector differences = layer_scaling.scale_values(means).row(0);
  const auto get_name = [&](int j) { return dataset.labels[j]; };
  const std::string higher = join_variables(select_top_variables(differences, kMinMeanDifference), get_name);
  const std::string lower = join_variables(select_top_variables(-differences, kMinMeanDifference), get_name);
  if (higher.empty() && lower.empty()) return tr("Its means are close to the layer's.");
  if (lower.empty()) return tr("It is above the layer's mean in %1.", higher);
  if (higher.empty()) return tr("It is below the layer's mean in %1.", lower);
  return tr("It is above the layer's mean in %1, and below it in %2.", higher, lower);
}

Vector compute_variances(const PcaResult& fit) { return fit.loadings.cwiseAbs2() * fit.eigenvalues; }

/// Returns items such as "income in Regime 2".
std::vector<std::string> list_constant_variables(const SapcaRun& run) {
  const Vector layer_variances = compute_variances(run.global_pca.fit);
  std::vector<std::string> items;
  for (int regime = 0; regime < run.get_regime_count(); ++regime) {
    const Vector variances = compute_variances(run.regime_pca.fits[regime]);
    for (Index j = 0; j < variances.size(); ++j) {
      if (variances(j) >= kMaxConstantVarianceRatio * layer_variances(j)) continue;
      items.push_back(tr("%1 in %2", run.dataset.labels[j], run.regime_names[regime]));
    }
  }
  return items;
}

std::vector<std::string> list_imputed_regimes(const SapcaRun& run) {
  const std::vector<int>& imputed_units = run.options.imputed_units;
  const std::vector<Index> sizes = run.fit.partition.count_group_sizes();
  Vector imputed_counts = Vector::Zero(run.get_regime_count());
  for (const int unit : imputed_units) ++imputed_counts(run.fit.partition.labels[unit]);
  std::vector<std::string> items;
  for (int regime = 0; regime < run.get_regime_count(); ++regime) {
    const double share = imputed_counts(regime) / static_cast<double>(sizes[regime]);
    const double other_share = (imputed_counts.sum() - imputed_counts(regime)) /
                               static_cast<double>(run.dataset.get_unit_count() - sizes[regime]);
    if (share >= kMinImputedShare && share >= 2 * other_share) {
      items.push_back(tr("%1 (%2)", run.regime_names[regime], format_percent(share, 0)));
    }
  }
  return items;
}

}  // namespace

std::string describe_regime(const SapcaRun& run, int regime) {
  const ScaledDataset& dataset = run.dataset;
  const std::vector<int> members = std::move(run.fit.partition.list_group_members()[regime]);
  const std::vector<std::string> labels = make_variable_labels(dataset.labels, dataset.scaling);
  const double share = static_cast<double>(members.size()) / static_cast<double>(dataset.get_unit_count());
  std::string paragraph =
      tr("%1 has %2 units, %3 of the layer.", run.regime_names[regime], members.size(), format_percent(share, 0));
  for (const std::string& sentence :
       {describe_position(dataset.sites, members), describe_means(dataset, members),
        describe_leading_variables(run.regime_pca.fits[regime], labels), describe_weights(run, regime, labels)}) {
    if (!sentence.empty()) paragraph += " " + sentence;
  }
  return paragraph;
}

std::vector<std::string> describe_possible_artifacts(const SapcaRun& run) {
  std::vector<std::string> paragraphs;
  if (run.fit.test && !run.fit.test->replicated_variables.empty()) {
    paragraphs.push_back(tr(
        "Caution: these indicators are nearly constant over large areas, as when they are set or measured for larger "
        "units: %1. The test of the weights omits them. But regimes can follow the borders of those areas, and then "
        "look better on held-out units than they are. Compare a run without these indicators.",
        join_truncated(run.dataset.select_names(run.fit.test->replicated_variables), kMaxVariables)));
  }
  if (run.get_regime_count() == 1) return paragraphs;
  if (const auto items = list_constant_variables(run); !items.empty()) {
    paragraphs.push_back(
        tr("Caution: these indicators hardly vary within a regime, so they may define it alone, and have "
           "no weight there: %1.",
           join_truncated(items)));
  }
  if (const auto items = list_imputed_regimes(run); !items.empty()) {
    paragraphs.push_back(
        tr("Caution: many units of these regimes have imputed values, so the imputation may have "
           "shaped them: %1. Compare a run with MISSING=skip.",
           join_truncated(items)));
  }
  return paragraphs;
}

}  // namespace indicarta
