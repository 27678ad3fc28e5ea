#pragma once

#include "algorithms/framework/parameters.h"
#include "core/model/saved_model.h"

namespace indicarta {

/// Declares OUTPUT_MODEL and UNIQUE_ID, and saves a fitted model.
///
///     const ScaledDataset dataset = variables_.read_dataset(context, model_output_.add_identifier_field(context));
///     model_output_.save_model(context, dataset, global_pca.make_model(dataset), result);
class ModelOutput {
 public:
  /// If `requires_unique_id` is set, a run that requests OUTPUT_MODEL must set UNIQUE_ID. A SapcaModel needs that.
  explicit ModelOutput(Algorithm& owner, bool requires_unique_id = false);

  /// Returns `read_options` with the field of UNIQUE_ID, if that is set. Throws InputError if it is required and unset.
  [[nodiscard]] ReadOptions add_identifier_field(const RunContext& context, ReadOptions read_options = {}) const;
  [[nodiscard]] bool is_requested(const RunContext& context) const { return file_.is_requested(context); }
  /// Returns the value of UNIQUE_ID, which may be empty.
  [[nodiscard]] std::string get_identifier_field(const RunContext& context) const {
    return unique_id_.get_value(context);
  }
  /// Adds the model file to `result` if OUTPUT_MODEL is requested. `regimes` must be given with a SapcaModel only.
  void save_model(RunContext& context, const Dataset& dataset, ModelFit fit, AlgorithmResult& result,
                  const Partition& regimes = {}) const;

 private:
  bool requires_unique_id_;
  FieldParameter unique_id_;
  FileOutput file_;
  ErrorAdvice advice_;
};

}  // namespace indicarta
