#include "algorithms/common/population_field.h"

#include "core/base/errors.h"
#include "core/base/text.h"

namespace indicarta {

Vector read_populations(RunContext& context, const Dataset& dataset, const std::string& parameter_name,
                        const std::string& field) {
  const auto values = dataset.auxiliary_values.col(0).array();
  Vector populations = values.isNaN().select(0, values);
  Index min_unit = 0;
  const double min_population = populations.minCoeff(&min_unit);
  if (min_population < 0) {
    throw InputError(tr("%1 cannot be negative, but \"%2\" is %3 for %4. Correct it, or list it in NODATA.",
                        parameter_name, field, min_population, context.get_unit_name(min_unit)));
  }
  if (populations.sum() == 0) {
    throw InputError(
        tr("\"%1\" is 0 or missing in every usable row. Choose another field as %2.", field, parameter_name));
  }
  if (const Index missing_count = values.isNaN().count(); missing_count > 0) {
    context.log_warning(
        tr("%1 {1|row has|rows have} no \"%2\". {1|It gets|They get} a result, but {1|counts|count} as 0 for %3.",
           missing_count, field, parameter_name));
  }
  return populations;
}

}  // namespace indicarta
