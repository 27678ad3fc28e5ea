#include "algorithms/gwpca/gwpca_report.h"

#include <algorithm>

#include "algorithms/common/loadings.h"
#include "algorithms/common/map_builder.h"
#include "algorithms/common/table_format.h"
#include "core/base/text.h"
#include "core/stats/quantile.h"

namespace indicarta {
namespace {

constexpr Index kMaxTabulatedComponentCount = 5;
constexpr std::size_t kMaxListedWinnerCount = 4;
/// The curve for GwpcaSetup::cv_component_count is plotted in addition.
constexpr Index kMaxPlottedCurveCount = 8;

/// Returns, for each variable, the number of windows in which it is the winning variable of `component`.
Eigen::VectorXi count_wins(const LocalFits& fits, Index component) {
  Eigen::VectorXi win_counts = Eigen::VectorXi::Zero(fits.loadings[0].cols());
  for (const double winner : fits.winning_variables.col(component)) {
    if (!std::isnan(winner)) ++win_counts[static_cast<Index>(winner)];
  }
  return win_counts;
}

std::string describe_share_range(const GwpcaSetup& setup, const LocalFits& fits, WindowOptions window) {
  // This count is always below m. With all components, the share would be 100% everywhere.
  const Index component_count = setup.cv_component_count;
  const Vector shares = fits.compute_share(0, component_count);
  const auto format_quantile = [&](double probability) {
    return format_percent(compute_quantile(shares, probability));
  };
  const std::string subject = component_count == 1 ? tr("The first local component explains")
                                                   : tr("The first %1 local components explain", component_count);
  std::string text = tr("%1 from %2 to %3 of the local variance, with a median of %4.", subject, format_quantile(0),
                        format_quantile(1), format_quantile(0.5));
  if (!window.uses_correlation) {
    text += " " + tr("In a global PCA the share is %1; small windows tend to fit better even by chance.",
                     format_percent(setup.global_pca.get_explained_share(component_count)));
  }
  return text;
}

std::string describe_winners(const ScaledDataset& dataset, const Eigen::VectorXi& win_counts) {
  std::vector<int> variables = make_index_range(win_counts.size());
  std::ranges::stable_sort(variables, std::greater(), [&](int variable) { return win_counts[variable]; });
  std::vector<std::string> winners;
  for (const int variable : variables) {
    if (win_counts[variable] == 0) break;
    const double window_share = 1.0 * win_counts[variable] / win_counts.sum();
    winners.push_back(dataset.labels[variable] + " (" + format_percent(window_share) + ")");
  }
  return tr("The indicator with the largest loading on the first component, by share of the windows: %1.",
            join_truncated(winners, kMaxListedWinnerCount));
}

report::Table make_quartile_table(const GwpcaSetup& setup, const LocalFits& fits) {
  report::Table table{
      .caption = tr("The distribution of the local results over the windows."),
      .header = {"", tr("Minimum"), tr("Lower quartile"), tr("Median"), tr("Upper quartile"), tr("Maximum")}};
  const auto add_row = [&](const std::string& name, const Vector& values, auto format_value, int digit_count) {
    std::vector<std::string> row = {name};
    for (const double probability : {0.0, 0.25, 0.5, 0.75, 1.0}) {
      row.push_back(format_table_cell(compute_quantile(values, probability), format_value, digit_count));
    }
    table.rows.push_back(std::move(row));
  };
  for (Index j = 0; j < std::min<Index>(kMaxTabulatedComponentCount, setup.component_count); ++j) {
    add_row(tr("Eigenvalue %1", j + 1), fits.eigenvalues.col(j), format_significant, 3);
    add_row(tr("Share of PC%1", j + 1), fits.compute_share(j, 1), format_percent, 1);
  }
  if (setup.component_count > 1) {
    add_row(tr("Share of all %1", setup.component_count), fits.compute_share(0, setup.component_count), format_percent,
            1);
  }
  add_row(tr("Effective features"), fits.effective_unit_counts, format_significant, 3);
  return table;
}

report::IntervalChart make_loading_interval_chart(const ScaledDataset& dataset, const GwpcaSetup& setup,
                                                  const LocalFits& fits) {
  const Index variable_count = std::ssize(dataset.labels);
  report::IntervalChart chart{
      .caption = tr("Loadings on the first component. The point is the loading in a global PCA, and the bar spans the "
                    "middle 90% of the local loadings."),
      .axis = {.title = tr("Loading"), .marker = report::Marker{}},
      .labels = make_variable_labels(dataset.labels, dataset.scaling),
      .low = Vector(variable_count),
      .point = setup.global_pca.loadings.col(0),
      .high = Vector(variable_count)};
  for (Index j = 0; j < variable_count; ++j) {
    const Vector loadings = fits.loadings[0].col(j);
    chart.low[j] = compute_quantile(loadings, 0.05);
    chart.high[j] = compute_quantile(loadings, 0.95);
  }
  return chart;
}

}  // namespace

std::string format_bandwidth(double bandwidth, WindowOptions window, const ScaledDataset& dataset) {
  const std::string number = format_significant(bandwidth, 10);
  return window.is_adaptive ? tr("%1 neighbors", number) : number + " " + dataset.distance_unit;
}

Legend make_winner_legend(const ScaledDataset& dataset, const LocalFits& fits, Index component) {
  Legend legend = make_category_legend(dataset.labels, 0);
  const Eigen::VectorXi win_counts = count_wins(fits, component);
  std::erase_if(legend.classes, [&](const LegendClass& legend_class) {
    return win_counts[static_cast<Index>(legend_class.lower)] == 0;
  });
  return legend;
}

std::vector<std::string> summarize_local_fits(const ScaledDataset& dataset, const GwpcaSetup& setup,
                                              const LocalFits& fits, WindowOptions window) {
  const Eigen::VectorXi win_counts = count_wins(fits, 0);
  if (win_counts.sum() == 0) {
    return {tr("The indicators are constant within every window, so there are no components.")};
  }
  return {describe_share_range(setup, fits, window), describe_winners(dataset, win_counts)};
}

std::vector<report::MapPanel> make_share_panels(const LocalFits& fits) {
  // With all components, the share would be 100% everywhere.
  const bool has_all_components = fits.eigenvalues.cols() == fits.loadings[0].cols();
  const Index component_count = has_all_components ? 1 : fits.eigenvalues.cols();
  const std::string title =
      component_count == 1 ? tr("Variance in PC1, %") : tr("Variance in PC1 to PC%1, %", component_count);
  return {make_quantile_panel(title, 100 * fits.compute_share(0, component_count), Ramp::kSequential),
          make_quantile_panel(tr("Effective features in the window"), fits.effective_unit_counts, Ramp::kSequential)};
}

std::string get_share_map_caption() {
  return tr("The share of the local variance that the components explain, and the effective number of features.");
}

std::vector<report::MapPanel> make_winner_panels(const ScaledDataset& dataset, const LocalFits& fits) {
  std::vector<report::MapPanel> panels;
  for (Index j = 0; j < std::min<Index>(fits.winning_variables.cols(), 2); ++j) {
    panels.push_back(
        {tr("Winner of PC%1", j + 1), fits.winning_variables.col(j), make_winner_legend(dataset, fits, j)});
  }
  return panels;
}

report::Section make_local_distribution_section(const ScaledDataset& dataset, const GwpcaSetup& setup,
                                                const LocalFits& fits) {
  return {.title = tr("Local components"),
          .blocks = {make_quartile_table(setup, fits), make_loading_interval_chart(dataset, setup, fits)}};
}

report::Section make_bandwidth_section(const ScaledDataset& dataset, const GwpcaSetup& setup, WindowOptions window) {
  const BandwidthCurve& curve = setup.curve;
  const Vector bandwidths = Vector::Map(curve.bandwidths.data(), std::ssize(curve.bandwidths));
  const double total_sum_of_squares = setup.global_pca.get_residual_sum(0);
  report::LineChart chart{
      .caption = tr("The leave-one-out error as a share of the total variance, for each number of components. A ring "
                    "marks each curve's minimum. More components always give a lower error, so the curves cannot "
                    "determine their number."),
      .x = {.title = window.is_adaptive ? tr("Bandwidth, neighbors") : tr("Bandwidth, %1", dataset.distance_unit),
            .logarithmic = true,
            .marker = report::Marker{setup.bandwidth, tr("selected")}},
      .y = {.title = tr("Leave-one-out error"), .percent = true}};
  report::Table table{
      .caption = curve.is_exhaustive ? tr("The best bandwidth for each number of components.")
                                     : tr("The best of the bandwidths evaluated, for each number of components."),
      .header = {tr("Components"), tr("Best bandwidth"), tr("Total error at the best"), tr("At the widest")}};
  for (Index component_count = 1; component_count <= curve.errors.cols(); ++component_count) {
    if (component_count > kMaxPlottedCurveCount && component_count != setup.cv_component_count) continue;
    const Vector errors = curve.errors.col(component_count - 1);
    Index best_index = 0;
    errors.minCoeff(&best_index);
    chart.series.push_back({.name = component_count == 1 ? tr("1 component") : tr("%1 components", component_count),
                            .x = bandwidths,
                            .y = errors / total_sum_of_squares,
                            .highlighted_index = best_index});
    table.rows.push_back({std::to_string(component_count), format_significant(bandwidths[best_index], 10),
                          format_significant(errors[best_index], 6), format_significant(errors[errors.size() - 1], 6)});
  }
  return {.title = tr("Bandwidth selection"), .blocks = {std::move(chart), std::move(table)}};
}

}  // namespace indicarta
