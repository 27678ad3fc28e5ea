// Registers the widgets that parameters select by the `widget_type` in their metadata. The Python loader calls the two
// exported functions in the desktop only.
#include <array>
#include <utility>

#include <qgsgui.h>
#include <qgsprocessingguiregistry.h>

#include "plugin/widgets/choice_wrapper.h"
#include "plugin/widgets/ground_distance_wrapper.h"

namespace indicarta {
namespace {

/// This enum has different names in QGIS 3.40 and 3.44.
using DialogType = decltype(std::declval<ChoiceWrapper>().type());

template <typename Wrapper>
class WrapperFactory final : public QgsProcessingParameterWidgetFactoryInterface {
 public:
  explicit WrapperFactory(QString widget_type) : widget_type_(std::move(widget_type)) {}

  [[nodiscard]] QString parameterType() const override { return widget_type_; }
  QgsAbstractProcessingParameterWidgetWrapper* createWidgetWrapper(const QgsProcessingParameterDefinition* parameter,
                                                                   DialogType dialog_type) override {
    return new Wrapper(parameter, dialog_type);
  }

 protected:
  // Pure virtual in QGIS 3.40.
  [[nodiscard]] QStringList compatibleParameterTypes() const override { return {}; }
  [[nodiscard]] QStringList compatibleOutputTypes() const override { return {}; }

 private:
  QString widget_type_;
};

/// QGIS's registry owns these.
std::array<QgsProcessingParameterWidgetFactoryInterface*, 2> factories;

}  // namespace
}  // namespace indicarta

extern "C" {

Q_DECL_EXPORT void indicarta_add_widgets() {
  using namespace indicarta;
  factories = {new WrapperFactory<ChoiceWrapper>("indicarta_choice"),
               new WrapperFactory<GroundDistanceWrapper>("indicarta_ground_distance")};
  for (auto* factory : factories) QgsGui::processingGuiRegistry()->addParameterWidgetFactory(factory);
}

Q_DECL_EXPORT void indicarta_remove_widgets() {
  for (auto* factory : indicarta::factories) QgsGui::processingGuiRegistry()->removeParameterWidgetFactory(factory);
}
}
