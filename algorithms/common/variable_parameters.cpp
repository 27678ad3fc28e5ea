#include "algorithms/common/variable_parameters.h"

#include <tuple>

#include "algorithms/common/transform_summary.h"
#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/stats/correlation.h"

namespace indicarta {
namespace {

void warn_collinear_fields(RunContext& context, const ScaledDataset& dataset) {
  if (dataset.get_unit_count() <= dataset.z.cols()) {
    context.log_warning(
        tr("With %1 usable rows for %2 fields, some fields are necessarily linear combinations of the others.",
           dataset.get_unit_count(), dataset.z.cols()));
    return;
  }
  const auto names = dataset.select_names(find_collinear_variables(dataset.z));
  if (names.empty()) return;
  context.log_warning(
      tr("These fields are collinear: %1. One is an exact linear combination of the others, as with percentages that "
         "sum to 100, so it adds weight but no information.",
         join_truncated(names, kMaxVariables)));
}

std::optional<BooleanParameter> declare_standardize_parameter(Algorithm& owner,
                                                              const VariableParameters::Options& options) {
  if (!options.has_standardize_parameter) return std::nullopt;
  return BooleanParameter(
      owner,
      {.name = "STANDARDIZE",
       .title = tr("Standardize the indicators"),
       .help = tr("Converts each indicator to z-scores, so that its unit of measurement does not matter. Disable it "
                  "only if all indicators have the same unit; they are then only centered."),
       .advanced = true},
      /*default_value=*/true);
}

std::optional<EnumParameter<Transform>> declare_transform_parameter(Algorithm& owner,
                                                                    const VariableParameters::Options& options) {
  if (!options.has_transform_parameter) return std::nullopt;
  return EnumParameter<Transform>(
      owner,
      {.name = "TRANSFORM",
       .title = tr("Transform of the indicators"),
       .help = tr("none: the values are used as they are. normal_scores: before standardizing, each value is replaced "
                  "by the normal quantile of its rank, so that skewed indicators and extreme values do not dominate "
                  "the result."),
       .advanced = true},
      get_transform_names(), {{"none", tr("None")}, {"normal_scores", tr("Normal scores")}});
}

/// Fits a table to the observed values of each variable. Imputed values are excluded, since many equal ones would push
/// the scores of the others apart.
std::vector<NormalScoreTable> fit_normal_score_tables(const Dataset& dataset, const Execution& execution) {
  std::vector<NormalScoreTable> tables(dataset.values.cols());
  execution.parallel_for(dataset.values.cols(), [&](Index j, int) {
    Vector values = dataset.values.col(j);
    if (dataset.is_imputed.size() > 0) values = dataset.is_imputed.col(j).select(kMissing, values);
    tables[j] = fit_normal_scores(values);
  });
  return tables;
}

/// Returns whether each of `fields` is in `inverted_fields`. Throws InputError if one of those is not in `fields`.
std::vector<bool> make_inversion_mask(const std::vector<std::string>& fields,
                                      const std::vector<std::string>& inverted_fields) {
  std::vector<bool> is_inverted(fields.size());
  for (const std::string& name : inverted_fields) {
    const auto match = std::ranges::find(fields, name);
    if (match == fields.end()) {
      throw InputError(
          tr("INVERT contains \"%1\", which is not among FIELDS. Add it to FIELDS, or remove it from INVERT.", name));
    }
    is_inverted[match - fields.begin()] = true;
  }
  return is_inverted;
}

}  // namespace

NumberParsingParameters::NumberParsingParameters(Algorithm& owner)
    : nodata_(owner, {.name = "NODATA",
                      .title = tr("Missing-value codes"),
                      .help = tr("Codes such as -9999 or n.d., separated by semicolons. NULL and empty text always "
                                 "count as missing. A value that looks like such a code and is not listed here causes "
                                 "an error; the word none disables that check."),
                      .advanced = true}),
      zero_values_(owner, {.name = "ZERO_VALUES",
                           .title = tr("Codes for zero"),
                           .help = tr("Texts that mean 0, separated by semicolons. Many statistical offices write a "
                                      "dash for zero."),
                           .advanced = true}),
      decimal_mark_(owner,
                    {.name = "DECIMAL",
                     .title = tr("Decimal separator of numbers stored as text"),
                     .help = tr("auto infers the separator of each text field from its values, or else from the other "
                                "fields, and reports an error if it remains ambiguous, as in 1,234. point and comma "
                                "set the separator explicitly."),
                     .advanced = true},
                    {{"auto", DecimalMark::kAuto}, {"point", DecimalMark::kPoint}, {"comma", DecimalMark::kComma}},
                    {{"auto", tr("Automatic")}, {"point", tr("Point (1,234.5)")}, {"comma", tr("Comma (1.234,5)")}}) {}

ReadOptions NumberParsingParameters::add_parsing_options(const RunContext& context, ReadOptions read_options) const {
  read_options.nodata.push_back(nodata_.get_value(context));
  read_options.zero_values.push_back(zero_values_.get_value(context));
  read_options.decimal_mark = decimal_mark_.get_value(context);
  return read_options;
}

VariableParameters::VariableParameters(Algorithm& owner, Options options)
    : min_field_count_(options.min_field_count),
      fields_(owner,
              {.name = "FIELDS",
               .title = tr("Indicators"),
               .help = tr("The fields to analyze. Numbers stored as text are parsed. On the command line, separate the "
                          "names with semicolons.")},
              options.fields_requirement),
      invert_(owner,
              {.name = "INVERT",
               .title = tr("Indicators where high means less"),
               .help = tr("The indicators with negative polarity: a high value means less of what is measured, such as "
                          "unemployment in an index of prosperity. They are negated.")},
              Requirement::kOptional),
      standardize_(declare_standardize_parameter(owner, options)),
      transform_(declare_transform_parameter(owner, options)),
      number_parsing_(owner) {}

Dataset VariableParameters::read_unscaled_dataset(RunContext& context, ReadOptions read_options) const {
  read_options.variables = fields_.get_value(context);
  if (std::ssize(read_options.variables) < min_field_count_) {
    const std::string names = read_options.variables.empty() ? tr("none") : join_truncated(read_options.variables);
    throw InputError(
        tr("FIELDS must contain at least %1 fields; got %2. Add indicators to it.", min_field_count_, names));
  }
  // An invalid INVERT is rejected before the layer is read.
  std::ignore = make_inversion_mask(read_options.variables, invert_.get_value(context));
  return read_given_variables(context, std::move(read_options));
}

ScaledDataset VariableParameters::scale_dataset(RunContext& context, Dataset unscaled, bool always_standardize) const {
  const Execution execution = context.get_execution().without_progress();
  ScaledDataset dataset{std::move(unscaled)};
  dataset.inverted = make_inversion_mask(fields_.get_value(context), invert_.get_value(context));
  RowMatrix scores;
  if (transform_ && transform_->get_value(context) == Transform::kNormalScores) {
    dataset.normal_scores = fit_normal_score_tables(dataset, execution);
    scores = apply_normal_scores(dataset.values, dataset.normal_scores, execution);
  }
  const RowMatrix& values = dataset.normal_scores.empty() ? dataset.values : scores;
  if (always_standardize && standardize_)
    standardize_->warn_if_set(context, tr("correlations do not depend on the scale"));
  const bool standardize = always_standardize || is_standardized(context);
  dataset.scaling = fit_scaling(values, standardize, dataset.inverted);
  dataset.z = dataset.scaling.scale_values(values);
  if (!dataset.z.hasNaN()) warn_collinear_fields(context, dataset);
  if (transform_) dataset.transform_summary = summarize_transform(context, dataset, standardize);
  return dataset;
}

ScaledDataset VariableParameters::read_dataset(RunContext& context, ReadOptions read_options,
                                               bool always_standardize) const {
  return scale_dataset(context, read_unscaled_dataset(context, std::move(read_options)), always_standardize);
}

}  // namespace indicarta
