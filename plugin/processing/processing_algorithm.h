#pragma once

#include "algorithms/framework/algorithm.h"

class QgsProcessingAlgorithm;
class QgsProcessingProvider;

namespace indicarta {

/// Creates the Processing adapter for the Algorithm of `factory`. The caller takes ownership.
///
/// Dialogs, models and running tasks keep copies of an algorithm after its provider has been deleted, and still query
/// their provider. The copies therefore refer to `persistent_provider`, a second instance that is never deleted.
[[nodiscard]] QgsProcessingAlgorithm* create_processing_algorithm(AlgorithmFactory factory,
                                                                  QgsProcessingProvider& persistent_provider);

}  // namespace indicarta
