#pragma once

#include <QComboBox>
#include <QHBoxLayout>

#include <qgsdoublespinbox.h>
#include <qgsprocessingcontext.h>
#include <qgsprocessingparameters.h>
#include <qgsprocessingwidgetwrapper.h>
#include <qgsproject.h>
#include <qgsunittypes.h>
#include <qgsvariantutils.h>

#include "plugin/common/qt_strings.h"

namespace indicarta {

/// An optional Quantity::kGroundDistance, with a list of units. QGIS's own widget would call the meters of a geographic
/// CRS degrees.
class GroundDistanceWrapper final : public QgsAbstractProcessingParameterWidgetWrapper {
 public:
  using QgsAbstractProcessingParameterWidgetWrapper::QgsAbstractProcessingParameterWidgetWrapper;

  void postInitialize(const QList<QgsAbstractProcessingParameterWidgetWrapper*>& wrappers) override {
    for (const auto* wrapper : wrappers) {
      if (wrapper->parameterDefinition()->name() != get_definition().parentParameterName()) continue;
      connect(wrapper, &QgsAbstractProcessingParameterWidgetWrapper::widgetValueHasChanged, this,
              [this, wrapper] { read_layer_unit(*wrapper); });
      read_layer_unit(*wrapper);
    }
  }

 protected:
  QWidget* createWidget() override {
    spin_box_ = new QgsDoubleSpinBox();
    spin_box_->setDecimals(kDecimalCount);
    spin_box_->setRange(kUnsetValue, get_definition().maximum());
    spin_box_->setClearValue(kUnsetValue, to_qt(indicarta::tr("Not set")));
    spin_box_->setValue(kUnsetValue);
    spin_box_->setToolTip(get_definition().toolTip());
    connect(spin_box_, qOverload<double>(&QDoubleSpinBox::valueChanged), this,
            [this] { emit widgetValueHasChanged(this); });
    unit_box_ = new QComboBox();
    list_units(Qgis::DistanceUnit::Unknown);
    auto* widget = new QWidget();
    auto* layout = new QHBoxLayout(widget);
    layout->setContentsMargins({});
    layout->addWidget(spin_box_, /*stretch=*/1);
    layout->addWidget(unit_box_);
    return widget;
  }

  void setWidgetValue(const QVariant& value, QgsProcessingContext& context) override {
    const bool is_unset = QgsVariantUtils::isNull(value) || value == QString("");
    spin_box_->setValue(is_unset ? kUnsetValue
                                 : QgsProcessingParameters::parameterAsDouble(&get_definition(), value, context));
    unit_box_->setCurrentIndex(0);
  }

  [[nodiscard]] QVariant widgetValue() const override {
    if (spin_box_->value() == kUnsetValue) return {};
    return spin_box_->value() * unit_box_->currentData().toDouble();
  }

 private:
  static constexpr double kUnsetValue = -1;
  static constexpr int kDecimalCount = 6;

  [[nodiscard]] const QgsProcessingParameterDistance& get_definition() const {
    return *static_cast<const QgsProcessingParameterDistance*>(parameterDefinition());
  }

  void read_layer_unit(const QgsAbstractProcessingParameterWidgetWrapper& layer_wrapper) {
    QgsProcessingContext context;
    context.setProject(QgsProject::instance());
    const QgsCoordinateReferenceSystem crs = QgsProcessingParameters::parameterAsCrs(
        layer_wrapper.parameterDefinition(), layer_wrapper.parameterValue(), context);
    list_units(crs.isGeographic() ? Qgis::DistanceUnit::Meters : crs.mapUnits());
  }

  /// Lists `value_unit`, and then the other units with their factors to it. It keeps the selection of a unit that the
  /// user has given a value in.
  void list_units(Qgis::DistanceUnit value_unit) {
    using enum Qgis::DistanceUnit;
    const QString selected_name = spin_box_->value() == kUnsetValue ? QString() : unit_box_->currentText();
    unit_box_->clear();
    if (value_unit == Unknown) {
      unit_box_->addItem(to_qt(indicarta::tr("layer units")), 1.0);
      return;
    }
    for (const Qgis::DistanceUnit unit : {value_unit, Centimeters, Meters, Kilometers, Feet, Miles}) {
      const QString name = QgsUnitTypes::toString(unit);
      if (unit_box_->findText(name) < 0) unit_box_->addItem(name, QgsUnitTypes::fromUnitToUnitFactor(unit, value_unit));
    }
    unit_box_->setCurrentText(selected_name);
  }

  QgsDoubleSpinBox* spin_box_ = nullptr;
  QComboBox* unit_box_ = nullptr;
};

}  // namespace indicarta
