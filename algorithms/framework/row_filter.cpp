#include "algorithms/framework/row_filter.h"

#include <algorithm>
#include <cmath>
#include <compare>
#include <limits>

#include "algorithms/framework/geometry_validation.h"
#include "algorithms/framework/row_validation.h"
#include "algorithms/framework/value_validation.h"
#include "core/base/errors.h"
#include "core/base/text.h"

namespace indicarta {
namespace {

/// The minimum for estimating anything from the variables. With two rows, every correlation is 1 or -1.
constexpr Index kMinFittingRowCount = 3;
constexpr std::size_t kMaxListedSkipReasons = 30;

using CountArray = Eigen::Array<Index, 1, Eigen::Dynamic>;

CountArray count_missing_values(const RowMatrix& values) {
  CountArray counts = CountArray::Zero(values.cols());
  for (const auto& row : values.rowwise()) counts += row.array().isNaN().cast<Index>();
  return counts;
}

/// Returns the usable rows in the layer's order as the only member of the dataset, and the others with their reasons.
FilteredRows find_usable_rows(const RawTable& table, const ReadOptions& read_options) {
  // Each row has the index of its only reason, or one of these values.
  constexpr int kNoReason = -1;
  constexpr int kSeveralReasons = -2;
  std::vector<int> row_reasons(table.get_row_count(), kNoReason);
  FilteredRows result;
  const auto skip_rows_if = [&](const std::string& field, const auto& predicate) {
    SkipReason reason{.description = field.empty() ? tr("no geometry") : tr("no value in \"%1\"", field),
                      .field = field};
    for (Index row = 0; row < table.get_row_count(); ++row) {
      if (!predicate(row)) continue;
      row_reasons[row] = row_reasons[row] == kNoReason ? static_cast<int>(result.skip_reasons.size()) : kSeveralReasons;
      ++reason.row_count;
    }
    if (reason.row_count > 0) result.skip_reasons.push_back(std::move(reason));
  };
  const CountArray missing_counts = count_missing_values(table.values);
  for (Index j = 0; j < table.values.cols(); ++j) {
    if (read_options.fitting && missing_counts(j) == table.get_row_count()) {
      throw InputError(
          tr("The field \"%1\" has no values: it is NULL or missing in every row. Leave it out. If it "
             "comes from a join, check that the keys match.",
             table.names[j]));
    }
    if (read_options.keep_incomplete || missing_counts(j) == 0) continue;
    skip_rows_if(table.names[j], [&](Index row) { return std::isnan(table.values(row, j)); });
  }
  for (const auto& [name, column] : table.categorical_columns) {
    if (read_options.categorical_fields.at(name) != CategoricalRole::kGroup) continue;
    const auto& labels = column.partition.labels;
    skip_rows_if(column.field, [&](Index row) { return labels[row] == Partition::kNone; });
  }
  if (read_options.spatial) {
    skip_rows_if(/*field=*/"", [&](Index row) { return std::isnan(table.sites.points[row].x); });
  }
  for (int row = 0; row < table.get_row_count(); ++row) {
    (row_reasons[row] == kNoReason ? result.dataset.rows : result.skipped_rows).push_back(row);
    if (row_reasons[row] >= 0) ++result.skip_reasons[row_reasons[row]].exclusive_row_count;
  }
  std::ranges::stable_sort(result.skip_reasons, std::greater(), &SkipReason::row_count);
  return result;
}

void validate_row_count(const FilteredRows& filtered, Index total_row_count, const ReadOptions& read_options) {
  const Index min_row_count = read_options.fitting && !read_options.variables.empty() ? kMinFittingRowCount : 1;
  if (std::ssize(filtered.dataset.rows) >= min_row_count) return;
  std::string message = tr("INPUT has too few usable rows: %1 of %2, and the minimum is %3.",
                           filtered.dataset.rows.size(), total_row_count, min_row_count);
  if (!filtered.skip_reasons.empty()) message += " " + tr("Skipped: %1.", format_skip_reasons(filtered.skip_reasons));
  throw InputError(message);
}

/// Compares two rows of `values` lexicographically, with missing values last.
std::weak_ordering compare_rows(const RowMatrix& values, int left_row, int right_row) {
  for (Index j = 0; j < values.cols(); ++j) {
    const double left = values(left_row, j);
    const double right = values(right_row, j);
    if (left < right || (std::isnan(right) && !std::isnan(left))) return std::weak_ordering::less;
    if (right < left || (std::isnan(left) && !std::isnan(right))) return std::weak_ordering::greater;
  }
  return std::weak_ordering::equivalent;
}

template <typename T>
std::vector<T> gather_rows(const std::vector<T>& items, const std::vector<int>& rows) {
  std::vector<T> gathered(rows.size());
  std::ranges::transform(rows, gathered.begin(), [&](int row) { return items[row]; });
  return gathered;
}

/// A row with its primary sort key, which decides nearly every comparison without an access to the table.
struct KeyedRow {
  double key = 0;
  int row = 0;
};

/// The key is the Hilbert index of the row's site or, without sites, its first value. A missing value sorts last.
std::vector<KeyedRow> make_keyed_rows(const std::vector<int>& rows, const RawTable& table) {
  std::vector<KeyedRow> keyed_rows(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) keyed_rows[i].row = rows[i];
  if (table.sites.size() > 0) {
    const auto hilbert_keys = compute_hilbert_keys(gather_rows(table.sites.points, rows));
    for (std::size_t i = 0; i < rows.size(); ++i) keyed_rows[i].key = static_cast<double>(hilbert_keys[i]);
  } else if (table.values.cols() > 0) {
    for (auto& [key, row] : keyed_rows) {
      const double value = table.values(row, 0);
      key = std::isnan(value) ? std::numeric_limits<double>::infinity() : value;
    }
  }
  return keyed_rows;
}

/// Sorts `rows` into an order that does not depend on the layer's: by Hilbert index, site, values, and finally
/// the other data of `layer`.
void sort_canonically(std::vector<int>& rows, const RawTable& table, const InputLayer& layer) {
  const std::vector<Point>& points = table.sites.points;
  const bool has_sites = !points.empty();
  std::vector<KeyedRow> keyed_rows = make_keyed_rows(rows, table);
  std::ranges::sort(keyed_rows, [&](const KeyedRow& left, const KeyedRow& right) {
    if (left.key != right.key) return left.key < right.key;
    if (has_sites && points[left.row] != points[right.row]) return points[left.row] < points[right.row];
    const std::weak_ordering value_order = compare_rows(table.values, left.row, right.row);
    if (std::is_neq(value_order)) return std::is_lt(value_order);
    return layer.is_row_less(left.row, right.row);
  });
  std::ranges::transform(keyed_rows, rows.begin(), &KeyedRow::row);
}

/// Returns the given `rows` of `column`, without the levels that none of them has.
CategoricalColumn select_categorical_rows(const CategoricalColumn& column, const std::vector<int>& rows) {
  CategoricalColumn selected{.field = column.field};
  selected.partition.labels = gather_rows(column.partition.labels, rows);
  selected.partition.group_count = column.partition.group_count;
  const auto level_counts = selected.partition.count_group_sizes();
  std::vector<int> new_labels(level_counts.size());
  for (std::size_t level = 0; level < level_counts.size(); ++level) {
    new_labels[level] = static_cast<int>(selected.levels.size());
    if (level_counts[level] > 0) selected.levels.push_back(column.levels[level]);
  }
  for (int& label : selected.partition.labels) {
    if (label != Partition::kNone) label = new_labels[label];
  }
  selected.partition.group_count = static_cast<int>(selected.levels.size());
  return selected;
}

/// Returns the given `rows` of `table`, without shapes.
Dataset select_attribute_rows(const RawTable& table, const std::vector<int>& rows) {
  Dataset dataset;
  dataset.rows = rows;
  dataset.names = table.names;
  dataset.labels = table.labels;
  dataset.values = table.values(rows, Eigen::placeholders::all);
  dataset.auxiliary_values = table.auxiliary_values(rows, Eigen::placeholders::all);
  dataset.nodata = table.nodata;
  dataset.zero_values = table.zero_values;
  if (table.sites.size() > 0) {
    dataset.sites = {.points = gather_rows(table.sites.points, rows), .geographic = table.sites.geographic};
  }
  dataset.site_transform = table.site_transform;
  dataset.distance_unit = table.distance_unit;
  dataset.meters_per_unit = table.meters_per_unit;
  dataset.input_row_count = table.get_row_count();
  dataset.feature_ids = gather_rows(table.feature_ids, rows);
  for (const auto& [name, column] : table.categorical_columns) {
    dataset.categorical_columns[name] = select_categorical_rows(column, rows);
  }
  return dataset;
}

void validate_identifier_fields(const Dataset& dataset, const ReadOptions& read_options) {
  for (const auto& [name, column] : dataset.categorical_columns) {
    if (read_options.categorical_fields.at(name) == CategoricalRole::kIdentifier) {
      validate_identifiers(column, dataset.feature_ids);
    }
  }
}

/// The auxiliary fields are populations, so a few skipped rows can have much of their total.
void warn_of_skipped_totals(RunContext& context, const RawTable& table, const std::vector<int>& skipped_rows,
                            const std::vector<std::string>& names) {
  for (Index j = 0; j < table.auxiliary_values.cols(); ++j) {
    const auto column = table.auxiliary_values.col(j).array();
    const Vector values = (column > 0).select(column, 0);
    if (const double skipped_total = values(skipped_rows).sum(); skipped_total > 0) {
      context.log_warning(tr("The skipped rows have %1 (%2) of the total of \"%3\".", skipped_total,
                             format_percent(skipped_total / values.sum()), names[j]));
    }
  }
}

}  // namespace

std::string format_skip_reasons(const SkipReasons& reasons) {
  std::vector<std::string> items;
  items.reserve(reasons.size());
  for (const SkipReason& reason : reasons) items.push_back(tr("%1 with %2", reason.row_count, reason.description));
  return join_truncated(items, kMaxListedSkipReasons);
}

FilteredRows filter_rows(RunContext& context, const InputLayer& layer, RawTable table, const ReadOptions& read_options,
                         const RowFilterOptions& options) {
  const Execution execution = context.get_execution().without_progress();
  FilteredRows result = find_usable_rows(table, read_options);
  Dataset& dataset = result.dataset;
  validate_row_count(result, table.get_row_count(), read_options);
  execution.throw_if_cancelled();
  sort_canonically(dataset.rows, table, layer);
  execution.throw_if_cancelled();

  dataset = select_attribute_rows(table, dataset.rows);
  validate_numeric_fields(context, layer, table, dataset, read_options, options);
  validate_identifier_fields(dataset, read_options);
  warn_of_skipped_totals(context, table, result.skipped_rows, options.auxiliary_names);
  const std::optional<std::string> aggregate_message = describe_aggregate_rows(layer, table, dataset.rows, execution);
  // Freeing the table before the shapes are read lowers the peak memory use.
  table = {};
  if (layer.has_geometry()) {
    Shapes shapes = layer.read_shapes(dataset.rows);
    validate_unit_geometry(context, layer, dataset, shapes, read_options);
    if (read_options.spatial || context.is_report_requested()) dataset.shapes = std::move(shapes);
    if (context.is_report_requested()) dataset.skipped_shapes = layer.read_shapes(result.skipped_rows);
  }
  // Covering polygons are reported first, because geometry identifies them even where their values are no sums.
  if (aggregate_message) context.stop_or_warn(*aggregate_message);
  return result;
}

}  // namespace indicarta
