#include "algorithms/common/weights_ids.h"

#include <algorithm>
#include <ranges>

#include "algorithms/common/field_table.h"
#include "algorithms/common/neighbor_log.h"
#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/geometry/shape_selection.h"
#include "core/neighbors/gal_writer.h"
#include "core/neighbors/graph_operations.h"
#include "core/neighbors/weights_matching.h"

namespace indicarta {
namespace {

/// spdep and libpysal write "unknown" if they have no field, and GeoDa reads "ogc_fid" as the order of the rows.
bool is_placeholder_field(const std::string& name) {
  return name.empty() || is_same_field_name(name, "unknown") || is_same_field_name(name, "na") ||
         is_same_field_name(name, "ogc_fid");
}

/// OUTPUT_GAL names such a field for the row numbers that it adds to OUTPUT.
bool is_row_number_field(const std::string& name) { return name.starts_with("row_id"); }

/// The result of matching the ids of a file with the values of one field.
struct FieldMatch {
  std::string field;
  std::vector<int> file_units;
  /// The quoted values of usable rows that the file lacks, and the quoted ids of the file that no row has.
  std::vector<std::string> layer_only_ids;
  std::vector<std::string> file_only_ids;
  /// A sentence on why the field cannot give each unit its neighbors, or empty.
  std::string error;
};

class FileUnitFinder {
 public:
  FileUnitFinder(RunContext& context, const Dataset& dataset, const WeightsFile& file, const PeriodUnits& period_units)
      : context_(context),
        dataset_(dataset),
        file_(file),
        period_units_(period_units.empty() ? PeriodUnits{make_index_range(dataset.get_unit_count())} : period_units),
        header_field_(find_header_field()) {}

  std::vector<int> find_units(const std::string& id_field) const {
    if (id_field.empty()) return use_header();
    const FieldMatch match = match_field(id_field);
    if (header_field_ == match.field) return use_given_field(match);
    const std::optional<std::vector<int>> header_units = find_units_by_header();
    if (!header_units) return use_given_field(match);
    if (!is_complete(match)) {
      context_.log_warning(tr("The ids in WEIGHTS_FILE are not those of the field \"%1\", so they are read as its "
                              "header declares.",
                              match.field) +
                           describe_differences(match));
      return use_header();
    }
    if (match.file_units != *header_units) {
      context_.stop_or_warn(
          tr("The header of WEIGHTS_FILE names the field \"%1\", but its ids are matched with \"%2\", which has the "
             "same values in other rows. Leave UNIQUE_ID unset, or correct the header.",
             file_.id_field, match.field));
    }
    return use_given_field(match);
  }

 private:
  /// Returns the field that the header names, as the layer spells it, or an empty string.
  [[nodiscard]] std::string find_header_field() const {
    if (is_placeholder_field(file_.id_field)) return {};
    const std::vector<std::string> names = context_.list_field_names();
    if (std::ranges::contains(names, file_.id_field)) return file_.id_field;
    const auto name = std::ranges::find_if(names, [&](const std::string& candidate) {
      return is_same_field_name(sanitize_gal_token(candidate), sanitize_gal_token(file_.id_field));
    });
    return name != names.end() ? *name : std::string();
  }

  [[nodiscard]] std::string describe_invalid_ids(const CategoricalColumn& column) const {
    for (const std::vector<int>& units : period_units_) {
      std::vector<int> unit_by_level(column.levels.size(), Partition::kNone);
      for (const int unit : units) {
        const int level = column.partition.labels[dataset_.rows[unit]];
        if (level == Partition::kNone) {
          return tr("The field \"%1\" is empty for %2.", column.field, context_.get_unit_name(unit));
        }
        if (unit_by_level[level] != Partition::kNone) {
          return tr("The field \"%1\" is not unique: %2 and %3 both have %4.", column.field,
                    context_.get_unit_name(unit_by_level[level]), context_.get_unit_name(unit),
                    quote_weights_text(column.levels[level]));
        }
        unit_by_level[level] = unit;
      }
    }
    return {};
  }

  [[nodiscard]] FieldMatch match_field(const std::string& field) const {
    const CategoricalColumn column = context_.read_id_column(field);
    FieldMatch match{.field = column.field, .error = describe_invalid_ids(column)};
    if (!match.error.empty()) return match;
    const std::vector<int> file_unit_by_level = match_weights_ids(file_.ids, column.levels);
    std::vector<bool> is_level_used(column.levels.size());
    for (const int row : dataset_.rows) {
      is_level_used[column.partition.labels[row]] = true;
      match.file_units.push_back(file_unit_by_level[column.partition.labels[row]]);
    }
    std::vector<bool> is_in_layer(file_.ids.size());
    for (std::size_t level = 0; level < column.levels.size(); ++level) {
      if (file_unit_by_level[level] != Partition::kNone) {
        is_in_layer[file_unit_by_level[level]] = true;
      } else if (is_level_used[level]) {
        match.layer_only_ids.push_back(quote_weights_text(column.levels[level]));
      }
    }
    for (const auto& [id, is_found] : std::views::zip(file_.ids, is_in_layer)) {
      if (!is_found) match.file_only_ids.push_back(quote_weights_text(id));
    }
    // The header of a GWT file counts the islands, which have no line.
    if (std::ssize(match.layer_only_ids) > file_.unit_count - std::ssize(file_.ids)) {
      match.error = tr("The ids in WEIGHTS_FILE do not match the field \"%1\".", match.field);
    }
    return match;
  }

  [[nodiscard]] bool is_complete(const FieldMatch& match) const {
    return match.error.empty() && (match.file_only_ids.empty() || dataset_.is_input_filtered);
  }

  /// Each sentence has a leading space.
  [[nodiscard]] static std::string describe_differences(const FieldMatch& match) {
    std::string text;
    if (!match.file_only_ids.empty()) {
      text += " " + tr("INPUT lacks %1 {1|id|ids} of the file: %2.", match.file_only_ids.size(),
                       join_truncated(match.file_only_ids));
    }
    if (!match.layer_only_ids.empty()) {
      text += " " + tr("The file lacks %1 {1|id|ids} of INPUT: %2.", match.layer_only_ids.size(),
                       join_truncated(match.layer_only_ids));
    }
    return text;
  }

  [[nodiscard]] std::vector<int> select_usable_rows(const RowNumberMatch& match) const {
    const auto get_file_unit = [&](int row) { return match.file_units[row]; };
    return dataset_.rows | std::views::transform(get_file_unit) | std::ranges::to<std::vector>();
  }

  /// Returns nothing unless the header declares a field or row numbers, and those match.
  [[nodiscard]] std::optional<std::vector<int>> find_units_by_header() const {
    if (!header_field_.empty()) {
      FieldMatch match = match_field(header_field_);
      return is_complete(match) ? std::optional(std::move(match.file_units)) : std::nullopt;
    }
    const auto match =
        is_row_number_field(file_.id_field) ? match_row_numbers(file_, dataset_.input_row_count) : std::nullopt;
    return match ? std::optional(select_usable_rows(*match)) : std::nullopt;
  }

  /// Tests the links of the largest period.
  [[nodiscard]] bool is_plausible(const std::vector<int>& file_units) const {
    const std::vector<int>& units = *std::ranges::max_element(period_units_, {}, std::ranges::size);
    std::vector<int> selected_units(units.size());
    std::ranges::transform(units, selected_units.begin(), [&](int unit) { return file_units[unit]; });
    return has_local_links(extract_subgraph(file_.graph, selected_units), select_sites(dataset_.sites, units));
  }

  /// Reports links between distant units. They stop the run if the ids `may_be_stale`, because sorting or exporting
  /// the layer renumbers them. Otherwise the file may describe a network, such as one of trade.
  void report_distant_links(bool may_be_stale, const std::string& remedy) const {
    const std::string message =
        tr("Most links of WEIGHTS_FILE join features that are far apart, so its ids may denote other rows.") + " " +
        remedy;
    if (may_be_stale) {
      context_.stop_or_warn(message);
    } else {
      context_.log_warning(message);
    }
  }

  /// Reports the differences between the ids, which `remedy` can resolve.
  void validate_field_match(const FieldMatch& match, const std::string& remedy) const {
    if (!match.error.empty()) throw InputError(match.error + describe_differences(match) + " " + remedy);
    context_.log_info(tr("The neighbors are those of WEIGHTS_FILE, matched by the field \"%1\".", match.field));
    if (match.file_only_ids.empty()) {
      if (!match.layer_only_ids.empty()) warn_of_omitted_units(match.file_units);
      return;
    }
    const std::string message =
        tr("WEIGHTS_FILE has more units than INPUT, and their links are dropped.") + describe_differences(match);
    if (dataset_.is_input_filtered) {
      context_.log_warning(message);
    } else {
      context_.stop_or_warn(message + " " + remedy);
    }
  }

  void warn_of_omitted_units(const std::vector<int>& file_units) const {
    std::vector<int> units = make_index_range(dataset_.get_unit_count());
    std::erase_if(units, [&](int unit) { return file_units[unit] != Partition::kNone; });
    if (units.empty()) return;
    context_.log_warning(
        tr("WEIGHTS_FILE has no line for %1 {1|feature|features}, so {1|it is an island|they are "
           "islands}: %2.",
           units.size(), list_unit_names(context_, units)));
  }

  [[nodiscard]] std::vector<int> use_given_field(const FieldMatch& match) const {
    const std::optional<RowNumberMatch> row_match = match_row_numbers(file_, dataset_.input_row_count);
    const bool may_be_row_numbers = row_match && header_field_.empty();
    const std::string remedy =
        may_be_row_numbers ? tr("If the file has row numbers, leave UNIQUE_ID unset, or export the file with ids.")
                           : tr("Set UNIQUE_ID to the field with the file's ids, or use a file for this layer.");
    validate_field_match(match, remedy);
    if (!is_plausible(match.file_units)) {
      report_distant_links(row_match && is_plausible(select_usable_rows(*row_match)), remedy);
    }
    return match.file_units;
  }

  [[nodiscard]] std::vector<int> use_header() const {
    if (header_field_.empty()) return use_row_numbers();
    const FieldMatch match = match_field(header_field_);
    const std::string remedy = tr("Set UNIQUE_ID to the field with the file's ids, or use a file for this layer.");
    validate_field_match(match, remedy);
    if (!is_plausible(match.file_units)) {
      report_distant_links(is_same_field_name(match.field, "fid") || is_row_number_field(match.field), remedy);
    }
    return match.file_units;
  }

  [[noreturn]] void throw_no_row_numbers(const std::string& remedy) const {
    const std::string cause =
        file_.unit_count != dataset_.input_row_count
            ? tr("it has %1 {1|unit|units}, and INPUT has %2 {2|row|rows}", file_.unit_count, dataset_.input_row_count)
            : tr("they are not the integers from 0 or from 1");
    const auto ids = file_.ids | std::views::take(3) | std::views::transform(quote_weights_text);
    throw InputError(tr("WEIGHTS_FILE names no field of INPUT, and its ids, such as %1, are not row numbers: %2.",
                        join_truncated(std::ranges::to<std::vector>(ids)), cause) +
                     " " + remedy);
  }

  [[nodiscard]] std::vector<int> use_row_numbers() const {
    const std::string remedy = tr("Set UNIQUE_ID to the field with the file's ids.");
    const std::optional<RowNumberMatch> match = match_row_numbers(file_, dataset_.input_row_count);
    if (!match) throw_no_row_numbers(remedy);
    if (!is_placeholder_field(file_.id_field) && !is_row_number_field(file_.id_field)) {
      context_.stop_or_warn(tr("The header of WEIGHTS_FILE names the field %1, which INPUT lacks, so its ids can only "
                               "be read as row numbers.",
                               quote_weights_text(file_.id_field)) +
                            " " + remedy);
    }
    context_.log_info(
        tr("The neighbors are those of WEIGHTS_FILE, whose ids are read as row numbers from %1.", match->first_number));
    if (match->is_first_number_inferred) {
      context_.log_warning(
          tr("WEIGHTS_FILE has neither the id 0 nor %1, so its header decides that the first row is "
             "%2. To be certain, export it with ids, and set UNIQUE_ID.",
             file_.unit_count, match->first_number));
    }
    if (file_.format == WeightsFormat::kGal && !std::ranges::is_sorted(match->file_units)) {
      context_.log_warning(tr("The entries of WEIGHTS_FILE are not in ascending order, unlike row numbers.") + " " +
                           remedy);
    }
    std::vector<int> file_units = select_usable_rows(*match);
    warn_of_omitted_units(file_units);
    if (!is_plausible(file_units)) {
      report_distant_links(/*may_be_stale=*/true, tr("Check that the layer has not been sorted.") + " " + remedy);
    }
    return file_units;
  }

  RunContext& context_;
  const Dataset& dataset_;
  const WeightsFile& file_;
  /// It has one element if there are no periods.
  PeriodUnits period_units_;
  std::string header_field_;
};

}  // namespace

std::vector<int> find_file_units(RunContext& context, const Dataset& dataset, const WeightsFile& file,
                                 const std::string& id_field, const PeriodUnits& period_units) {
  return FileUnitFinder(context, dataset, file, period_units).find_units(id_field);
}

}  // namespace indicarta
