#include "plugin/output/value_conversion.h"

#include <QRegularExpression>
#include <algorithm>
#include <cmath>
#include <optional>
#include <set>

#include <qgsunsetattributevalue.h>
#include <qgsvariantutils.h>

#include "plugin/common/qt_strings.h"

namespace indicarta {
namespace {

bool is_new_feature(const StoredFeature& feature) { return FID_IS_NEW(feature.id); }

bool is_integer_key(const QgsField& field) {
  const bool is_unique = field.constraints().constraints().testFlag(QgsFieldConstraints::ConstraintUnique);
  const bool is_integer = field.type() == QMetaType::Int || field.type() == QMetaType::LongLong;
  return is_integer && (is_unique || field.name() == "fid");
}

/// Returns nothing for NULL, and for a placeholder such as "Autogenerate" or "nextval(...)".
std::optional<qlonglong> read_key(const QVariant& value) {
  bool is_number = false;
  const qlonglong key = value.toLongLong(&is_number);
  return is_number && !QgsVariantUtils::isNull(value) ? std::optional(key) : std::nullopt;
}

/// A new feature keeps its key if it has one that no other feature has. A pasted feature has that of its original.
void assign_keys(VectorContent& content, int field_index) {
  std::set<qlonglong> used_keys = {0};
  std::vector<QVariant*> unassigned_values;
  for (const bool is_new : {false, true}) {
    for (StoredFeature& feature : content.features) {
      if (is_new_feature(feature) != is_new) continue;
      const std::optional<qlonglong> key = read_key(feature.attributes.at(field_index));
      const bool is_unused = key && *key > 0 && used_keys.insert(*key).second;
      if (is_new && !is_unused) unassigned_values.push_back(&feature.attributes[field_index]);
    }
  }
  qlonglong last_key = *used_keys.rbegin();
  for (QVariant* value : unassigned_values) {
    *value = ++last_key;
    static_cast<void>(content.fields.at(field_index).convertCompatible(*value));
  }
}

/// Returns the largest magnitude up to which every integer survives in the format of `driver`, if it has such a limit.
std::optional<qlonglong> get_max_exact_integer(const QString& driver) {
  // GDAL stores or reads a 64-bit integer as a double in these formats.
  if (driver == "ESRI Shapefile" || driver == "OpenFileGDB") return 1LL << 53;
  // Spreadsheets keep 15 digits.
  if (driver == "XLSX" || driver == "ODS") return 999'999'999'999'999;
  return std::nullopt;
}

/// GDAL writes text with this prefix as a formula. It writes all other text in ODS and XLSX files as text.
bool is_ods_formula(const QString& text) { return text.startsWith("of:="); }

}  // namespace

bool is_csv_formula(const QString& text) {
  if (text.isEmpty() || !QLatin1String("=+-@\t\r").contains(text.front())) return false;
  static const QRegularExpression kSignedNumber(
      QRegularExpression::anchoredPattern(R"([+-][.,]?\d[\d.,' \x{a0}\x{202f}]*([eE][+-]?\d+)?%?)"));
  return !kSignedNumber.match(text).hasMatch();
}

void assign_new_feature_ids(VectorContent& content) {
  if (std::ranges::none_of(content.features, is_new_feature)) return;
  for (int index = 0; index < content.fields.count(); ++index) {
    const QgsField field = content.fields.at(index);
    if (is_integer_key(field)) assign_keys(content, index);
    for (StoredFeature& feature : content.features) {
      if (!is_new_feature(feature)) continue;
      QVariant& value = feature.attributes[index];
      QVariant converted_value = value;
      const bool is_placeholder = value.userType() == qMetaTypeId<QgsUnsetAttributeValue>() ||
                                  (field.isNumeric() && !field.convertCompatible(converted_value));
      if (is_placeholder) value = QgsVariantUtils::createNullVariant(field.type());
    }
  }
}

std::vector<std::string> convert_large_integers(VectorContent& content, const QString& driver) {
  const std::optional<qlonglong> max_integer = get_max_exact_integer(driver);
  std::vector<std::string> converted_names;
  for (int index = 0; max_integer && index < content.fields.count(); ++index) {
    const auto is_too_large = [&](const StoredFeature& feature) {
      const qlonglong value = feature.attributes.at(index).toLongLong();
      return value > *max_integer || value < -*max_integer;
    };
    QgsField& field = content.fields[index];
    if (field.type() != QMetaType::LongLong || std::ranges::none_of(content.features, is_too_large)) continue;
    // This is the length of the lowest 64-bit integer.
    constexpr int kTextLength = 20;
    field.setType(QMetaType::QString);
    field.setLength(kTextLength);
    for (StoredFeature& feature : content.features) {
      QVariant& value = feature.attributes[index];
      value = QgsVariantUtils::isNull(value) ? QVariant() : QVariant(value.toString());
    }
    converted_names.push_back(from_qt(field.name()));
  }
  return converted_names;
}

Index escape_formulas(VectorContent& content, const QString& driver, std::vector<Column>& column_storage) {
  if (driver != "CSV" && driver != "ODS") return 0;
  const auto is_formula = driver == "CSV" ? is_csv_formula : is_ods_formula;
  Index escaped_count = 0;
  for (int index = 0; index < content.fields.count(); ++index) {
    if (content.fields.at(index).type() != QMetaType::QString) continue;
    for (StoredFeature& feature : content.features) {
      const QString text = feature.attributes.at(index).toString();
      if (!is_formula(text)) continue;
      feature.attributes[index] = QString('\'' + text);
      ++escaped_count;
    }
  }
  const std::span<const Column> columns = content.columns;
  for (std::size_t j = 0; j < columns.size(); ++j) {
    std::vector<bool> is_level_escaped;
    for (const std::string& level : columns[j].levels) is_level_escaped.push_back(is_formula(to_qt(level)));
    if (!std::ranges::contains(is_level_escaped, true)) continue;
    if (column_storage.empty()) column_storage.assign_range(columns);
    content.columns = column_storage;
    for (std::size_t level = 0; level < is_level_escaped.size(); ++level) {
      if (is_level_escaped[level]) column_storage[j].levels[level].insert(0, "'");
    }
    for (const double value : columns[j].values) {
      if (std::isfinite(value) && is_level_escaped.at(static_cast<std::size_t>(value))) ++escaped_count;
    }
  }
  return escaped_count;
}

}  // namespace indicarta
