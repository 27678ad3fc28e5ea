#include "plugin/input/attribute_reader.h"

#include <QRegularExpression>
#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <set>
#include <utility>

#include <qgsvariantutils.h>

#include "core/base/errors.h"
#include "plugin/common/qt_strings.h"
#include "plugin/input/text_column.h"

namespace indicarta {
namespace {

constexpr Index kRowsPerBlock = 8192;

std::vector<TextColumn> parse_text_columns(const LoadedTable& table, const std::vector<int>& field_indices,
                                           const ValueCodes& codes, DecimalMark decimal_mark,
                                           const Execution& execution) {
  std::vector<std::optional<TextColumn>> results(field_indices.size());
  execution.parallel_for(std::ssize(results), [&](Index task, int) {
    results[task].emplace(table, field_indices[task], codes, decimal_mark, execution);
  });
  std::vector<TextColumn> columns;
  columns.reserve(results.size());
  for (std::optional<TextColumn>& result : results) columns.push_back(std::move(*result));
  return columns;
}

/// Returns the remedy for `texts`, which are not numbers.
std::string get_invalid_text_advice(const QStringList& texts, const ValueCodes& codes) {
  if (std::cmp_greater(texts.size(), TextColumn::kMaxInvalidTexts)) {
    return tr("Add the codes for missing values to NODATA, and correct the other values or omit the field.");
  }
  const auto join_codes = [](const CodeList& declared, const QStringList& added) {
    const QStringList keyword = declared.has_none_keyword() ? QStringList{"none"} : QStringList();
    return from_qt((keyword + declared.get_texts() + added).join(';'));
  };
  std::string advice = tr("If such text denotes a missing value, set NODATA=\"%1\".", join_codes(codes.nodata, texts));
  const QStringList dashes = texts.filter(QRegularExpression(R"(^[\p{Pd}−]+$)"));
  if (!dashes.isEmpty()) {
    advice += " " + tr("If a dash means zero, as in many official tables, leave it out of NODATA and set "
                       "ZERO_VALUES=\"%1\".",
                       join_codes(codes.zero_values, dashes));
  }
  return advice + " " + tr("Otherwise correct it, or omit the field.");
}

/// Throws an InputError that lists the distinct texts of all `columns` that are neither numbers nor codes.
void validate_no_invalid_text(const std::vector<TextColumn>& columns, const ValueCodes& codes) {
  QStringList texts;
  std::string message;
  for (const TextColumn& column : columns) {
    std::vector<std::string> quoted_values;
    for (const Index row : column.get_invalid_rows()) {
      if (!texts.contains(column.get_text(row), Qt::CaseInsensitive)) texts << column.get_text(row);
      quoted_values.push_back(column.quote_value(row));
    }
    if (quoted_values.size() > TextColumn::kMaxInvalidTexts) {
      message += tr("The field \"%1\" contains more than %2 different texts that are not numbers, such as %3. ",
                    column.get_field_name(), TextColumn::kMaxInvalidTexts, quoted_values.front());
    } else if (!quoted_values.empty()) {
      message +=
          tr("The field \"%1\" contains %2, which {3|is not a number|are not numbers}. ", column.get_field_name(),
             join_truncated(quoted_values, TextColumn::kMaxInvalidTexts), quoted_values.size());
    }
  }
  if (!texts.isEmpty()) throw InputError(message + get_invalid_text_advice(texts, codes));
}

/// Returns the decimal mark that text fields of `origin` prove, or kAuto if none does or if they disagree.
DecimalMark find_common_mark(const LoadedTable& table, Qgis::FieldOrigin origin, const ValueCodes& codes,
                             const Execution& execution) {
  std::set<DecimalMark> marks;
  for (int index = 0; index < table.fields.count(); ++index) {
    if (table.fields.at(index).type() != QMetaType::QString || table.fields.fieldOrigin(index) != origin) continue;
    marks.insert(TextColumn(table, index, codes, DecimalMark::kAuto, execution).get_proven_mark());
  }
  marks.erase(DecimalMark::kAuto);
  return marks.size() == 1 ? *marks.begin() : DecimalMark::kAuto;
}

/// Gives each ambiguous one of `columns` the decimal mark of its table. A joined field comes from another table than
/// the layer's own fields.
void resolve_decimal_marks(RunContext& context, const LoadedTable& table, const std::vector<int>& field_indices,
                           std::vector<TextColumn>& columns, const ValueCodes& codes, const Execution& execution) {
  std::map<Qgis::FieldOrigin, DecimalMark> mark_by_origin;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    TextColumn& column = columns[i];
    if (!column.is_ambiguous()) continue;
    const Qgis::FieldOrigin origin = table.fields.fieldOrigin(field_indices[i]);
    if (origin == Qgis::FieldOrigin::Provider && table.declared_decimal_mark != DecimalMark::kAuto) {
      column.adopt_mark(table.declared_decimal_mark);
      continue;
    }
    if (!mark_by_origin.contains(origin)) mark_by_origin[origin] = find_common_mark(table, origin, codes, execution);
    const DecimalMark mark = mark_by_origin[origin];
    if (mark == DecimalMark::kAuto || !column.can_adopt_mark(mark)) continue;
    column.adopt_mark(mark);
    context.log_info(tr("\"%1\" was read with DECIMAL=%2, like the table's other fields.", column.get_field_name(),
                        mark == DecimalMark::kComma ? "comma" : "point"));
  }
}

/// Returns empty text for NULL and NaN. An integer gives the same text from an integer, a real and a text field.
QString format_category(const QVariant& value) {
  if (QgsVariantUtils::isNull(value)) return {};
  if (value.userType() != QMetaType::Double) return value.toString().trimmed();
  const double number = value.toDouble();
  if (std::isnan(number)) return {};
  return number == std::round(number) ? to_qt(format_fixed(number, 0)) : value.toString();
}

std::optional<double> parse_finite_number(const QString& text) {
  bool is_number = false;
  const double number = text.toDouble(&is_number);
  return is_number && std::isfinite(number) ? std::optional(number) : std::nullopt;
}

/// A distinct value of a categorical field. Numbers sort first in ascending order, and then text by code point.
struct Level {
  /// This is infinite for text.
  double number;
  std::string text;
  /// The level's index in order of first occurrence.
  int unsorted_label;
  auto operator<=>(const Level&) const = default;
};

/// Sorts `levels`, and renumbers `labels` accordingly.
CategoricalColumn make_sorted_column(std::string field_name, std::vector<Level> levels, std::vector<int> labels) {
  std::ranges::sort(levels);
  CategoricalColumn column{.field = std::move(field_name)};
  std::vector<int> sorted_labels(levels.size());
  for (Level& level : levels) {
    sorted_labels[level.unsorted_label] = static_cast<int>(column.levels.size());
    column.levels.push_back(std::move(level.text));
  }
  for (int& label : labels) {
    if (label != Partition::kNone) label = sorted_labels[label];
  }
  column.partition = {.labels = std::move(labels), .group_count = static_cast<int>(levels.size())};
  return column;
}

}  // namespace

RowMatrix read_numbers(RunContext& context, const LoadedTable& table, const std::vector<int>& field_indices,
                       const ValueCodes& codes, DecimalMark decimal_mark, const Execution& execution) {
  RowMatrix values(std::ssize(table.features), std::ssize(field_indices));
  std::vector<Index> numeric_columns;
  std::vector<Index> text_columns;
  std::vector<int> text_field_indices;
  for (Index column = 0; column < values.cols(); ++column) {
    const QgsField field = table.fields.at(field_indices[column]);
    if (field.isNumeric() || field.type() == QMetaType::Bool) {
      numeric_columns.push_back(column);
    } else if (field.type() == QMetaType::QString) {
      text_columns.push_back(column);
      text_field_indices.push_back(field_indices[column]);
    } else {
      throw InputError(tr("The field \"%1\" has the type %2, which is not numeric. Omit the field.",
                          from_qt(field.name()), from_qt(field.friendlyTypeString())));
    }
  }
  execution.parallel_for_blocks(values.rows(), kRowsPerBlock, [&](Index begin, Index end, int) {
    for (Index row = begin; row < end; ++row) {
      const QgsAttributes& attributes = table.features[row].attributes;
      for (const Index column : numeric_columns) {
        const QVariant& attribute = attributes.at(field_indices[column]);
        bool is_number = false;
        const double value = attribute.toDouble(&is_number);
        // NULL converts to 0 without an error.
        values(row, column) = !is_number || QgsVariantUtils::isNull(attribute) ? kMissing : codes.decode_number(value);
      }
    }
  });

  std::vector<TextColumn> parsed = parse_text_columns(table, text_field_indices, codes, decimal_mark, execution);
  validate_no_invalid_text(parsed, codes);
  resolve_decimal_marks(context, table, text_field_indices, parsed, codes, execution);
  // The colon is Eurostat's code for a missing value.
  const bool is_flagged_table =
      codes.nodata.contains(":") || std::ranges::any_of(parsed, &TextColumn::has_certain_flags);
  for (std::size_t i = 0; i < parsed.size(); ++i) {
    values.col(text_columns[i]) = parsed[i].resolve_values(context, is_flagged_table);
  }
  return values;
}

CategoricalColumn read_categories(const LoadedTable& table, int field_index, CategoricalRole role,
                                  const CodeList& nodata, const Execution& execution) {
  const std::string field_name = from_qt(table.fields.at(field_index).name());
  std::vector<Level> levels;
  // Returns the label of the new level, or Partition::kNone if `text` is a missing value.
  const auto add_level = [&](const QString& text, Index row) {
    if (text.contains(QChar::ReplacementCharacter)) {
      throw InputError(
          tr("The field \"%1\" of %2 contains bytes that are invalid in the layer's encoding: \"%3\". Distinct "
             "values could be merged. Save the file as UTF-8, or set the layer's encoding in its properties.",
             field_name, table.describe_row(row), make_excerpt(text)));
    }
    const std::optional<double> number = parse_finite_number(text);
    const bool is_sentinel = nodata.contains(text) || (number && nodata.contains(*number));
    if (text.isEmpty() || (is_sentinel && role != CategoricalRole::kIdentifier)) return Partition::kNone;
    const int label = static_cast<int>(levels.size());
    levels.push_back({.number = number.value_or(std::numeric_limits<double>::infinity()),
                      .text = from_qt(text),
                      .unsorted_label = label});
    return label;
  };

  std::vector<int> labels;
  QHash<QString, int> label_by_text;
  for (const StoredFeature& feature : table.features) {
    if (labels.size() % kRowsPerBlock == 0) execution.throw_if_cancelled();
    const QString text = format_category(feature.attributes.at(field_index));
    auto entry = label_by_text.find(text);
    if (entry == label_by_text.end()) entry = label_by_text.insert(text, add_level(text, std::ssize(labels)));
    labels.push_back(entry.value());
  }
  return make_sorted_column(field_name, std::move(levels), std::move(labels));
}

}  // namespace indicarta
