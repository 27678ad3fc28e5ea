#include <algorithm>
#include <cmath>

#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/model/index_json.h"
#include "core/model/model_json.h"
#include "core/model/saved_model.h"
#include "core/model/shared_keys.h"

namespace indicarta {
namespace {

using model_json::encode_neighbors;
using model_json::encode_nullable_string;
using model_json::encode_numbers;
using model_json::Json;

void add_pca_result(Json& object, const PcaResult& pca, int component_count) {
  object["units"] = pca.unit_count;
  object["mean"] = encode_numbers(pca.mean);
  object["eigenvalues"] = encode_numbers(pca.eigenvalues);
  Json& loadings = object["loadings"];
  const Index stored_count = get_stored_component_count(component_count, pca.mean.size());
  for (Index j = 0; j < stored_count; ++j) loadings.push_back(encode_numbers(pca.loadings.col(j)));
}

void add_fit(Json& root, const SavedIndexModel& model) { model_json::add_index_keys(root, model); }

void add_imputation(Json& root, const ImputationModel& imputation) {
  root["missing"] = get_enum_name(get_imputation_names(), imputation.method);
  if (imputation.method == IndexImputation::kSkip) return;
  if (imputation.method == IndexImputation::kNeighbors) root["neighbors"] = encode_neighbors(imputation.neighbors);
  for (Index j = 0; j < imputation.medians.size(); ++j) root["variables"][j]["median"] = imputation.medians(j);
}

void add_transform(Json& root, const PcaModel& model) {
  const Transform transform = model.normal_scores.empty() ? Transform::kNone : Transform::kNormalScores;
  root["transform"] = get_enum_name(get_transform_names(), transform);
  if (!model.is_scaled_by_moments()) {
    // They remain null for a model that was read from a version 1 file, which has no moments.
    for (Json& variable : root["variables"]) variable.update({{"mean", nullptr}, {"sd", nullptr}});
    model_json::add_moments(root, model.original_moments);
  }
  for (Index j = 0; j < std::ssize(model.normal_scores); ++j) {
    root["variables"][j]["normal_scores"] = {{"values", model.normal_scores[j].values},
                                             {"scores", model.normal_scores[j].scores}};
  }
}

void add_fit(Json& root, const PcaModel& model) {
  for (Index j = 0; j < model.scaling.scale.size(); ++j) {
    Json& variable = root["variables"][j];
    variable["inverted"] = model.scaling.scale(j) < 0;
    variable["centre"] = model.scaling.center(j);
    variable["scale"] = std::abs(model.scaling.scale(j));
  }
  add_imputation(root, model.imputation);
  add_transform(root, model);
  root["components"] = model.component_count;
  add_pca_result(root["global"], model.global, model.component_count);
}

void add_fit(Json& root, const GroupPcaModel& model) {
  add_fit(root, model.pca);
  root["group_field"] = model.group_field;
  for (std::size_t k = 0; k < model.groups.size(); ++k) {
    Json& group = root["groups"].emplace_back();
    group["label"] = model.labels[k];
    add_pca_result(group, model.groups[k], model.pca.component_count);
  }
  root["class_breaks"] = model.class_breaks;
}

void add_fit(Json& root, const SapcaModel& model) {
  add_fit(root, model.pca);
  root["spatial_weight"] = model.spatial_weight;
  root["neighbors"] = encode_neighbors(model.neighbors);
  for (const PcaResult& pca : model.regimes) {
    Json& regime = root["regimes"].emplace_back();
    add_pca_result(regime, pca, model.pca.component_count);
  }
  root["class_breaks"] = model.class_breaks;
}

Json encode_model(const SavedModel& model) {
  // The null checksum reserves its position near the top of the file.
  Json root = {{"format", model_json::kFormatName},
               {"version", kModelVersion},
               {"algorithm", model.get_algorithm_id()},
               {"written_by", "Indicarta " INDICARTA_VERSION},
               {"checksum", nullptr},
               {"units", model.unit_count},
               {"nodata", model.nodata},
               {"zero_values", model.zero_values},
               {"unique_id", encode_nullable_string(model.unique_id)}};
  for (const std::string& field : model.fields) root["variables"].push_back({{"field", field}});
  std::visit([&](const auto& fit) { add_fit(root, fit); }, model.fit);
  root["members"] = model.members;
  root["checksum"] = model_json::compute_checksum(root);
  return root;
}

void validate_file_size(std::size_t byte_count, const SavedModel& model) {
  if (static_cast<double>(byte_count) <= kMaxModelBytes) return;
  const auto* index_model = std::get_if<SavedIndexModel>(&model.fit);
  const bool has_base_values =
      index_model != nullptr && std::ranges::any_of(index_model->index.nodes, &IndexNode::has_rank_scaling);
  throw InputError(
      has_base_values ? ModelErrorCode::kTooManyBaseValues : ModelErrorCode::kFileTooLarge,
      tr("The model would take %1 MB, and the limit is %2 MB.", byte_count / 1'000'000, kMaxModelBytes / 1e6));
}

}  // namespace

std::string write_model(const SavedModel& model, const Execution& execution) {
  validate_model(model);
  execution.throw_if_cancelled();
  const Json root = encode_model(model);
  execution.throw_if_cancelled();
  // Each array element is on its own line, so indenting by one tab per level keeps long arrays small.
  std::string text = root.dump(1, '\t');
  text += '\n';
  validate_file_size(text.size(), model);
  return text;
}

}  // namespace indicarta
