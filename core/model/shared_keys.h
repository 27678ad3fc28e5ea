#pragma once

#include <cmath>

#include "core/model/json_node.h"
#include "core/neighbors/neighbor_options.h"
#include "core/stats/scaling.h"

/// Encodes and reads the values that the files of several algorithms have.
namespace indicarta::model_json {

template <typename Values>
[[nodiscard]] inline Json encode_numbers(const Values& values) {
  return std::vector<double>(values.begin(), values.end());
}

/// Returns null if `value` is not finite.
[[nodiscard]] inline Json encode_nullable_number(double value) { return std::isfinite(value) ? Json(value) : Json(); }

/// Returns null if `text` is empty.
[[nodiscard]] inline Json encode_nullable_string(const std::string& text) { return text.empty() ? Json() : Json(text); }

[[nodiscard]] inline std::optional<double> read_nullable_number(const JsonNode& node) {
  return node.is_null() ? std::nullopt : std::optional(node.get_number());
}

[[nodiscard]] inline Json encode_neighbors(const NeighborOptions& options) {
  Json object = {{"rule", get_enum_name(get_neighbor_rule_names(), options.rule)},
                 {"nearest", options.neighbor_count},
                 {"tolerance", encode_nullable_number(options.tolerance.value_or(kMissing))}};
  if (options.rule == NeighborRule::kDistance) {
    object["distance"] = encode_nullable_number(options.distance.value_or(kMissing));
    object["meters_per_unit"] = encode_nullable_number(options.meters_per_unit.value_or(kMissing));
  }
  if (options.connect_islands) object["connect_islands"] = true;
  return object;
}

[[nodiscard]] inline NeighborOptions read_neighbors(const JsonNode& node) {
  NeighborOptions options{.rule = node["rule"].get_enum(get_neighbor_rule_names()),
                          .neighbor_count = node["nearest"].get_positive_integer(),
                          .tolerance = read_nullable_number(node["tolerance"])};
  if (options.rule == NeighborRule::kDistance) {
    options.distance = read_nullable_number(node["distance"]);
    options.meters_per_unit = read_nullable_number(node["meters_per_unit"]);
  }
  options.connect_islands = node.has_member("connect_islands") && node["connect_islands"].get_bool();
  return options;
}

/// Adds the keys "mean" and "sd" to each of the "variables" of `root`.
inline void add_moments(Json& root, const Scaling& moments) {
  for (Index j = 0; j < moments.center.size(); ++j) {
    root["variables"][j]["mean"] = moments.center(j);
    root["variables"][j]["sd"] = moments.scale(j);
  }
}

[[nodiscard]] inline Scaling read_moments(const JsonNode& root) {
  const std::vector<JsonNode> variables = root["variables"].get_elements();
  Scaling moments{.center = RowVector(variables.size()), .scale = RowVector(variables.size())};
  for (Index j = 0; j < std::ssize(variables); ++j) {
    moments.center(j) = variables[j]["mean"].get_number();
    moments.scale(j) = variables[j]["sd"].get_number();
  }
  return moments;
}

}  // namespace indicarta::model_json
