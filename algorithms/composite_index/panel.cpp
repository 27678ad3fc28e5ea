#include "algorithms/composite_index/panel.h"

#include <algorithm>
#include <charconv>

#include "algorithms/common/field_table.h"
#include "core/base/errors.h"
#include "core/base/text.h"

namespace indicarta {
namespace {

constexpr std::size_t kMaxListedPeriods = 20;
/// Over 80 years of months. It bounds the size of the report.
constexpr std::size_t kMaxPeriodCount = 1000;

/// Returns the runs of digits in `label`, with the first that has four digits, as a year does, moved to the front. If
/// two numbers precede that, either may be the month, so only the year is returned.
std::vector<std::int64_t> make_period_key(std::string_view label) {
  constexpr std::string_view kDigits = "0123456789";
  constexpr std::size_t kYearDigitCount = 4;
  std::vector<std::int64_t> numbers;
  bool has_year = false;
  for (std::size_t begin = label.find_first_of(kDigits); begin != std::string_view::npos;) {
    const std::size_t end = std::min(label.find_first_not_of(kDigits, begin), label.size());
    std::int64_t number = 0;
    std::from_chars(label.data() + begin, label.data() + end, number);
    const bool is_year = !has_year && end - begin == kYearDigitCount;
    if (is_year && numbers.size() > 1) return {number};
    numbers.insert(is_year ? numbers.begin() : numbers.end(), number);
    has_year |= is_year;
    begin = label.find_first_of(kDigits, end);
  }
  // Without a year of four digits, as in 31/12/20, the order of several numbers is unknown.
  return has_year || numbers.size() == 1 ? numbers : std::vector<std::int64_t>();
}

/// Returns the indices of the levels of `column` in chronological order.
std::vector<int> order_periods(const CategoricalColumn& column) {
  const std::vector<std::string>& labels = column.levels;
  if (labels.size() > kMaxPeriodCount) {
    throw InputError(tr("The field \"%1\" has %2 periods, and the limit is %3. Check TIME_FIELD.", column.field,
                        labels.size(), kMaxPeriodCount));
  }
  std::vector<int> order = make_index_range(std::ssize(labels));
  // The levels are already in ascending order if they are numbers.
  if (labels.size() == 1 || parse_period_numbers(labels)) return order;
  const auto get_key = [&](int level) { return make_period_key(labels[level]); };
  std::ranges::sort(order, {}, get_key);
  if (!get_key(order.front()).empty() && std::ranges::adjacent_find(order, {}, get_key) == order.end()) return order;
  throw InputError(
      tr("The order of the periods in \"%1\" is unknown: %2. Write them as numbers, or with the year first, "
         "as in 2020-Q1 or 2020-03-31.",
         column.field, join_truncated(labels, kMaxListedPeriods)));
}

}  // namespace

std::optional<Vector> parse_period_numbers(const std::vector<std::string>& labels) {
  Vector numbers = Vector::Zero(std::ssize(labels));
  for (Index i = 0; i < numbers.size(); ++i) {
    const char* end = labels[i].data() + labels[i].size();
    if (std::from_chars(labels[i].data(), end, numbers(i)).ptr != end) return std::nullopt;
  }
  return numbers;
}

int Panel::find_earlier_row(int row, int period) const {
  while (row != kNoRow && partition.labels[row] > period) row = previous_rows[row];
  return row != kNoRow && partition.labels[row] == period ? row : kNoRow;
}

int Panel::find_base_period(const std::string& name) const {
  const auto period =
      std::ranges::find_if(periods, [&](const std::string& label) { return is_same_field_name(label, name); });
  if (period != periods.end()) return static_cast<int>(period - periods.begin());
  throw InputError(tr("BASE_PERIOD must be one of the periods of the usable rows, %1; got \"%2\".",
                      join_truncated(periods, kMaxListedPeriods), name));
}

Panel make_panel(const RunContext& context, const CategoricalColumn& periods, const CategoricalColumn& ids) {
  Panel panel{.field = periods.field, .partition = periods.partition};
  std::vector<int> level_periods(periods.levels.size());
  for (const int level : order_periods(periods)) {
    level_periods[level] = static_cast<int>(panel.periods.size());
    panel.periods.push_back(periods.levels[level]);
  }
  for (int& label : panel.partition.labels) label = level_periods[label];

  panel.previous_rows.resize(panel.partition.labels.size());
  std::vector<int> latest_rows(ids.levels.size(), Panel::kNoRow);
  for (const std::vector<int>& rows : panel.partition.list_group_members()) {
    for (const int row : rows) {
      const int id = ids.partition.labels[row];
      if (id == Partition::kNone) {
        throw InputError(
            tr("The field \"%1\" cannot identify units: it is empty for %2. Fill it in, or choose another "
               "field as UNIQUE_ID.",
               ids.field, context.get_unit_name(row)));
      }
      const int previous_row = latest_rows[id];
      if (previous_row != Panel::kNoRow && panel.partition.labels[previous_row] == panel.partition.labels[row]) {
        throw InputError(
            tr("A unit may have one row in each period, but %1 and %2 both have \"%3\" in \"%4\" and the "
               "period %5. Check UNIQUE_ID and TIME_FIELD.",
               context.get_unit_name(previous_row), context.get_unit_name(row), ids.levels[id], ids.field,
               panel.periods[panel.partition.labels[row]]));
      }
      panel.previous_rows[row] = previous_row;
      latest_rows[id] = row;
    }
  }
  return panel;
}

}  // namespace indicarta
