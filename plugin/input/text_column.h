#pragma once

#include <optional>
#include <string>
#include <vector>

#include "algorithms/framework/run_context.h"
#include "plugin/input/loaded_table.h"
#include "plugin/input/number_format.h"
#include "plugin/input/value_codes.h"

namespace indicarta {

/// The values of a text field as numbers, in each format that fits them.
class TextColumn {
 public:
  /// Parses the field `field_index` of `table`, which must outlive the object. It throws no InputError.
  TextColumn(const LoadedTable& table, int field_index, const ValueCodes& codes, DecimalMark decimal_mark,
             const Execution& execution);

  [[nodiscard]] std::string get_field_name() const;
  /// Returns the first row of each distinct text that is neither a number nor a code, up to kMaxInvalidTexts + 1.
  [[nodiscard]] const std::vector<Index>& get_invalid_rows() const { return invalid_rows_; }
  [[nodiscard]] QString get_text(Index row) const { return table_->get_text(row, field_index_); }
  /// Returns the text of `row` in quotes, followed by the row's number.
  [[nodiscard]] std::string quote_value(Index row) const;

  /// Returns the decimal mark that the field's own values prove, or kAuto. A field of names or dates proves none.
  [[nodiscard]] DecimalMark get_proven_mark() const;
  /// Returns whether the values differ between the two formats, and both fit.
  [[nodiscard]] bool is_ambiguous() const { return point_.is_viable && comma_.is_viable && ambiguous_row_; }
  /// Returns whether the field's values are compatible with the `decimal_mark` that other fields prove.
  [[nodiscard]] bool can_adopt_mark(DecimalMark decimal_mark) const;
  void adopt_mark(DecimalMark decimal_mark);
  /// Returns whether a value has a flag that cannot be the symbol of a unit or a magnitude.
  [[nodiscard]] bool has_certain_flags() const;

  /// Returns the values, and logs how the annotations were read. Throws InputError if the decimal mark is inconsistent
  /// or ambiguous, or if an annotation may have another meaning. `is_flagged_table` is whether any field
  /// has_certain_flags().
  [[nodiscard]] Vector resolve_values(RunContext& context, bool is_flagged_table) const;

  static constexpr std::size_t kMaxInvalidTexts = 20;

 private:
  /// The values of the field under one number format.
  struct FormatCandidate {
    NumberFormat format;
    /// Whether DECIMAL allows the format, and all numbers so far conform to it.
    bool is_viable;
    Vector values;
  };
  struct AnnotatedRow {
    Index row;
    AnnotatedNumber number;
  };

  /// Stores `digits` as the value of `row`. Returns false if they conform to no viable format.
  bool try_store_number(Index row, const QString& digits, const ValueCodes& codes);
  void add_invalid_row(Index row);
  void validate_decimal_mark() const;
  void validate_units(const Vector& values) const;
  void check_parentheses(RunContext& context, const Vector& values) const;
  void check_bound_codes(RunContext& context, const Vector& values) const;
  void check_flags(RunContext& context, const Vector& values, bool is_flagged_table) const;
  /// Returns the rows whose annotations satisfy `predicate`, and that have a value.
  template <typename Predicate>
  [[nodiscard]] std::vector<Index> select_rows(const Vector& values, Predicate predicate) const;

  const LoadedTable* table_;
  int field_index_;
  DecimalMark decimal_mark_;
  FormatCandidate point_;
  FormatCandidate comma_;
  /// The first row that excluded one of two viable formats.
  std::optional<Index> deciding_row_;
  /// The first row that conforms only to an excluded format.
  std::optional<Index> conflicting_row_;
  /// The first row that has different values in the two formats.
  std::optional<Index> ambiguous_row_;
  /// Whether a value that is not 0 has no separator, and so the same value in both formats.
  bool has_plain_integer_ = false;
  std::vector<Index> invalid_rows_;
  std::vector<AnnotatedRow> annotated_rows_;
};

}  // namespace indicarta
