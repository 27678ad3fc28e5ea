#include "plugin/input/row_identity.h"

#include <algorithm>
#include <optional>

#include <qgsvariantutils.h>
#include <qgsvectorlayerutils.h>

#include "plugin/common/field_lookup.h"
#include "plugin/common/qt_strings.h"
#include "plugin/output/field_names.h"

namespace indicarta {
namespace {

constexpr auto kRowNumberField = "row_id";

/// Returns the index of the first integer field that has the feature ids, or that an earlier call has added.
std::optional<int> find_id_field(const std::vector<StoredFeature>& features, const QgsFields& fields) {
  for (int index = 0; index < fields.count(); ++index) {
    const QgsField field = fields.at(index);
    if (field.type() != QMetaType::Int && field.type() != QMetaType::LongLong) continue;
    const auto has_feature_id = [&](const StoredFeature& feature) {
      const QVariant& value = feature.attributes.at(index);
      return !QgsVariantUtils::isNull(value) && value.toLongLong() == feature.id;
    };
    const auto has_row_number = [&](const StoredFeature& feature) {
      return feature.attributes.at(index).toLongLong() == &feature - features.data() + 1;
    };
    if (std::ranges::all_of(features, has_feature_id)) return index;
    if (field.name().startsWith(kRowNumberField) && std::ranges::all_of(features, has_row_number)) return index;
  }
  return std::nullopt;
}

/// Returns the index of the new field.
int add_row_numbers(std::vector<StoredFeature>& features, QgsFields& fields) {
  fields.append(QgsField(make_unique_field_names(fields.names() << kRowNumberField).back(), QMetaType::Int));
  for (int row = 0; row < std::ssize(features); ++row) features[row].attributes.append(row + 1);
  return fields.count() - 1;
}

}  // namespace

RowNames::RowNames(const std::vector<StoredFeature>& features, const QgsFields& fields,
                   const std::vector<std::string>& label_fields, const std::string& period_field)
    : has_chosen_fields_(!label_fields.empty()) {
  if (!has_chosen_fields_) {
    bool is_suitable = false;
    const QString name = QgsVectorLayerUtils::guessFriendlyIdentifierField(fields, &is_suitable);
    if (is_suitable) field_indices_.push_back(fields.indexOf(name));
    return;
  }
  for (const std::string& name : label_fields) field_indices_.push_back(find_field(fields, to_qt(name)));
  const int period_index = period_field.empty() ? -1 : find_field(fields, to_qt(period_field));
  QSet<QPair<QString, QString>> period_labels;
  for (const StoredFeature& feature : features) {
    const QPair<QString, QString> key(feature.attributes.value(period_index).toString(), get_label(feature));
    if (period_labels.contains(key)) repeated_labels_.insert(key.second);
    period_labels.insert(key);
  }
}

QString RowNames::get_label(const StoredFeature& feature) const {
  QStringList values;
  for (const int index : field_indices_) {
    const QVariant& value = feature.attributes.at(index);
    if (!QgsVariantUtils::isNull(value)) values << value.toString().simplified();
  }
  values.removeAll(QString());
  return values.join(", ");
}

std::string RowNames::get_name(const StoredFeature& feature) const {
  const QString label = get_label(feature);
  if (label.isEmpty()) return tr("feature %1", feature.id);
  const std::string excerpt = make_excerpt(label);
  const bool is_distinct = has_chosen_fields_ && !repeated_labels_.contains(label) && excerpt == from_qt(label);
  return is_distinct ? excerpt : tr("%1 (feature %2)", excerpt, feature.id);
}

RowIds find_or_add_row_ids(std::vector<StoredFeature>& features, QgsFields& fields) {
  const std::optional<int> existing_index = find_id_field(features, fields);
  const int index = existing_index ? *existing_index : add_row_numbers(features, fields);
  RowIds row_ids{.field = from_qt(fields.at(index).name())};
  row_ids.ids.reserve(features.size());
  for (const StoredFeature& feature : features) {
    row_ids.ids.push_back(std::to_string(feature.attributes.at(index).toLongLong()));
  }
  return row_ids;
}

}  // namespace indicarta
