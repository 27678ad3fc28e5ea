#pragma once

#include <optional>

#include "algorithms/framework/parameters.h"

namespace indicarta {

/// NODATA, ZERO_VALUES and DECIMAL, which say how attribute values are parsed as numbers.
class NumberParsingParameters {
 public:
  explicit NumberParsingParameters(Algorithm& owner);
  /// Returns `read_options` with the codes of NODATA and ZERO_VALUES appended, and with the mark of DECIMAL.
  [[nodiscard]] ReadOptions add_parsing_options(const RunContext& context, ReadOptions read_options) const;

 private:
  TextParameter nodata_;
  TextParameter zero_values_;
  EnumParameter<DecimalMark> decimal_mark_;
};

/// The parameters FIELDS, INVERT, STANDARDIZE, TRANSFORM, NODATA, ZERO_VALUES and DECIMAL.
class VariableParameters {
 public:
  struct Options {
    int min_field_count = 2;
    /// Whether to declare STANDARDIZE. Without it, ScaledDataset::z always holds z-scores.
    bool has_standardize_parameter = true;
    /// Whether to declare TRANSFORM. Without it, ScaledDataset::transform_summary is empty.
    bool has_transform_parameter = true;
    /// Whether another parameter can list the variables instead of FIELDS.
    Requirement fields_requirement = Requirement::kRequired;
  };

  VariableParameters(Algorithm& owner, Options options);

  /// Reads the variables and the other fields of `read_options`, and warns of duplicate features.
  [[nodiscard]] Dataset read_unscaled_dataset(RunContext& context, ReadOptions read_options) const;
  /// Transforms and scales the variables of `unscaled`, and warns of collinear fields. With `always_standardize`,
  /// ScaledDataset::z holds z-scores regardless of STANDARDIZE.
  [[nodiscard]] ScaledDataset scale_dataset(RunContext& context, Dataset unscaled,
                                            bool always_standardize = false) const;
  /// Calls both functions above. An algorithm that imputes missing values does so between the two.
  [[nodiscard]] ScaledDataset read_dataset(RunContext& context, ReadOptions read_options = {},
                                           bool always_standardize = false) const;
  /// Returns the names of the variables as the layer spells them, without reading any row.
  [[nodiscard]] std::vector<std::string> get_names(const RunContext& context) const {
    return fields_.get_value(context);
  }
  [[nodiscard]] std::vector<std::string> get_inverted_names(const RunContext& context) const {
    return invert_.get_value(context);
  }
  /// Reads the variables of `read_options`, instead of FIELDS.
  [[nodiscard]] Dataset read_given_variables(RunContext& context, ReadOptions read_options) const {
    return context.read_dataset(number_parsing_.add_parsing_options(context, std::move(read_options)));
  }
  [[nodiscard]] bool is_standardized(const RunContext& context) const {
    return !standardize_ || standardize_->get_value(context);
  }

 private:
  int min_field_count_;
  FieldListParameter fields_;
  FieldListParameter invert_;
  std::optional<BooleanParameter> standardize_;
  std::optional<EnumParameter<Transform>> transform_;
  NumberParsingParameters number_parsing_;
};

}  // namespace indicarta
