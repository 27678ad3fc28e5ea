#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include <qgsprocessingcontext.h>
#include <qgsprocessingutils.h>

#include "plugin/common/stored_feature.h"

namespace indicarta {

/// Describes a table that is read without a QGIS layer. It has no features.
class SchemaSource final : public QgsFeatureSource {
 public:
  SchemaSource(const QgsFields& fields, Qgis::WkbType geometry_type, const QgsCoordinateReferenceSystem& crs)
      : fields_(fields), geometry_type_(geometry_type), crs_(crs) {}

  [[nodiscard]] QgsFeatureIterator getFeatures(const QgsFeatureRequest&) const override { return {}; }
  [[nodiscard]] QString sourceName() const override { return {}; }
  [[nodiscard]] QgsCoordinateReferenceSystem sourceCrs() const override { return crs_; }
  [[nodiscard]] QgsFields fields() const override { return fields_; }
  [[nodiscard]] Qgis::WkbType wkbType() const override { return geometry_type_; }
  [[nodiscard]] long long featureCount() const override { return 0; }

 private:
  QgsFields fields_;
  Qgis::WkbType geometry_type_;
  QgsCoordinateReferenceSystem crs_;
};

[[nodiscard]] inline std::unique_ptr<QgsProcessingFeatureSource> make_schema_source(
    const QgsFields& fields, Qgis::WkbType geometry_type = Qgis::WkbType::NoGeometry,
    const QgsCoordinateReferenceSystem& crs = QgsCoordinateReferenceSystem()) {
  // The source copies only the settings for iteration from its context.
  const QgsProcessingContext context;
  return std::make_unique<QgsProcessingFeatureSource>(new SchemaSource(fields, geometry_type, crs), context,
                                                      /*ownsOriginalSource=*/true);
}

/// Returns the geometry type that can store every one of `features`.
[[nodiscard]] inline Qgis::WkbType get_geometry_type(const std::vector<StoredFeature>& features) {
  Qgis::WkbType type = Qgis::WkbType::NoGeometry;
  for (const StoredFeature& feature : features) {
    if (feature.wkb.isEmpty() || feature.geometry_type == type) continue;
    if (type == Qgis::WkbType::NoGeometry) {
      type = feature.geometry_type;
      continue;
    }
    type = QgsWkbTypes::multiType(type);
    if (type != QgsWkbTypes::multiType(feature.geometry_type)) return Qgis::WkbType::Unknown;
  }
  return type;
}

}  // namespace indicarta
