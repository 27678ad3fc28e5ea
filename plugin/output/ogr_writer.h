// The fast path for vector outputs. It bypasses QgsVectorFileWriter, whose conversion of each value takes longer than
// GDAL takes to write it.
#pragma once

#include <string>

#include "core/base/execution.h"
#include "plugin/output/destination.h"
#include "plugin/output/vector_content.h"
#include "plugin/output/vector_schema.h"

namespace indicarta {

/// Returns whether `content` needs none of QGIS's conversions: `destination` is a staged file in a common format, the
/// fields are numbers, Booleans or text, and every geometry has exactly the type of `schema`.
[[nodiscard]] bool can_write_with_ogr(const VectorContent& content, const VectorSchema& schema,
                                      const Destination& destination);

/// Writes `content` to the staging location of `destination` in one transaction. One thread writes a batch of features
/// while another prepares the next batch. Returns GDAL's first warning, or an empty string. Throws InputError if GDAL
/// fails.
[[nodiscard]] std::string write_features_with_ogr(const VectorContent& content, const VectorSchema& schema,
                                                  Destination& destination, const Execution& execution);

}  // namespace indicarta
