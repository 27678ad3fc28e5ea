#include "algorithms/sapca/sapca_parameters.h"

#include "core/base/text.h"

namespace indicarta {
namespace {

constexpr SapcaOptions kDefaults{};
constexpr Limits kGroupCountLimits{.min = 1, .max = SapcaOptions::kGroupCountLimit};

std::string get_sapca_advice(SapcaErrorCode code) {
  switch (code) {
    case SapcaErrorCode::kInvalidGroupCount:
      return tr("Set GROUPS within that range, or omit it to have it selected.");
    case SapcaErrorCode::kInvalidComponentCount:
      return tr("Set COMPONENTS within that range, or omit it to have it selected.");
    case SapcaErrorCode::kInvalidSpatialWeight:
      return tr("Set SPATIAL_WEIGHT within that range, or omit it to have it selected.");
    case SapcaErrorCode::kInvalidMinGroupSize:
      return tr("Raise MIN_SIZE, or lower COMPONENTS.");
    case SapcaErrorCode::kInvalidEffort:
      return tr("Set EFFORT within that range.");
    case SapcaErrorCode::kInvalidInitialTemperature:
      return tr("Set TEMPERATURE within that range.");
    case SapcaErrorCode::kInvalidCoolingFactor:
      return tr("Set COOLING within that range.");
    case SapcaErrorCode::kInvalidMaxGroupCount:
      return tr("Set MAX_GROUPS within that range.");
    case SapcaErrorCode::kTooFewVariables:
      return tr("Add a field to FIELDS.");
    case SapcaErrorCode::kConstantVariables:
      return tr("Select FIELDS whose values vary.");
    case SapcaErrorCode::kTooFewUnits:
      return tr("Lower GROUPS, MIN_SIZE or COMPONENTS, or use a layer with more rows.");
    case SapcaErrorCode::kTooFewCandidates:
      return tr("Raise MAX_GROUPS, lower MIN_SIZE, or set GROUPS.");
    case SapcaErrorCode::kInsufficientMemory:
      return tr("Lower MAX_GROUPS, or use fewer FIELDS or rows.");
  }
  return {};
}

}  // namespace

SapcaParameters::SapcaParameters(Algorithm& owner)
    : group_count_(owner,
                   {.name = "GROUPS",
                    .title = tr("Number of regimes"),
                    .help = tr("If it is omitted, only regimes that survive a change of the data are returned, or else "
                               "one. If it is given, the map is always made, and the verdict is about that map.")},
                   kGroupCountLimits),
      component_count_(owner,
                       {.name = "COMPONENTS",
                        .title = tr("Number of components"),
                        .help = tr("The number of components in each regime, which must be less than the number of "
                                   "indicators. If it is omitted, Kaiser's rule is applied within the regimes.")},
                       {.min = 1, .max = kMaxVariables - 1}),
      spatial_weight_(owner,
                      {.name = "SPATIAL_WEIGHT",
                       .title = tr("Spatial weight"),
                       .help = tr("At least 0 and less than 1. At 0 only the fit matters; higher values give more "
                                  "compact regimes. It is 1 − β of the SA-PCA paper, which used 0.2. If it is omitted, "
                                  "it is computed from the residual variance and the mean number of neighbors.")},
                      {.min = 0, .max = 1}),
      min_group_size_(owner,
                      {.name = "MIN_SIZE",
                       .title = tr("Minimum number of units in a regime"),
                       .help = tr("At least the number of components plus 2. If it is omitted, it is computed from the "
                                  "numbers of units, indicators and components."),
                       .advanced = true},
                      {.min = get_group_size_limit(1)}),
      method_(owner,
              {.name = "METHOD",
               .title = tr("Search method"),
               .help = tr("graphcut is faster and finds a lower energy. annealing is the algorithm of the SA-PCA "
                          "paper, for reproducing its results. Automatic settings and validation always use graphcut."),
               .advanced = true},
              {{"graphcut", SapcaMethod::kGraphCut}, {"annealing", SapcaMethod::kAnnealing}},
              {{"graphcut", tr("Graph cuts")}, {"annealing", tr("Simulated annealing")}}),
      effort_(owner,
              {.name = "EFFORT",
               .title = tr("Search effort (graphcut)"),
               .help = tr("A multiplier for the length of the search: 3 searches about three times as long, and may "
                          "find a lower energy."),
               .advanced = true},
              kDefaults.effort, {.min = 0, .max = SapcaOptions::kEffortLimit}),
      initial_temperature_(owner,
                           {.name = "TEMPERATURE",
                            .title = tr("Initial temperature (annealing)"),
                            .help = tr("The higher it is, the more often the first sweeps accept a move that increases "
                                       "the energy."),
                            .advanced = true},
                           kDefaults.initial_temperature, {.min = 0}),
      cooling_factor_(owner,
                      {.name = "COOLING",
                       .title = tr("Cooling factor (annealing)"),
                       .help = tr("Each sweep multiplies the temperature by this factor, which is above 0 and below 1. "
                                  "Values closer to 1 take longer."),
                       .advanced = true},
                      kDefaults.cooling_factor, {.min = 0, .max = 1}),
      validate_(
          owner,
          {.name = "VALIDATE",
           .title = tr("Test and validate the regimes"),
           .help =
               tr("Computes the verdict, regime_p and the intervals. SA-PCA finds regimes even in noise, so keep it on "
                  "for any result that you will use. Selecting the number of regimes by heldout always validates."),
           .advanced = true},
          kDefaults.validate),
      max_group_count_(owner,
                       {.name = "MAX_GROUPS",
                        .title = tr("Maximum number of regimes"),
                        .help = tr("The largest candidate if the number of regimes is omitted."),
                        .advanced = true},
                       kDefaults.max_group_count, kGroupCountLimits),
      criterion_(owner,
                 {.name = "CRITERION",
                  .title = tr("Criterion for the number of regimes"),
                  .help = tr("heldout selects regimes that are stable and beat one global PCA on held-out units. "
                             "krzanowski_lai is the criterion of the SA-PCA paper; it never selects 1."),
                  .advanced = true},
                 {{"heldout", GroupCriterion::kHeldOut}, {"krzanowski_lai", GroupCriterion::kKrzanowskiLai}},
                 {{"heldout", tr("Held-out fit and stability")}, {"krzanowski_lai", tr("Krzanowski-Lai index")}}),
      advice_(owner, get_sapca_advice) {}

void SapcaParameters::warn_of_unused_values(RunContext& context) const {
  const SapcaOptions options = read_options(context);
  if (options.method != SapcaMethod::kAnnealing) {
    initial_temperature_.warn_if_set(context, tr("it applies only to METHOD=annealing"));
    cooling_factor_.warn_if_set(context, tr("it applies only to METHOD=annealing"));
  } else if (options.group_count && !options.validate) {
    effort_.warn_if_set(context, tr("it applies only to METHOD=graphcut"));
  }
  if (options.group_count) {
    max_group_count_.warn_if_set(context, tr("GROUPS is given"));
    criterion_.warn_if_set(context, tr("GROUPS is given"));
  } else if (options.criterion == GroupCriterion::kHeldOut) {
    validate_.warn_if_set(context, tr("regimes are always validated when their number is selected by heldout"));
  }
}

SapcaOptions SapcaParameters::read_options(const RunContext& context) const {
  return {.group_count = group_count_.get_value(context),
          .component_count = component_count_.get_value(context),
          .spatial_weight = spatial_weight_.get_value(context),
          .min_group_size = min_group_size_.get_value(context),
          .method = method_.get_value(context),
          .effort = effort_.get_value(context),
          .initial_temperature = initial_temperature_.get_value(context),
          .cooling_factor = cooling_factor_.get_value(context),
          .validate = validate_.get_value(context),
          .max_group_count = max_group_count_.get_value(context),
          .criterion = criterion_.get_value(context),
          .seed = context.get_seed()};
}

}  // namespace indicarta
