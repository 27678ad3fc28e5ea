#include "plugin/input/value_codes.h"

#include <QRegularExpression>
#include <algorithm>
#include <cmath>
#include <ranges>

#include "core/base/errors.h"
#include "core/base/matrix.h"
#include "plugin/common/qt_strings.h"
#include "plugin/input/number_format.h"

namespace indicarta {

CodeList::CodeList(std::string parameter_name, const std::vector<std::string>& lists)
    : parameter_name_(std::move(parameter_name)) {
  for (const std::string& list : lists) {
    for (const QString& item : to_qt(list).split(';')) {
      const QString text = item.trimmed();
      if (text.compare("none", Qt::CaseInsensitive) == 0) {
        has_none_keyword_ = true;
      } else if (!text.isEmpty() && !texts_.contains(text)) {
        add_code(text);
      }
    }
  }
}

std::vector<std::string> CodeList::list_codes() const {
  return texts_ | std::views::transform(from_qt) | std::ranges::to<std::vector>();
}

bool CodeList::contains(double value) const { return std::ranges::contains(numbers_, value); }

void CodeList::add_code(const QString& text) {
  texts_ << text;
  std::optional<double> value = parse_number(text, kDecimalPointFormat);
  if (!value) value = parse_number(text, kDecimalCommaFormat);

  const QStringList tokens = text.split(QRegularExpression(R"([,\s]+)"), Qt::SkipEmptyParts);
  const auto is_number = [](const QString& token) { return parse_number(token, kDecimalPointFormat).has_value(); };
  if (tokens.size() > 1 && std::ranges::all_of(tokens, is_number)) {
    const std::string excerpt = make_excerpt(text);
    const std::string remedy =
        tr("Separate codes with semicolons, as in %1=\"%2\".", parameter_name_, from_qt(tokens.join(';')));
    if (!value) {
      throw InputError(tr("%1 contains \"%2\", which is not a single number.", parameter_name_, excerpt) + " " +
                       remedy);
    }
    warnings_.push_back(
        tr("\"%1\" in %2 was read as the single number %3.", excerpt, parameter_name_, format_exact(*value)) + " " +
        remedy);
  }
  if (!value) return;
  numbers_.push_back(*value);
  // A fractional code may have been stored in a single-precision field.
  if (*value != std::round(*value)) numbers_.push_back(static_cast<float>(*value));
}

ValueCodes::ValueCodes(const std::vector<std::string>& nodata_lists, const std::vector<std::string>& zero_lists)
    : nodata("NODATA", nodata_lists), zero_values("ZERO_VALUES", zero_lists) {
  for (const QString& text : zero_values.get_texts()) {
    if (!nodata.contains(text)) continue;
    throw InputError(tr("\"%1\" is in both NODATA and ZERO_VALUES. Remove it from one of them.", make_excerpt(text)));
  }
}

double ValueCodes::decode_number(double value) const {
  if (nodata.contains(value)) return kMissing;
  // Adding zero converts -0 to 0.
  return zero_values.contains(value) ? 0 : value + 0.0;
}

std::optional<double> ValueCodes::decode_text(const QString& text) const {
  if (zero_values.contains(text)) return 0;
  if (text.isEmpty() || text.compare(QLatin1String("nan"), Qt::CaseInsensitive) == 0 || nodata.contains(text)) {
    return kMissing;
  }
  // Eurostat appends flags to its code for a missing value, as in ": c".
  const bool is_flagged_code = text.startsWith(':') && nodata.contains(":") && is_flag_text(text.mid(1).trimmed());
  return is_flagged_code ? std::optional(kMissing) : std::nullopt;
}

}  // namespace indicarta
