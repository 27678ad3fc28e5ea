#include "algorithms/composite_index/specification.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <ranges>

#include "algorithms/common/field_table.h"
#include "core/base/errors.h"
#include "core/base/text.h"

namespace indicarta {
namespace {

using SpecColumn = SpecColumns::Column;
using enum SpecColumns::Column;
constexpr auto kColumnNames = SpecColumns::kNames;
/// What COINr calls the first two columns.
constexpr std::array kColumnAliases = {"iCode", "iName"};
/// The other columns of COINr and of a GeoPackage. Any further one may be a misspelling, and causes a warning.
constexpr std::array kUnusedColumnNames = {"Level", "Type", "Unit", "Target", "fid"};
constexpr std::size_t kMaxListedNames = 30;

/// One row of the table, with its cells in the order of kColumnNames.
struct SpecRow {
  Index number = 0;
  std::array<std::string, kColumnNames.size()> cells;

  [[nodiscard]] std::string describe() const { return tr("\"%1\" (row %2 of SPEC)", cells[kName], number); }
  [[noreturn]] void throw_invalid_cell(SpecColumn column, const std::string& expected) const {
    throw InputError(
        tr("The %1 of %2 must be %3; got \"%4\".", kColumnNames[column], describe(), expected, cells[column]));
  }
};

/// Returns the column of `table` for each of kColumnNames, or -1.
std::vector<int> find_columns(RunContext& context, const TextTable& table) {
  std::vector<int> columns(kColumnNames.size(), -1);
  std::vector<std::string> unknown_names;
  bool has_unexpected_name = false;
  for (int column = 0; column < std::ssize(table.column_names); ++column) {
    const std::string& name = table.column_names[column];
    const auto matches = [&](const char* known_name) { return is_same_field_name(name, known_name); };
    auto known = std::ranges::find_if(kColumnNames, matches) - kColumnNames.begin();
    if (const auto* alias = std::ranges::find_if(kColumnAliases, matches); alias != kColumnAliases.end()) {
      known = alias - kColumnAliases.begin();
    }
    if (known == std::ssize(kColumnNames)) {
      unknown_names.push_back(name);
      has_unexpected_name |= std::ranges::none_of(kUnusedColumnNames, matches);
    } else if (columns[known] >= 0) {
      throw InputError(
          tr("SPEC has both the columns \"%1\" and \"%2\". Delete one.", table.column_names[columns[known]], name));
    } else {
      columns[known] = column;
    }
  }
  if (columns[kName] < 0) {
    throw InputError(tr("SPEC needs the column name, with the fields of the indicators. Its columns are: %1.",
                        join_truncated(table.column_names, kMaxListedNames)));
  }
  std::erase(unknown_names, "fid");
  if (unknown_names.empty()) return columns;
  const std::string message =
      tr("These columns of SPEC are unknown, and were ignored: %1.", join_truncated(unknown_names, kMaxListedNames));
  has_unexpected_name ? context.log_warning(message) : context.log_info(message);
  return columns;
}

/// Returns the rows that are not blank.
std::vector<SpecRow> read_rows(RunContext& context, const TextTable& table) {
  const std::vector<int> columns = find_columns(context, table);
  const bool has_row_named_na =
      std::ranges::any_of(table.rows, [&](const auto& cells) { return cells[columns[kName]] == "NA"; });
  std::vector<SpecRow> rows;
  for (const auto& [number, cells] : std::views::zip(table.row_numbers, table.rows)) {
    SpecRow row{.number = number};
    for (std::size_t column = 0; column < columns.size(); ++column) {
      // R writes an empty cell as NA, but an aggregate may have that name too.
      const bool is_name = column == kName || (column == kParent && has_row_named_na);
      const bool is_empty = columns[column] < 0 || (!is_name && cells[columns[column]] == "NA");
      if (!is_empty) row.cells[column] = cells[columns[column]];
    }
    if (std::ranges::all_of(row.cells, &std::string::empty)) continue;
    if (row.cells[kName].empty())
      throw InputError(tr("Row %1 of SPEC has no name. Fill it in, or delete the row.", number));
    rows.push_back(std::move(row));
  }
  if (rows.empty()) throw InputError(tr("SPEC has no rows. Give it one for each indicator."));
  return rows;
}

/// Returns the index of the row `name`, or IndexNode::kNone. An aggregate may have the name of an indicator if it
/// states its aggregation.
int find_parent_row(const std::vector<SpecRow>& rows, const std::string& name) {
  int match = IndexNode::kNone;
  for (int index = 0; index < std::ssize(rows); ++index) {
    const bool is_better = match == IndexNode::kNone || !rows[index].cells[kAggregation].empty();
    if (is_better && is_same_field_name(rows[index].cells[kName], name)) match = index;
  }
  return match;
}

void validate_unique_names(const std::vector<SpecRow>& rows) {
  for (auto row = rows.begin(); row != rows.end(); ++row) {
    const auto earlier = std::find_if(rows.begin(), row, [&](const SpecRow& other) {
      return is_same_field_name(other.cells[kName], row->cells[kName]) &&
             other.cells[kAggregation].empty() == row->cells[kAggregation].empty();
    });
    if (earlier == row) continue;
    throw InputError(tr("Rows %1 and %2 of SPEC both have the name \"%3\". Delete or rename one.", earlier->number,
                        row->number, row->cells[kName]));
  }
}

/// Removes and logs the rows that have neither a parent nor children.
void remove_unconnected_rows(RunContext& context, std::vector<SpecRow>& rows) {
  const auto parent_names = rows | std::views::transform([](const SpecRow& row) { return row.cells[kParent]; }) |
                            std::ranges::to<std::vector>();
  std::vector<std::string> ignored_names;
  bool has_settings = false;
  std::erase_if(rows, [&](const SpecRow& row) {
    const auto is_row_name = [&](const std::string& name) { return is_same_field_name(name, row.cells[kName]); };
    if (!row.cells[kParent].empty() || std::ranges::any_of(parent_names, is_row_name)) return false;
    ignored_names.push_back(row.describe());
    has_settings |= !std::ranges::all_of(row.cells | std::views::drop(kWeight), &std::string::empty);
    return true;
  });
  if (ignored_names.empty()) return;
  const std::string message =
      tr("These rows have neither a parent nor children, so they are not part of the index: %1.",
         join_truncated(ignored_names, kMaxListedNames));
  has_settings ? context.log_warning(message) : context.log_info(message);
}

/// With `has_decimal_commas`, a point before three digits may separate thousands.
double parse_number_cell(const SpecRow& row, SpecColumn column, bool has_decimal_commas) {
  std::string text = row.cells[column];
  if (text.empty()) return kMissing;
  if (column == kWeight && text.ends_with('%')) text.erase(text.find_last_not_of("% ") + 1);
  if (has_decimal_commas) std::ranges::replace(text, '.', ',');
  const bool is_decimal = has_decimal_commas && row.cells[column].contains(',') && !row.cells[column].contains('.');
  if (is_decimal) std::ranges::replace(text, ',', '.');
  const std::optional<double> number = parse_setting_number(text);
  // In a goalpost such as 75.000, the point may separate thousands. A decimal needs no last zero.
  const std::string& cell = row.cells[column];
  const bool may_have_thousands = column != kWeight && cell.size() >= 5 && cell[cell.size() - 4] == '.' &&
                                  cell.ends_with('0') && number && std::abs(*number) >= 1;
  if (!number || may_have_thousands)
    row.throw_invalid_cell(column, tr("a number without a thousands separator, such as 75000 or 0.125"));
  return *number;
}

/// Returns whether a number in `rows` can only have a decimal comma.
bool has_decimal_comma(const std::vector<SpecRow>& rows) {
  return std::ranges::any_of(rows, [](const SpecRow& row) {
    return std::ranges::any_of(std::array{kWeight, kMin, kMax, kReference}, [&](SpecColumn column) {
      return row.cells[column].contains(',') && parse_setting_number(row.cells[column]);
    });
  });
}

template <typename T>
std::optional<T> parse_choice_cell(const SpecRow& row, SpecColumn column, const EnumNames<T>& names) {
  if (row.cells[column].empty()) return std::nullopt;
  for (const auto& [name, value] : names) {
    if (is_same_field_name(name, row.cells[column])) return value;
  }
  const auto valid_names = names | std::views::keys | std::ranges::to<std::vector>();
  row.throw_invalid_cell(column, tr("one of %1", join_truncated(valid_names)));
}

/// Parses all but the parent and the denominator.
IndexRow parse_row(const SpecRow& row, bool has_decimal_commas) {
  IndexRow result;
  IndexNode& node = result.node;
  node.name = row.cells[kName];
  node.label = row.cells[kLabel];
  node.description = row.describe();
  node.weight = parse_number_cell(row, kWeight, has_decimal_commas);
  node.min_goalpost = parse_number_cell(row, kMin, has_decimal_commas);
  node.max_goalpost = parse_number_cell(row, kMax, has_decimal_commas);
  node.reference = parse_number_cell(row, kReference, has_decimal_commas);
  const std::optional<double> direction =
      row.cells[kDirection].empty() ? 1 : parse_setting_number(row.cells[kDirection]);
  if (!direction || std::abs(*direction) != 1) row.throw_invalid_cell(kDirection, tr("1 or -1"));
  node.inverted = *direction < 0;
  node.transform = parse_choice_cell(row, kTransform, get_index_transform_names()).value_or(IndexTransform::kNone);
  result.scaling = parse_choice_cell(row, kScaling, get_scaling_names());
  result.aggregation = parse_choice_cell(row, kAggregation, get_aggregation_names());
  return result;
}

/// Throws if an aggregate has a denominator, or an indicator an aggregation.
void validate_row_kinds(const IndexSpecification& specification) {
  for (int index = 0; index < std::ssize(specification.rows); ++index) {
    const IndexRow& row = specification.rows[index];
    const bool has_children =
        std::ranges::any_of(specification.rows, [&](const IndexRow& other) { return other.node.parent == index; });
    if (has_children && !specification.denominators[index].empty()) {
      throw InputError(
          tr("%1 is an aggregate, so it cannot have a denominator. Give it to its indicators.", row.node.description));
    }
    if (!has_children && row.aggregation) {
      throw InputError(
          tr("%1 has an aggregation, but no row has it as its parent. Correct the parents, or remove the aggregation.",
             row.node.description));
    }
  }
}

}  // namespace

std::vector<std::string> get_specification_key_columns() { return {kColumnNames[kName], kColumnAliases[kName]}; }

std::optional<double> parse_setting_number(std::string text) {
  constexpr std::string_view kMinusSign = "\u2212";
  if (text.starts_with(kMinusSign)) text.replace(0, kMinusSign.size(), "-");
  // std::from_chars() rejects a plus sign, and accepts "inf" and "nan".
  if (text.starts_with('+') && !text.starts_with("+-")) text.erase(0, 1);
  if (const std::size_t comma = text.find(','); comma != std::string::npos) {
    const bool has_leading_zero = text.starts_with("0,") || text.starts_with("-0,");
    if (text.size() - comma == 4 && !has_leading_zero) return std::nullopt;
    text[comma] = '.';
  }
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() && std::isfinite(number) ? std::optional(number)
                                                                                           : std::nullopt;
}

IndexSpecification parse_specification(RunContext& context, const TextTable& table) {
  std::vector<SpecRow> rows = read_rows(context, table);
  const bool has_parents = std::ranges::any_of(rows, [](const SpecRow& row) { return !row.cells[kParent].empty(); });
  if (has_parents) remove_unconnected_rows(context, rows);
  validate_unique_names(rows);
  const bool has_decimal_commas = has_decimal_comma(rows);
  IndexSpecification specification;
  for (const SpecRow& row : rows) {
    IndexNode& node = specification.rows.emplace_back(parse_row(row, has_decimal_commas)).node;
    specification.denominators.push_back(row.cells[kDenominator]);
    node.parent = has_parents ? find_parent_row(rows, row.cells[kParent]) : static_cast<int>(rows.size());
    if (node.parent == IndexNode::kNone && !row.cells[kParent].empty()) {
      throw InputError(
          tr("The parent of %1, \"%2\", is the name of no row. Correct it, or add a row for that aggregate.",
             row.describe(), row.cells[kParent]));
    }
  }
  if (!has_parents) {
    specification.rows.emplace_back().node.description = tr("the index");
    specification.denominators.emplace_back();
  }
  validate_row_kinds(specification);
  return specification;
}

}  // namespace indicarta
