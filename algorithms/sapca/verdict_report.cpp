#include "algorithms/sapca/verdict_report.h"

#include <cmath>

#include "core/base/text.h"

namespace indicarta {
namespace {

std::string describe_stationary_layer(const SapcaResult& fit) {
  const std::string evidence = tr(
      "The test finds no evidence that the weights of the indicators vary over space (%1; it rejects at p ≤ %2). That "
      "does not prove that they are the same everywhere.",
      format_test_result(*fit.test), fit.test->significance_level);
  if (fit.partition.group_count == 1) {
    return evidence + " " +
           tr("One set of weights serves, which is a normal outcome: idx is the first score of one global PCA.");
  }
  return evidence + " " +
         tr("The map of %1 regimes is descriptive: it may show chance, or different means alone. Prefer global1 as an "
            "index.",
            fit.partition.group_count);
}

std::string describe_variation(const SapcaResult& fit) {
  return tr("The weights of the indicators vary over space (%1).", format_test_result(*fit.test));
}

std::string describe_heldout_shares(const RegimeValidation& validation) {
  return tr("On held-out units they explain %1 of the variance, and one global PCA %2.",
            format_percent(validation.heldout_share), format_percent(validation.global_heldout_share));
}

std::string describe_stable_regimes(const SapcaResult& fit) {
  return describe_variation(fit) + " " +
         tr("The %1 regimes survive the omission of a tenth of the rows, with a stability of %2 out of 1.",
            fit.partition.group_count, format_stability(fit.validation->stability)) +
         " " + describe_heldout_shares(*fit.validation);
}

/// Says which check the map failed, or that no map passed.
std::string describe_failure(const SapcaResult& fit, const SapcaOptions& options) {
  const int regime_count = fit.partition.group_count;
  if (fit.test->p_value > kMaxRegimePValue) {
    return tr("But that evidence is too weak for regimes, which need p ≤ %1.", kMaxRegimePValue) + " " +
           (regime_count == 1 ? tr("The output is one global PCA. Run gwpca to map the variation, or set GROUPS for a "
                                   "descriptive map.")
                              : tr("Treat the map as descriptive."));
  }
  if (regime_count == 1 && (options.group_count || options.max_group_count == 1)) {
    return tr(
        "One regime was requested, so the output is one global PCA, which averages over that variation. Omit GROUPS "
        "and MAX_GROUPS to search for regimes.");
  }
  if (regime_count == 1) {
    return tr(
        "But no set of regimes was found that both survives the omission of a tenth of the rows and beats one global "
        "PCA on held-out units, so the change is probably gradual. The output is one global PCA. Run gwpca to map "
        "the change, or set GROUPS for a descriptive map.");
  }
  const RegimeValidation& validation = *fit.validation;
  if (!validation.unconfirmed_groups.empty()) {
    std::vector<std::string> numbers;
    numbers.reserve(validation.unconfirmed_groups.size());
    for (const int group : validation.unconfirmed_groups) numbers.push_back(std::to_string(group + 1));
    return tr(
        "But searches from scratch on most of the rows do not find these small regimes again, so they may be due to "
        "chance: %1. Treat the map as descriptive, or lower GROUPS.",
        join_truncated(numbers));
  }
  const std::string reason =
      validation.is_stable()
          ? tr("But these %1 regimes do not clearly beat one global PCA.", regime_count) + " " +
                describe_heldout_shares(validation)
          : tr("But these %1 regimes change if a tenth of the rows is omitted: their stability is %2, below %3.",
               regime_count, format_stability(validation.stability), validation.min_stability);
  const std::string remedy = options.method == SapcaMethod::kAnnealing
                                 ? tr("METHOD=graphcut may find stable regimes that annealing missed.")
                                 : tr("Another number of regimes may pass, and gwpca maps gradual change.");
  return reason + " " + tr("Treat the map as descriptive.") + " " + remedy;
}

std::string describe_untestable_cause(const SapcaResult& fit) {
  if (!fit.test) return tr("VALIDATE is off, so nothing was tested.");
  if (fit.has_replicated_units || fit.test->outcome == StationarityOutcome::kReplicatedValues) {
    return tr(
        "Whether the weights vary cannot be tested on this layer: most units have a neighbor with nearly the same "
        "values, as when data come from larger areas or are interpolated. Run the analysis on the areas for which "
        "the data were measured.");
  }
  if (fit.test->outcome == StationarityOutcome::kTooFewUnits) {
    return tr("There are too few complete rows, far enough apart, to test whether the weights vary over space.");
  }
  return describe_variation(fit) + " " +
         tr("But there are too few rows to validate the regimes; lower GROUPS or COMPONENTS.");
}

std::string describe_untestable_layer(const SapcaResult& fit) {
  const int regime_count = fit.partition.group_count;
  return describe_untestable_cause(fit) + " " +
         (regime_count == 1
              ? tr("The output is one global PCA. Set GROUPS for a descriptive map of regimes.")
              : tr("Treat the %1 regimes as descriptive: SA-PCA finds regimes even in noise.", regime_count));
}

std::string describe_evidence(const SapcaResult& fit, const SapcaOptions& options) {
  switch (fit.verdict) {
    case SapcaVerdict::kStationary:
      return describe_stationary_layer(fit);
    case SapcaVerdict::kRegimes:
      return describe_stable_regimes(fit);
    case SapcaVerdict::kGradual:
      return describe_variation(fit) + " " + describe_failure(fit, options);
    case SapcaVerdict::kUntestable:
      return describe_untestable_layer(fit);
  }
  return {};
}

}  // namespace

std::string get_verdict_id(SapcaVerdict verdict) {
  switch (verdict) {
    case SapcaVerdict::kStationary:
      return "stationary";
    case SapcaVerdict::kRegimes:
      return "regimes";
    case SapcaVerdict::kGradual:
      return "gradual";
    case SapcaVerdict::kUntestable:
      return "untestable";
  }
  return {};
}

std::string make_verdict_heading(const SapcaResult& fit) {
  const std::string id = get_verdict_id(fit.verdict);
  if (fit.verdict == SapcaVerdict::kRegimes) {
    return tr("Verdict: %1 (stability %2)", id, format_stability(fit.validation->stability));
  }
  return fit.partition.group_count == 1 ? tr("Verdict: %1 (one global index)", id)
                                        : tr("Verdict: %1 (descriptive map only)", id);
}

std::string describe_verdict(const SapcaResult& fit, const SapcaOptions& options) {
  return tr("Verdict: %1.", get_verdict_id(fit.verdict)) + " " + describe_evidence(fit, options);
}

std::string format_test_result(const StationarityTest& test) {
  // The normal approximation says little about smaller p-values.
  constexpr double kMinDisplayedPValue = 0.001;
  const std::string z = format_fixed(test.z, 2);
  if (test.p_value < kMinDisplayedPValue) return tr("z = %1, p < %2", z, kMinDisplayedPValue);
  return tr("z = %1, p = %2", z, format_significant(test.p_value, 2));
}

std::string format_stability(double stability) { return format_fixed(std::floor(100 * stability) / 100, 2); }

}  // namespace indicarta
