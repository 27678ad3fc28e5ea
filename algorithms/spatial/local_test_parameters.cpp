#include "algorithms/spatial/local_test_parameters.h"

#include <cmath>

#include "core/base/text.h"

namespace indicarta {
namespace {

std::string get_local_test_advice(LocalTestErrorCode code) {
  switch (code) {
    case LocalTestErrorCode::kTooFewUnits:
      return tr("Use an INPUT with more features that have a value in FIELD.");
    case LocalTestErrorCode::kConstantValues:
      return tr("Choose another FIELD.");
    case LocalTestErrorCode::kVarianceOutOfRange:
      return tr("Rescale the values of FIELD.");
  }
  return {};
}

void warn_of_few_permutations(RunContext& context, int permutation_count, double level) {
  // With N permutations, the minimum two-sided p-value is 2 / (N + 1).
  const auto min_permutation_count = std::lround(2 / level) - 1;
  if (permutation_count == 0 || permutation_count >= min_permutation_count) return;
  context.log_warning(
      tr("PERMUTATIONS is %1, which may be too few for any feature to reach %2 confidence. Use at least %3.",
         permutation_count, format_percent(1 - level, 0), min_permutation_count));
}

}  // namespace

TestedFieldParameter::TestedFieldParameter(Algorithm& owner)
    : FieldParameter(owner,
                     {.name = "FIELD",
                      .title = tr("Variable"),
                      .help = tr("The field to test, such as a rate, an index or a component score.")},
                     Requirement::kRequired) {}

LocalTestParameters::LocalTestParameters(Algorithm& owner)
    : neighbors_(owner, /*advanced=*/false),
      permutation_count_(
          owner,
          {.name = "PERMUTATIONS",
           .title = tr("Permutations"),
           .help = tr("The number of random permutations of the values for each p-value. On layers of more than 1,000 "
                      "features, the most extreme features are retested with this many for each 1,000 features. 0 uses "
                      "the normal approximation, which finds false clusters in skewed data.")},
          LocalTestOptions().permutation_count, {.min = 0, .max = 1'000'000}),
      control_fdr_(owner,
                   {.name = "FDR",
                    .title = tr("Correct for multiple testing (FDR)"),
                    .help = tr("Controls the false discovery rate of the classes. Without it, one feature in twenty is "
                               "significant at 95% even in random noise. It changes no statistic and no p-value.")},
                   LocalTestOptions().control_fdr),
      number_parsing_(owner),
      outputs_(owner, {{.name = "MORAN_I", .title = tr("Moran's I")},
                       {.name = "MORAN_Z", .title = tr("z-score of Moran's I")}}),
      advice_(owner, get_local_test_advice) {}

LocalTestInput LocalTestParameters::read_input(RunContext& context, const TestedFieldParameter& field,
                                               double min_level) const {
  LocalTestInput input;
  input.options = {.permutation_count = permutation_count_.get_value(context),
                   .control_fdr = control_fdr_.get_value(context),
                   .seed = context.get_seed()};
  warn_of_few_permutations(context, input.options.permutation_count, min_level);
  const ReadOptions read_options =
      number_parsing_.add_parsing_options(context, {.variables = {field.get_value(context)}, .spatial = true});
  input.dataset = context.read_dataset(read_options);
  input.values = input.dataset.values.col(0);
  input.graph = neighbors_.build_graph(context, input.dataset);

  context.start_phase(tr("Testing"));
  input.moran = compute_morans_i(input.values, input.graph);
  context.set_output_value("MORAN_I", input.moran.i);
  context.set_output_value("MORAN_Z", input.moran.z);
  return input;
}

}  // namespace indicarta
