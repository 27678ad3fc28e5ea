#include <algorithm>
#include <set>
#include <tuple>

#include "core/base/errors.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/model/index_json.h"
#include "core/model/json_node.h"
#include "core/model/saved_model.h"
#include "core/model/shared_keys.h"

namespace indicarta {
namespace {

using model_json::Json;
using model_json::JsonNode;
using model_json::read_neighbors;

/// An estimate of the memory for one JSON value: its node in the parsed tree, and its copy in the model.
constexpr double kBytesPerValue = 96;

PcaResult read_pca_result(const JsonNode& node, Index variable_count) {
  PcaResult pca{.unit_count = node["units"].get_positive_integer(),
                .mean = node["mean"].get_vector(variable_count).transpose(),
                .eigenvalues = node["eigenvalues"].get_vector(variable_count)};
  // The columns are validated before the matrix is allocated, so that a small file cannot cause a huge allocation.
  std::vector<Vector> columns;
  for (const JsonNode& column : node["loadings"].get_elements()) columns.push_back(column.get_vector(variable_count));
  pca.loadings.resize(variable_count, std::ssize(columns));
  for (Index j = 0; j < std::ssize(columns); ++j) pca.loadings.col(j) = columns[j];
  return pca;
}

PcaModel read_pca_model(const JsonNode& root) {
  const std::vector<JsonNode> variables = root["variables"].get_elements();
  const Index variable_count = std::ssize(variables);
  Scaling scaling{.center = RowVector(variable_count), .scale = RowVector(variable_count)};
  for (Index j = 0; j < variable_count; ++j) {
    const double scale = variables[j]["scale"].get_number();
    if (scale <= 0) variables[j]["scale"].throw_unexpected_value(tr("a positive number"));
    scaling.center(j) = variables[j]["centre"].get_number();
    scaling.scale(j) = variables[j]["inverted"].get_bool() ? -scale : scale;
  }
  return {.scaling = scaling,
          .component_count = root["components"].get_positive_integer(),
          .global = read_pca_result(root["global"], variable_count)};
}

GroupPcaModel read_group_pca_model(const JsonNode& root) {
  GroupPcaModel model{.pca = read_pca_model(root), .group_field = root["group_field"].get_string()};
  for (const JsonNode& group : root["groups"].get_elements()) {
    model.labels.push_back(group["label"].get_string());
    model.groups.push_back(read_pca_result(group, model.pca.global.mean.size()));
  }
  return model;
}

SapcaModel read_sapca_model(const JsonNode& root) {
  SapcaModel model{.pca = read_pca_model(root),
                   .spatial_weight = root["spatial_weight"].get_number(),
                   .neighbors = read_neighbors(root["neighbors"])};
  for (const JsonNode& regime : root["regimes"].get_elements()) {
    model.regimes.push_back(read_pca_result(regime, model.pca.global.mean.size()));
  }
  return model;
}

ModelFit read_fit(const JsonNode& root) {
  const std::string algorithm_id = root["algorithm"].get_string();
  if (algorithm_id == "compositeindex")
    return model_json::read_index_keys(root, root["version"].get_positive_integer());
  if (algorithm_id == "pca") return read_pca_model(root);
  if (algorithm_id == "grouppca") return read_group_pca_model(root);
  if (algorithm_id == "sapca") return read_sapca_model(root);
  root["algorithm"].throw_unexpected_value(tr("one of %1", "compositeindex, pca, grouppca, sapca"));
}

SavedModel read_version_1(const JsonNode& root) {
  SavedModel model{.nodata = root["nodata"].get_strings(),
                   .unit_count = root["units"].get_positive_integer(),
                   .unique_id = root["unique_id"].get_nullable_string()};
  for (const JsonNode& variable : root["variables"].get_elements()) {
    model.fields.push_back(variable["field"].get_string());
  }
  for (const JsonNode& list : root["members"].get_elements()) model.members.push_back(list.get_strings());
  model.fit = read_fit(root);
  return model;
}

ImputationModel read_imputation(const JsonNode& root) {
  ImputationModel imputation{.method = root["missing"].get_enum(get_imputation_names())};
  if (imputation.method == IndexImputation::kSkip) return imputation;
  if (imputation.method == IndexImputation::kNeighbors) imputation.neighbors = read_neighbors(root["neighbors"]);
  const std::vector<JsonNode> variables = root["variables"].get_elements();
  imputation.medians.resize(std::ssize(variables));
  for (Index j = 0; j < std::ssize(variables); ++j) imputation.medians(j) = variables[j]["median"].get_number();
  return imputation;
}

/// Each overload reads the keys that version 2 has in addition to those of version 1. read_fit() has read an index.
void read_version_2_keys(const JsonNode&, SavedIndexModel&) {}

void read_version_2_keys(const JsonNode& root, PcaModel& model) {
  model.imputation = read_imputation(root);
  if (root["transform"].get_enum(get_transform_names()) == Transform::kNormalScores) {
    for (const JsonNode& variable : root["variables"].get_elements()) {
      NormalScoreTable& table = model.normal_scores.emplace_back();
      table.values = variable["normal_scores"]["values"].get_numbers();
      table.scores = variable["normal_scores"]["scores"].get_numbers();
    }
  }
  const auto has_null_moments = [](const JsonNode& variable) {
    return variable["mean"].is_null() && variable["sd"].is_null();
  };
  if (model.is_scaled_by_moments() || std::ranges::all_of(root["variables"].get_elements(), has_null_moments)) return;
  model.original_moments = model_json::read_moments(root);
}

/// This overload is for a GroupPcaModel and a SapcaModel.
template <typename GroupedModel>
void read_version_2_keys(const JsonNode& root, GroupedModel& model) {
  read_version_2_keys(root, model.pca);
  model.class_breaks = root["class_breaks"].get_numbers();
}

SavedModel read_version_2(const JsonNode& root) {
  SavedModel model = read_version_1(root);
  model.zero_values = root["zero_values"].get_strings();
  std::visit([&](auto& fit) { read_version_2_keys(root, fit); }, model.fit);
  return model;
}

void require_parsing_memory(std::string_view text) {
  // Every value but the root follows one of these characters.
  const auto is_value_delimiter = [](char character) {
    return character == ',' || character == '[' || character == '{';
  };
  const auto max_value_count = static_cast<double>(std::ranges::count_if(text, is_value_delimiter));
  require_memory(kBytesPerValue * max_value_count, tr("Reading the model"), ModelErrorCode::kInsufficientMemory);
}

/// Returns the JSON tree of a complete model file in a supported version. A newer version is reported in preference to
/// any other error, since its content may be valid in that version.
Json parse_model_file(std::string_view text, const Execution& execution) {
  if (text.empty()) model_json::throw_corrupt_model(tr("it is empty"));
  require_parsing_memory(text);
  Json json;
  const std::expected<void, std::string> status = model_json::parse_json(text, json, execution);
  const bool has_model_format = json.contains("format") && json["format"] == model_json::kFormatName;
  if (has_model_format && json.contains("version") && json["version"].is_number() && json["version"] > kModelVersion) {
    throw InputError(
        ModelErrorCode::kNewerVersion,
        tr("The model file has format version %1, which is newer than this release of Indicarta can read (version %2).",
           json["version"].dump(), kModelVersion));
  }
  if (!status && json.is_object()) model_json::throw_corrupt_model(status.error());
  if (!has_model_format) {
    throw InputError(
        ModelErrorCode::kUnknownFormat,
        tr("The file is not an Indicarta model: it is not JSON with \"format\": \"%1\".", model_json::kFormatName));
  }
  return json;
}

/// Checks the types of the keys that the model does not store, and marks those keys as known.
void validate_header(const JsonNode& root) {
  std::ignore = root["format"].get_string();
  std::ignore = root["written_by"].get_string();
}

}  // namespace

SavedModel read_model(std::string_view text, const Execution& execution) {
  const Json json = parse_model_file(text, execution);
  std::set<const Json*> visited_members;
  const JsonNode root(json, "", visited_members);
  validate_header(root);
  const int version = root["version"].get_positive_integer();
  SavedModel model = version == 1 ? read_version_1(root) : read_version_2(root);
  model.is_unverified = !json.contains("checksum");
  const std::string stored_checksum = model.is_unverified ? "" : root["checksum"].get_string();
  root.validate_no_unknown_keys();
  execution.throw_if_cancelled();
  validate_model(model);
  execution.throw_if_cancelled();
  // The checksum is verified last, since the other errors identify the invalid value.
  if (!model.is_unverified && stored_checksum != model_json::compute_checksum(json)) {
    throw InputError(ModelErrorCode::kChecksumMismatch,
                     tr("The model file is corrupt or was edited: its contents do not match its checksum."));
  }
  return model;
}

}  // namespace indicarta
