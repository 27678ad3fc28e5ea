#include "algorithms/composite_index/index_parameters.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "algorithms/common/field_table.h"
#include "algorithms/composite_index/indicator_list.h"
#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/composite_index/error_code.h"

namespace indicarta {
namespace {

std::string get_index_advice(CompositeIndexErrorCode code) {
  switch (code) {
    case CompositeIndexErrorCode::kGeometricMeanOfZScores:
      return tr(
          "Choose SCALING=minmax or SCALING=percentile, or else AGGREGATION=mean. The columns of SPEC override both.");
    case CompositeIndexErrorCode::kAmpiWithPercentiles:
      return tr("Choose SCALING=minmax, or else AGGREGATION=mean or geometric.");
    case CompositeIndexErrorCode::kMissingGoalposts:
      return tr("Give both in SPEC, or choose another scaling.");
    case CompositeIndexErrorCode::kNegativeWeight:
      return tr("Make it positive, and list the field in INVERT or give it the direction -1 in SPEC.");
    case CompositeIndexErrorCode::kInvalidWeightSum:
      return tr("In INDICATORS or SPEC, give weights such as 1, 2 and 0.5.");
    case CompositeIndexErrorCode::kUninformativeIndicator:
      return tr("Leave it out of FIELDS or SPEC.");
    case CompositeIndexErrorCode::kSimulationTooLarge:
      return tr("Set SIMULATIONS to 0.");
  }
  return {};
}

/// AMPI's scaling follows from the aggregation, so it is no choice of SCALING.
EnumNames<IndexScaling> get_selectable_scaling_names() {
  EnumNames<IndexScaling> names = get_scaling_names();
  std::erase_if(names, [](const auto& entry) { return entry.second == IndexScaling::kAmpi; });
  return names;
}

bool has_children(const IndexSpecification& specification, Index row) {
  return std::ranges::any_of(specification.rows, [&](const IndexRow& other) { return other.node.parent == row; });
}

/// Returns the indicators and then the other denominators, and sets each indicator's column among them.
std::vector<std::string> assign_columns(IndexSpecification& specification) {
  std::vector<std::string> fields;
  for (Index row = 0; row < std::ssize(specification.rows); ++row) {
    if (!has_children(specification, row)) fields.push_back(specification.rows[row].node.name);
  }
  for (const auto& [row, denominator] : std::views::zip(specification.rows, specification.denominators)) {
    if (denominator.empty()) continue;
    const auto field =
        std::ranges::find_if(fields, [&](const std::string& name) { return is_same_field_name(name, denominator); });
    row.node.denominator_column = static_cast<int>(field - fields.begin());
    if (field == fields.end()) fields.push_back(denominator);
  }
  return fields;
}

void validate_fields_exist(RunContext& context, const IndexTree& tree, const std::vector<std::string>& fields) {
  const std::vector<std::string> missing_fields = context.find_missing_fields(fields);
  std::vector<std::string> items;
  for (const IndexNode& node : std::span(tree.nodes).first(tree.indicator_count)) {
    if (std::ranges::contains(missing_fields, node.name)) items.push_back(node.description);
    if (node.denominator_column != IndexNode::kNone &&
        std::ranges::contains(missing_fields, fields[node.denominator_column])) {
      items.push_back(tr("the denominator \"%1\" of %2", fields[node.denominator_column], node.description));
    }
  }
  if (items.empty()) return;
  throw InputError(
      tr("INPUT has no field for %1. Correct {2|that name|those names}. A row that is no parent of another "
         "must name a field.",
         join_truncated(items), items.size()));
}

/// Returns whether each child of `aggregate` satisfies `predicate`.
bool have_all_children(const IndexTree& tree, int aggregate, const auto& predicate) {
  return std::ranges::all_of(tree.list_children(aggregate), [&](int child) { return predicate(tree.nodes[child]); });
}

/// Returns what gives the weights of `tree`, which comes from SPEC. PCA applies to siblings that have no weights.
IndexWeighting find_effective_weighting(const IndexTree& tree, IndexWeighting requested) {
  IndexWeighting weighting = IndexWeighting::kEqual;
  const auto get_weight = [](const IndexNode& node) { return std::isnan(node.weight) ? 1 : node.weight; };
  for (int aggregate = tree.indicator_count; aggregate < tree.get_node_count(); ++aggregate) {
    const bool has_no_weights =
        have_all_children(tree, aggregate, [](const IndexNode& node) { return std::isnan(node.weight); });
    if (has_no_weights && requested == IndexWeighting::kPca) return requested;
    const double first_weight = get_weight(tree.nodes[tree.list_children(aggregate).front()]);
    if (!have_all_children(tree, aggregate, [&](const IndexNode& node) { return get_weight(node) == first_weight; })) {
      weighting = IndexWeighting::kCustom;
    }
  }
  return weighting;
}

}  // namespace

IndexParameters::IndexParameters(Algorithm& owner)
    : specification_(owner,
                     {.name = "SPEC",
                      .title = tr("Specification table"),
                      .help = tr("A table with a row for each indicator and each aggregate, instead of a list of "
                                 "indicators. Its columns are name and, optionally, label, parent, weight, direction, "
                                 "denominator, min, max, reference, transform, scaling and aggregation. To start one, "
                                 "save the specification of a run.")}),
      imputation_(owner, /*has_group_mean=*/true),
      scaling_(
          owner,
          {.name = "SCALING",
           .title = tr("Scaling"),
           .help = tr("How the indicators are made comparable. zscore: standard deviations from the mean. minmax: "
                      "0 for the worst value and 100 for the best. percentile: the percentage of units with a "
                      "worse value, which is robust to outliers. none: the value itself. goalposts: 0 to 1 between "
                      "the min and max of the specification. percent_rank and exponential_rank: as in the US Social "
                      "Vulnerability Index and the English Indices of Deprivation.")},
          get_selectable_scaling_names(),
          {{"zscore", tr("Z-scores")},
           {"minmax", tr("Min-max (0 to 100)")},
           {"percentile", tr("Percentiles")},
           {"none", tr("None")},
           {"goalposts", tr("Goalposts (0 to 1)")},
           {"percent_rank", tr("Percent rank (0 to 1)")},
           {"exponential_rank", tr("Exponential rank (0 to 100)")}}),
      weighting_(
          owner,
          {.name = "WEIGHTING",
           .title = tr("Weights"),
           .help = tr("equal: the same weight for all. pca: the squared loadings of the first principal component, "
                      "which can leave an important indicator almost no weight. custom: the weights in the table of "
                      "domains, among the advanced parameters. Weights in the specification table always apply.")},
          get_weighting_names(),
          {{"equal", tr("Equal")}, {"pca", tr("From the first principal component (PCA)")}, {"custom", tr("Custom")}}),
      aggregation_(
          owner,
          {.name = "AGGREGATION",
           .title = tr("Aggregation"),
           .help = tr("mean: a good value fully compensates for a bad one. geometric: it compensates only in "
                      "part; this needs a scaling without negative values. ampi: the adjusted Mazziotta-Pareto "
                      "index, a mean around 100 with a penalty for unbalanced values; it has its own scaling. sum: "
                      "like the mean, but the weights are not normalized.")},
          get_aggregation_names(),
          {{"mean", tr("Arithmetic mean")},
           {"geometric", tr("Geometric mean")},
           {"ampi", tr("Adjusted Mazziotta-Pareto index (AMPI)")},
           {"sum", tr("Sum")}}),
      indicators_(
          owner,
          {.name = "INDICATORS",
           .title = tr("Domains and custom weights"),
           .help = tr("A row for each indicator. With domains, the indicators are aggregated within each domain, "
                      "and then across the domains. A custom weight is the indicator's share of the whole "
                      "index, on any scale. Either column may be empty. On the command line: "
                      "income,wealth,2,jobs,work,1"),
           .advanced = true},
          {tr("Field"), tr("Domain"), tr("Weight")}),
      high_is_bad_(
          owner,
          {.name = "HIGH_MEANS",
           .title = tr("A high index is"),
           .help = tr("good, as for well-being, or bad, as for deprivation. It determines the wording of the report "
                      "and the legend. With ampi, the penalty lowers a good index and raises a bad one."),
           .advanced = true},
          get_polarity_names(), {{"good", tr("Good (as for well-being)")}, {"bad", tr("Bad (as for deprivation)")}}),
      winsorize_(
          owner,
          {.name = "WINSORIZE",
           .title = tr("Winsorize extreme values"),
           .help = tr("While an indicator's absolute skewness exceeds 2 and its excess kurtosis exceeds 3.5, its "
                      "most extreme value is replaced by the next most extreme. This changes at most five "
                      "values per indicator."),
           .advanced = true},
          false),
      class_count_(owner,
                   {.name = "CLASSES",
                    .title = tr("Number of classes"),
                    .help = tr("10 gives deciles, and 5 quintiles. Class 1 is the lowest."),
                    .advanced = true},
                   kDefaultClassCount, {.min = 2, .max = 100}),
      advice_(owner, get_index_advice) {}

IndexSpecification IndexParameters::read_table_specification(RunContext& context,
                                                             const VariableParameters& variables) const {
  IndexSpecification specification =
      parse_specification(context, specification_.read_table(context, get_specification_key_columns()));
  indicators_.warn_if_set(context, tr("SPEC describes the index"));
  std::vector<std::string> indicators;
  for (Index row = 0; row < std::ssize(specification.rows); ++row) {
    if (!has_children(specification, row)) indicators.push_back(specification.rows[row].node.name);
  }
  const std::vector<std::string> fields = variables.get_names(context);
  if (!fields.empty() && !std::ranges::is_permutation(fields, indicators, is_same_field_name)) {
    context.log_warning(tr("FIELDS has no effect: SPEC lists the indicators."));
  }
  for (const std::string& field : variables.get_inverted_names(context)) {
    const auto is_inverted_field = [&](const IndexRow& row) {
      return row.node.inverted && is_same_field_name(row.node.name, field);
    };
    if (std::ranges::any_of(specification.rows, is_inverted_field)) continue;
    throw InputError(
        tr("INVERT contains \"%1\", but SPEC gives the directions. Give it the direction -1 there, or "
           "remove it from INVERT.",
           field));
  }
  return specification;
}

void IndexParameters::warn_of_overridden_defaults(RunContext& context, const IndexSpecification& specification,
                                                  const IndexTree& tree) const {
  Index scaled_indicator_count = 0;
  for (Index row = 0; row < std::ssize(specification.rows); ++row) {
    if (specification.rows[row].scaling && !has_children(specification, row)) ++scaled_indicator_count;
  }
  if (scaled_indicator_count == tree.indicator_count) scaling_.warn_if_set(context, tr("SPEC gives every scaling"));
  const auto has_aggregation = [](const IndexRow& row) { return row.aggregation.has_value(); };
  if (std::ranges::count_if(specification.rows, has_aggregation) == tree.get_node_count() - tree.indicator_count) {
    aggregation_.warn_if_set(context, tr("SPEC gives every aggregation"));
  }
}

IndexDefinition IndexParameters::read_definition(RunContext& context, const VariableParameters& variables) const {
  const bool has_table = has_specification(context);
  const IndexDefaults defaults{.scaling = scaling_.get_value(context), .aggregation = aggregation_.get_value(context)};
  const IndicatorList list{.fields = variables.get_names(context),
                           .inverted_fields = variables.get_inverted_names(context),
                           .cells = indicators_.get_value(context),
                           .weighting = weighting_.get_value(context),
                           .aggregation = defaults.aggregation};
  if (!has_table && list.fields.empty())
    throw InputError(tr("FIELDS needs a value, unless SPEC lists the indicators."));
  IndexSpecification specification =
      has_table ? read_table_specification(context, variables) : make_list_specification(list);

  IndexDefinition definition;
  definition.fields = assign_columns(specification);
  CompositeIndexOptions& options = definition.options;
  options.tree = build_index_tree(specification.rows, defaults);
  options.imputation = imputation_.get_value(context);
  options.winsorize = winsorize_.get_value(context);
  options.weighting = list.weighting;
  options.high_is_bad = high_is_bad_.get_value(context);
  options.class_count = class_count_.get_value(context);
  if (!has_table) return definition;

  validate_fields_exist(context, options.tree, definition.fields);
  warn_of_overridden_defaults(context, specification, options.tree);
  options.weighting = find_effective_weighting(options.tree, list.weighting);
  if (list.weighting == IndexWeighting::kPca && options.weighting != IndexWeighting::kPca) {
    weighting_.warn_if_set(context, tr("SPEC gives the weights"));
  }
  return definition;
}

}  // namespace indicarta
