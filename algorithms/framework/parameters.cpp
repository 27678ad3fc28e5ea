#include "algorithms/framework/parameters.h"

#include "core/base/text.h"

namespace indicarta {
namespace {

/// A visitor that compares a value with a default.
struct DefaultComparator {
  const ParameterValue& default_value;

  bool operator()(std::monostate) const { return true; }
  bool operator()(const Box&) const { return false; }
  bool operator()(const std::vector<std::string>& items) const {
    const auto* default_items = std::get_if<std::vector<std::string>>(&default_value);
    return default_items != nullptr ? *default_items == items : items.empty();
  }
  template <typename T>
  bool operator()(const T& value) const {
    return std::holds_alternative<T>(default_value) && std::get<T>(default_value) == value;
  }
};

}  // namespace

void warn_if_not_default(RunContext& context, const std::string& name, const ParameterValue& default_value,
                         const std::string& reason) {
  if (std::visit(DefaultComparator{default_value}, context.get_parameter_value(name))) return;
  context.log_warning(tr("%1 has no effect: %2.", name, reason));
}

}  // namespace indicarta
