#include "plugin/output/appending_sink.h"

#include <qgsfeaturestore.h>
#include <qgsvectorlayer.h>

#include "plugin/common/qt_strings.h"

namespace indicarta {
namespace {

class AppendingSink final : public QgsFeatureSink {
 public:
  AppendingSink(std::unique_ptr<QgsVectorLayer> layer, const QgsRemappingSinkDefinition& mapping,
                const QgsFields& source_fields, const QgsProcessingContext& context)
      : layer_(std::move(layer)), source_fields_(source_fields), remapping_sink_(mapping, &buffer_) {
    buffer_.setFields(layer_->fields());
    QgsExpressionContext expression_context = context.expressionContext();
    expression_context.setFields(source_fields_);
    remapping_sink_.setExpressionContext(expression_context);
    remapping_sink_.setTransformContext(context.transformContext());
  }

  bool addFeatures(QgsFeatureList& features, Flags flags) override {
    for (QgsFeature& feature : features) feature.setFields(source_fields_, /*initAttributes=*/false);
    return remapping_sink_.addFeatures(features, flags);
  }

  bool flushBuffer() override {
    QgsFeatureList features = buffer_.features();
    return layer_->dataProvider()->addFeatures(features, FastInsert);
  }

  [[nodiscard]] QString lastError() const override {
    return layer_->dataProvider()->errors().value(0, to_qt(tr("the layer does not accept new features")));
  }

 private:
  std::unique_ptr<QgsVectorLayer> layer_;
  QgsFields source_fields_;
  QgsFeatureStore buffer_;
  QgsRemappingProxyFeatureSink remapping_sink_;
};

}  // namespace

std::unique_ptr<QgsFeatureSink> create_appending_sink(const Destination& destination, const QgsFields& fields,
                                                      const QgsCoordinateReferenceSystem& crs,
                                                      const QgsProcessingContext& context) {
  const QgsVectorLayer::LayerOptions options(context.transformContext(), /*loadDefaultStyle=*/false);
  auto layer = std::make_unique<QgsVectorLayer>(destination.get_uri(), QString(), destination.get_provider(), options);
  if (!layer->isValid()) destination.throw_write_error(tr("the layer to append to does not exist"));
  QgsRemappingSinkDefinition mapping = destination.get_layer_definition().remappingDefinition();
  mapping.setSourceCrs(crs);
  mapping.setDestinationCrs(layer->crs());
  mapping.setDestinationWkbType(layer->wkbType());
  mapping.setDestinationFields(layer->fields());
  return std::make_unique<AppendingSink>(std::move(layer), mapping, fields, context);
}

}  // namespace indicarta
