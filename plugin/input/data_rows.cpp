#include "plugin/input/data_rows.h"

#include <QRegularExpression>
#include <algorithm>
#include <cmath>
#include <ranges>

#include "plugin/common/field_lookup.h"
#include "plugin/common/qt_strings.h"
#include "plugin/input/number_format.h"

namespace indicarta {
namespace {

bool is_year_text(const QString& text) { return is_year(text.toDouble()); }

/// Returns whether `text` starts with a rule, a footnote mark or a caption such as "Source:".
bool is_note_start(const QString& text) {
  static const QRegularExpression kNoteStart(
      R"(^(_{3}|-{3}|`{3}|[©*#¹²³].*\p{L}{3}|\(?\w\)\s|\p{L}[\p{L} ]*\s?[:：](\s|$|\p{Lo})))");
  return text.contains(kNoteStart);
}

/// Returns the fields that are stored in the file, as opposed to joined or computed ones.
std::vector<int> list_stored_fields(const QgsFields& fields) {
  const auto is_stored = [&](int index) { return fields.fieldOrigin(index) == Qgis::FieldOrigin::Provider; };
  return std::views::iota(0, fields.count()) | std::views::filter(is_stored) | std::ranges::to<std::vector>();
}

/// Classifies rows by comparison with the last row that has a number in a numeric field.
class RowClassifier {
 public:
  RowClassifier(const LoadedTable& table, const std::vector<int>& numeric_indices, const ValueCodes& codes)
      : table_(table),
        codes_(codes),
        numeric_indices_(numeric_indices),
        stored_indices_(list_stored_fields(table.fields)),
        last_data_row_(numeric_indices.empty() ? -1 : std::ssize(table.features) - 1) {
    while (last_data_row_ >= 0 && (!has_number(last_data_row_) || is_dated_note(last_data_row_))) --last_data_row_;
    if (last_data_row_ < 0) return;
    for (const int index : stored_indices_) {
      const QString text = table.get_text(last_data_row_, index);
      const bool is_numeric = std::ranges::contains(numeric_indices, index);
      if (!is_numeric && !text.isEmpty()) key_indices_.push_back(index);
      if (is_numeric || is_number_text(text)) number_indices_.push_back(index);
    }
  }

  /// Returns -1 if no row has a number.
  [[nodiscard]] Index get_last_data_row() const { return last_data_row_; }
  /// Returns whether the table has other fields than the numeric ones, so that a unit cannot be a blank row.
  [[nodiscard]] bool has_other_fields() const { return stored_indices_.size() > numeric_indices_.size(); }
  [[nodiscard]] QString get_row_text(Index row) const { return get_cells(row, stored_indices_).join(", "); }
  [[nodiscard]] bool has_number(Index row) const {
    return std::ranges::any_of(get_cells(row, numeric_indices_), is_number_text);
  }

  [[nodiscard]] bool is_blank(Index row) const {
    const auto is_empty = [&](int index) { return table_.get_text(row, index).isEmpty(); };
    return !has_geometry(row) && std::ranges::all_of(stored_indices_, is_empty);
  }

  /// Returns whether `row` describes the columns. A unit whose values are all missing has a name, and a short code or
  /// the same word in each numeric field.
  [[nodiscard]] bool is_label_row(Index row) const {
    static const QRegularExpression kUnitSign(R"([%‰\p{Sc}])");
    static const QRegularExpression kWord(R"(^(?!#).*(\p{L}{3}|\p{Lo}))");
    const QStringList values = get_cells(row, numeric_indices_);
    const auto is_code = [&](const QString& text) { return codes_.decode_text(text).has_value(); };
    if (has_geometry(row) || values.isEmpty() || std::ranges::any_of(values, is_code)) return false;
    if (!key_indices_.empty() && table_.get_text(row, key_indices_.front()).isEmpty()) {
      const bool has_year_values = std::ranges::any_of(get_cells(last_data_row_, numeric_indices_), is_year_text);
      const auto is_label = [&](const QString& text) {
        return !is_number_text(text) || (is_year_text(text) && !has_year_values);
      };
      if (std::ranges::all_of(values, is_label)) return true;
    }
    const QStringList labels = get_cells(row, number_indices_);
    if (std::ranges::any_of(labels, is_number_text)) return false;
    QStringList words = labels.filter(kWord);
    words.removeDuplicates();
    return !values.filter(kUnitSign).isEmpty() || (words.size() > 1 && !values.filter(kWord).isEmpty());
  }

  /// Returns whether `row`, which is below the last number, starts the notes and is not a unit without values.
  [[nodiscard]] bool is_note(Index row, bool follows_blank_row) const {
    static const QRegularExpression kSentence(R"((\S+\s+){6})");
    if (has_geometry(row)) return false;
    const QString first_cell = get_cells(row, stored_indices_).value(0);
    const Index key_count = get_cells(row, key_indices_).size();
    const bool has_values = !get_cells(row, numeric_indices_).isEmpty();
    if (is_note_start(first_cell)) return true;
    if (key_count > 1 && key_count == std::ssize(key_indices_)) return false;
    if (has_values || is_number_text(first_cell)) return false;
    return follows_blank_row || key_count < std::ssize(key_indices_) || get_row_text(row).contains(kSentence);
  }

 private:
  [[nodiscard]] bool has_geometry(Index row) const { return table_.features[row].has_coordinates(); }

  /// Returns whether `row` is a note such as "Source: census, 2020, 2021", whose years are in numeric fields.
  [[nodiscard]] bool is_dated_note(Index row) const {
    const auto is_value = [](const QString& text) { return is_number_text(text) && !is_year_text(text); };
    return !has_geometry(row) && is_note_start(get_cells(row, stored_indices_).value(0)) &&
           std::ranges::none_of(get_cells(row, numeric_indices_), is_value);
  }

  /// Returns the cells of `row` in the fields `indices` that are not empty.
  [[nodiscard]] QStringList get_cells(Index row, const std::vector<int>& indices) const {
    QStringList cells;
    for (const int index : indices) cells << table_.get_text(row, index);
    cells.removeAll(QString());
    return cells;
  }

  const LoadedTable& table_;
  const ValueCodes& codes_;
  const std::vector<int>& numeric_indices_;
  std::vector<int> stored_indices_;
  Index last_data_row_;
  /// The other fields in which the last data row has a value, such as a code and a name.
  std::vector<int> key_indices_;
  /// The numeric fields, and the others in which the last data row has a number.
  std::vector<int> number_indices_;
};

/// Returns the index of the row after the last label row.
Index find_data_begin(const RowClassifier& classifier, bool has_header) {
  Index begin = 0;
  for (Index row = 0; row < classifier.get_last_data_row(); ++row) {
    if (classifier.is_label_row(row)) {
      begin = row + 1;
    } else if (has_header ? !classifier.is_blank(row) : classifier.has_number(row)) {
      break;
    }
  }
  return begin;
}

/// Returns the index of the first note, or else the row count.
Index find_data_end(const RowClassifier& classifier, const LoadedTable& table, bool has_all_rows) {
  const Index row_count = std::ssize(table.features);
  if (classifier.get_last_data_row() < 0) return row_count;
  for (Index row = classifier.get_last_data_row() + 1; row < row_count; ++row) {
    const bool follows_empty_line = has_all_rows && table.row_numbers[row] > table.row_numbers[row - 1] + 1;
    const bool follows_blank_row = follows_empty_line || classifier.is_blank(row - 1);
    if (!classifier.is_blank(row) && classifier.is_note(row, follows_blank_row)) return row;
  }
  return row_count;
}

}  // namespace

bool is_year(double value) {
  // The range is an empirical choice: a wider one would mistake more data rows for headers.
  constexpr double kMinYear = 1800;
  constexpr double kMaxYear = 2100;
  return value >= kMinYear && value <= kMaxYear && value == std::round(value);
}

bool remove_non_data_rows(RunContext& context, LoadedTable& table, const std::vector<int>& numeric_indices,
                          const ValueCodes& codes, bool has_all_rows) {
  const RowClassifier classifier(table, numeric_indices, codes);
  const Index row_count = std::ssize(table.features);
  const Index begin = find_data_begin(classifier, !has_generated_field_names(table.fields));
  const Index end = find_data_end(classifier, table, has_all_rows);
  if (begin > 0) {
    context.log_info(tr("The data start below %1, which has labels: \"%2\".", table.describe_row(begin - 1),
                        make_excerpt(classifier.get_row_text(begin - 1))));
  }
  if (end < row_count) {
    context.log_info(tr("The data end above %1, where the notes start: \"%2\".", table.describe_row(end),
                        make_excerpt(classifier.get_row_text(end))));
  }
  std::vector<bool> is_removed(row_count, true);
  for (Index row = begin; row < end; ++row) {
    const bool can_be_unit = !classifier.has_other_fields() && row < classifier.get_last_data_row();
    is_removed[row] = !can_be_unit && classifier.is_blank(row);
  }
  table.remove_rows(is_removed);
  return begin > 0 || end < row_count;
}

void restore_numeric_types(LoadedTable& table, const std::vector<int>& decimal_point_indices) {
  static const QRegularExpression kNumber(R"(^-?(0|[1-9]\d{0,14})(\.\d+)?([eE][-+]?\d+)?$)");
  static const QRegularExpression kFraction("[.eE]");
  static const QRegularExpression kAmbiguousFraction(R"(^-?[1-9]\d{0,2}\.\d{3}$)");
  for (const int index : list_stored_fields(table.fields)) {
    if (table.fields.at(index).type() != QMetaType::QString) continue;
    QStringList cells;
    for (Index row = 0; row < std::ssize(table.features); ++row) cells << table.get_text(row, index);
    const auto is_number_or_empty = [](const QString& cell) { return cell.isEmpty() || cell.contains(kNumber); };
    if (!std::ranges::all_of(cells, is_number_or_empty) || cells.count(QString()) == cells.size()) continue;
    const QStringList fractions = cells.filter(kFraction);
    const bool is_integer = fractions.isEmpty();
    const bool is_ambiguous = !is_integer && fractions.filter(kAmbiguousFraction).size() == fractions.size();
    if (is_ambiguous && !std::ranges::contains(decimal_point_indices, index)) continue;
    table.fields[index].setType(is_integer ? QMetaType::LongLong : QMetaType::Double);
    table.fields[index].setTypeName(is_integer ? "Integer64" : "Real");
    for (int row = 0; row < cells.size(); ++row) {
      const QVariant number = is_integer ? QVariant(cells[row].toLongLong()) : QVariant(cells[row].toDouble());
      table.features[row].attributes[index] = cells[row].isEmpty() ? QVariant() : number;
    }
  }
}

}  // namespace indicarta
