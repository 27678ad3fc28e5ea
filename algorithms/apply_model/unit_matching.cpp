#include "algorithms/apply_model/unit_matching.h"

#include <algorithm>
#include <string_view>
#include <unordered_map>

#include "algorithms/common/unit_ids.h"
#include "core/base/text.h"

namespace indicarta {
namespace {

constexpr std::size_t kMaxLoggedIds = 20;
constexpr std::size_t kMaxReportedIds = 1000;

/// An element of SavedModel::members.
struct Member {
  const std::string* id;
  int list_index;
};

/// Maps an identifier to the key by which it is matched.
using KeyFunction = std::string_view (*)(std::string_view id);

std::string_view get_exact_key(std::string_view id) { return id; }

/// Matches `members` with the elements of `layer_ids` whose entry in `list_indices` is still Partition::kNone, and sets
/// those entries. A key matches only if exactly one member and one such element have it. Returns the unmatched members.
std::vector<Member> match_by_key(const std::vector<Member>& members, const std::vector<std::string>& layer_ids,
                                 KeyFunction get_key, std::vector<int>& list_indices) {
  struct KeyUsage {
    int member_count = 0;
    int layer_id_count = 0;
    /// The index of the last element of `layer_ids` that has the key.
    int layer_id_index = 0;
  };
  std::unordered_map<std::string_view, KeyUsage> usage_by_key(members.size());
  // These pointers save a second hash lookup per member.
  std::vector<const KeyUsage*> member_usages;
  member_usages.reserve(members.size());
  for (const Member& member : members) {
    KeyUsage& usage = usage_by_key[get_key(*member.id)];
    ++usage.member_count;
    member_usages.push_back(&usage);
  }
  for (int i = 0; i < std::ssize(layer_ids); ++i) {
    if (list_indices[i] != Partition::kNone) continue;
    const auto entry = usage_by_key.find(get_key(layer_ids[i]));
    if (entry == usage_by_key.end()) continue;
    ++entry->second.layer_id_count;
    entry->second.layer_id_index = i;
  }
  std::vector<Member> unmatched_members;
  for (std::size_t i = 0; i < members.size(); ++i) {
    const KeyUsage& usage = *member_usages[i];
    if (usage.layer_id_count == 1 && usage.member_count == 1) {
      list_indices[usage.layer_id_index] = members[i].list_index;
    } else {
      unmatched_members.push_back(members[i]);
    }
  }
  return unmatched_members;
}

void warn_unmatched_units(RunContext& context, const UnitMatching& matching, const std::string& id_field) {
  const auto& [member_list_indices, new_ids, lost_ids] = matching;
  if (std::ranges::count(member_list_indices, Partition::kNone) == std::ssize(member_list_indices)) {
    context.log_warning(tr(
        "No value of \"%1\" is in the model: the layer has identifiers such as \"%2\", and the model such as \"%3\". "
        "Unless the layer covers another area, check UNIQUE_ID.",
        id_field, new_ids.front(), lost_ids.front()));
  }
  if (!new_ids.empty()) {
    context.log_warning(tr("New units (%1): %2.", new_ids.size(), join_truncated(new_ids, kMaxLoggedIds)));
  }
  if (!lost_ids.empty()) {
    context.log_warning(tr("Lost units (%1): %2.", lost_ids.size(), join_truncated(lost_ids, kMaxLoggedIds)));
  }
}

report::Section make_unmatched_units_section(const UnitMatching& matching) {
  report::Section section{.title = tr("New and lost units")};
  if (!matching.new_ids.empty()) {
    section.blocks.emplace_back(report::Paragraph{tr("New: %1.", join_truncated(matching.new_ids, kMaxReportedIds))});
  }
  if (!matching.lost_ids.empty()) {
    section.blocks.emplace_back(report::Paragraph{tr("Lost: %1.", join_truncated(matching.lost_ids, kMaxReportedIds))});
  }
  return section;
}

}  // namespace

UnitMatching match_unit_ids(const SavedModel& model, const CategoricalColumn& identifiers) {
  std::vector<Member> unmatched_members;
  for (int list_index = 0; list_index < std::ssize(model.members); ++list_index) {
    for (const std::string& id : model.members[list_index]) {
      unmatched_members.push_back({.id = &id, .list_index = list_index});
    }
  }
  const std::vector<std::string>& layer_ids = identifiers.levels;
  std::vector<int> list_indices(layer_ids.size(), Partition::kNone);
  unmatched_members = match_by_key(unmatched_members, layer_ids, get_exact_key, list_indices);
  unmatched_members = match_by_key(unmatched_members, layer_ids, strip_leading_zeros, list_indices);

  UnitMatching matching;
  for (const Member& member : unmatched_members) matching.lost_ids.push_back(*member.id);
  for (std::size_t i = 0; i < layer_ids.size(); ++i) {
    if (list_indices[i] == Partition::kNone) matching.new_ids.push_back(layer_ids[i]);
  }
  for (const int level : identifiers.partition.labels) {
    // A row without an id, which only a table with periods can have here, is rejected later.
    matching.member_list_indices.push_back(level == Partition::kNone ? level : list_indices[level]);
  }
  return matching;
}

void add_new_unit_field(AlgorithmResult& result, const UnitMatching& matching) {
  if (matching.member_list_indices.empty()) return;
  Column column = make_integer_column("new_unit", matching.member_list_indices);
  column.values = (column.values.array() == Partition::kNone).cast<double>();
  result.columns.push_back(std::move(column));
}

void add_matching_outputs(AlgorithmResult& result, RunContext& context, const UnitMatching& matching,
                          const std::string& id_field) {
  context.set_output_value("NEW_UNITS", std::ssize(matching.new_ids));
  context.set_output_value("LOST_UNITS", std::ssize(matching.lost_ids));
  if (matching.new_ids.empty() && matching.lost_ids.empty()) {
    result.summary.push_back(tr("Matched by \"%1\", the layer has the same units as the model.", id_field));
    return;
  }
  result.summary.push_back(
      tr("Matched by \"%1\", %2 {2|unit is|units are} new, and %3 of the model's units {3|is|are} lost: absent or "
         "skipped.",
         id_field, matching.new_ids.size(), matching.lost_ids.size()));
  warn_unmatched_units(context, matching, id_field);
  // The report includes the warnings, so it needs this section only if their lists are truncated.
  if (std::max(matching.new_ids.size(), matching.lost_ids.size()) > kMaxLoggedIds) {
    result.report_sections.push_back(make_unmatched_units_section(matching));
  }
}

}  // namespace indicarta
