#pragma once

#include <map>
#include <string>

namespace indicarta::report {

/// Returns the contents of each file in the directory `templates`, by file name. The build embeds them.
[[nodiscard]] std::map<std::string, std::string> get_template_sources();

}  // namespace indicarta::report
