#include "plugin/common/field_lookup.h"

#include <QHash>
#include <algorithm>
#include <vector>

#include <qgsfields.h>

#include "core/base/errors.h"
#include "plugin/common/qt_strings.h"

namespace indicarta {
namespace {

/// Returns whether GDAL gives this name to an unnamed column. `column_number` is 1-based. The CSV driver generates
/// "field_2", and the spreadsheet drivers generate "Field2".
bool is_generated_name(const QString& name, int column_number) {
  const QString number = QString::number(column_number);
  return name.compare("field_" + number, Qt::CaseInsensitive) == 0 || name == "Field" + number;
}

/// Returns the form in which names are compared.
QString normalize_name(const QString& name) {
  return name.simplified().normalized(QString::NormalizationForm_C).toCaseFolded();
}

QHash<QString, int> make_name_index(const QStringList& names) {
  QHash<QString, int> index_by_name;
  for (int i = 0; i < names.size(); ++i) index_by_name.insert(normalize_name(names[i]), i);
  return index_by_name;
}

std::string describe_failed_lookup(const QString& name, bool is_ambiguous) {
  const std::string excerpt = make_excerpt(name);
  if (is_ambiguous) return tr("Several fields differ from \"%1\" only in letter case. Use the exact name.", excerpt);
  if (name.contains(',')) return tr("The layer has no field \"%1\". Separate names with semicolons.", excerpt);
  return tr("The layer has no field \"%1\".", excerpt);
}

}  // namespace

int find_field(const QgsFields& fields, const QString& name) {
  if (const int index = fields.indexOf(name); index >= 0) return index;
  std::vector<std::string> available_names;
  std::vector<int> matching_indices;
  for (int i = 0; i < fields.count(); ++i) {
    const QString candidate = fields.at(i).name();
    available_names.push_back(make_excerpt(candidate));
    if (normalize_name(candidate) == normalize_name(name)) matching_indices.push_back(i);
  }
  if (matching_indices.size() == 1) return matching_indices.front();

  constexpr std::size_t kMaxListedNames = 40;
  std::string message = describe_failed_lookup(name, !matching_indices.empty());
  message += " " + tr("Its fields are: %1.", join_truncated(available_names, kMaxListedNames));
  if (fields.names().join(QString()).contains(QChar::ReplacementCharacter)) {
    message += " " + tr("Some names are invalid in the layer's encoding. Save the file as UTF-8, or set the encoding.");
  }
  throw InputError(message);
}

bool has_generated_field_names(const QgsFields& fields) {
  return fields.count() > 1 && is_generated_name(fields.at(0).name(), 1) && is_generated_name(fields.at(1).name(), 2);
}

QStringList split_field_list(const QString& list, const QStringList& available_names) {
  const QStringList items = list.split(';');
  const QHash<QString, int> index_by_name = make_name_index(available_names);
  int max_item_count = 1;
  for (const QString& name : available_names) max_item_count = std::max<int>(max_item_count, name.count(';') + 1);
  // Element i is the split of the items from i on that leaves the fewest unmatched. Ties go to the shorter first name.
  struct Split {
    int unmatched_count = 0;
    QStringList names;
  };
  std::vector<Split> splits(items.size() + 1);
  for (int begin = static_cast<int>(items.size()) - 1; begin >= 0; --begin) {
    splits[begin] = splits[begin + 1];
    if (items[begin].trimmed().isEmpty()) continue;
    splits[begin].names.prepend(items[begin]);
    if (!index_by_name.contains(normalize_name(items[begin]))) ++splits[begin].unmatched_count;
    for (int count = 2; count <= max_item_count && begin + count <= items.size(); ++count) {
      const Split& rest = splits[begin + count];
      const QString name = QStringList(items.mid(begin, count)).join(';');
      if (rest.unmatched_count >= splits[begin].unmatched_count || !index_by_name.contains(normalize_name(name)))
        continue;
      splits[begin] = rest;
      splits[begin].names.prepend(name);
    }
  }
  return splits.front().names;
}

QStringList FieldRequest::list_names(const QStringList& available_names) const {
  QStringList all_names = names;
  for (const QString& list : lists) all_names << split_field_list(list, available_names);
  return all_names;
}

FieldMatch FieldRequest::match_names(const QStringList& available_names) const {
  const QHash<QString, int> index_by_name = make_name_index(available_names);
  FieldMatch match;
  for (const QString& name : list_names(available_names)) {
    const int index = index_by_name.value(normalize_name(name), -1);
    if (index >= 0) {
      match.indices.push_back(index);
    } else {
      ++match.missing_count;
    }
  }
  return match;
}

}  // namespace indicarta
