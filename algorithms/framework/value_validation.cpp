#include "algorithms/framework/value_validation.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <map>
#include <set>

#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/data_checks/sentinels.h"

namespace indicarta {
namespace {

/// The largest magnitude of a value. Sums of its low powers stay far below the overflow of a double, at 1.8e308, and
/// the usual no-data value of single precision, ±3.4e38, is rejected.
constexpr double kMaxMagnitude = 1e30;
/// A field is constant if its range is at most this proportion of its maximum: about 45 machine epsilons.
constexpr double kConstantFieldTolerance = 1e-14;

struct ValueRange {
  double min = std::numeric_limits<double>::infinity();
  double max = -std::numeric_limits<double>::infinity();

  /// Ignores NaN.
  void expand_to_include(double value) {
    min = std::min(min, value);
    max = std::max(max, value);
  }
  [[nodiscard]] double get_width() const { return max - min; }
};

void validate_magnitude(const Vector& values, const std::string& field, std::span<const std::int64_t> feature_ids) {
  for (Index row = 0; row < values.size(); ++row) {
    if (std::abs(values(row)) > kMaxMagnitude) {
      throw InputError(
          tr("The field \"%1\" contains %2 in feature %3; the maximum magnitude is %4. If it is a code for missing "
             "data, set NODATA=%2. Otherwise correct it, or rescale the field.",
             field, format_significant(values(row), 17), feature_ids[row], kMaxMagnitude));
    }
  }
}

/// Throws if the values differ by no more than rounding error.
void validate_not_constant(const Vector& values, const std::string& field) {
  ValueRange range;
  for (const double value : values) range.expand_to_include(value);
  const double tolerance = std::max(kConstantFieldTolerance * std::abs(range.max), 1 / kMaxMagnitude);
  if (range.get_width() > tolerance) return;
  throw InputError(
      tr("The field \"%1\" is constant: it is %2 in every usable row, so it cannot distinguish features. "
         "Leave it out.",
         field, format_significant(range.max, 10)));
}

/// The search for sentinels in the usable rows of `field`.
struct FieldSearch : SentinelSearch {
  std::string field;
};

std::string format_exact(double value) { return format_significant(value, std::numeric_limits<double>::digits10); }

std::string describe_sentinels(const FieldSearch& search) {
  std::vector<std::string> items;
  items.reserve(search.sentinels.size());
  for (const auto& [value, count] : search.sentinels) {
    items.push_back(tr("%1 in %2 {2|row|rows}", format_exact(value), count));
  }
  return tr("The field \"%1\" contains %2, apart from its other values, which range from %3 to %4.", search.field,
            join_truncated(items, items.size()), search.min, search.max);
}

/// Throws if any of `searches` has sentinels. The advice includes the `declared` ones.
void validate_no_sentinels(const std::vector<FieldSearch>& searches, std::vector<std::string> declared) {
  std::string message;
  std::set<double> sentinels;
  for (const FieldSearch& search : searches) {
    if (!search.sentinels.empty()) message += describe_sentinels(search) + " ";
    sentinels.insert_range(search.sentinels | std::views::transform(&ValueCount::value));
  }
  if (sentinels.empty()) return;
  declared.append_range(sentinels | std::views::transform(format_exact));
  std::string list = declared | std::views::join_with(';') | std::ranges::to<std::string>();
  if (declared.size() > 1) list = '"' + list + '"';
  throw InputError(message +
                   tr("{1|This value looks like a code|These values look like codes} for missing data. If so, "
                      "set NODATA=%2. If {1|it is|they are} real, add the word none to NODATA.",
                      sentinels.size(), list));
}

/// Warns if NODATA has masked values of a field that are plausible as real ones. `values` has every row of `layer`.
void warn_of_masked_values(RunContext& context, const InputLayer& layer, const FieldSearch& search,
                           const Vector& values, const std::vector<std::string>& nodata) {
  const std::vector<std::string> fields = layer.list_field_names();
  const auto field_index = static_cast<int>(std::ranges::find(fields, search.field) - fields.begin());
  std::map<double, Index> row_counts;
  for (const double value : nodata | std::views::transform(parse_plain_number)) {
    if (search.is_ordinary(value)) row_counts[value] = 0;
  }
  if (row_counts.empty()) return;
  for (Index row = 0; row < values.size(); ++row) {
    if (!std::isnan(values(row))) continue;
    const double value = parse_plain_number(layer.get_cell_text(row, field_index));
    if (!std::isnan(value) && row_counts.contains(value)) ++row_counts[value];
  }
  for (const auto& [value, count] : row_counts) {
    if (count == 0) continue;
    context.log_warning(
        tr("NODATA makes %1 missing in %2 {2|row|rows} of \"%3\", where it may be a real value: the others range from "
           "%4 to %5. If it is a code only in other fields, replace it with NULL in those, and remove it from NODATA.",
           format_exact(value), count, search.field, search.min, search.max));
  }
}

}  // namespace

double parse_plain_number(std::string text) {
  std::erase(text, ' ');
  std::ranges::replace(text, ',', '.');
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() && std::abs(value) <= kMaxMagnitude ? value
                                                                                                      : kMissing;
}

void validate_numeric_fields(RunContext& context, const InputLayer& layer, const RawTable& table,
                             const Dataset& dataset, const ReadOptions& read_options, const RowFilterOptions& options) {
  const Index variable_count = dataset.values.cols();
  const auto get_column = [&](const AttributeTable& source, Index j) -> Vector {
    return j < variable_count ? source.values.col(j) : source.auxiliary_values.col(j - variable_count);
  };
  std::vector<FieldSearch> searches(variable_count + dataset.auxiliary_values.cols());
  context.get_execution().without_progress().parallel_for(std::ssize(searches), [&](Index j, int) {
    const std::string& field = j < variable_count ? dataset.names[j] : options.auxiliary_names[j - variable_count];
    const Vector values = get_column(dataset, j);
    validate_magnitude(values, field, dataset.feature_ids);
    if (read_options.fitting && j < variable_count) validate_not_constant(values, field);
    searches[j] = {find_sentinels(values), field};
  });
  if (options.detect_sentinels) validate_no_sentinels(searches, table.nodata);
  if (table.nodata.empty()) return;
  for (Index j = 0; j < std::ssize(searches); ++j) {
    warn_of_masked_values(context, layer, searches[j], get_column(table, j), table.nodata);
  }
}

void validate_identifiers(const CategoricalColumn& column, std::span<const std::int64_t> feature_ids) {
  constexpr Index kNoUnit = -1;
  std::vector<Index> unit_of_level(column.levels.size(), kNoUnit);
  for (Index unit = 0; unit < column.partition.get_unit_count(); ++unit) {
    const int level = column.partition.labels[unit];
    if (level == Partition::kNone) {
      throw InputError(
          tr("The field \"%1\" cannot identify features: it is empty in feature %2. Fill it in, or choose "
             "another field.",
             column.field, feature_ids[unit]));
    }
    if (unit_of_level[level] != kNoUnit) {
      throw InputError(
          tr("The field \"%1\" is not unique: features %2 and %3 both have \"%4\". Choose a field that "
             "differs in every row.",
             column.field, feature_ids[unit_of_level[level]], feature_ids[unit], column.levels[level]));
    }
    unit_of_level[level] = unit;
  }
}

}  // namespace indicarta
