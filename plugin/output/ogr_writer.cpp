#include "plugin/output/ogr_writer.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>
#include <tuple>
#include <utility>

#include <qgsvariantutils.h>

#include "plugin/common/gdal_error_handler.h"
#include "plugin/output/ogr_layer.h"

namespace indicarta {
namespace {

/// A buffer of consecutive features of a VectorContent, converted for GDAL. Each convert_features() reuses the OGR
/// features.
class FeatureBatch {
 public:
  FeatureBatch(const VectorContent& content, OGRLayerH layer)
      : content_(content),
        layer_(layer),
        layer_definition_(OGR_L_GetLayerDefn(layer)),
        has_geometry_field_(OGR_FD_GetGeomFieldCount(layer_definition_) > 0) {
    for (const QgsField& field : content.fields) field_types_.push_back(field.type());
  }

  /// Replaces the batch by the features from index `begin` on, clears them in the content, and returns the end index.
  Index convert_features(Index begin) {
    const Index max_count = std::min(kMaxFeatureCount, std::ssize(content_.features) - begin);
    Index wkb_bytes = 0;
    for (feature_count_ = 0; feature_count_ < max_count && wkb_bytes < kMaxWkbBytes; ++feature_count_) {
      if (feature_count_ == std::ssize(ogr_features_)) ogr_features_.emplace_back(OGR_F_Create(layer_definition_));
      OGRFeatureH ogr_feature = ogr_features_[feature_count_].get();
      const StoredFeature feature = std::exchange(content_.features[begin + feature_count_], {});
      OGR_F_SetFID(ogr_feature, OGRNullFID);
      set_attributes(ogr_feature, feature.attributes);
      if (has_geometry_field_) set_geometry(ogr_feature, feature.wkb);
      wkb_bytes += feature.wkb.size();
    }
    int field_index = content_.fields.count();
    for (const Column& column : content_.columns) {
      set_column_values(field_index, column, begin);
      ++field_index;
    }
    return begin + feature_count_;
  }

  /// Appends the batch to the layer, and returns GDAL's first warning or an empty string.
  std::string write_features(const Destination& destination) {
    // GDAL's error handlers are thread-local, and any thread may run this function.
    const ScopedGdalErrorHandler gdal_errors;
    for (Index i = 0; i < feature_count_; ++i) {
      if (OGR_L_CreateFeature(layer_, ogr_features_[i].get()) != OGRERR_NONE) {
        destination.throw_write_error(gdal_errors.get_first_error());
      }
    }
    if (gdal_errors.has_error()) destination.throw_write_error(gdal_errors.get_first_error());
    return gdal_errors.get_first_warning();
  }

 private:
  /// These bound the memory of a batch and the delay of a cancellation. They do not affect the output.
  static constexpr Index kMaxFeatureCount = 2048;
  static constexpr Index kMaxWkbBytes = 4 << 20;

  void set_attributes(OGRFeatureH ogr_feature, const QgsAttributes& attributes) const {
    for (int index = 0; index < attributes.size(); ++index) {
      const QVariant& value = attributes[index];
      if (QgsVariantUtils::isNull(value)) {
        OGR_F_SetFieldNull(ogr_feature, index);
      } else if (field_types_[index] == QMetaType::Double) {
        OGR_F_SetFieldDouble(ogr_feature, index, value.toDouble());
      } else if (field_types_[index] == QMetaType::QString) {
        OGR_F_SetFieldString(ogr_feature, index, value.toString().toUtf8().constData());
      } else {
        OGR_F_SetFieldInteger64(ogr_feature, index, value.toLongLong());
      }
    }
  }

  static void set_geometry(OGRFeatureH ogr_feature, const QByteArray& wkb) {
    OGRGeometryH geometry = nullptr;
    if (!wkb.isEmpty() && OGR_G_CreateFromWkbEx(wkb.constData(), nullptr, &geometry, wkb.size()) != OGRERR_NONE) {
      throw std::runtime_error("GDAL cannot parse the WKB of a QGIS geometry");
    }
    OGR_F_SetGeometryDirectly(ogr_feature, geometry);
  }

  /// Sets the field `field_index` of the whole batch, whose first feature has the index `begin` in the content.
  void set_column_values(int field_index, const Column& column, Index begin) {
    // The values are gathered in a separate loop, so that the cache misses overlap.
    column_values_.resize(feature_count_);
    for (Index i = 0; i < feature_count_; ++i) column_values_[i] = content_.get_value(column, begin + i);
    for (Index i = 0; i < feature_count_; ++i) {
      OGRFeatureH ogr_feature = ogr_features_[i].get();
      const double value = column_values_[i];
      if (!std::isfinite(value)) {
        OGR_F_SetFieldNull(ogr_feature, field_index);
      } else if (column.type == ColumnType::kText) {
        OGR_F_SetFieldString(ogr_feature, field_index, column.levels.at(static_cast<std::size_t>(value)).c_str());
      } else {
        OGR_F_SetFieldDouble(ogr_feature, field_index, value);
      }
    }
  }

  const VectorContent& content_;
  OGRLayerH layer_;
  OGRFeatureDefnH layer_definition_;
  bool has_geometry_field_;
  std::vector<QMetaType::Type> field_types_;
  /// Only the first `feature_count_` elements belong to the current batch.
  std::vector<OgrFeaturePtr> ogr_features_;
  Index feature_count_ = 0;
  std::vector<double> column_values_;
};

/// Writes all features with double buffering, and returns GDAL's first warning or an empty string.
std::string write_batches(const VectorContent& content, OGRLayerH layer, const Destination& destination,
                          const Execution& execution) {
  std::array batches = {FeatureBatch(content, layer), FeatureBatch(content, layer)};
  FeatureBatch* current_batch = &batches[0];
  FeatureBatch* next_batch = &batches[1];
  const Index feature_count = std::ssize(content.features);
  std::string first_warning;
  Index converted_count = current_batch->convert_features(0);
  Index written_count = 0;
  while (written_count < feature_count) {
    const Index current_end = converted_count;
    std::string warning;
    execution.without_progress().parallel_for(2, [&](Index task, int) {
      if (task == 0) {
        warning = current_batch->write_features(destination);
      } else {
        converted_count = next_batch->convert_features(current_end);
      }
    });
    if (first_warning.empty()) first_warning = std::move(warning);
    written_count = current_end;
    std::swap(current_batch, next_batch);
    execution.report_progress(static_cast<double>(written_count) / static_cast<double>(feature_count));
  }
  return first_warning;
}

bool is_format_supported(const VectorSchema& schema, const Destination& destination) {
  if (destination.get_driver() == "GPKG") return true;
  // For these formats, QGIS converts text to the selected encoding. It also replaces a Shapefile's missing Z and M.
  const QStringList converting_drivers = {"ESRI Shapefile", "CSV", "FlatGeobuf"};
  return converting_drivers.contains(destination.get_driver()) && destination.get_encoding() == "UTF-8" &&
         QgsWkbTypes::flatType(schema.geometry_type) == schema.geometry_type;
}

}  // namespace

bool can_write_with_ogr(const VectorContent& content, const VectorSchema& schema, const Destination& destination) {
  if (!destination.is_staged() || !is_format_supported(schema, destination)) return false;
  for (const QgsField& field : content.fields) {
    if (!is_ogr_field_type_supported(field.type())) return false;
  }
  return std::ranges::all_of(content.features, [&](const StoredFeature& feature) {
    return feature.wkb.isEmpty() || feature.geometry_type == schema.geometry_type;
  });
}

std::string write_features_with_ogr(const VectorContent& content, const VectorSchema& schema, Destination& destination,
                                    const Execution& execution) {
  // The handler is declared first, so that it is still installed when an exception closes the dataset.
  const ScopedGdalErrorHandler gdal_errors;
  OgrLayer output = create_ogr_layer(content, schema, destination);
  // For a format without transactions, starting and committing one succeed and do nothing.
  if (OGR_L_StartTransaction(output.layer) != OGRERR_NONE) destination.throw_write_error(gdal_errors.get_first_error());
  std::string warning;
  try {
    warning = write_batches(content, output.layer, destination, execution);
  } catch (...) {
    // Without the rollback, closing the dataset would store and index rows that are about to be deleted.
    std::ignore = OGR_L_RollbackTransaction(output.layer);
    throw;
  }
  const bool is_committed = OGR_L_CommitTransaction(output.layer) == OGRERR_NONE;
  // Closing writes the spatial index, and may fail.
  output.dataset.reset();
  if (!is_committed || gdal_errors.has_error()) destination.throw_write_error(gdal_errors.get_first_error());
  return warning.empty() ? gdal_errors.get_first_warning() : warning;
}

}  // namespace indicarta
