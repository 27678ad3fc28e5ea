#pragma once

#include <QString>
#include <string>

class QgsProcessingAlgorithm;

namespace indicarta {

/// Returns `message` with the label of each parameter of `algorithm` that it names. Messages use the names that scripts
/// need, and the dialog shows only labels.
[[nodiscard]] QString append_parameter_labels(const std::string& message, const QgsProcessingAlgorithm& algorithm);

}  // namespace indicarta
