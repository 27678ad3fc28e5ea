#include "plugin/processing/choice_parameter.h"

#include "plugin/common/qt_strings.h"

namespace indicarta {

std::optional<int> find_choice(const std::vector<Choice>& choices, const QVariant& value) {
  if (value.userType() == qMetaTypeId<QgsProperty>()) return std::nullopt;
  const QString text = value.toString().trimmed();
  const auto matches = [&](const std::string& other) { return text.compare(to_qt(other), Qt::CaseInsensitive) == 0; };
  for (int index = 0; index < std::ssize(choices); ++index) {
    if (matches(choices[index].name) || matches(choices[index].label) || matches(std::to_string(index))) return index;
  }
  return std::nullopt;
}

QVariantList split_choices(const QVariant& value) {
  if (value.userType() == QMetaType::QVariantList || value.userType() == QMetaType::QStringList) return value.toList();
  return QVariant(value.toString().replace(';', ',').split(',', Qt::SkipEmptyParts)).toList();
}

ChoiceParameter::ChoiceParameter(const Parameter& parameter)
    : QgsProcessingParameterEnum(to_qt(parameter.description.name), to_qt(parameter.description.title), /*options=*/{},
                                 parameter.allows_multiple, /*defaultValue=*/0),
      choices_(parameter.choices) {
  QStringList labels;
  for (const Choice& choice : choices_) labels << to_qt(choice.label);
  setOptions(labels);
  if (parameter.allows_multiple) {
    QStringList default_names;
    for (const std::string& name : std::get<std::vector<std::string>>(parameter.default_value))
      default_names << to_qt(name);
    setDefaultValue(convert_to_index(default_names));
  } else {
    // This selects ChoiceWrapper.
    setMetadata({{"widget_wrapper", QVariantMap{{"widget_type", "indicarta_choice"}}}});
  }
}

QVariant ChoiceParameter::convert_to_index(const QVariant& value) const {
  QVariantList indices;
  for (const QVariant& item : allowMultiple() ? split_choices(value) : QVariantList{value}) {
    const std::optional<int> index = find_choice(choices_, item);
    if (!index) return value;
    indices << *index;
  }
  if (indices.isEmpty()) return value;
  return allowMultiple() ? QVariant(indices) : indices.front();
}

bool ChoiceParameter::checkValueIsAcceptable(const QVariant& value, QgsProcessingContext* context) const {
  return QgsProcessingParameterEnum::checkValueIsAcceptable(convert_to_index(value), context);
}

QString ChoiceParameter::valueAsPythonString(const QVariant& value, QgsProcessingContext& context) const {
  return QgsProcessingParameterEnum::valueAsPythonString(convert_to_index(value), context);
}

QString ChoiceParameter::valueAsPythonComment(const QVariant& value, QgsProcessingContext& context) const {
  return QgsProcessingParameterEnum::valueAsPythonComment(convert_to_index(value), context);
}

}  // namespace indicarta
