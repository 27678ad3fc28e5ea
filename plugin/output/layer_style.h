#pragma once

#include <QString>
#include <string>
#include <vector>

#include "core/report/legend.h"

class QgsMapLayer;
class QgsProcessingLayerPostProcessorInterface;

namespace indicarta {

/// An algorithm's legend, bound to the field or band that was written.
struct LayerStyle {
  Legend legend;
  /// For a vector layer, the name that the styled field has in the output.
  QString field_name;
  /// For a text field, the strings that the legend's values index.
  std::vector<std::string> levels;
  /// If it is not empty, each category is split by whether this field reaches `split_threshold`. See Style::split.
  QString split_field_name;
  double split_threshold = 0;
  /// See Style::heading.
  QString heading;
  /// Whether any feature has NULL in the field. The legend then gets a class for them.
  bool has_nulls = false;
  /// For a raster layer, the 1-based number of the styled band.
  int band_number = 0;

  /// Sets the renderer of `layer`, unless it is a vector layer without a known geometry type.
  void apply_to_layer(QgsMapLayer& layer) const;
  /// Applies the style to `prototype`, a layer of the same type as the output, and returns it as a QML document.
  [[nodiscard]] QString export_qml(QgsMapLayer& prototype) const;
  /// Returns a post-processor that applies the style when Processing loads the output, and sets the `abstract` of its
  /// metadata and logs `conclusion`, unless they are empty. The caller takes ownership.
  [[nodiscard]] QgsProcessingLayerPostProcessorInterface* create_post_processor(const QString& abstract,
                                                                                const QString& conclusion) const;
};

}  // namespace indicarta
