#include "algorithms/gwpca/gwpca_parameters.h"

#include <utility>

#include "algorithms/gwpca/gwpca_report.h"
#include "core/base/text.h"

namespace indicarta {
namespace {

std::string get_gwpca_advice(GwpcaErrorCode code) {
  switch (code) {
    case GwpcaErrorCode::kTooFewUnits:
    case GwpcaErrorCode::kResultsExceedMemory:
      return tr("Use fewer FIELDS.");
    case GwpcaErrorCode::kTooFewUnitsForRobustFit:
      return tr("Use fewer FIELDS, or turn ROBUST off.");
    case GwpcaErrorCode::kInvalidComponentCount:
      return tr("Lower COMPONENTS, or leave it out to have it selected automatically.");
    case GwpcaErrorCode::kNonPositiveBandwidth:
    case GwpcaErrorCode::kBandwidthTooSmall:
      return tr("Raise BANDWIDTH, or leave it out to have it selected automatically.");
    case GwpcaErrorCode::kInvalidNeighborCount:
      return tr("Correct BANDWIDTH or, if it is a distance, turn ADAPTIVE off.");
    case GwpcaErrorCode::kAllSitesCoincide:
      return tr("Changing BANDWIDTH will not help; check the geometry of INPUT.");
    case GwpcaErrorCode::kTooManyTiedDistances:
      return tr("Turn ADAPTIVE off, or use fewer FIELDS.");
    case GwpcaErrorCode::kFarFieldExceedsMemory:
      return tr("Use fewer FIELDS, or a smaller BANDWIDTH.");
    case GwpcaErrorCode::kStationarityTestExceedsMemory:
      // Only gwpca runs the test, and it has SIMULATIONS.
      return tr("Use fewer FIELDS or THREADS, or set SIMULATIONS to 0.");
  }
  std::unreachable();
}

std::string describe_bandwidth_search(const ScaledDataset& dataset, const GwpcaSetup& setup, WindowOptions window) {
  const BandwidthCurve& curve = setup.curve;
  const std::string selected = format_bandwidth(setup.bandwidth, window, dataset);
  const std::string min_bandwidth = format_significant(curve.bandwidths.front(), 10);
  const std::string max_bandwidth = format_significant(curve.bandwidths.back(), 10);
  if (curve.is_exhaustive) {
    return tr("BANDWIDTH: %1 has the lowest leave-one-out error of all neighbor counts from %2 to %3.", selected,
              min_bandwidth, max_bandwidth);
  }
  if (curve.is_sampled) {
    return tr(
        "BANDWIDTH: %1 was selected among %2 values from %3 to %4, by the leave-one-out error of a sample of %5 "
        "features.",
        selected, curve.bandwidths.size(), min_bandwidth, max_bandwidth, curve.evaluated_unit_count);
  }
  return tr("BANDWIDTH: %1 has the lowest leave-one-out error of the %2 values evaluated from %3 to %4.", selected,
            curve.bandwidths.size(), min_bandwidth, max_bandwidth);
}

void log_bandwidth_search(RunContext& context, const ScaledDataset& dataset, const GwpcaSetup& setup,
                          WindowOptions window) {
  context.log_info(describe_bandwidth_search(dataset, setup, window));
  if (setup.cv_component_count != setup.component_count) {
    context.log_info(
        tr("With all %1 components the error is always zero, so the bandwidth was selected for the number that "
           "Kaiser's rule gives, %2.",
           setup.component_count, setup.cv_component_count));
  }
  if (setup.bandwidth == setup.curve.bandwidths.back()) {
    context.log_info(
        tr("That is the widest bandwidth: narrower windows predict no better, so a global PCA may be sufficient."));
  } else if (setup.bandwidth == setup.curve.bandwidths.front()) {
    context.log_warning(
        window.is_adaptive
            ? tr("The selected bandwidth is the smallest that is valid for every feature, so the local components are "
                 "estimated from few features.")
            : tr("The selected bandwidth is the smallest that is valid for every feature, which the most isolated "
                 "feature determines. For unevenly distributed features, turn ADAPTIVE on."));
  }
}

void log_outliers(RunContext& context, const ScaledDataset& dataset, const GwpcaSetup& setup) {
  // This is twice the largest share of contamination with which outlier detection is tested.
  constexpr double kMaxPlausibleOutlierShare = 0.2;
  const double outlier_share = static_cast<double>(setup.outliers.size()) / dataset.get_unit_count();
  context.log_info(
      tr("ROBUST: %1 of %2 features (%3) {1|is a local outlier, and has|are local outliers, and have} no weight in any "
         "window.",
         setup.outliers.size(), dataset.get_unit_count(), format_percent(outlier_share)));
  if (outlier_share > kMaxPlausibleOutlierShare) {
    context.log_warning(
        tr("So many outliers suggest skewed indicators, not errors. Taking logarithms would retain more features."));
  }
}

}  // namespace

GwpcaParameters::GwpcaParameters(Algorithm& owner)
    : variables_(owner, {}),
      kernel_(
          owner,
          {.name = "KERNEL",
           .title = tr("Kernel"),
           .help = tr("How a feature's weight decreases with distance. Bisquare, tricube and boxcar are zero beyond "
                      "the bandwidth. Gaussian and exponential never reach zero, so they need a much smaller "
                      "bandwidth for a similar result."),
           .advanced = true},
          {{"bisquare", Kernel::kBisquare},
           {"gaussian", Kernel::kGaussian},
           {"exponential", Kernel::kExponential},
           {"tricube", Kernel::kTricube},
           {"boxcar", Kernel::kBoxcar}},
          {{"bisquare", tr("Bisquare")},
           {"gaussian", tr("Gaussian")},
           {"exponential", tr("Exponential")},
           {"tricube", tr("Tricube")},
           {"boxcar", tr("Boxcar (equal weights)")}}),
      adaptive_(owner,
                {.name = "ADAPTIVE",
                 .title = tr("Bandwidth is a number of neighbors"),
                 .help = tr("Windows are then larger where features are sparse. Turn it off to use the same distance "
                            "everywhere.")},
                true),
      bandwidth_(owner,
                 {.name = "BANDWIDTH",
                  .title = tr("Bandwidth"),
                  .help = tr("The size of a window: a number of neighbors, including the feature itself, or a distance "
                             "in layer units (meters on the ground for a CRS that is geographic or distorts "
                             "distances). If left out, it is selected by "
                             "leave-one-out cross-validation.")},
                 {.min = 0, .max = 1e15}),
      component_count_(owner,
                       {.name = "COMPONENTS",
                        .title = tr("Number of components"),
                        .help = tr("If left out, the number of global components with an eigenvalue above the mean "
                                   "(Kaiser's rule).")},
                       {.min = 1, .max = kMaxVariables}),
      uses_correlation_(owner,
                        {.name = "MATRIX",
                         .title = tr("Local matrix"),
                         .help = tr("With covariance, an indicator has more influence where it varies more. With "
                                    "correlation, each is standardized again within every window."),
                         .advanced = true},
                        {{"covariance", false}, {"correlation", true}},
                        {{"covariance", tr("Covariance")}, {"correlation", tr("Correlation")}}),
      robust_(owner,
              {.name = "ROBUST",
               .title = tr("Exclude local outliers"),
               .help = tr("Gives no weight to features whose values lie far from those of the features around them."),
               .advanced = true},
              false),
      advice_(owner, get_gwpca_advice) {}

ScaledDataset GwpcaParameters::read_dataset(RunContext& context, ReadOptions read_options) const {
  read_options.spatial = true;
  // Correlations do not depend on the variables' scales, so the bandwidth, the number of components and their signs
  // must not either.
  const bool always_standardize = uses_correlation_.get_value(context);
  return variables_.read_dataset(context, std::move(read_options), always_standardize);
}

GwpcaOptions GwpcaParameters::read_options(const RunContext& context) const {
  const WindowOptions window{.kernel = kernel_.get_value(context),
                             .is_adaptive = adaptive_.get_value(context),
                             .uses_correlation = uses_correlation_.get_value(context)};
  return {.window = window,
          .bandwidth = bandwidth_.get_value(context),
          .component_count = component_count_.get_value(context),
          .is_robust = robust_.get_value(context),
          .is_standardized = variables_.is_standardized(context) || window.uses_correlation,
          .seed = context.get_seed()};
}

void GwpcaParameters::record_setup(RunContext& context, const ScaledDataset& dataset, const GwpcaSetup& setup) const {
  const GwpcaOptions options = read_options(context);
  if (options.is_robust) log_outliers(context, dataset, setup);
  if (!options.component_count) {
    context.log_info(tr("COMPONENTS: %1, by Kaiser's rule on the whole layer.", setup.component_count));
  }
  if (!options.bandwidth) log_bandwidth_search(context, dataset, setup, options.window);
  if (setup.is_interpolated) {
    static_assert(kMaxInterpolationError == 1e-6, "The message states this bound.");
    context.log_info(tr(
        "Windows contain thousands of features, so the weights of distant ones are interpolated. Their errors sum to "
        "less than a millionth of a window's total weight."));
  }

  const OutputValue bandwidth = options.window.is_adaptive ? OutputValue(static_cast<std::int64_t>(setup.bandwidth))
                                                           : OutputValue(setup.bandwidth);
  context.set_output_value(bandwidth_.get_name(), bandwidth);
  context.set_output_value(component_count_.get_name(), std::int64_t{setup.component_count});
}

AlgorithmResult GwpcaParameters::make_summary_result(const RunContext& context, const ScaledDataset& dataset,
                                                     const GwpcaSetup& setup, const LocalFits& fits) const {
  const WindowOptions window = read_options(context).window;
  AlgorithmResult result;
  result.summary = summarize_local_fits(dataset, setup, fits, window);
  result.summary.push_back(tr("The windows have the %1 kernel and a bandwidth of %2.", kernel_.get_choice(context),
                              format_bandwidth(setup.bandwidth, window, dataset)));
  result.citations = {
      "Harris, Brunsdon and Charlton (2011), on geographically weighted principal components analysis."};
  return result;
}

}  // namespace indicarta
