#pragma once

#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/base/execution.h"
#include "core/composite_index/index_model.h"
#include "core/neighbors/neighbor_options.h"
#include "core/stats/normal_scores.h"
#include "core/stats/pca.h"
#include "core/stats/scaling.h"

/// Saved models. docs/model-format.md defines the file format, and explains how to change it compatibly.
namespace indicarta {

/// The format version that write_model() writes. read_model() also reads every earlier version.
inline constexpr int kModelVersion = 2;
/// The maximum size of a model file. The file's text and its parsed tree are in memory at the same time.
inline constexpr double kMaxModelBytes = 1e9;

enum class ModelErrorCode {
  /// The text is not a model file of any version.
  kUnknownFormat,
  kNewerVersion,
  /// The text is not valid JSON, or a key is missing, is unknown or has a value of the wrong type.
  kCorruptFile,
  kChecksumMismatch,
  /// The values of the model are out of range or contradict each other.
  kInvalidModel,
  kInsufficientMemory,
  /// The file would exceed kMaxModelBytes.
  kFileTooLarge,
  /// The file of an index that is scaled by ranks, which stores every value, would exceed kMaxModelBytes.
  kTooManyBaseValues,
};

/// A composite index with the options that its file stores in addition to the fitted parameters.
struct SavedIndexModel {
  CompositeIndexModel index;
  /// The field whose total the classes divide equally, or empty. Scoring does not read it.
  std::string population_field;
  /// The file stores these only for IndexImputation::kNeighbors.
  NeighborOptions neighbors;
  /// The field with the groups of IndexImputation::kGroupMean, or empty.
  std::string group_field;
  /// The field with the periods of the base layer, and the period that determined the model. Either may be empty.
  std::string time_field;
  std::string base_period;
  /// The mean and the standard deviation of each of SavedModel::fields in the base layer. Scoring does not read them.
  Scaling field_moments;
};

/// A value is imputed, converted to its normal score, scaled and projected, in that order.
struct PcaModel {
  Scaling scaling;
  int component_count = 1;
  PcaResult global;
  ImputationModel imputation;
  /// One table for each variable, or none for Transform::kNone.
  std::vector<NormalScoreTable> normal_scores;
  /// The means and standard deviations of the base layer in its original units, after imputation, if `scaling` does not
  /// give them. A version 1 file has none. Scoring does not read them.
  Scaling original_moments;

  /// Returns whether `scaling` has the means and standard deviations of the original values.
  [[nodiscard]] bool is_scaled_by_moments() const {
    return normal_scores.empty() && (scaling.scale.array().abs() != 1).any();
  }
};

struct GroupPcaModel {
  PcaModel pca;
  std::string group_field;
  /// Each group's value of `group_field`.
  std::vector<std::string> labels;
  std::vector<PcaResult> groups;
  /// The breaks between the classes of the regime index. A version 1 file has none.
  std::vector<double> class_breaks;
};

struct SapcaModel {
  PcaModel pca;
  std::vector<PcaResult> regimes;
  double spatial_weight = 0;
  /// An imputation from neighbors must have the same options.
  NeighborOptions neighbors;
  /// As in GroupPcaModel.
  std::vector<double> class_breaks;
};

using ModelFit = std::variant<SavedIndexModel, PcaModel, GroupPcaModel, SapcaModel>;

struct SavedModel {
  /// The names of the variables, in the order of every per-variable array. For an index, they are the indicators and
  /// then the other denominators.
  std::vector<std::string> fields;
  /// The sentinels that were read as missing values.
  std::vector<std::string> nodata;
  /// The codes that were read as 0. A version 1 file has none.
  std::vector<std::string> zero_values;
  /// The number of rows in the base layer, to which the model was fitted.
  Index unit_count = 0;
  /// The field that identifies the units. It may be empty, except for a SapcaModel.
  std::string unique_id;
  /// The units' identifiers: one list per regime for a SapcaModel, and otherwise a single list. There are no lists if
  /// `unique_id` is empty.
  std::vector<std::vector<std::string>> members;
  ModelFit fit;
  /// read_model() sets this if the file has no checksum. Users delete the checksum to edit a model deliberately.
  bool is_unverified = false;

  /// Returns the id of the algorithm that saves this type of model.
  [[nodiscard]] std::string get_algorithm_id() const;
  /// Returns the PcaModel that `fit` is or contains, or null for a composite index.
  [[nodiscard]] const PcaModel* find_pca() const;
};

/// Returns the number of columns that the file stores of each loadings matrix. It includes the first two components
/// even if `component_count` is 1, since the output layer has their loadings.
[[nodiscard]] Index get_stored_component_count(int component_count, Index variable_count);

/// Throws an InputError that names the invalid part, unless `model` is consistent.
void validate_model(const SavedModel& model);

/// Returns the text of the model file, in which every double round-trips exactly. Throws InputError for a model that
/// read_model() would reject, or whose file would exceed kMaxModelBytes.
[[nodiscard]] std::string write_model(const SavedModel& model, const Execution& execution = {});

/// Parses the `text` of a model file. Throws an InputError that names the cause, unless it is complete and valid.
[[nodiscard]] SavedModel read_model(std::string_view text, const Execution& execution = {});

}  // namespace indicarta
