#include "plugin/processing/prepared_inputs.h"

#include "core/base/errors.h"
#include "plugin/common/qt_strings.h"
#include "plugin/processing/parameter_definitions.h"
#include "plugin/processing/parameter_reader.h"

namespace indicarta {

PreparedInputs prepare_inputs(const Algorithm& algorithm, const QgsProcessingAlgorithm& processing_algorithm,
                              const QVariantMap& parameters, QgsProcessingContext& context) {
  auto source = std::make_unique<TableSource>(*processing_algorithm.parameterDefinition("INPUT"), parameters, context);
  if (!source->is_valid()) return {};
  const std::vector<Parameter> declarations = list_all_parameters(algorithm);
  source->request_fields(read_field_request(declarations, parameters, context));
  PreparedInputs inputs;
  inputs.layer_name = from_qt(source->get_name());
  inputs.data_sources = source->get_data_sources();
  inputs.feature_source = std::move(source);
  for (const Parameter& parameter : declarations) {
    const auto& definition = *processing_algorithm.parameterDefinition(to_qt(parameter.description.name));
    if (definition.isDestination()) continue;
    inputs.parameter_values[parameter.description.name] = read_parameter_value(
        parameter, definition, parameters.value(definition.name()), &inputs.feature_source->get_source(), context);
    ParameterValue& value = inputs.parameter_values[parameter.description.name];
    if (std::holds_alternative<std::monostate>(value)) continue;
    if (parameter.kind == Parameter::Kind::kTable) {
      auto table = std::make_unique<TableSource>(definition, parameters, context);
      if (!table->is_valid()) {
        throw InputError(tr("%1 cannot be opened as a table. Check that it exists, and that QGIS can load it.",
                            parameter.description.name));
      }
      value = table->get_name().isEmpty() ? tr("a table") : from_qt(table->get_name());
      inputs.data_sources.append_range(table->get_data_sources());
      inputs.tables[parameter.description.name] = std::move(table);
    }
    if (parameter.kind == Parameter::Kind::kFile) {
      inputs.data_sources.push_back(
          {.file = QgsProcessingParameters::parameterAsFile(&definition, parameters, context)});
    }
  }
  return inputs;
}

}  // namespace indicarta
