#include "algorithms/sapca/sapca_report.h"

#include "algorithms/common/group_report.h"
#include "algorithms/common/loadings.h"
#include "algorithms/pca/pca_report.h"
#include "algorithms/pca/regime_index_report.h"
#include "algorithms/sapca/regime_count_report.h"
#include "algorithms/sapca/regime_description.h"
#include "algorithms/sapca/sapca_outputs.h"
#include "algorithms/sapca/validation_report.h"
#include "algorithms/sapca/verdict_report.h"
#include "core/base/text.h"

namespace indicarta {
namespace {

/// The summary describes the regimes if there are at most this many. Otherwise their section does.
constexpr int kMaxSummarizedRegimeCount = 8;

std::vector<std::string> describe_regimes(const SapcaRun& run) {
  std::vector<std::string> paragraphs;
  for (const int regime : select_displayed_groups(run.fit.partition))
    paragraphs.push_back(describe_regime(run, regime));
  return paragraphs;
}

report::Section make_regime_section(const SapcaRun& run) {
  report::Section section{.title = tr("Regimes")};
  if (run.get_regime_count() > kMaxSummarizedRegimeCount)
    section.blocks.emplace_back(report::List{describe_regimes(run)});
  section.blocks.append_range(make_group_profile(run.dataset, run.fit.partition, run.regime_names));
  return section;
}

/// Returns a table of `estimates` ± `margins`, which have a row for each regime.
report::Table make_interval_table(const SapcaRun& run, const std::string& caption, const RowMatrix& estimates,
                                  const RowMatrix& margins) {
  const std::vector<int> regimes = select_displayed_groups(run.fit.partition);
  const std::vector<std::string> labels = make_variable_labels(run.dataset.labels, run.dataset.scaling);
  report::Table table{.caption = caption + describe_omitted_groups(run.fit.partition), .header = {""}};
  for (const int regime : regimes)
    table.header.push_back(run.get_regime_count() == 1 ? tr("Whole layer") : run.regime_names[regime]);
  for (Index j = 0; j < estimates.cols(); ++j) {
    std::vector<std::string>& row = table.rows.emplace_back(1, labels[j]);
    for (const int regime : regimes) {
      const double estimate = estimates(regime, j);
      row.push_back(std::isnan(estimate) ? ""
                                         : format_fixed(estimate, 2) + " ± " + format_fixed(margins(regime, j), 2));
    }
  }
  return table;
}

/// Returns `section` with the intervals of the first loadings appended, if the run has any.
report::Section add_loading_intervals(report::Section section, const SapcaRun& run) {
  const auto inputs = run.get_interval_inputs();
  if (!inputs) return section;
  RowMatrix loadings(run.get_regime_count(), run.dataset.z.cols());
  for (Index regime = 0; regime < loadings.rows(); ++regime)
    loadings.row(regime) = get_determined_loadings(run.regime_pca.fits[regime], 0);
  section.blocks.emplace_back(make_interval_table(
      run, tr("The loadings of component 1, with 90% intervals. OUTPUT_LOADINGS has those of every component."),
      loadings, compute_loading_margins(*inputs, 0)));
  return section;
}

report::Section make_index_section(const SapcaRun& run, const MapBuilder& map_builder) {
  report::Section section =
      make_regime_index_section(map_builder, run.dataset, run.global_pca, run.regime_pca, run.regime_names);
  if (const auto inputs = run.get_interval_inputs()) {
    section.blocks.emplace_back(make_interval_table(run, tr("The weights in the index, with 90% intervals."),
                                                    run.regime_pca.index.weights, compute_weight_margins(*inputs)));
  }
  return section;
}

/// Returns the section that lists the energy and its terms.
report::Section make_energy_section(const SapcaResult& fit, const Graph& graph) {
  constexpr int kDigitCount = 8;
  const report::Paragraph introduction{
      tr("SA-PCA searches for the regimes with the lowest energy U = (1 − w) I − w V. The search does not guarantee "
         "the global minimum, and another seed may give somewhat different regimes.")};
  const report::Table table{
      .header = {tr("Term"), tr("Value")},
      .rows = {{tr("w: the spatial weight"), format_significant(fit.spatial_weight, kDigitCount)},
               {tr("I: the residual sum of squares"), format_significant(fit.residual_sum, kDigitCount)},
               {tr("V: ordered pairs of neighbors in the same regime, out of %1", graph.get_link_count()),
                std::to_string(fit.agreement_count)},
               {tr("U: the energy"), format_significant(fit.energy, kDigitCount)}}};
  return {.title = tr("Search"), .blocks = {introduction, table}};
}

std::string describe_rank_intervals() {
  return tr(
      "rank_low to rank_high is a 90% interval for idx_rank, from repeating the analysis on subsamples. It covers the "
      "uncertainty of the regimes and the weights, but not errors in a unit's own values.");
}

}  // namespace

std::vector<std::string> make_regime_names(int regime_count) {
  std::vector<std::string> names;
  for (int number = 1; number <= regime_count; ++number) names.push_back(tr("Regime %1", number));
  return names;
}

std::vector<std::string> summarize_sapca(const SapcaRun& run) {
  std::vector<std::string> paragraphs = {describe_verdict(run.fit, run.options)};
  if (run.get_regime_count() == 1) {
    paragraphs.append_range(summarize_global_pca(run.dataset, run.global_pca));
  } else {
    if (run.get_regime_count() <= kMaxSummarizedRegimeCount) paragraphs.append_range(describe_regimes(run));
    const std::string index_note =
        tr("idx ranks all units on one scale, each with its regime's weights; score1 compares units within a regime "
           "only.");
    paragraphs.push_back(run.fit.validation ? index_note + " " + describe_doubtful_units(*run.fit.validation)
                                            : index_note);
    paragraphs.append_range(summarize_low_weights(run.regime_pca.index, run.regime_names));
  }
  paragraphs.append_range(describe_possible_artifacts(run));
  return paragraphs;
}

std::vector<report::Section> make_sapca_sections(const SapcaRun& run, const MapBuilder& map_builder) {
  const GlobalPca& global_pca = run.global_pca;
  if (run.get_regime_count() == 1) {
    return {make_score_map_section(map_builder, global_pca),
            add_loading_intervals(make_global_loadings_section(run.dataset, global_pca), run),
            make_evidence_section(run, map_builder),
            make_regime_count_section(run.fit, run.options),
            make_variance_section(global_pca),
            make_interpretation_section(false, {describe_rank_intervals()})};
  }
  const std::string regime_definition =
      tr("A regime is a group of units in which the indicators vary together in the same way. It need not be "
         "connected, and its number only gives its rank by size.");
  return {{.title = tr("Map"),
           .blocks = {map_builder.make_map(tr("The regimes, with their numbers of units."), {make_regime_panel(run)})}},
          make_regime_section(run),
          make_index_section(run, map_builder),
          add_loading_intervals(make_group_loadings_section(run.dataset, global_pca, run.regime_pca, run.regime_names),
                                run),
          make_evidence_section(run, map_builder),
          make_regime_count_section(run.fit, run.options),
          make_variance_section(global_pca),
          make_energy_section(run.fit, run.graph),
          make_interpretation_section(true, {regime_definition, describe_rank_intervals()})};
}

std::vector<std::string> list_sapca_citations(const SapcaResult& fit) {
  std::vector<std::string> citations = {get_sapca_citation(), get_pca_citation()};
  if (!fit.candidates.empty()) citations.push_back(tr("The Krzanowski-Lai index: Krzanowski and Lai (1988)."));
  if (fit.validation && fit.partition.group_count > 1)
    citations.push_back(tr("The adjusted Rand index: Hubert and Arabie (1985)."));
  return citations;
}

}  // namespace indicarta
