#include "plugin/processing/processing_algorithm.h"

#include <exception>
#include <tuple>

#include <qgsprocessingalgorithm.h>
#include <qgsprocessingprovider.h>

#include "core/base/errors.h"
#include "plugin/common/qt_strings.h"
#include "plugin/processing/help_pages.h"
#include "plugin/processing/parameter_definitions.h"
#include "plugin/processing/parameter_labels.h"
#include "plugin/processing/parameter_reader.h"
#include "plugin/processing/processing_run.h"

namespace indicarta {
namespace {

struct GroupDescription {
  const char* id;
  std::string title;
};

GroupDescription describe_group(ToolboxGroup group) {
  switch (group) {
    case ToolboxGroup::kComponents:
      return {.id = "components", .title = tr("Principal components and regimes")};
    case ToolboxGroup::kIndices:
      return {.id = "indices", .title = tr("Composite indices")};
    case ToolboxGroup::kClustering:
      return {.id = "clustering", .title = tr("Clustering")};
    case ToolboxGroup::kSpatial:
      break;
  }
  return {.id = "spatial", .title = tr("Neighbors and hot spots")};
}

/// Calls `function`, and rethrows any exception as a QgsProcessingException. An exception of another type would hang
/// qgis_process, or terminate the desktop.
template <typename Function>
auto translate_exceptions(const QgsProcessingAlgorithm& algorithm, const Function& function) {
  std::string message;
  try {
    return function();
  } catch (const QgsProcessingException&) {
    throw;
  } catch (const InputError& error) {
    message = from_qt(append_parameter_labels(error.what(), algorithm));
  } catch (const Cancelled&) {
    message = tr("The run was cancelled, and its outputs were not written.");
  } catch (const std::bad_alloc&) {
    message = tr("The run ran out of memory. Use fewer rows or fields, or close other programs.");
  } catch (const QgsException& error) {
    message = from_qt(error.what());
  } catch (const std::exception& error) {
    message = tr("Internal fault in Indicarta: %1. Please report it.", error.what());
  } catch (...) {
    message = tr("Unknown internal fault in Indicarta. Please report it.");
  }
  throw QgsProcessingException(to_qt(message));
}

/// Returns whether a value of this kind can be validated without opening a layer or a file.
bool is_scalar_kind(Parameter::Kind kind) {
  using enum Parameter::Kind;
  return kind == kBoolean || kind == kInteger || kind == kReal || kind == kEnum;
}

class ProcessingAlgorithm final : public QgsProcessingAlgorithm {
 public:
  ProcessingAlgorithm(AlgorithmFactory factory, QgsProcessingProvider& persistent_provider)
      : factory_(factory),
        persistent_provider_(persistent_provider),
        algorithm_(factory()),
        metadata_(algorithm_->get_metadata()) {}

  [[nodiscard]] QString name() const override { return to_qt(metadata_.id); }
  [[nodiscard]] QString displayName() const override { return to_qt(metadata_.name); }
  [[nodiscard]] QString groupId() const override { return describe_group(metadata_.group).id; }
  [[nodiscard]] QString group() const override { return to_qt(describe_group(metadata_.group).title); }
  [[nodiscard]] QStringList tags() const override { return to_qt(metadata_.tags).replace(", ", ",").split(','); }
  [[nodiscard]] QString shortDescription() const override { return to_qt(metadata_.summary); }
  [[nodiscard]] QString shortHelpString() const override {
    // The dialog renders this as HTML with a paragraph for each line, and qgis_process prints it verbatim.
    QStringList paragraphs = {shortDescription()};
    for (const std::string& paragraph : metadata_.help) paragraphs << to_qt(paragraph).replace('<', "&lt;");
    return paragraphs.join("\n\n");
  }
  [[nodiscard]] QString helpUrl() const override {
    return get_help_url(QFileInfo(svgIconPath()).dir(), "algorithms/" + name());
  }
  [[nodiscard]] QIcon icon() const override { return persistent_provider_.icon(); }
  [[nodiscard]] QString svgIconPath() const override { return persistent_provider_.svgIconPath(); }

  /// Validates the scalar values first, because Processing's own message does not say which values are valid.
  bool checkParameterValues(const QVariantMap& parameters, QgsProcessingContext& context,
                            QString* message) const override {
    QVariantMap checked_values = parameters;
    try {
      for (const Parameter& parameter : list_all_parameters(*algorithm_)) {
        const QVariant value = parameters.value(to_qt(parameter.description.name));
        const bool is_data_defined = value.userType() == qMetaTypeId<QgsProperty>();
        // QGIS rejects a semicolon in the name of a single field. The run itself validates the name.
        if (parameter.kind == Parameter::Kind::kField && value.userType() == QMetaType::QString) {
          checked_values[to_qt(parameter.description.name)] = value.toString().replace(';', '_');
        }
        if (!is_scalar_kind(parameter.kind) || is_data_defined) continue;
        std::ignore = read_parameter_value(parameter, get_definition(parameter), value, nullptr, context);
      }
    } catch (const InputError& error) {
      if (message != nullptr) *message = append_parameter_labels(error.what(), *this);
      return false;
    }
    return QgsProcessingAlgorithm::checkParameterValues(checked_values, context, message);
  }

 protected:
  [[nodiscard]] QgsProcessingAlgorithm* createInstance() const override {
    return new ProcessingAlgorithm(factory_, persistent_provider_);
  }

  void initAlgorithm(const QVariantMap&) override {
    setProvider(&persistent_provider_);
    for (auto& definition : make_parameter_definitions(*algorithm_)) addParameter(definition.release());
    for (const OutputDescription& output : list_all_value_outputs(*algorithm_)) {
      if (output.is_text) {
        addOutput(new QgsProcessingOutputString(to_qt(output.name), to_qt(output.title)));
      } else {
        addOutput(new QgsProcessingOutputNumber(to_qt(output.name), to_qt(output.title)));
      }
    }
  }

  bool prepareAlgorithm(const QVariantMap& parameters, QgsProcessingContext& context, QgsProcessingFeedback*) override {
    // QGIS gives a script no message for a failure in this function, so processAlgorithm() rethrows the exception.
    try {
      prepared_inputs_ = prepare_inputs(*algorithm_, *this, parameters, context);
      if (!prepared_inputs_.feature_source) throw QgsProcessingException(invalidSourceError(parameters, "INPUT"));
    } catch (...) {
      preparation_error_ = std::current_exception();
    }
    return true;
  }

  QVariantMap processAlgorithm(const QVariantMap& parameters, QgsProcessingContext& context,
                               QgsProcessingFeedback* feedback) override {
    return translate_exceptions(*this, [&] {
      if (preparation_error_) std::rethrow_exception(preparation_error_);
      QgsProcessingFeedback silent_feedback(/*logFeedback=*/false);
      ProcessingRun run(*this, std::move(prepared_inputs_), parameters, context,
                        feedback != nullptr ? *feedback : silent_feedback);
      for (const QString& name : parameters.keys()) {
        if (has_parameter(name)) continue;
        run.log_warning(indicarta::tr("This algorithm has no parameter %1, so its value was ignored.", from_qt(name)));
      }
      return run.execute_algorithm(*algorithm_);
    });
  }

 private:
  [[nodiscard]] const QgsProcessingParameterDefinition& get_definition(const Parameter& parameter) const {
    return *parameterDefinition(to_qt(parameter.description.name));
  }

  /// Unlike parameterDefinition(), this is case-sensitive, as the lookup of a value is.
  [[nodiscard]] bool has_parameter(const QString& name) const {
    const QgsProcessingParameterDefinition* definition = parameterDefinition(name);
    return definition != nullptr && definition->name() == name;
  }

  AlgorithmFactory factory_;
  QgsProcessingProvider& persistent_provider_;
  std::unique_ptr<Algorithm> algorithm_;
  AlgorithmMetadata metadata_;
  PreparedInputs prepared_inputs_;
  std::exception_ptr preparation_error_;
};

}  // namespace

QgsProcessingAlgorithm* create_processing_algorithm(AlgorithmFactory factory,
                                                    QgsProcessingProvider& persistent_provider) {
  return new ProcessingAlgorithm(factory, persistent_provider);
}

}  // namespace indicarta
