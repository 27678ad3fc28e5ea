#pragma once

#include <QComboBox>

#include <qgsprocessingcontext.h>
#include <qgsprocessingparameters.h>
#include <qgsprocessingwidgetwrapper.h>

namespace indicarta {

/// The drop-down list of a ChoiceParameter. QGIS's own would show the default for a choice's name, as a model or the
/// history may store it, so confirming the dialog would change the value.
class ChoiceWrapper final : public QgsAbstractProcessingParameterWidgetWrapper {
 public:
  using QgsAbstractProcessingParameterWidgetWrapper::QgsAbstractProcessingParameterWidgetWrapper;

 protected:
  QWidget* createWidget() override {
    combo_box_ = new QComboBox();
    combo_box_->addItems(static_cast<const QgsProcessingParameterEnum*>(parameterDefinition())->options());
    combo_box_->setToolTip(parameterDefinition()->toolTip());
    connect(combo_box_, qOverload<int>(&QComboBox::currentIndexChanged), this,
            [this] { emit widgetValueHasChanged(this); });
    return combo_box_;
  }

  void setWidgetValue(const QVariant& value, QgsProcessingContext& context) override {
    // The definition converts a name or a label to its index.
    combo_box_->setCurrentIndex(parameterDefinition()->valueAsPythonString(value, context).toInt());
  }

  [[nodiscard]] QVariant widgetValue() const override { return combo_box_->currentIndex(); }

 private:
  QComboBox* combo_box_ = nullptr;
};

}  // namespace indicarta
