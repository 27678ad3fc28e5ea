#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

namespace indicarta {

/// Pairs each value of an option with its name in dialogs and in saved models. The first pair is the default.
template <typename T>
using EnumNames = std::vector<std::pair<std::string, T>>;

/// `names` must contain `value`.
template <typename T>
[[nodiscard]] std::string get_enum_name(const EnumNames<T>& names, const T& value) {
  return std::ranges::find(names, value, &EnumNames<T>::value_type::second)->first;
}

}  // namespace indicarta
