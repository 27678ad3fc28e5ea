#include "plugin/processing/parameter_definitions.h"

#include <algorithm>

#include <qgsprocessingparameters.h>

#include "plugin/common/qt_strings.h"
#include "plugin/processing/choice_parameter.h"

namespace indicarta {
namespace {

using DefinitionPtr = std::unique_ptr<QgsProcessingParameterDefinition>;
using SourceType = Qgis::ProcessingSourceType;

/// This limit only guards against a mistyped value, since each thread allocates its own buffers.
constexpr double kMaxThreadCount = 1024;

QVariant get_default_variant(const Parameter& parameter) {
  if (const auto* boolean = std::get_if<bool>(&parameter.default_value)) return *boolean;
  if (const auto* text = std::get_if<std::string>(&parameter.default_value)) return to_qt(*text);
  const auto* number = std::get_if<double>(&parameter.default_value);
  if (number == nullptr) return {};
  return parameter.kind == Parameter::Kind::kInteger ? QVariant(static_cast<int>(*number)) : QVariant(*number);
}

QStringList to_qt_list(const std::vector<std::string>& strings) {
  QStringList list;
  for (const std::string& text : strings) list << to_qt(text);
  return list;
}

DefinitionPtr make_distance_definition(const Parameter& parameter, const QString& title) {
  auto definition = std::make_unique<QgsProcessingParameterDistance>(
      to_qt(parameter.description.name), title, get_default_variant(parameter), QStringLiteral("INPUT"),
      parameter.optional, parameter.limits.min, parameter.limits.max);
  if (parameter.quantity == Quantity::kGroundDistance) {
    // This selects GroundDistanceWrapper.
    definition->setMetadata({{"widget_wrapper", QVariantMap{{"widget_type", "indicarta_ground_distance"}}}});
  }
  return definition;
}

/// The help of a choice ends with the names that scripts may use.
std::string get_help(const Parameter& parameter) {
  if (parameter.choices.empty()) return parameter.description.help;
  return parameter.description.help + " " +
         tr("In a script, give the number of a choice or its name: %1.", format_choices(parameter));
}

DefinitionPtr make_typed_definition(const Parameter& parameter) {
  using enum Parameter::Kind;
  const ParameterDescription& description = parameter.description;
  const QString name = to_qt(description.name);
  const QString title =
      to_qt(parameter.automatic ? tr("%1 (automatic if not set)", description.title) : description.title);
  const QVariant default_value = get_default_variant(parameter);
  const bool is_optional = parameter.optional;
  switch (parameter.kind) {
    case kBoolean:
      return std::make_unique<QgsProcessingParameterBoolean>(name, title, default_value);
    case kInteger:
    case kReal: {
      if (parameter.quantity != Quantity::kNumber) return make_distance_definition(parameter, title);
      using NumberType = Qgis::ProcessingNumberParameterType;
      const NumberType type = parameter.kind == kReal ? NumberType::Double : NumberType::Integer;
      return std::make_unique<QgsProcessingParameterNumber>(name, title, type, default_value, is_optional,
                                                            parameter.limits.min, parameter.limits.max);
    }
    case kText:
      return std::make_unique<QgsProcessingParameterString>(name, title, default_value, /*multiLine=*/false,
                                                            is_optional);
    case kEnum:
      return std::make_unique<ChoiceParameter>(parameter);
    case kField:
    case kFields:
      return std::make_unique<QgsProcessingParameterField>(name, title, QVariant(), QStringLiteral("INPUT"),
                                                           Qgis::ProcessingFieldParameterDataType::Any,
                                                           /*allowMultiple=*/parameter.kind == kFields, is_optional);
    case kMatrix:
      return std::make_unique<QgsProcessingParameterMatrix>(name, title, /*numberRows=*/1, /*hasFixedNumberRows=*/false,
                                                            to_qt_list(parameter.column_headers), QVariant(),
                                                            is_optional);
    case kExtent:
      return std::make_unique<QgsProcessingParameterExtent>(name, title, QVariant(), is_optional);
    case kFile:
      return std::make_unique<QgsProcessingParameterFile>(name, title, Qgis::ProcessingFileParameterBehavior::File,
                                                          /*extension=*/QString(), QVariant(), is_optional,
                                                          to_qt(parameter.file_filter));
    case kTable:
      return std::make_unique<QgsProcessingParameterFeatureSource>(
          name, title, QList{static_cast<int>(SourceType::Vector)}, QVariant(), is_optional);
    case kTableOutput: {
      SourceType type = SourceType::Vector;
      if (parameter.table_geometry == TableGeometry::kLines) type = SourceType::VectorLine;
      if (parameter.table_geometry == TableGeometry::kPolygonsOrPoints) type = SourceType::VectorAnyGeometry;
      return std::make_unique<QgsProcessingParameterFeatureSink>(name, title, type, QVariant(), is_optional,
                                                                 /*createByDefault=*/false);
    }
    case kFileOutput: {
      // The report is the only optional output that the dialog selects by default.
      const bool create_by_default = description.name == "OUTPUT_HTML_FILE";
      return std::make_unique<QgsProcessingParameterFileDestination>(name, title, to_qt(parameter.file_filter),
                                                                     QVariant(), is_optional, create_by_default);
    }
  }
  return {};
}

DefinitionPtr make_definition(const Parameter& parameter) {
  DefinitionPtr definition = make_typed_definition(parameter);
  definition->setHelp(to_qt(get_help(parameter)));
  if (parameter.description.advanced) {
    definition->setFlags(definition->flags() | Qgis::ProcessingParameterFlag::Advanced);
  }
  return definition;
}

DefinitionPtr make_input_definition(const AlgorithmMetadata& metadata) {
  const QList<int> spatial_types = {static_cast<int>(SourceType::VectorPolygon),
                                    static_cast<int>(SourceType::VectorPoint)};
  const QList<int> any_type = {static_cast<int>(SourceType::Vector)};
  auto input = std::make_unique<QgsProcessingParameterFeatureSource>(
      "INPUT", to_qt(tr("Input layer")), metadata.needs_geometry ? spatial_types : any_type);
  input->setHelp(to_qt(metadata.needs_geometry
                           ? tr("Polygons or points. Selections and filters are respected.")
                           : tr("A vector layer or a table. Selections and filters are respected.")));
  return input;
}

DefinitionPtr make_output_definition(const AlgorithmMetadata& metadata) {
  const QString title = to_qt(metadata.output_title);
  if (metadata.has_raster_output) {
    auto raster = std::make_unique<QgsProcessingParameterRasterDestination>("OUTPUT", title);
    raster->setHelp(to_qt(tr("A raster with one named band for each result, in the CRS of the input.")));
    return raster;
  }
  auto sink = std::make_unique<QgsProcessingParameterFeatureSink>("OUTPUT", title);
  sink->setHelp(to_qt(tr("Every input feature with the new fields, which are NULL in skipped rows.")));
  return sink;
}

}  // namespace

std::string format_choices(const Parameter& parameter) {
  std::vector<std::string> items;
  items.reserve(parameter.choices.size());
  for (const Choice& choice : parameter.choices) items.push_back(tr("%1 (%2)", choice.name, items.size()));
  return join_truncated(items, items.size());
}

std::vector<Parameter> list_all_parameters(const Algorithm& algorithm) {
  using enum Parameter::Kind;
  const ParameterDescription seed{
      .name = "SEED",
      .title = tr("Random seed"),
      .help = tr("The same seed and data give the same result, regardless of the row order and the thread count."),
      .advanced = true};
  const ParameterDescription threads{.name = "THREADS",
                                     .title = tr("Threads"),
                                     .help = tr("The maximum number of threads. If not set, QGIS's setting applies."),
                                     .advanced = true};
  const ParameterDescription prefix{.name = "PREFIX",
                                    .title = tr("Prefix of the new fields"),
                                    .help = tr("Text to put before the name of every new field."),
                                    .advanced = true};
  const ParameterDescription strict{
      .name = "STRICT",
      .title = tr("Stop at suspect data"),
      .help = tr("Stops if the data probably have a fault that would distort the result, such as stacked polygons or a "
                 "row of totals. Turn it off to get a warning instead, once you have checked them."),
      .advanced = true};
  const ParameterDescription label_field{
      .name = "LABEL_FIELD",
      .title = tr("Fields that name each unit"),
      .help = tr("The report and the log name a unit by its values in these fields, such as a county and its state. If "
                 "not set, they use a field that looks like a name, and the feature id."),
      .advanced = true};
  const ParameterDescription title{.name = "TITLE",
                                   .title = tr("Title of the report"),
                                   .help = tr("If not set, the title is the name of the algorithm."),
                                   .advanced = true};
  const ParameterDescription report{
      .name = "OUTPUT_HTML_FILE",
      .title = tr("Report: %1", algorithm.get_metadata().name),
      .help = tr("One self-contained page with the results, charts, parameter values and citations.")};

  std::vector<Parameter> parameters = algorithm.get_parameters();
  parameters.push_back({.description = label_field, .kind = kFields, .optional = true});
  parameters.push_back({.description = title, .kind = kText, .optional = true});
  parameters.push_back({.description = strict, .kind = kBoolean, .default_value = true});
  parameters.push_back({.description = seed, .kind = kInteger, .default_value = kDefaultSeed});
  parameters.push_back(
      {.description = threads, .kind = kInteger, .optional = true, .limits = {.min = 1, .max = kMaxThreadCount}});
  parameters.push_back({.description = prefix, .kind = kText, .optional = true});
  parameters.push_back(
      {.description = report, .kind = kFileOutput, .optional = true, .file_filter = tr("HTML files (*.html)")});
  return parameters;
}

std::vector<OutputDescription> list_all_value_outputs(const Algorithm& algorithm) {
  std::vector<OutputDescription> outputs = algorithm.get_outputs();
  outputs.push_back({.name = "USED", .title = tr("Rows used")});
  outputs.push_back({.name = "SKIPPED", .title = tr("Rows skipped")});
  return outputs;
}

std::vector<DefinitionPtr> make_parameter_definitions(const Algorithm& algorithm) {
  const AlgorithmMetadata metadata = algorithm.get_metadata();
  std::vector<DefinitionPtr> definitions;
  definitions.push_back(make_input_definition(metadata));
  definitions.push_back(make_output_definition(metadata));
  for (const Parameter& parameter : list_all_parameters(algorithm)) definitions.push_back(make_definition(parameter));
  std::ranges::stable_partition(definitions,
                                [](const DefinitionPtr& definition) { return !definition->isDestination(); });
  return definitions;
}

}  // namespace indicarta
