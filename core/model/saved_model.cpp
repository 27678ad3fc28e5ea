#include "core/model/saved_model.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <span>
#include <unordered_set>

#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/model/index_validation.h"

// Comparisons of the form !(x >= 0) also reject NaN.

namespace indicarta {
namespace {

/// The tolerance for loadings that must be orthonormal. It admits values that a user has typed with a limited number of
/// decimals.
constexpr double kNormalizationTolerance = 1e-6;

/// The maximum number of variables, of class breaks and of sentinels. Processing them takes superlinear time.
constexpr std::size_t kMaxListLength = 1000;

[[noreturn]] void throw_invalid_model(const std::string& cause) {
  throw InputError(ModelErrorCode::kInvalidModel, tr("The model is inconsistent: %1.", cause));
}

/// Throws if a string occurs twice in the concatenation of `lists`. `description` is a plural noun for the message.
void validate_unique(std::span<const std::vector<std::string>> lists, const std::string& description) {
  std::unordered_set<std::string_view> seen_items;
  for (const auto& list : lists) {
    seen_items.reserve(seen_items.size() + list.size());
    for (const std::string& item : list) {
      const bool is_new = seen_items.insert(item).second;
      if (!is_new) throw_invalid_model(tr("\"%1\" occurs twice among the %2", item, description));
    }
  }
}

void validate_list_length(std::size_t length, const std::string& description) {
  if (length > kMaxListLength) {
    throw_invalid_model(tr("it has %1 %2, and the limit is %3", length, description, kMaxListLength));
  }
}

void validate_neighbors(const NeighborOptions& options) {
  if (options.neighbor_count < 1) {
    throw_invalid_model(tr("the neighbor count must be at least 1; got %1", options.neighbor_count));
  }
  if (!(options.tolerance.value_or(0) >= 0)) {
    throw_invalid_model(tr("the neighbor tolerance must not be negative; got %1", *options.tolerance));
  }
  if (!(options.distance.value_or(0) >= 0)) {
    throw_invalid_model(tr("the neighbor distance must not be negative; got %1", *options.distance));
  }
  if (!(options.meters_per_unit.value_or(1) > 0)) {
    throw_invalid_model(tr("the unit of the neighbor distance must be positive; got %1", *options.meters_per_unit));
  }
}

void validate_moments(const Scaling& moments, const std::vector<std::string>& fields) {
  if (moments.center.size() != std::ssize(fields) || moments.scale.size() != std::ssize(fields)) {
    throw_invalid_model(tr("only some variables have a mean and a standard deviation"));
  }
  for (Index j = 0; j < std::ssize(fields); ++j) {
    if (std::isfinite(moments.center(j)) && std::isfinite(moments.scale(j)) && moments.scale(j) >= 0) continue;
    throw_invalid_model(tr("the mean or the standard deviation of %1 is out of range", fields[j]));
  }
}

void validate_class_breaks(const std::vector<double>& class_breaks) {
  validate_list_length(class_breaks.size(), tr("class breaks"));
  const bool is_finite = std::ranges::all_of(class_breaks, [](double value) { return std::isfinite(value); });
  if (!is_finite || !std::ranges::is_sorted(class_breaks)) {
    throw_invalid_model(tr("the class breaks are not finite, or out of order"));
  }
}

void validate_fit(const SavedIndexModel& fit, const SavedModel& model) {
  validate_neighbors(fit.neighbors);
  if (fit.index.class_breaks.empty()) throw_invalid_model(tr("the class breaks are missing"));
  validate_class_breaks(fit.index.class_breaks);
  validate_moments(fit.field_moments, model.fields);
  if (fit.index.imputation == IndexImputation::kGroupMean && fit.group_field.empty()) {
    throw_invalid_model(tr("it imputes the means of groups, but has no group field"));
  }
  if (const auto status = check_index_model(fit.index, std::ssize(model.fields)); !status)
    throw_invalid_model(status.error());
}

void validate_imputation(const ImputationModel& imputation, Index variable_count) {
  if (imputation.method == IndexImputation::kSkip) return;
  if (imputation.medians.size() != variable_count || !imputation.medians.allFinite()) {
    throw_invalid_model(tr("a median is missing or not finite"));
  }
  validate_neighbors(imputation.neighbors);
}

/// Returns whether `values` is strictly ascending, has at least two elements, and has a finite range.
bool is_valid_knot_sequence(const std::vector<double>& values) {
  const bool is_ascending = std::ranges::adjacent_find(values, std::not_fn(std::less())) == values.end();
  return values.size() >= 2 && is_ascending && std::isfinite(values.back() - values.front());
}

void validate_normal_scores(const PcaModel& fit, const std::vector<std::string>& fields) {
  if (fit.normal_scores.empty()) return;
  const Index variable_count = std::ssize(fields);
  if (std::ssize(fit.normal_scores) != variable_count)
    throw_invalid_model(tr("only some variables have normal scores"));
  for (Index j = 0; j < variable_count; ++j) {
    const auto& [values, scores] = fit.normal_scores[j];
    if (values.size() != scores.size() || !is_valid_knot_sequence(values) || !is_valid_knot_sequence(scores)) {
      throw_invalid_model(
          tr("the values and normal scores of %1 are not two ascending arrays of the same length", fields[j]));
    }
  }
}

/// `description` identifies `pca` in the message, as in "regime 2".
void validate_pca_result(const PcaResult& pca, int component_count, const std::string& description) {
  const Index variable_count = pca.mean.size();
  const Index stored_count = get_stored_component_count(component_count, variable_count);
  if (pca.loadings.cols() < stored_count || pca.loadings.cols() > variable_count) {
    throw_invalid_model(
        tr("%1 must have the loadings of %2 components; got %3", description, stored_count, pca.loadings.cols()));
  }
  const Matrix gram_matrix = pca.loadings.transpose() * pca.loadings;
  if (!gram_matrix.allFinite() || !gram_matrix.isIdentity(kNormalizationTolerance)) {
    throw_invalid_model(tr("the loadings of %1 are not orthonormal", description));
  }
  const Vector& eigenvalues = pca.eigenvalues;
  if (!pca.mean.allFinite() || !eigenvalues.allFinite()) {
    throw_invalid_model(tr("a mean or an eigenvalue of %1 is not finite", description));
  }
  if (!std::is_sorted(eigenvalues.begin(), eigenvalues.end(), std::greater()) || eigenvalues.minCoeff() < 0) {
    throw_invalid_model(tr("the eigenvalues of %1 are negative or out of order", description));
  }
}

void validate_fit(const PcaModel& fit, const SavedModel& model) {
  if (fit.component_count > std::ssize(model.fields)) {
    throw_invalid_model(tr("it has %1 components, but only %2 variables", fit.component_count, model.fields.size()));
  }
  validate_pca_result(fit.global, fit.component_count, tr("the global PCA"));
  validate_imputation(fit.imputation, std::ssize(model.fields));
  validate_normal_scores(fit, model.fields);
  if (!fit.normal_scores.empty() || fit.original_moments.center.size() > 0)
    validate_moments(fit.original_moments, model.fields);
}

void validate_fit(const GroupPcaModel& fit, const SavedModel& model) {
  validate_fit(fit.pca, model);
  if (fit.groups.empty() || fit.group_field.empty()) throw_invalid_model(tr("it has no groups, or no group field"));
  validate_unique({&fit.labels, 1}, tr("groups"));
  validate_class_breaks(fit.class_breaks);
  for (std::size_t k = 0; k < fit.groups.size(); ++k) {
    validate_pca_result(fit.groups[k], fit.pca.component_count, tr("group %1", fit.labels[k]));
  }
}

void validate_fit(const SapcaModel& fit, const SavedModel& model) {
  validate_fit(fit.pca, model);
  validate_neighbors(fit.neighbors);
  validate_class_breaks(fit.class_breaks);
  if (fit.pca.imputation.method == IndexImputation::kNeighbors && fit.pca.imputation.neighbors != fit.neighbors) {
    throw_invalid_model(tr("the imputation and the regimes have different neighbor options"));
  }
  if (!(fit.spatial_weight >= 0 && fit.spatial_weight < 1)) {
    throw_invalid_model(tr("the spatial weight must be in [0, 1); got %1", fit.spatial_weight));
  }
  if (model.unique_id.empty()) throw_invalid_model(tr("it names no field that identifies the regimes' members"));
  for (std::size_t k = 0; k < fit.regimes.size(); ++k) {
    const PcaResult& regime = fit.regimes[k];
    validate_pca_result(regime, fit.pca.component_count, tr("regime %1", k + 1));
    if (std::ssize(model.members[k]) != regime.unit_count) {
      throw_invalid_model(tr("regime %1 has %2 units but lists %3", k + 1, regime.unit_count, model.members[k].size()));
    }
  }
}

std::size_t get_expected_member_list_count(const SavedModel& model) {
  if (model.unique_id.empty()) return 0;
  const auto* sapca = std::get_if<SapcaModel>(&model.fit);
  return sapca != nullptr ? sapca->regimes.size() : 1;
}

void validate_members(const SavedModel& model) {
  const std::size_t expected_list_count = get_expected_member_list_count(model);
  if (model.members.size() != expected_list_count) {
    throw_invalid_model(tr("it has %1 lists of members instead of %2", model.members.size(), expected_list_count));
  }
  Index member_count = 0;
  for (const auto& list : model.members) member_count += std::ssize(list);
  // With periods, a unit has several rows.
  const auto* index = std::get_if<SavedIndexModel>(&model.fit);
  const bool has_periods = index != nullptr && !index->time_field.empty();
  if (!model.unique_id.empty() && (has_periods ? member_count == 0 : member_count != model.unit_count)) {
    throw_invalid_model(tr("it has %1 units but lists %2", model.unit_count, member_count));
  }
  validate_unique(model.members, tr("members"));
}

}  // namespace

std::string SavedModel::get_algorithm_id() const {
  // The ids are in the order of the alternatives of ModelFit.
  constexpr std::array kAlgorithmIds = {"compositeindex", "pca", "grouppca", "sapca"};
  static_assert(kAlgorithmIds.size() == std::variant_size_v<ModelFit>);
  return kAlgorithmIds[fit.index()];
}

const PcaModel* SavedModel::find_pca() const {
  if (const auto* model = std::get_if<GroupPcaModel>(&fit)) return &model->pca;
  if (const auto* model = std::get_if<SapcaModel>(&fit)) return &model->pca;
  return std::get_if<PcaModel>(&fit);
}

Index get_stored_component_count(int component_count, Index variable_count) {
  return std::min<Index>(std::max(component_count, 2), variable_count);
}

void validate_model(const SavedModel& model) {
  if (model.fields.empty() || std::ranges::contains(model.fields, std::string())) {
    throw_invalid_model(tr("it has no variables, or a variable without a name"));
  }
  validate_list_length(model.fields.size(), tr("variables"));
  validate_list_length(model.nodata.size(), tr("missing-value codes"));
  validate_list_length(model.zero_values.size(), tr("codes for zero"));
  validate_unique({&model.fields, 1}, tr("variables"));
  validate_members(model);
  std::visit([&](const auto& fit) { validate_fit(fit, model); }, model.fit);
}

}  // namespace indicarta
