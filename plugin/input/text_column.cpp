#include "plugin/input/text_column.h"

#include <QRegularExpression>
#include <algorithm>
#include <cmath>

#include "core/base/errors.h"
#include "plugin/common/qt_strings.h"

namespace indicarta {
namespace {

constexpr Index kCellsPerCancellationCheck = 8192;

/// Returns the `values` that are not missing, except those of `excluded_rows`, in ascending order.
std::vector<double> sort_other_values(Vector values, const std::vector<Index>& excluded_rows) {
  for (const Index row : excluded_rows) values(row) = kMissing;
  std::vector<double> sorted(values.begin(), values.end());
  std::erase_if(sorted, [](double value) { return std::isnan(value); });
  std::ranges::sort(sorted);
  return sorted;
}

}  // namespace

TextColumn::TextColumn(const LoadedTable& table, int field_index, const ValueCodes& codes, DecimalMark decimal_mark,
                       const Execution& execution)
    : table_(&table),
      field_index_(field_index),
      decimal_mark_(decimal_mark),
      point_{.format = kDecimalPointFormat,
             .is_viable = decimal_mark != DecimalMark::kComma,
             .values = Vector::Constant(std::ssize(table.features), kMissing)},
      comma_{.format = kDecimalCommaFormat, .is_viable = decimal_mark != DecimalMark::kPoint, .values = point_.values} {
  for (Index row = 0; row < std::ssize(table.features) && invalid_rows_.size() <= kMaxInvalidTexts; ++row) {
    if (row % kCellsPerCancellationCheck == 0) execution.throw_if_cancelled();
    const QString text = get_text(row);
    if (const std::optional<double> value = codes.decode_text(text)) {
      point_.values(row) = *value;
      comma_.values(row) = *value;
      continue;
    }
    if (try_store_number(row, text, codes)) continue;
    std::optional<AnnotatedNumber> number = split_annotations(text);
    if (number && try_store_number(row, number->digits, codes)) {
      annotated_rows_.push_back({.row = row, .number = std::move(*number)});
    } else if (!is_number_text(text)) {
      add_invalid_row(row);
    } else if (!conflicting_row_) {
      conflicting_row_ = row;
    }
  }
  // A top or bottom code is a round number, so the separator in 250,000+ separates thousands.
  for (const auto& [row, number] : annotated_rows_) {
    if (!is_ambiguous() || !(number.is_top_code || number.is_bottom_code)) continue;
    if (point_.values(row) > comma_.values(row)) adopt_mark(DecimalMark::kPoint);
    if (point_.values(row) < comma_.values(row)) adopt_mark(DecimalMark::kComma);
  }
}

bool TextColumn::try_store_number(Index row, const QString& digits, const ValueCodes& codes) {
  const auto parse = [&](FormatCandidate& candidate) {
    const std::optional<double> number = candidate.is_viable ? parse_number(digits, candidate.format) : std::nullopt;
    if (number) candidate.values(row) = codes.decode_number(*number);
    return number.has_value();
  };
  const bool fits_point = parse(point_);
  const bool fits_comma = parse(comma_);
  if (!fits_point && !fits_comma) return false;
  if (fits_point && fits_comma) {
    const double value = point_.values(row);
    const bool is_same = value == comma_.values(row) || (std::isnan(value) && std::isnan(comma_.values(row)));
    if (!is_same && !ambiguous_row_) ambiguous_row_ = row;
    if (is_same && std::abs(value) > 0) has_plain_integer_ = true;
  } else if (point_.is_viable && comma_.is_viable) {
    deciding_row_ = row;
  }
  point_.is_viable = fits_point;
  comma_.is_viable = fits_comma;
  return true;
}

void TextColumn::add_invalid_row(Index row) {
  const auto get_row_text = [this](Index other_row) { return get_text(other_row); };
  if (!std::ranges::contains(invalid_rows_, get_text(row), get_row_text)) invalid_rows_.push_back(row);
}

std::string TextColumn::get_field_name() const { return from_qt(table_->fields.at(field_index_).name()); }

std::string TextColumn::quote_value(Index row) const {
  return tr("\"%1\" (in %2)", make_excerpt(get_text(row)), table_->describe_row(row));
}

DecimalMark TextColumn::get_proven_mark() const {
  static const QRegularExpression kDigit(R"(\d)");
  const auto has_digit = [this](Index row) { return get_text(row).contains(kDigit); };
  const bool is_numeric = invalid_rows_.size() <= kMaxInvalidTexts && std::ranges::none_of(invalid_rows_, has_digit);
  if (!deciding_row_ || conflicting_row_ || !is_numeric) return DecimalMark::kAuto;
  return point_.is_viable ? DecimalMark::kPoint : DecimalMark::kComma;
}

bool TextColumn::can_adopt_mark(DecimalMark decimal_mark) const {
  const bool has_decimals_with_point =
      std::abs(point_.values(*ambiguous_row_)) < std::abs(comma_.values(*ambiguous_row_));
  const bool has_decimals = has_decimals_with_point == (decimal_mark == DecimalMark::kPoint);
  // Values with exactly three decimals or none, such as 6.908 and 139, are typical of counts. Coordinates or codes with
  // a decimal point in another field do not outweigh that. In a spreadsheet, the evidence may be a converted cell.
  return has_decimals ? !has_plain_integer_ : !table_->is_spreadsheet;
}

void TextColumn::adopt_mark(DecimalMark decimal_mark) {
  point_.is_viable = decimal_mark == DecimalMark::kPoint;
  comma_.is_viable = !point_.is_viable;
}

bool TextColumn::has_certain_flags() const {
  static const QRegularExpression kCertainFlag("[eipruz]");
  return std::ranges::any_of(annotated_rows_,
                             [](const AnnotatedRow& entry) { return entry.number.flags.contains(kCertainFlag); });
}

template <typename Predicate>
std::vector<Index> TextColumn::select_rows(const Vector& values, Predicate predicate) const {
  std::vector<Index> rows;
  for (const auto& [row, number] : annotated_rows_) {
    if (std::invoke(predicate, number) && !std::isnan(values(row))) rows.push_back(row);
  }
  return rows;
}

void TextColumn::validate_decimal_mark() const {
  if (conflicting_row_ && deciding_row_) {
    throw InputError(
        tr("The field \"%1\" mixes decimal separators: it contains %2 and %3. Use one separator for the whole field.",
           get_field_name(), quote_value(*deciding_row_), quote_value(*conflicting_row_)));
  }
  if (conflicting_row_) {
    throw InputError(tr("The field \"%1\" contains %2, which is not a number with DECIMAL=%3. Change DECIMAL.",
                        get_field_name(), quote_value(*conflicting_row_),
                        decimal_mark_ == DecimalMark::kComma ? "comma" : "point"));
  }
  std::optional<Index> ambiguous_row = is_ambiguous() ? ambiguous_row_ : std::nullopt;
  if (table_->is_spreadsheet && deciding_row_ && comma_.is_viable) {
    // Beside text with a decimal comma, 1.234 may be text too, or a converted numeric cell.
    for (Index row = 0; row < comma_.values.size() && !ambiguous_row; ++row) {
      const QString text = get_text(row);
      const bool is_number = !std::isnan(comma_.values(row)) && parse_number(text, kDecimalPointFormat);
      if (is_number && text.contains('.') && parse_number(text, kDecimalCommaFormat)) ambiguous_row = row;
    }
  }
  if (!ambiguous_row) return;
  const QString digits = split_annotations(get_text(*ambiguous_row)).value_or(AnnotatedNumber()).digits;
  throw InputError(
      tr("The field \"%1\" is ambiguous: %2 is %3 with a decimal point, and %4 with a decimal comma. Set DECIMAL to "
         "point or comma, or convert the field to a numeric type.",
         get_field_name(), quote_value(*ambiguous_row),
         format_exact(parse_number(digits, kDecimalPointFormat).value_or(kMissing)),
         format_exact(parse_number(digits, kDecimalCommaFormat).value_or(kMissing))));
}

void TextColumn::validate_units(const Vector& values) const {
  const auto has_unit = [](const AnnotatedRow& entry) { return !entry.number.unit.isEmpty(); };
  const auto first = std::ranges::find_if(annotated_rows_, has_unit);
  if (first == annotated_rows_.end()) return;
  // Zero is the same in every unit.
  Vector other_values = values;
  const auto has_same_unit = [&](const AnnotatedNumber& number) { return number.unit == first->number.unit; };
  for (const Index row : select_rows(values, has_same_unit)) other_values(row) = 0;
  const auto other = std::ranges::find_if(other_values, [](double value) { return std::abs(value) > 0; });
  if (other == other_values.end()) return;
  throw InputError(tr("The field \"%1\" mixes units: it contains %2 and %3. Give all its values the same unit sign.",
                      get_field_name(), quote_value(first->row), quote_value(other - other_values.begin())));
}

void TextColumn::check_parentheses(RunContext& context, const Vector& values) const {
  const std::vector<Index> rows = select_rows(values, &AnnotatedNumber::has_parentheses);
  if (rows.empty()) return;
  // Statistical offices also put unreliable values in parentheses. That is the likelier meaning if the field has minus
  // signs, or if the gap below its other values would exceed their range.
  const std::vector<double> others = sort_other_values(values, rows);
  const bool is_isolated =
      others.size() > rows.size() && others.front() - values(rows).maxCoeff() > others.back() - others.front();
  if (is_isolated || (!others.empty() && others.front() < 0)) {
    throw InputError(
        tr("The field \"%1\" contains %2. Beside its other values, the parentheses may mark an unreliable value "
           "instead of a negative one. Remove them, or replace them with a minus sign.",
           get_field_name(), quote_value(rows.front())));
  }
  context.log_warning(
      tr("In \"%1\", %2 {2|value in parentheses was|values in parentheses were} read as negative, such as %3. If "
         "parentheses mark unreliable values in this table, remove them.",
         get_field_name(), rows.size(), quote_value(rows.front())));
}

void TextColumn::check_bound_codes(RunContext& context, const Vector& values) const {
  std::vector<Index> rows = select_rows(values, &AnnotatedNumber::is_bottom_code);
  // A bottom code is a round number, and no value is below it.
  const double min_value = rows.empty() ? 0 : values.minCoeff<Eigen::PropagateNumbers>();
  for (const Index row : rows) {
    if (values(row) == min_value && min_value == std::round(min_value)) continue;
    throw InputError(
        tr("The field \"%1\" contains %2, which may be a negative number or a bottom code. Move the minus sign before "
           "the digits, or remove it.",
           get_field_name(), quote_value(row)));
  }
  rows.append_range(select_rows(values, &AnnotatedNumber::is_top_code));
  if (rows.empty()) return;
  context.log_warning(
      tr("\"%1\" has %2 top- or bottom-coded {2|value|values}: %3 was read as %4. The true values are more extreme, so "
         "the field's spread is understated.",
         get_field_name(), rows.size(), quote_value(rows.back()), format_exact(values(rows.back()))));
}

void TextColumn::check_flags(RunContext& context, const Vector& values, bool is_flagged_table) const {
  const std::vector<Index> rows = select_rows(values, [](const auto& number) { return !number.flags.isEmpty(); });
  if (rows.empty()) return;
  // A letter such as b or d may be the symbol of a magnitude or a unit. It is taken for a flag if the table has other
  // flags, or if the value is at least a hundredth of the smallest unflagged value and a thousandth of their median.
  constexpr double kMinRatioToSmallest = 1e-2;
  constexpr double kMinRatioToMedian = 1e-3;
  const std::vector<double> others = sort_other_values(values.cwiseAbs(), rows);
  for (const Index row : rows) {
    const double magnitude = std::abs(values(row));
    if (is_flagged_table || magnitude == 0 || get_text(row).endsWith('*')) continue;
    const bool is_comparable = !others.empty() && magnitude >= kMinRatioToSmallest * others.front() &&
                               magnitude >= kMinRatioToMedian * others[others.size() / 2];
    if (is_comparable) continue;
    throw InputError(
        tr("The field \"%1\" contains %2, whose letter may be a flag, a unit or a magnitude such as billion. Remove "
           "the letters, and write all values in one unit.",
           get_field_name(), quote_value(row)));
  }
  context.log_info(
      tr("In \"%1\", %2 {2|value has a flag, which was|values have flags, which were} ignored, such as %3.",
         get_field_name(), rows.size(), quote_value(rows.front())));
}

Vector TextColumn::resolve_values(RunContext& context, bool is_flagged_table) const {
  validate_decimal_mark();
  const Vector& values = point_.is_viable ? point_.values : comma_.values;
  validate_units(values);
  check_parentheses(context, values);
  check_bound_codes(context, values);
  check_flags(context, values, is_flagged_table);
  return values;
}

}  // namespace indicarta
