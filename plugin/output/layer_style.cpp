#include "plugin/output/layer_style.h"

#include <cmath>
#include <limits>

#include <qgscategorizedsymbolrenderer.h>
#include <qgscolorrampshader.h>
#include <qgsfillsymbol.h>
#include <qgsfillsymbollayer.h>
#include <qgsgraduatedsymbolrenderer.h>
#include <qgslinesymbol.h>
#include <qgslinesymbollayer.h>
#include <qgsmarkersymbol.h>
#include <qgsmarkersymbollayer.h>
#include <qgspalettedrasterrenderer.h>
#include <qgsprocessingcontext.h>
#include <qgsrasterlayer.h>
#include <qgsrastershader.h>
#include <qgssinglebandpseudocolorrenderer.h>
#include <qgsvectorlayer.h>

#include "plugin/common/qt_strings.h"
#include "plugin/output/layer_metadata.h"

namespace indicarta {
namespace {

// The create_ functions return raw pointers, because the QGIS functions that receive them take ownership.

QgsSymbol* create_symbol(Qgis::GeometryType geometry_type, Color color) {
  // A thin outline in a darker shade of the fill separates the units, but does not turn a dense layer black.
  constexpr int kOutlineDarknessPercent = 160;
  constexpr double kOutlineMillimeters = 0.16;
  constexpr double kLineMillimeters = 0.6;
  const QColor fill = QColor::fromRgb(color);
  const QColor outline = fill.darker(kOutlineDarknessPercent);
  if (geometry_type == Qgis::GeometryType::Line) {
    return new QgsLineSymbol({new QgsSimpleLineSymbolLayer(fill, kLineMillimeters)});
  }
  if (geometry_type == Qgis::GeometryType::Polygon) {
    return new QgsFillSymbol(
        {new QgsSimpleFillSymbolLayer(fill, Qt::SolidPattern, outline, Qt::SolidLine, kOutlineMillimeters)});
  }
  auto marker = std::make_unique<QgsSimpleMarkerSymbolLayer>();
  marker->setFillColor(fill);
  marker->setStrokeColor(outline);
  return new QgsMarkerSymbol({marker.release()});
}

/// Returns the invisible symbol of a heading in the legend.
QgsSymbol* create_heading_symbol(Qgis::GeometryType geometry_type) {
  QgsSymbol* symbol = create_symbol(geometry_type, kNoResultColor);
  symbol->setOpacity(0);
  return symbol;
}

QString get_null_label() { return to_qt(tr("No result")); }

QgsFeatureRenderer* create_categorized_renderer(const LayerStyle& style, Qgis::GeometryType geometry_type) {
  QgsCategoryList categories;
  // No feature has the value of the heading, which is neither an integer nor one of the levels.
  if (!style.heading.isEmpty())
    categories.append({QVariant(style.heading), create_heading_symbol(geometry_type), style.heading});
  for (const LegendClass& legend_class : style.legend.classes) {
    const int code = static_cast<int>(legend_class.lower);
    const QVariant value = style.levels.empty() ? QVariant(code) : QVariant(to_qt(style.levels.at(code)));
    categories.append({value, create_symbol(geometry_type, legend_class.color), to_qt(legend_class.label)});
  }
  if (style.has_nulls) categories.append({QVariant(), create_symbol(geometry_type, kNoResultColor), get_null_label()});
  if (style.split_field_name.isEmpty()) return new QgsCategorizedSymbolRenderer(style.field_name, categories);
  const QString expression = "2 * " + QgsExpression::quotedColumnRef(style.field_name) + " - if(" +
                             QgsExpression::quotedColumnRef(style.split_field_name) +
                             " >= " + QString::number(style.split_threshold) + ", 1, 0)";
  return new QgsCategorizedSymbolRenderer(expression, categories);
}

/// Returns the amount by which an outermost class `limit` is widened. A file format or a saved style may round the
/// extreme values to just outside the limits.
double compute_limit_margin(double limit) {
  constexpr double kRelativeMargin = 1e-9;
  return kRelativeMargin * (1 + std::abs(limit));
}

QgsFeatureRenderer* create_graduated_renderer(const LayerStyle& style, Qgis::GeometryType geometry_type) {
  const auto& classes = style.legend.classes;
  QgsRangeList ranges;
  if (!style.heading.isEmpty() && !classes.empty()) {
    const double unused_value = -std::ceil(2 * std::abs(classes.front().lower)) - 1;
    ranges.append({unused_value, unused_value, create_heading_symbol(geometry_type), style.heading});
  }
  for (const LegendClass& legend_class : classes) {
    double lower = legend_class.lower;
    double upper = legend_class.upper;
    if (&legend_class == &classes.front()) lower -= compute_limit_margin(lower);
    if (&legend_class == &classes.back()) upper += compute_limit_margin(upper);
    ranges.append({lower, upper, create_symbol(geometry_type, legend_class.color), to_qt(legend_class.label)});
  }
  if (!style.has_nulls) return new QgsGraduatedSymbolRenderer(style.field_name, ranges);
  // A graduated renderer hides NULL, so an expression maps NULL to a sentinel above the last class.
  const double sentinel = classes.empty() ? 0 : std::ceil(2 * std::abs(classes.back().upper)) + 1;
  ranges.append({sentinel, sentinel, create_symbol(geometry_type, kNoResultColor), get_null_label()});
  const QString expression =
      "coalesce(" + QgsExpression::quotedColumnRef(style.field_name) + ", " + to_qt(format_fixed(sentinel, 0)) + ")";
  return new QgsGraduatedSymbolRenderer(expression, ranges);
}

QgsRasterRenderer* create_paletted_renderer(const LayerStyle& style, QgsRasterLayer& layer) {
  QgsPalettedRasterRenderer::ClassData palette;
  for (const LegendClass& legend_class : style.legend.classes) {
    palette.append({legend_class.lower, QColor::fromRgb(legend_class.color), to_qt(legend_class.label)});
  }
  return new QgsPalettedRasterRenderer(layer.dataProvider(), style.band_number, palette);
}

QgsRasterRenderer* create_pseudocolor_renderer(const LayerStyle& style, QgsRasterLayer& layer) {
  const auto& classes = style.legend.classes;
  const double min_value = classes.empty() ? 0 : classes.front().lower;
  const double max_value = classes.empty() ? 0 : classes.back().upper;
  QList<QgsColorRampShader::ColorRampItem> ramp_items;
  for (const LegendClass& legend_class : classes) {
    const double upper =
        &legend_class == &classes.back() ? std::numeric_limits<double>::infinity() : legend_class.upper;
    ramp_items.append({upper, QColor::fromRgb(legend_class.color), to_qt(legend_class.label)});
  }
  auto ramp =
      std::make_unique<QgsColorRampShader>(min_value, max_value, nullptr, Qgis::ShaderInterpolationMethod::Discrete);
  ramp->setColorRampItemList(ramp_items);
  auto shader = std::make_unique<QgsRasterShader>(min_value, max_value);
  shader->setRasterShaderFunction(ramp.release());
  auto renderer =
      std::make_unique<QgsSingleBandPseudoColorRenderer>(layer.dataProvider(), style.band_number, shader.release());
  renderer->setClassificationMin(min_value);
  renderer->setClassificationMax(max_value);
  return renderer.release();
}

class StylePostProcessor final : public QgsProcessingLayerPostProcessorInterface {
 public:
  StylePostProcessor(LayerStyle style, QString abstract, QString conclusion)
      : style_(std::move(style)), abstract_(std::move(abstract)), conclusion_(std::move(conclusion)) {}

  void postProcessLayer(QgsMapLayer* layer, QgsProcessingContext&, QgsProcessingFeedback* feedback) override {
    // The dialog has listed the outputs by now, which scrolled the end of the run's own log out of view.
    if (feedback != nullptr && !conclusion_.isEmpty()) feedback->pushInfo(conclusion_);
    style_.apply_to_layer(*layer);
    if (!abstract_.isEmpty()) layer->setMetadata(make_layer_metadata(abstract_));
    layer->triggerRepaint();
  }

 private:
  LayerStyle style_;
  QString abstract_;
  QString conclusion_;
};

}  // namespace

void LayerStyle::apply_to_layer(QgsMapLayer& layer) const {
  if (auto* raster_layer = qobject_cast<QgsRasterLayer*>(&layer)) {
    raster_layer->setRenderer(legend.categorical ? create_paletted_renderer(*this, *raster_layer)
                                                 : create_pseudocolor_renderer(*this, *raster_layer));
    return;
  }
  auto* vector_layer = qobject_cast<QgsVectorLayer*>(&layer);
  if (vector_layer == nullptr || !vector_layer->isSpatial()) return;
  const Qgis::GeometryType geometry_type = vector_layer->geometryType();
  if (geometry_type == Qgis::GeometryType::Unknown) return;
  vector_layer->setRenderer(legend.categorical ? create_categorized_renderer(*this, geometry_type)
                                               : create_graduated_renderer(*this, geometry_type));
}

QString LayerStyle::export_qml(QgsMapLayer& prototype) const {
  apply_to_layer(prototype);
  QDomDocument document;
  QString error;
  prototype.exportNamedStyle(document, error, QgsReadWriteContext(), QgsMapLayer::Symbology);
  return document.toString();
}

QgsProcessingLayerPostProcessorInterface* LayerStyle::create_post_processor(const QString& abstract,
                                                                            const QString& conclusion) const {
  return new StylePostProcessor(*this, abstract, conclusion);
}

}  // namespace indicarta
