#include "plugin/processing/parameter_labels.h"

#include <QRegularExpression>

#include <qgsprocessingalgorithm.h>

#include "plugin/common/qt_strings.h"

namespace indicarta {

QString append_parameter_labels(const std::string& message, const QgsProcessingAlgorithm& algorithm) {
  const QString text = to_qt(message);
  // Quoted text is the user's, such as the name of a field.
  static const QRegularExpression kQuotedText(R"("[^"]*")");
  static const QRegularExpression kWordSeparator(R"(\W+)");
  const QStringList words = QString(text).replace(kQuotedText, " ").split(kWordSeparator);
  QStringList items;
  for (const QgsProcessingParameterDefinition* definition : algorithm.parameterDefinitions()) {
    const QString name = definition->name();
    if (name == "INPUT" || name == "OUTPUT" || !words.contains(name)) continue;
    const std::string label = from_qt(definition->description().section(" (", 0, 0));
    const bool is_advanced = definition->flags().testFlag(Qgis::ProcessingParameterFlag::Advanced);
    items << to_qt(is_advanced ? tr("%1 is the advanced parameter \"%2\"", from_qt(name), label)
                               : tr("%1 is \"%2\"", from_qt(name), label));
  }
  return items.isEmpty() ? text : text + " (" + items.join("; ") + ".)";
}

}  // namespace indicarta
