#include "algorithms/sapca/validation_report.h"

#include <array>
#include <cmath>

#include "algorithms/sapca/verdict_report.h"
#include "core/base/text.h"

namespace indicarta {
namespace {

std::string describe_test(const StationarityTest& test) {
  return tr(
      "The test of the weights asks whether the indicators vary together in a more similar way in nearby units than in "
      "distant ones, after different means, variances, skewness and short-range dependence have been allowed for. "
      "It needs no regimes. It gives %1, and rejects equal weights at p ≤ %2.",
      format_test_result(test), test.significance_level);
}

std::string describe_stability(const RegimeValidation& validation) {
  return tr(
      "The search was repeated %1 times, each without another tenth of the rows. The stability, %2, is the mean "
      "adjusted Rand index of those maps with the final one: 1 for identical maps, and 0 for unrelated ones. "
      "This number of regimes needs at least %3.",
      validation.subsample_fits.size(), format_stability(validation.stability), validation.min_stability);
}

std::string describe_folds(const RegimeValidation& validation) {
  std::string text =
      tr("The units were divided at random into %1 folds. The search was repeated from scratch "
         "with a fold held out. A held-out unit's regime was determined by its neighbors alone, never by its own "
         "values.",
         validation.fold_count);
  text += " " + tr("Regimes must beat the global PCA on those units by two standard errors, here %1 percentage points.",
                   format_fixed(200 * validation.lead_standard_error, 1));
  if (validation.split_count > 1) {
    text += " " + tr("The figures are means over %1 such random splits.", validation.split_count);
  }
  return text;
}

Legend make_probability_legend() {
  constexpr std::array kBreaks = {0.0, 0.5, kMinConfidentProbability, 0.95, 1.0};
  // The four classes stop short of the ramp's darkest color.
  constexpr double kClassesPerRamp = 3.5;
  Legend legend{.categorical = false};
  for (int i = 0; i + 1 < std::ssize(kBreaks); ++i) {
    legend.classes.push_back({.lower = kBreaks[i],
                              .upper = kBreaks[i + 1],
                              .label = tr("%1 to %2", kBreaks[i], kBreaks[i + 1]),
                              .color = get_ramp_color(Ramp::kSequential, i / kClassesPerRamp)});
  }
  return legend;
}

std::vector<std::string> make_share_row(const std::string& title, double regime_share, double global_share) {
  return {title, format_percent(regime_share), format_percent(global_share),
          format_fixed(100 * (regime_share - global_share), 1)};
}

report::Table make_share_table(const SapcaRun& run, bool has_heldout_shares) {
  report::Table table{
      .caption = tr("The share of the variance that the means and components explain. In sample, regimes "
                    "improve on the global PCA even in noise."),
      .header = {"", tr("Regimes"), tr("Global PCA"), tr("Difference, in percentage points")}};
  table.rows.push_back(
      make_share_row(tr("In sample"), run.regime_pca.explained_share, run.regime_pca.global_explained_share));
  if (has_heldout_shares) {
    table.rows.push_back(
        make_share_row(tr("Held out"), run.fit.validation->heldout_share, run.fit.validation->global_heldout_share));
  }
  return table;
}

}  // namespace

std::string describe_doubtful_units(const RegimeValidation& validation) {
  const Vector& probabilities = validation.label_probabilities;
  return tr(
      "%1 of the %2 units {1|is doubtful, and is|are doubtful, and are} drawn pale: the probability of their regime "
      "(regime_p) is below %3.",
      (probabilities.array() < kMinConfidentProbability).count(), probabilities.size(), kMinConfidentProbability);
}

report::Section make_evidence_section(const SapcaRun& run, const MapBuilder& map_builder) {
  const SapcaResult& fit = run.fit;
  report::Section section{.title = tr("Evidence for the verdict")};
  if (fit.test && !std::isnan(fit.test->z)) section.blocks.emplace_back(report::Paragraph{describe_test(*fit.test)});
  if (run.get_regime_count() == 1) return section;
  // The held-out figures of replicated units come from leaked values.
  if (!fit.validation || fit.verdict == SapcaVerdict::kUntestable) {
    section.blocks.emplace_back(make_share_table(run, /*has_heldout_shares=*/false));
    return section;
  }
  const RegimeValidation& validation = *fit.validation;
  section.blocks.emplace_back(report::Paragraph{describe_stability(validation)});
  section.blocks.emplace_back(report::Paragraph{describe_folds(validation)});
  section.blocks.emplace_back(make_share_table(run, /*has_heldout_shares=*/true));
  section.blocks.emplace_back(map_builder.make_map(
      tr("The probability of each unit's regime, given that these regimes exist. Light units may belong to another."),
      {{"regime_p", validation.label_probabilities, make_probability_legend()}}));
  return section;
}

}  // namespace indicarta
