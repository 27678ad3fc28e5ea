#include "algorithms/sapca/regime_count_report.h"

#include <algorithm>
#include <cmath>

#include "algorithms/common/table_format.h"
#include "algorithms/sapca/verdict_report.h"
#include "core/base/text.h"

namespace indicarta {
namespace {

/// Returns a chart of the member `score` of each candidate, with a ring on the selected one.
report::LineChart make_criterion_chart(const SapcaResult& fit, double GroupCandidate::* score, report::Axis score_axis,
                                       const std::string& caption) {
  const Index candidate_count = std::ssize(fit.candidates);
  report::Series series{.x = Vector::LinSpaced(candidate_count, 1, static_cast<double>(candidate_count)),
                        .y = Vector(candidate_count)};
  std::ranges::transform(fit.candidates, series.y.data(), score);
  series.highlighted_index = fit.partition.group_count - 1;
  report::LineChart chart{.caption = caption + " " + tr("The ring marks the selected number."),
                          .x = {.title = tr("Number of regimes"), .integer_ticks = true},
                          .y = std::move(score_axis)};
  chart.series.push_back(std::move(series));
  return chart;
}

report::Table make_candidate_table(const std::vector<GroupCandidate>& candidates, bool has_heldout_scores) {
  report::Table table{
      .caption = tr("The criteria for each number of regimes. They come from short searches with a common number of "
                    "components, so they can differ from the final figures."),
      .header = {tr("Regimes"), tr("Residual"), tr("Krzanowski-Lai")}};
  if (has_heldout_scores) {
    table.caption += " " + tr("The stability needs a full search, and is given for the numbers that were tried.");
    table.header.insert(table.header.end(), {tr("Held-out share"), tr("Agreement of the folds"), tr("Stability")});
  }
  const bool has_large_residuals = candidates.front().residual_sum >= 100;
  for (const GroupCandidate& candidate : candidates) {
    std::vector<std::string> row = {std::to_string(candidate.group_count),
                                    has_large_residuals ? format_table_cell(candidate.residual_sum, format_fixed, 1)
                                                        : format_table_cell(candidate.residual_sum),
                                    format_table_cell(candidate.krzanowski_lai_index, format_fixed, 2)};
    if (has_heldout_scores) {
      row.push_back(format_table_cell(candidate.heldout_share, format_percent, 1));
      row.push_back(format_table_cell(candidate.fold_agreement, format_fixed, 2));
      row.push_back(std::isnan(candidate.stability) ? "" : format_stability(candidate.stability));
    }
    table.rows.push_back(std::move(row));
  }
  return table;
}

}  // namespace

report::Section make_regime_count_section(const SapcaResult& fit, const SapcaOptions& options) {
  report::Section section{.title = tr("Number of regimes")};
  if (options.group_count) {
    section.blocks = {report::Paragraph{tr("The number of regimes was given. Omit GROUPS to have it selected.")}};
  }
  if (fit.candidates.size() < 2) return section;
  const bool uses_heldout_scores = options.criterion == GroupCriterion::kHeldOut;
  if (uses_heldout_scores) {
    section.blocks = {
        report::Paragraph{tr(
            "A number at which the held-out share peaks or levels off is tried first, and then the small numbers in "
            "ascending order. The first whose regimes are stable and beat one global PCA is selected. A finer map may "
            "be stable too: set GROUPS, and the verdict will be about that map.")},
        make_criterion_chart(fit, &GroupCandidate::heldout_share, {.title = tr("Held-out share"), .percent = true},
                             tr("The variance of held-out units that the regimes' means and components explain."))};
  } else {
    section.blocks = {
        report::Paragraph{tr("The Krzanowski-Lai criterion selects the number with the largest index, and never 1.")},
        make_criterion_chart(
            fit, &GroupCandidate::krzanowski_lai_index, {.title = tr("Krzanowski-Lai index")},
            tr("The Krzanowski-Lai index, which peaks where one more regime no longer reduces the residual much."))};
  }
  section.blocks.emplace_back(make_candidate_table(fit.candidates, uses_heldout_scores));
  return section;
}

}  // namespace indicarta
