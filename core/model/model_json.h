#pragma once

#include <expected>
#include <string>
#include <string_view>

#include <nlohmann/json.hpp>

#include "core/base/execution.h"

/// The JSON layer of model files. It is private to core/model.
namespace indicarta::model_json {

using Json = nlohmann::ordered_json;

/// The value of the key "format" in every version.
inline constexpr const char* kFormatName = "indicarta-model";

/// Parses `text` into `root`. On failure it returns the cause, and `root` contains the values before the error.
/// It also rejects duplicate keys, and nesting depths and object sizes far beyond those of any model.
[[nodiscard]] std::expected<void, std::string> parse_json(std::string_view text, Json& root,
                                                          const Execution& execution);

/// Returns a hash of `root` without its key "checksum". Whitespace, key order and number formatting do not affect it.
[[nodiscard]] std::string compute_checksum(const Json& root);

}  // namespace indicarta::model_json
