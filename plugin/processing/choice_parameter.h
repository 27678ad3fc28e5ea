#pragma once

#include <optional>
#include <vector>

#include <qgsprocessingparameters.h>

#include "algorithms/framework/algorithm.h"

namespace indicarta {

/// Returns the index of the choice that `value` gives by its index, its name or its label.
[[nodiscard]] std::optional<int> find_choice(const std::vector<Choice>& choices, const QVariant& value);

/// Returns the items of a list, or those of a text that separates them by commas or semicolons.
[[nodiscard]] QVariantList split_choices(const QVariant& value);

/// An enum parameter that shows the labels of its choices, and accepts their names as well as their indices. QGIS's own
/// class accepts either indices or labels.
class ChoiceParameter final : public QgsProcessingParameterEnum {
 public:
  explicit ChoiceParameter(const Parameter& parameter);

  [[nodiscard]] QgsProcessingParameterDefinition* clone() const override { return new ChoiceParameter(*this); }
  [[nodiscard]] bool checkValueIsAcceptable(const QVariant& value, QgsProcessingContext* context) const override;
  /// The base class would export a name as the index 0.
  [[nodiscard]] QString valueAsPythonString(const QVariant& value, QgsProcessingContext& context) const override;
  [[nodiscard]] QString valueAsPythonComment(const QVariant& value, QgsProcessingContext& context) const override;

 private:
  /// Returns the index of the choice that `value` gives, or the list of several indices, or else `value` itself.
  [[nodiscard]] QVariant convert_to_index(const QVariant& value) const;

  std::vector<Choice> choices_;
};

}  // namespace indicarta
