#include "algorithms/framework/row_validation.h"

#include <algorithm>
#include <cmath>

#include "algorithms/framework/value_validation.h"
#include "core/base/text.h"
#include "core/data_checks/aggregate_rows.h"

namespace indicarta {
namespace {

constexpr std::size_t kMaxListedRows = 20;
/// The number of cells of unselected fields that are read as codes, and again as numbers. It bounds the time on large
/// tables, of which one field of codes is still read.
constexpr Index kMaxUnselectedCellCount = 100'000;
/// Each field of codes takes a share of the false-alarm probability. Codes are usually among the first fields.
constexpr Index kMaxCodeFieldCount = 4;
constexpr Index kSampledRowCount = 50;

/// Returns whether a field may hold codes or names of groups: it is neither a measurement nor a row number.
bool may_hold_codes(const InputLayer& layer, Index row_count, int field_index) {
  std::vector<double> numbers;
  for (Index row = 0; row < row_count; row += row_count / kSampledRowCount + 1) {
    const std::string text = layer.get_cell_text(row, field_index);
    if (text.empty()) continue;
    numbers.push_back(parse_plain_number(text));
    if (std::isnan(numbers.back())) return true;
  }
  const auto is_integer = [](double number) { return number == std::round(number); };
  const bool is_ascending = std::ranges::adjacent_find(numbers, std::greater_equal()) == numbers.end();
  const bool is_row_number = numbers.empty() || (is_ascending && numbers.back() <= 2 * row_count);
  return !is_row_number && std::ranges::all_of(numbers, is_integer);
}

/// Returns the rank of each row's text among the distinct texts of a field.
std::vector<int> rank_texts(const InputLayer& layer, Index row_count, int field_index) {
  std::vector<std::string> texts(row_count);
  // The leading bytes, as an integer, decide most comparisons.
  std::vector<std::pair<std::uint64_t, int>> keyed_rows(row_count);
  for (int row = 0; row < row_count; ++row) {
    texts[row] = layer.get_cell_text(row, field_index);
    keyed_rows[row].second = row;
    for (std::size_t i = 0; i < sizeof(std::uint64_t); ++i) {
      const auto byte = static_cast<unsigned char>(i < texts[row].size() ? texts[row][i] : 0);
      keyed_rows[row].first = keyed_rows[row].first << 8 | byte;
    }
  }
  const auto is_less = [&](const auto& left, const auto& right) {
    return left.first != right.first ? left.first < right.first : texts[left.second] < texts[right.second];
  };
  std::ranges::sort(keyed_rows, is_less);
  std::vector<int> ranks(row_count);
  for (Index i = 1; i < row_count; ++i) {
    ranks[keyed_rows[i].second] = ranks[keyed_rows[i - 1].second] + (is_less(keyed_rows[i - 1], keyed_rows[i]) ? 1 : 0);
  }
  return ranks;
}

struct NumericFields {
  std::vector<std::string> names;
  RowMatrix values;
};

/// Reads those of `field_indices` that are numeric, within kMaxUnselectedCellCount.
NumericFields read_numeric_fields(const InputLayer& layer, Index row_count, const std::vector<int>& field_indices) {
  const std::vector<std::string> names = layer.list_field_names();
  const Index max_count = std::min(std::ssize(field_indices), kMaxUnselectedCellCount / (row_count + 1));
  NumericFields fields{.values = RowMatrix(row_count, max_count)};
  for (const int index : field_indices) {
    const Index column = std::ssize(fields.names);
    if (column == max_count) break;
    Index text_count = 0;
    for (Index row = 0; row < row_count && 2 * text_count <= row_count; ++row) {
      fields.values(row, column) = parse_plain_number(layer.get_cell_text(row, index));
      if (std::isnan(fields.values(row, column))) ++text_count;
    }
    if (2 * text_count <= row_count) fields.names.push_back(names[index]);
  }
  fields.values.conservativeResize(row_count, std::ssize(fields.names));
  return fields;
}

}  // namespace

std::string format_row_names(const InputLayer& layer, std::span<const int> rows) {
  std::vector<std::string> names(rows.size());
  for (std::size_t i = 0; i < std::min(rows.size(), kMaxListedRows); ++i) names[i] = layer.get_row_name(rows[i]);
  return join_truncated(names, kMaxListedRows);
}

std::optional<std::string> describe_aggregate_rows(const InputLayer& layer, const RawTable& table,
                                                   std::span<const int> usable_rows, const Execution& execution) {
  if (table.values.cols() == 0) return std::nullopt;
  const Index row_count = table.get_row_count();
  const std::vector<std::string> fields = layer.list_field_names();
  std::vector<int> unselected_fields = make_index_range(std::ssize(fields));
  std::erase_if(unselected_fields, [&](int index) { return std::ranges::contains(table.names, fields[index]); });
  std::vector<std::vector<int>> groupings;
  for (const int index : unselected_fields) {
    if (std::ssize(groupings) == std::clamp<Index>(kMaxUnselectedCellCount / row_count, 1, kMaxCodeFieldCount)) break;
    if (may_hold_codes(layer, row_count, index)) groupings.push_back(rank_texts(layer, row_count, index));
  }
  std::vector<bool> is_usable(row_count);
  for (const int row : usable_rows) is_usable[row] = true;

  const auto describe_sums = [&](const RowMatrix& values,
                                 const std::vector<std::string>& names) -> std::optional<std::string> {
    AggregateRows aggregates = find_aggregate_rows(values, groupings, execution);
    std::erase_if(aggregates.rows, [&](int row) { return !is_usable[row]; });
    if (aggregates.rows.empty()) return std::nullopt;
    std::string text = tr(
        "%1 {1|row looks like a total|rows look like totals or subtotals}: %2. In \"%3\", {1|it is|each is} the sum of "
        "other rows, which would be counted more than once. Delete {1|that row|those rows}, or filter {1|it|them} out.",
        aggregates.rows.size(), format_row_names(layer, aggregates.rows), names[aggregates.variable]);
    if (!aggregates.has_unidentified_subtotals) return text;
    return text + " " + tr("The other rows add up to a multiple of the total, so remove their subtotals too.");
  };
  if (auto text = describe_sums(table.values, table.names)) return text;
  if (const std::optional<int> row = find_mean_row(table.values); row && is_usable[*row]) {
    return tr(
        "1 row looks like a row of means: %1. In every selected field it is the mean of the other rows. Delete that "
        "row, or filter it out.",
        layer.get_row_name(*row));
  }
  // The rates of an aggregate are no sums, but its population is, even if that field is not selected.
  const NumericFields others = read_numeric_fields(layer, row_count, unselected_fields);
  return describe_sums(others.values, others.names);
}

}  // namespace indicarta
