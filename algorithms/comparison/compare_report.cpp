#include "algorithms/comparison/compare_report.h"

#include "core/base/text.h"

namespace indicarta {
namespace {

std::string get_method_title(ComparedMethod method) {
  switch (method) {
    case ComparedMethod::kPca:
      return tr("Global PCA");
    case ComparedMethod::kKMeansPca:
      return tr("K-means, then PCA");
    case ComparedMethod::kSapca:
      return tr("SA-PCA");
    case ComparedMethod::kGwpca:
      return tr("GWPCA");
  }
  return {};
}

report::Section make_explained_variance_section(const ComparisonResult& comparison) {
  const int component_count = comparison.component_count;
  report::LineChart in_sample_chart{
      .caption = tr("In sample. A more flexible method always scores higher here, even on noise."),
      .x = {.title = tr("Components"), .integer_ticks = true},
      .y = {.title = tr("Variance explained"), .percent = true}};
  report::LineChart heldout_chart = in_sample_chart;
  heldout_chart.caption =
      tr("Held out, with one standard error. A held-out unit's own values affect neither its group nor its window, so "
         "overfitting does not increase these scores.");
  report::Table table{
      .caption = tr("The variance explained by the local means and %1 {1|component|components}.", component_count),
      .header = {tr("Method"), tr("In sample"), tr("Held out"), tr("Standard error")}};
  const Vector component_counts = Vector::LinSpaced(component_count, 1, component_count);
  const int last_index = component_count - 1;
  for (const ComparedMethod method : kComparedMethods) {
    const MethodScores& scores = comparison.scores[method];
    const std::string title = get_method_title(method);
    in_sample_chart.series.push_back({title, component_counts, scores.explained_shares});
    heldout_chart.series.push_back({title, component_counts, scores.heldout_shares, scores.heldout_standard_errors});
    table.rows.push_back({title, format_percent(scores.explained_shares(last_index)),
                          format_percent(scores.heldout_shares(last_index)),
                          format_percent(scores.heldout_standard_errors(last_index))});
  }
  return {.title = tr("Variance explained"), .blocks = {table, heldout_chart, in_sample_chart}};
}

/// Returns one map of MethodScores::index for each method. All maps share one legend.
report::Section make_first_scores_section(const ComparisonResult& comparison, const MapBuilder& map_builder) {
  const Index unit_count = comparison.scores[ComparedMethod::kPca].index.size();
  Vector all_scores(std::ssize(kComparedMethods) * unit_count);
  for (const ComparedMethod method : kComparedMethods) {
    all_scores.segment(std::to_underlying(method) * unit_count, unit_count) = comparison.scores[method].index;
  }
  const Legend legend = make_quantile_legend(all_scores, Ramp::kDiverging);
  std::vector<report::MapPanel> panels;
  panels.reserve(kComparedMethods.size());
  for (const ComparedMethod method : kComparedMethods) {
    panels.push_back({get_method_title(method), comparison.scores[method].index, legend});
  }
  const std::string caption =
      tr("The first global score, the index of the clusters and of the regimes, and the first local score of GWPCA. "
         "The last is relative to the unit's own window; the others are comparable across the whole map.");
  return {.title = tr("Scores"), .blocks = {map_builder.make_map(caption, std::move(panels))}};
}

/// Relates the recommendation to the verdict, which `sapca` reports too.
std::string describe_verdict(const ComparisonResult& comparison) {
  switch (comparison.verdict) {
    case SapcaVerdict::kStationary:
      return tr(
          "The verdict of SA-PCA is stationary: its test finds no evidence that the weights vary over space. A higher "
          "score of a local method may then come from local means alone, and is no reason to use local weights.");
    case SapcaVerdict::kRegimes:
      return comparison.best_method == ComparedMethod::kSapca
                 ? tr("The verdict of SA-PCA is regimes: the weights vary over space, and its map is stable.")
                 : tr("The verdict of SA-PCA is regimes: the weights vary over space, and its map is stable. It "
                      "remains "
                      "the method for a map of regimes and one index; a higher score may come from following the local "
                      "means more closely.");
    case SapcaVerdict::kGradual:
      return tr(
          "The verdict of SA-PCA is gradual: the weights vary over space, but its regimes do not pass validation, so "
          "it "
          "is not recommended. GWPCA maps that variation.");
    case SapcaVerdict::kUntestable:
      return tr(
          "The verdict of SA-PCA is untestable. A gain of a local method may come from local means as well as from "
          "local loadings.");
  }
  return {};
}

}  // namespace

std::vector<std::string> summarize_comparison(const ComparisonResult& comparison) {
  const auto format_heldout_share = [&](ComparedMethod method) {
    return format_percent(comparison.scores[method].heldout_shares(comparison.component_count - 1));
  };
  const ComparedMethod best = comparison.best_method;
  const ComparedMethod highest = comparison.highest_scoring_method;
  std::vector<std::string> paragraphs;
  if (comparison.has_replicated_values) {
    paragraphs.push_back(
        tr("This comparison is biased toward the local methods: most units have a neighbor with nearly the same values "
           "in some or all indicators, so held-out values leak into the training data."));
  }
  paragraphs.push_back(tr(
      "%1 suits this layer best. With %2 {2|component|components}, it explains %3 of the variance of held-out units.",
      get_method_title(best), comparison.component_count, format_heldout_share(best)));
  if (best != ComparedMethod::kPca)
    paragraphs.back() += " " + tr("Global PCA explains %1.", format_heldout_share(ComparedMethod::kPca));
  if (best != highest) {
    paragraphs.back() +=
        " " + tr("%1 explains %2, but that difference may be due to chance, or the verdict rules it out.",
                 get_method_title(highest), format_heldout_share(highest));
  }
  paragraphs.push_back(describe_verdict(comparison));
  if (comparison.is_one_regime_selected) {
    paragraphs.push_back(tr(
        "On its own, SA-PCA would select one regime here. It and k-means were given %1 {1|group|groups}, to show the "
        "effect of grouping.",
        comparison.group_count));
  }
  return paragraphs;
}

std::vector<report::Section> make_comparison_sections(const ComparisonResult& comparison,
                                                      const MapBuilder& map_builder) {
  return {make_explained_variance_section(comparison), make_first_scores_section(comparison, map_builder)};
}

}  // namespace indicarta
