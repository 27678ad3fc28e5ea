#pragma once

#include <QStringList>
#include <string>
#include <vector>

#include "core/base/execution.h"
#include "plugin/output/destination.h"
#include "plugin/output/vector_content.h"

namespace indicarta {

struct VectorWriteResult {
  /// The field name that each of the content's columns has in the output.
  QStringList column_names;
  /// These report renamed fields, and values that were changed to suit the format.
  std::vector<std::string> warnings;
};

/// Writes `content` to `destination`, or to its staging location if it has one. Throws InputError if anything could not
/// be written.
[[nodiscard]] VectorWriteResult write_vector(VectorContent content, Destination& destination,
                                             QgsProcessingContext& context, const Execution& execution);

}  // namespace indicarta
