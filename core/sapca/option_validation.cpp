#include "core/sapca/option_validation.h"

#include <cmath>

#include "core/base/errors.h"
#include "core/base/text.h"

namespace indicarta {
namespace {

void require(bool condition, SapcaErrorCode code, const std::string& message) {
  if (!condition) throw InputError(code, message);
}

}  // namespace

void validate_sapca_options(const SapcaOptions& options, Index variable_count) {
  using enum SapcaErrorCode;
  constexpr int kGroupCountLimit = SapcaOptions::kGroupCountLimit;
  require(variable_count >= 2, kTooFewVariables, tr("SA-PCA needs at least 2 variables; got %1.", variable_count));

  const int group_count = options.group_count.value_or(1);
  require(group_count >= 1 && group_count <= kGroupCountLimit, kInvalidGroupCount,
          tr("The number of regimes must be in [1, %1]; got %2.", kGroupCountLimit, group_count));
  require(options.max_group_count >= 1 && options.max_group_count <= kGroupCountLimit, kInvalidMaxGroupCount,
          tr("The maximum number of regimes must be in [1, %1]; got %2.", kGroupCountLimit, options.max_group_count));

  const int component_count = options.component_count.value_or(1);
  require(component_count >= 1 && component_count < variable_count, kInvalidComponentCount,
          tr("The number of components must be in [1, %1]; got %2. With %3 variables, %3 components fit any grouping "
             "exactly.",
             variable_count - 1, component_count, variable_count));

  const double spatial_weight = options.spatial_weight.value_or(0);
  require(spatial_weight >= 0 && spatial_weight < 1, kInvalidSpatialWeight,
          tr("The spatial weight must be in [0, 1); got %1.", spatial_weight));

  const int size_limit = get_group_size_limit(component_count);
  const int min_group_size = options.min_group_size.value_or(size_limit);
  require(min_group_size >= size_limit, kInvalidMinGroupSize,
          tr("The minimum regime size must be at least %1, because %2 {2|component fits|components fit} any smaller "
             "regime exactly; got "
             "%3.",
             size_limit, component_count, min_group_size));

  require(options.effort > 0 && options.effort <= SapcaOptions::kEffortLimit, kInvalidEffort,
          tr("The search effort must be in (0, %1]; got %2.", SapcaOptions::kEffortLimit, options.effort));
  require(options.initial_temperature >= 0 && std::isfinite(options.initial_temperature), kInvalidInitialTemperature,
          tr("The initial temperature must be finite and at least 0; got %1.", options.initial_temperature));
  require(options.cooling_factor > 0 && options.cooling_factor < 1, kInvalidCoolingFactor,
          tr("The cooling factor must be in (0, 1); got %1.", options.cooling_factor));
}

}  // namespace indicarta
