#pragma once

#include <memory>

#include "plugin/output/destination.h"

namespace indicarta {

/// Creates a sink that appends to the existing layer of `destination`. It maps features with `fields` and `crs` to the
/// fields and the CRS of that layer.
///
/// The sink buffers all features and adds them in flushBuffer(), in one transaction if the format supports that.
/// Processing's own sink commits each feature separately.
[[nodiscard]] std::unique_ptr<QgsFeatureSink> create_appending_sink(const Destination& destination,
                                                                    const QgsFields& fields,
                                                                    const QgsCoordinateReferenceSystem& crs,
                                                                    const QgsProcessingContext& context);

}  // namespace indicarta
