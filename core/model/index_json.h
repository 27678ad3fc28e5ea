#pragma once

#include "core/model/json_node.h"
#include "core/model/saved_model.h"

/// The keys of a composite index in a model file.
namespace indicarta::model_json {

/// Adds the keys of the current version to `root`, which must have the "variables".
void add_index_keys(Json& root, const SavedIndexModel& model);

/// Reads the keys of the given format `version`. Version 1 has at most one level of domains, and one scaling and one
/// aggregation for all; the result is the equivalent tree.
[[nodiscard]] SavedIndexModel read_index_keys(const JsonNode& root, int version);

}  // namespace indicarta::model_json
