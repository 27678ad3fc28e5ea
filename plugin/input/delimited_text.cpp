#include "plugin/input/delimited_text.h"

#include <QUrlQuery>
#include <algorithm>

#include <qgsvectorlayer.h>

#include "plugin/common/qt_strings.h"
#include "plugin/input/csv_validation.h"
#include "plugin/input/feature_loader.h"
#include "plugin/input/number_format.h"

namespace indicarta {

QString DelimitedTextSettings::get_option(const QString& name) const {
  return QUrlQuery(url_).queryItemValue(name, QUrl::FullyDecoded);
}

QByteArray DelimitedTextSettings::get_csv_separators() const {
  const bool has_header = !get_option("useHeader").startsWith('n', Qt::CaseInsensitive);
  if (!has_header || !QStringList{"", "csv"}.contains(get_option("type"), Qt::CaseInsensitive)) return {};
  const QString separators = get_option("delimiter").replace("\\t", "\t");
  return separators.isEmpty() ? QByteArray(",") : separators.toLatin1();
}

bool DelimitedTextSettings::has_certain_decimal_point(const QString& field_name) const {
  // Without proof in this many rows, the whole file is read again.
  constexpr Index kMaxRowCount = 200;
  const QByteArray separators = get_csv_separators();
  if (separators.size() != 1) return false;
  const Index header_row = get_header_row();
  std::optional<Index> column;
  bool is_proven = false;
  visit_csv_rows(get_path(), separators.front(), [&](Index row_number, std::span<char* const> cells) {
    for (Index i = 0; row_number == header_row && !column && i < std::ssize(cells); ++i) {
      if (QString::fromUtf8(cells[i]).trimmed() == field_name) column = i;
    }
    const QString text =
        column && *column < std::ssize(cells) ? QString::fromUtf8(cells[*column]).trimmed() : QString();
    is_proven =
        row_number > header_row && parse_number(text, kDecimalPointFormat) && !parse_number(text, kDecimalCommaFormat);
    return !is_proven && row_number < header_row + kMaxRowCount;
  });
  return is_proven;
}

void DelimitedTextSettings::validate_row_lengths(const QgsFields& fields, const Execution& execution) const {
  const auto is_generated = [](const QString& name) { return name.startsWith("field_"); };
  if (std::ranges::none_of(fields.names(), is_generated)) return;
  for (const char separator : get_csv_separators()) {
    validate_csv_row_lengths(get_path(), separator, get_header_row(), execution);
  }
}

std::optional<LoadedTable> DelimitedTextSettings::restore_text(const LoadedTable& table,
                                                               const std::vector<int>& numeric_indices,
                                                               const Execution& execution) const {
  const bool has_decimal_comma = get_option("decimalPoint") == ",";
  // With a type that the user has set, the provider converts other text to NULL.
  const bool has_declared_types = QUrlQuery(url_).hasQueryItem("field");
  const auto is_suspect = [&](int index) {
    const QgsField field = table.fields.at(index);
    if (table.fields.fieldOrigin(index) != Qgis::FieldOrigin::Provider || !field.isNumeric()) return false;
    if (has_declared_types) return true;
    return field.type() == QMetaType::Double && (has_decimal_comma || !has_certain_decimal_point(field.name()));
  };
  if (std::ranges::none_of(numeric_indices, is_suspect)) return std::nullopt;

  QUrlQuery query(url_);
  for (const char* name : {"detectTypes", "field", "subset", "spatialIndex", "watchFile"})
    query.removeAllQueryItems(name);
  query.addQueryItem("detectTypes", "no");
  QUrl text_url = url_;
  text_url.setQuery(query);
  const QgsVectorLayer::LayerOptions options(/*loadDefaultStyle=*/false);
  const QgsVectorLayer text_layer(QString::fromLatin1(text_url.toEncoded()), {}, "delimitedtext", options);
  QHash<QgsFeatureId, QgsAttributes> attributes_by_id;
  QgsFeatureIterator iterator = text_layer.getFeatures();
  for (QgsFeature feature; iterator.nextFeature(feature);) {
    execution.throw_if_cancelled();
    attributes_by_id.insert(feature.id(), feature.attributes());
  }

  LoadedTable text_table = table;
  if (has_decimal_comma) text_table.declared_decimal_mark = DecimalMark::kComma;
  const QgsFields text_fields = text_layer.fields();
  for (int index = 0; index < text_fields.count() && index < table.fields.count(); ++index) {
    if (table.fields.at(index).isNumeric()) text_table.fields[index].setType(QMetaType::QString);
  }
  for (StoredFeature& feature : text_table.features) {
    const auto entry = attributes_by_id.constFind(feature.id);
    if (entry == attributes_by_id.constEnd()) throw_incomplete_read(tr("the file changed while it was read."));
    for (int index = 0; index < entry->size() && index < table.fields.count(); ++index) {
      if (table.fields.at(index).isNumeric()) feature.attributes[index] = entry->at(index);
    }
  }
  return text_table;
}

}  // namespace indicarta
