#include "algorithms/composite_index/simulation_parameters.h"

#include <algorithm>
#include <utility>

#include "core/base/errors.h"
#include "core/base/text.h"

namespace indicarta {
namespace {

/// The simulations take this part of the progress range of the analysis.
constexpr double kProgressStart = 0.1;
constexpr double kProgressEnd = 0.9;

/// Returns a row for each of `factors`. One that cannot change the index has no entry in `indices`, and gets zeros.
Table make_sensitivity_table(const std::vector<UncertaintyFactor>& factors, const std::vector<SobolIndices>& indices) {
  RowMatrix shares = RowMatrix::Zero(std::ssize(factors), 2);
  std::vector<int> name_indices;
  for (const UncertaintyFactor factor : factors) {
    const auto entry = std::ranges::find(indices, factor, &SobolIndices::factor);
    if (entry != indices.end()) shares.row(std::ssize(name_indices)) << entry->first_order, entry->total;
    name_indices.push_back(std::to_underlying(factor));
  }
  const auto names = get_uncertainty_factor_names() | std::views::keys | std::ranges::to<std::vector>();
  Table table{.columns = {make_text_column("factor", name_indices, names)}};
  append_named_columns(table.columns, "", {"first_order", "total"}, shares);
  return table;
}

}  // namespace

SimulationParameters::SimulationParameters(Algorithm& owner)
    : simulation_count_(owner,
                        {.name = "SIMULATIONS",
                         .title = tr("Simulations of the ranks"),
                         .help = tr("The number of times that the index is recomputed with other choices, to estimate "
                                    "each unit's rank interval. 0 disables the simulations."),
                         .advanced = true},
                        UncertaintyOptions().simulation_count, {.min = 0, .max = 99999}),
      factors_(owner,
               {.name = "VARY",
                .title = tr("Choices that the simulations vary"),
                .help = tr("weights: each is changed at random. scaling: z-scores, min-max and percentiles take turns. "
                           "imputation: each imputed value gets a random error of the usual size. aggregation: "
                           "arithmetic and geometric means take turns. indicators: one is dropped."),
                .advanced = true},
               get_uncertainty_factor_names(),
               {{"weights", tr("Weights")},
                {"scaling", tr("Scaling")},
                {"imputation", tr("Imputed values")},
                {"aggregation", tr("Aggregation")},
                {"indicators", tr("Dropping one indicator")}},
               {"weights", "scaling", "imputation"}),
      weight_noise_(owner,
                    {.name = "WEIGHT_NOISE",
                     .title = tr("Change of the weights in simulations"),
                     .help = tr("At 0.25, each simulation increases or decreases each weight by up to 25%."),
                     .advanced = true},
                    0.25, {.min = 0, .max = 1}),
      vary_scaling_(owner,
                    {.name = "VARY_SCALING",
                     .title = tr("Vary the scaling in simulations"),
                     .help = tr("Turning it off removes the scaling from the choices that the simulations vary."),
                     .advanced = true},
                    true),
      sensitivity_output_(owner,
                          {.name = "OUTPUT_SENSITIVITY",
                           .title = tr("Sensitivity"),
                           .help = tr("A row for each varied choice, with its Sobol indices first_order and total: its "
                                      "shares in the variance of the mean rank shift. It takes about five times as "
                                      "many simulations again.")}) {}

UncertaintyOptions SimulationParameters::read_options(RunContext& context) const {
  UncertaintyOptions options{.simulation_count = simulation_count_.get_value(context),
                             .weight_noise = weight_noise_.get_value(context)};
  options.factors = factors_.get_value(context);
  if (!vary_scaling_.get_value(context)) std::erase(options.factors, UncertaintyFactor::kScaling);
  if (options.simulation_count > 0) {
    options.seed = context.get_seed();
    if (!std::ranges::contains(options.factors, UncertaintyFactor::kWeights))
      weight_noise_.warn_if_set(context, tr("VARY omits the weights"));
    return options;
  }
  if (sensitivity_output_.is_requested(context)) {
    throw InputError(tr("OUTPUT_SENSITIVITY needs simulations. Raise SIMULATIONS, or leave the output unset."));
  }
  factors_.warn_if_set(context, tr("SIMULATIONS is 0"));
  weight_noise_.warn_if_set(context, tr("SIMULATIONS is 0"));
  vary_scaling_.warn_if_set(context, tr("SIMULATIONS is 0"));
  return options;
}

std::optional<IndexSimulations> SimulationParameters::run_simulations(RunContext& context, const ScoredIndex& index,
                                                                      const CompositeIndexFit& fit,
                                                                      const UncertaintyOptions& options,
                                                                      AlgorithmResult& result) const {
  if (options.simulation_count == 0) return std::nullopt;
  context.start_phase(tr("Simulating ranks"));
  const Execution execution = context.get_execution().with_progress_range(kProgressStart, kProgressEnd);
  const ScenarioSampler sampler(index.dataset.values, index.units, fit, options, execution.without_progress());
  IndexSimulations simulations;
  simulations.options = sampler.get_options();
  simulations.alternative_scalings = sampler.get_alternative_scalings();
  if (simulations.options.factors.empty()) {
    context.log_warning(
        tr("None of the choices in VARY can change this index, so every rank interval is a single rank."));
  }
  const bool needs_sensitivity = sensitivity_output_.is_requested(context);
  const double interval_share =
      needs_sensitivity ? 1.0 / static_cast<double>(simulations.options.factors.size() + 3) : 1;
  simulations.ranks = simulate_rank_uncertainty(sampler, execution.with_progress_range(0, interval_share));
  if (!needs_sensitivity) return simulations;
  context.start_phase(tr("Estimating the sensitivity"));
  simulations.sobol_indices = estimate_sobol_indices(sampler, execution.with_progress_range(interval_share, 1));
  result.tables[sensitivity_output_.get_name()] = make_sensitivity_table(options.factors, simulations.sobol_indices);
  return simulations;
}

}  // namespace indicarta
