#include "tests/algorithms/framework/parameter_names.h"

#include <algorithm>
#include <iterator>

#include "algorithms/registry.h"

namespace indicarta::testing {
namespace {

NameSet list_declared_parameter_names() {
  NameSet names;
  for (const AlgorithmFactory make_algorithm : get_algorithm_factories()) {
    const auto algorithm = make_algorithm();
    for (const Parameter& parameter : algorithm->get_parameters()) names.insert(parameter.description.name);
  }
  return names;
}

}  // namespace

NameSet extract_words(std::string_view text) {
  constexpr std::string_view kWordCharacters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";
  NameSet words;
  std::size_t begin = text.find_first_of(kWordCharacters);
  while (begin != std::string_view::npos) {
    const std::size_t end = text.find_first_not_of(kWordCharacters, begin);
    words.emplace(text.substr(begin, end - begin));
    begin = text.find_first_of(kWordCharacters, end);
  }
  return words;
}

NameSet find_names(std::string_view text, const NameSet& names) {
  NameSet matches;
  std::ranges::set_intersection(extract_words(text), names, std::inserter(matches, matches.end()));
  return matches;
}

NameSet list_all_parameter_names() {
  NameSet names = list_declared_parameter_names();
  names.insert({"INPUT", "LABEL_FIELD", "OUTPUT", "OUTPUT_HTML_FILE", "PREFIX", "SEED", "STRICT", "THREADS", "TITLE"});
  return names;
}

NameSet list_foreign_parameter_names(const Algorithm& algorithm) {
  NameSet names = list_declared_parameter_names();
  for (const Parameter& parameter : algorithm.get_parameters()) names.erase(parameter.description.name);
  for (const OutputDescription& output : algorithm.get_outputs()) names.erase(output.name);
  return names;
}

}  // namespace indicarta::testing
