#include "algorithms/composite_index/method_report.h"

#include <cmath>
#include <map>
#include <span>

#include "algorithms/composite_index/method_wording.h"
#include "core/base/text.h"

namespace indicarta {
namespace {

constexpr std::size_t kMaxListedItems = 40;

std::string describe_imputation_step(const CompositeIndexModel& model, const SavedIndexModel& settings) {
  if (model.imputation == IndexImputation::kSkip) return tr("A row with a missing value gets no index.");
  std::string text = tr("A missing value is replaced by the indicator's median.");
  if (model.imputation == IndexImputation::kNeighbors) {
    text = tr(
        "A missing value is replaced by the mean of the neighbors that have one, or else by the indicator's median.");
  } else if (model.imputation == IndexImputation::kGroupMean) {
    text =
        tr("A missing value is replaced by the mean of the units with the same %1, or else by the indicator's median.",
           settings.group_field);
  }
  return settings.time_field.empty() ? text : text + " " + tr("Each period is imputed from its own values.");
}

/// Lists the result of `describe_node` for each node and its label, unless that is empty.
template <typename Describe>
std::string list_nodes(const ScoredIndex& index, const Describe& describe_node) {
  std::vector<std::string> items;
  for (int node = 0; node < index.model.get_node_count(); ++node) {
    std::string item = describe_node(index.model.nodes[node], index.get_label(node));
    if (!item.empty()) items.push_back(std::move(item));
  }
  return join_truncated(items, kMaxListedItems);
}

/// Returns a phrase such as "income above 900", or an empty string if neither limit is finite.
std::string describe_limits(const std::string& label, double lower, double upper) {
  if (std::isfinite(lower) && std::isfinite(upper)) return tr("%1 below %2 and above %3", label, lower, upper);
  if (std::isfinite(lower)) return tr("%1 below %2", label, lower);
  return std::isfinite(upper) ? tr("%1 above %2", label, upper) : "";
}

/// Appends the steps between the imputation and the scaling that affect any node.
void append_preparation_steps(const ScoredIndex& index, std::vector<std::string>& steps) {
  const std::string winsorized = list_nodes(index, [](const IndexNode& node, const std::string& label) {
    return describe_limits(label, node.lower_winsor_limit, node.upper_winsor_limit);
  });
  if (!winsorized.empty()) steps.push_back(tr("Extreme values are winsorized: %1.", winsorized));
  const std::string clamped = list_nodes(index, [](const IndexNode& node, const std::string& label) {
    return describe_limits(label, node.min_goalpost, node.max_goalpost);
  });
  if (!clamped.empty()) steps.push_back(tr("Values beyond a goalpost count as that goalpost: %1.", clamped));
  const std::string transformed = list_nodes(index, [](const IndexNode& node, const std::string& label) {
    if (node.transform == IndexTransform::kNone) return std::string();
    return node.transform == IndexTransform::kLog ? label : tr("1 + %1", label);
  });
  if (!transformed.empty()) steps.push_back(tr("The natural logarithm is taken of: %1.", transformed));
  const std::string inverted =
      list_nodes(index, [](const IndexNode& node, const std::string& label) { return node.inverted ? label : ""; });
  steps.push_back(inverted.empty() ? tr("A high value of any indicator raises the index.")
                                   : tr("These are inverted, so that a high value lowers the index: %1.", inverted));
}

/// Appends one step for each distinct definition of a scaling, and for each aggregation.
void append_scaling_steps(const ScoredIndex& index, std::vector<std::string>& steps) {
  const CompositeIndexModel& model = index.model;
  std::map<std::pair<IndexScaling, std::string>, std::vector<int>> nodes_by_scaling;
  std::map<IndexAggregation, std::vector<std::string>> labels_by_aggregation;
  for (int node = 0; node < model.get_node_count(); ++node) {
    const IndexScaling scaling = model.nodes[node].scaling;
    if (!model.is_indicator(node))
      labels_by_aggregation[model.nodes[node].aggregation].push_back(index.get_label(node));
    if (!model.is_indicator(node) && scaling == IndexScaling::kNone) continue;
    nodes_by_scaling[{scaling, define_scaling(scaling, model.has_geometric_parent(node))}].push_back(node);
  }
  for (const auto& [scaling, nodes] : nodes_by_scaling) {
    const bool has_all_indicators =
        std::ssize(nodes) >= model.indicator_count && model.is_indicator(nodes[model.indicator_count - 1]);
    std::vector<std::string> labels;
    if (has_all_indicators) labels.push_back(tr("all indicators"));
    for (const int node : std::span(nodes).subspan(has_all_indicators ? model.indicator_count : 0))
      labels.push_back(index.get_label(node));
    const std::string phrase = get_scaling_phrase(scaling.first);
    const std::string sentence = has_all_indicators && labels.size() == 1
                                     ? tr("All indicators enter as %1.", phrase)
                                     : tr("These enter as %1: %2.", phrase, join_truncated(labels, kMaxListedItems));
    steps.push_back(sentence + " " + scaling.second);
  }
  steps.push_back(define_weighting(model.weighting));
  for (const auto& [aggregation, labels] : labels_by_aggregation) {
    const std::string phrase = get_aggregation_phrase(aggregation);
    const std::string sentence = model.has_domains() ? tr("Each of these is the %1 of its parts: %2.", phrase,
                                                          join_truncated(labels, kMaxListedItems))
                                                     : tr("The index is the %1 of the scores.", phrase);
    steps.push_back(sentence + " " + define_aggregation(aggregation, model.high_is_bad));
  }
}

report::List make_step_list(const ScoredIndex& index, const SavedIndexModel& settings) {
  std::vector<std::string> steps;
  const std::string ratios = list_nodes(index, [&](const IndexNode& node, const std::string& label) {
    return node.denominator_column == IndexNode::kNone
               ? ""
               : tr("%1 by %2", label, index.dataset.labels[node.denominator_column]);
  });
  if (!ratios.empty()) steps.push_back(tr("These indicators are divided: %1.", ratios));
  steps.push_back(describe_imputation_step(index.model, settings));
  append_preparation_steps(index, steps);
  append_scaling_steps(index, steps);
  const int class_count = index.model.get_class_count();
  steps.push_back(settings.population_field.empty()
                      ? tr("The breaks between the %1 classes divide the units equally.", class_count)
                      : tr("The breaks between the %1 classes divide the total of %2 equally.", class_count,
                           settings.population_field));
  if (!settings.time_field.empty()) {
    steps.push_back(
        tr("The scaling, the weights and the class breaks come from %1, so the index and its classes compare "
           "over time. Ranks compare the units of one period.",
           settings.base_period.empty() ? tr("all periods together") : tr("the period %1", settings.base_period)));
  }
  return {.items = steps};
}

report::BarChart make_weight_chart(const ScoredIndex& index) {
  const CompositeIndexModel& model = index.model;
  report::BarChart chart{.caption = tr("Each indicator's share of the whole index."),
                         .axis = {.title = tr("Weight"), .percent = true},
                         .labels = index.list_indicator_labels(),
                         .values = model.compute_overall_weights().head(model.indicator_count)};
  if (!model.has_domains()) return chart;
  for (int j = 0; j < model.indicator_count; ++j)
    chart.colors.push_back(get_category_color(model.nodes[j].parent - model.indicator_count));
  chart.caption += " " + tr("The indicators of a domain share a color.");
  return chart;
}

report::Table make_aggregate_table(const ScoredIndex& index) {
  const CompositeIndexModel& model = index.model;
  const Vector weights = model.compute_overall_weights();
  report::Table table{.caption = tr("The aggregates, and their shares of the whole index."),
                      .header = {tr("Aggregate"), tr("Part of"), tr("Weight"), tr("Parts"), tr("Aggregation")}};
  for (int aggregate = model.indicator_count; aggregate < model.get_node_count(); ++aggregate) {
    const IndexNode& node = model.nodes[aggregate];
    table.rows.push_back({index.get_label(aggregate), aggregate == model.get_root() ? "" : index.get_label(node.parent),
                          format_percent(weights(aggregate)), std::to_string(model.list_children(aggregate).size()),
                          get_aggregation_phrase(node.aggregation)});
  }
  return table;
}

report::Table make_statistics_table(const ScoredIndex& index) {
  const CompositeIndexModel& model = index.model;
  const Vector weights = model.compute_overall_weights();
  report::Table table{
      .caption =
          tr("The statistics that define the scaling. They describe the indicators after all the steps before it."),
      .header = {tr("Indicator"), tr("High means"), tr("Weight"), tr("Mean"), tr("SD"), tr("Minimum"), tr("Maximum")}};
  if (model.has_domains()) table.header.insert(table.header.begin() + 1, tr("Domain"));
  for (int j = 0; j < model.indicator_count; ++j) {
    bool is_inverted = false;
    for (int node = j; node != IndexNode::kNone; node = model.nodes[node].parent)
      is_inverted ^= model.nodes[node].inverted;
    const NodeStatistics& statistics = model.nodes[j].statistics;
    std::vector<std::string> row = {index.get_label(j), is_inverted ? tr("lower index") : tr("higher index"),
                                    format_percent(weights(j))};
    for (const double value : {statistics.mean, statistics.sd, statistics.min, statistics.max})
      row.push_back(format_significant(value));
    if (model.has_domains()) row.insert(row.begin() + 1, index.get_label(model.nodes[j].parent));
    table.rows.push_back(std::move(row));
  }
  return table;
}

}  // namespace

std::string describe_index_method(const CompositeIndexModel& model) {
  const IndexNode& root = model.nodes.back();
  const Index domain_count = model.get_root() - model.indicator_count;
  const std::string indicators = model.has_domains() ? tr("%1 {1|indicator|indicators} in %2 {2|domain|domains}",
                                                          model.indicator_count, domain_count)
                                                     : tr("%1 {1|indicator|indicators}", model.indicator_count);
  const IndexScaling scaling = model.nodes.front().scaling;
  const bool has_one_scaling = std::ranges::all_of(std::span(model.nodes).first(model.indicator_count),
                                                   [&](const IndexNode& node) { return node.scaling == scaling; });
  std::string text = tr("the %1 of %2", get_aggregation_phrase(root.aggregation), indicators);
  if (has_one_scaling && scaling != IndexScaling::kAmpi) text = tr("%1, as %2", text, get_scaling_phrase(scaling));
  text = tr("%1, with %2", text, get_weighting_phrase(model.weighting));
  return root.scaling == IndexScaling::kNone ? text : tr("%1, converted to %2", text, get_scaling_phrase(root.scaling));
}

report::Section make_index_method_section(const ScoredIndex& index, const SavedIndexModel& settings) {
  report::Section section{.title = tr("Method"), .blocks = {make_step_list(index, settings), make_weight_chart(index)}};
  if (index.model.has_domains()) section.blocks.emplace_back(make_aggregate_table(index));
  section.blocks.emplace_back(make_statistics_table(index));
  return section;
}

std::vector<std::string> get_index_citations(const CompositeIndexModel& model) {
  std::vector<std::string> citations = {"OECD and JRC, Handbook on Constructing Composite Indicators."};
  if (model.has_aggregation(IndexAggregation::kAmpi)) {
    citations.emplace_back("Mazziotta and Pareto, the adjusted Mazziotta-Pareto index (AMPI).");
  }
  return citations;
}

}  // namespace indicarta
