#include "plugin/output/field_names.h"

#include <QSet>

namespace indicarta {
namespace {

/// Returns `stem` followed by `suffix`, with `stem` truncated at a code point so that the result fits `max_bytes`.
QString make_field_name(QString stem, const QString& suffix, std::optional<int> max_bytes) {
  if (!max_bytes) return stem + suffix;
  while (stem.toUtf8().size() + suffix.size() > *max_bytes) stem.chop(QChar(stem.back()).isLowSurrogate() ? 2 : 1);
  // A Shapefile allows neither colons nor trailing spaces in a name.
  return stem.trimmed().replace(':', '_') + suffix;
}

}  // namespace

QStringList make_unique_field_names(const QStringList& requested_names, std::optional<int> max_bytes) {
  QStringList names;
  QSet<QString> used_lowercase_names;
  // The first pass reserves the names that need no change, so that no changed name can displace them.
  for (const QString& name : requested_names) {
    const bool is_usable =
        make_field_name(name, {}, max_bytes) == name && !used_lowercase_names.contains(name.toLower());
    if (is_usable) used_lowercase_names.insert(name.toLower());
    names << (is_usable ? name : QString());
  }
  for (int i = 0; i < requested_names.size(); ++i) {
    if (!names[i].isEmpty()) continue;
    names[i] = make_field_name(requested_names[i], {}, max_bytes);
    for (int number = 2; used_lowercase_names.contains(names[i].toLower()); ++number) {
      names[i] = make_field_name(requested_names[i], '_' + QString::number(number), max_bytes);
    }
    used_lowercase_names.insert(names[i].toLower());
  }
  return names;
}

}  // namespace indicarta
