#include "algorithms/framework/geometry_validation.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <optional>

#include "algorithms/framework/row_validation.h"
#include "core/autocorrelation/duplicate_units.h"
#include "core/base/text.h"
#include "core/data_checks/overlapping_units.h"

namespace indicarta {
namespace {

/// The tolerances of group_coincident_units(). Distinct units, such as buffers of nearby points, can be within the
/// loose one, so it applies only if a field separates the copies.
constexpr double kLooseTolerance = 0.02;
constexpr double kTightTolerance = 1e-3;
/// Copies are few, and cause only a warning, up to this number or this share of the units.
constexpr Index kMaxFewCopyCount = 4;
constexpr double kMaxFewCopyShare = 0.05;
/// The number of locations at which each field is examined.
constexpr std::size_t kSampledStackCount = 100;
/// The share of the locations that must follow a pattern. The rest allows for irregular rows.
constexpr double kMinRegularShare = 0.8;

/// The rows of INPUT at one location.
using Stack = std::vector<int>;

/// A field whose values, such as years, tell the copies of each unit apart.
struct Separator {
  int field_index = 0;
  std::string field;
  Index level_count = 0;
  bool is_temporal = false;
  /// Whether its values could number the flats or floors at an address.
  bool is_ordinal = false;
  /// Whether most locations with copies have every level.
  bool is_balanced = false;
};

bool is_digit(char character) { return character >= '0' && character <= '9'; }

/// Returns whether a number in `text` starts with a year from 1900 to 2099, as in 2020, 2020Q1 or 31.12.2020.
bool contains_year(std::string_view text) {
  for (std::size_t i = 0; i + 4 <= text.size(); ++i) {
    const std::string_view digits = text.substr(i, 4);
    const bool starts_number = (i == 0 || !is_digit(text[i - 1])) && std::ranges::all_of(digits, is_digit);
    if (starts_number && (digits.starts_with("19") || digits.starts_with("20"))) return true;
  }
  return false;
}

bool is_period_name(std::string name) {
  constexpr std::array kWords = {"year", "quarter", "month", "week", "day", "date", "time", "period", "wave", "round"};
  for (char& character : name) character = static_cast<char>(std::tolower(static_cast<unsigned char>(character)));
  return std::ranges::any_of(kWords, [&](const char* word) { return name.contains(word); });
}

/// Returns the field as a separator if it has few levels, which are equally frequent within most of `stacks`.
std::optional<Separator> examine_field(const InputLayer& layer, std::span<const Stack> stacks, Separator separator) {
  std::map<std::string, Index> stack_counts;
  std::vector<Index> level_counts;
  double regular_count = 0;
  for (const Stack& stack : stacks) {
    std::map<std::string, Index> row_counts;
    for (const int row : stack) ++row_counts[layer.get_cell_text(row, separator.field_index)];
    const auto [min_count, max_count] = std::ranges::minmax(row_counts | std::views::values);
    if (row_counts.size() > 1 && min_count == max_count) ++regular_count;
    level_counts.push_back(std::ssize(row_counts));
    for (const std::string& level : row_counts | std::views::keys) ++stack_counts[level];
    // A measurement or an id has new values at every location.
    if (std::ssize(stack_counts) > 3 * std::ranges::max(level_counts) + 20) return std::nullopt;
  }
  const double min_stack_count = kMinRegularShare * std::ssize(stacks);
  if (regular_count < min_stack_count || std::ranges::max(stack_counts | std::views::values) < min_stack_count) {
    return std::nullopt;
  }
  const auto levels = stack_counts | std::views::keys;
  separator.level_count = std::ssize(stack_counts);
  separator.is_temporal = std::ranges::all_of(levels, contains_year) || is_period_name(separator.field);
  separator.is_ordinal = std::ranges::any_of(
      levels, [](const std::string& level) { return level.size() < 2 || std::ranges::any_of(level, is_digit); });
  separator.is_balanced = std::ranges::count(level_counts, separator.level_count) >= min_stack_count;
  return separator;
}

/// Returns the field that best separates the copies in `groups`: a temporal one, or else the one with fewest levels.
std::optional<Separator> find_separator(const InputLayer& layer, const Dataset& dataset, const Partition& groups) {
  std::vector<Stack> stacks = groups.list_group_members();
  std::erase_if(stacks, [](const Stack& stack) { return stack.size() < 2; });
  std::vector<Stack> sample;
  for (std::size_t i = 0; i < stacks.size(); i += stacks.size() / kSampledStackCount + 1) {
    sample.push_back(std::move(stacks[i]));
    for (int& unit : sample.back()) unit = dataset.rows[unit];
  }
  std::vector<Separator> separators;
  const std::vector<std::string> fields = layer.list_field_names();
  for (int index = 0; index < std::ssize(fields); ++index) {
    if (std::ranges::contains(dataset.names, fields[index])) continue;
    const auto separator = examine_field(layer, sample, {.field_index = index, .field = fields[index]});
    if (separator) separators.push_back(*separator);
  }
  if (separators.empty()) return std::nullopt;
  return std::ranges::min(separators, {},
                          [](const Separator& item) { return std::pair(!item.is_temporal, item.level_count); });
}

/// Quotes an identifier or a string literal of SQL and of QGIS's expressions.
std::string quote_sql(std::string_view text, char quote) {
  std::string quoted(1, quote);
  for (const char character : text) quoted.append(character == quote ? 2 : 1, character);
  return quoted + quote;
}

/// Names `separator` and the filter for its most frequent value, which is the latest of equally frequent years.
std::string describe_separator(const InputLayer& layer, const Dataset& dataset, const Separator& separator) {
  std::map<std::string, Index> row_counts;
  for (const int row : dataset.rows) ++row_counts[layer.get_cell_text(row, separator.field_index)];
  const auto best =
      std::ranges::max_element(row_counts, {}, [](const auto& item) { return std::tie(item.second, item.first); });
  // A string literal compares correctly with text fields and with numeric ones.
  const std::string condition = best->first.empty() ? " IS NULL" : " = " + quote_sql(best->first, '\'');
  return tr(
      "The field \"%1\" separates the copies. Analyze one of its values at a time: set the layer's filter to %2, or "
      "append |subset=%2 to the path of INPUT.",
      separator.field, quote_sql(separator.field, '"') + condition);
}

Index count_copies(const Partition& groups) { return groups.get_unit_count() - groups.group_count; }

bool has_many_copies(const Partition& groups) {
  return count_copies(groups) > std::max<double>(kMaxFewCopyCount, kMaxFewCopyShare * groups.get_unit_count());
}

std::string describe_copies(const InputLayer& layer, const Dataset& dataset, const Partition& groups) {
  const auto members = groups.list_group_members();
  const Stack& stack = *std::ranges::find_if(members, [](const Stack& units) { return units.size() > 1; });
  return tr(
      "%1 of the %2 features {1|repeats|repeat} the geometry of another, as %3 does that of %4. Copies count as each "
      "other's neighbors, which creates false spatial patterns.",
      count_copies(groups), groups.get_unit_count(), layer.get_row_name(dataset.rows[stack[1]]),
      layer.get_row_name(dataset.rows[stack[0]]));
}

void warn_of_duplicate_points(RunContext& context, const InputLayer& layer, const Dataset& dataset) {
  if (dataset.values.cols() == 0) return;
  const std::vector<Index> duplicates = find_coincident_duplicates(dataset.values, dataset.sites);
  if (duplicates.empty()) return;
  context.log_warning(
      tr("%1 {1|feature has|features have} the same location and values as another, such as %2. Each is counted "
         "separately, which makes cross-validation and tests too optimistic. If they come from a join or a merge, "
         "delete them.",
         duplicates.size(), layer.get_row_name(dataset.rows[duplicates.front()])));
}

struct Finding {
  std::string text;
  /// Whether it invalidates the result.
  bool is_severe = true;
};

std::optional<Finding> find_copies(const InputLayer& layer, const Dataset& dataset,
                                   std::span<const Footprint> footprints, bool has_polygons) {
  const Partition loose_groups = group_coincident_units(footprints, kLooseTolerance);
  if (count_copies(loose_groups) == 0) return std::nullopt;
  const Partition tight_groups = group_coincident_units(footprints, kTightTolerance);
  for (const Partition* groups : {&tight_groups, &loose_groups}) {
    if (!has_many_copies(*groups)) continue;
    const std::optional<Separator> separator = find_separator(layer, dataset, *groups);
    if (!separator) continue;
    // Points coincide for ordinary reasons, as the flats at one address do.
    const bool is_layer_balanced =
        separator->is_balanced && count_copies(*groups) >= kMinRegularShare * groups->group_count;
    if (!has_polygons && !separator->is_temporal && !is_layer_balanced) continue;
    return Finding{
        .text = describe_copies(layer, dataset, *groups) + " " + describe_separator(layer, dataset, *separator),
        .is_severe = has_polygons || separator->is_temporal || !separator->is_ordinal};
  }
  if (!has_polygons || count_copies(tight_groups) == 0) return std::nullopt;
  return Finding{.text = describe_copies(layer, dataset, tight_groups) + " " +
                         tr("If they come from a join or a merge, keep one feature for each geometry."),
                 .is_severe = has_many_copies(tight_groups)};
}

}  // namespace

void validate_unit_geometry(RunContext& context, const InputLayer& layer, const Dataset& dataset, const Shapes& shapes,
                            const ReadOptions& read_options) {
  const bool has_polygons = shapes.kind == ShapeKind::kPolygons;
  if (!has_polygons && !read_options.spatial) return;
  const auto report_finding = [&](const Finding& finding) {
    if (finding.is_severe && !read_options.is_diagnostic) {
      context.stop_or_warn(finding.text);
    } else {
      context.log_warning(finding.text);
    }
  };
  const std::vector<Footprint> footprints = compute_footprints(shapes);
  std::vector<int> covering_rows = find_covering_units(shapes, footprints, context.get_execution());
  for (int& unit : covering_rows) unit = dataset.rows[unit];
  if (!covering_rows.empty()) {
    report_finding({tr(
        "%1 {1|polygon covers|polygons cover} other features, as a province covers its municipalities: %2. The same "
        "area is then counted more than once. Delete {1|it|them}, or filter the layer to one level.",
        covering_rows.size(), format_row_names(layer, covering_rows))});
  }
  if (!read_options.spatial || read_options.has_periods) return;
  if (const auto finding = find_copies(layer, dataset, footprints, has_polygons)) {
    report_finding(*finding);
  } else if (!has_polygons) {
    warn_of_duplicate_points(context, layer, dataset);
  }
}

}  // namespace indicarta
