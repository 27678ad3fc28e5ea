#pragma once

#include <string>
#include <vector>

#include "algorithms/composite_index/index_outputs.h"

namespace indicarta {

/// Returns the row of each unit in `list`, the value of PROFILE_UNITS: its latest, if it has several. An item is a
/// value of `id_field` or, as in #41, a rank in the latest period. Throws InputError for an unknown item.
[[nodiscard]] std::vector<int> find_profile_rows(RunContext& context, const ScoredIndex& index,
                                                 const std::string& id_field, const std::string& list);

/// Returns a page for each of `rows` that explains its rank.
[[nodiscard]] std::vector<report::Section> make_profile_sections(const RunContext& context, const ScoredIndex& index,
                                                                 const std::vector<int>& rows);

}  // namespace indicarta
