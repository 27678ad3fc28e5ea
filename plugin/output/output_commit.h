#pragma once

#include <list>
#include <span>
#include <string>
#include <vector>

#include "plugin/output/destination.h"

namespace indicarta {

/// Replaces the targets of `destinations` by what has been staged for them, together with their styles and metadata.
/// The tables of one file are replaced in one transaction. Returns warnings for the log. If it throws InputError, every
/// file has been restored. No .qml or .qmd file that one of `inputs` would use is written.
[[nodiscard]] std::vector<std::string> commit_outputs(std::list<Destination>& destinations,
                                                      std::span<const DataSource> inputs);

}  // namespace indicarta
