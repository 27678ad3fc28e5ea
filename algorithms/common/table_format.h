#pragma once

#include <cmath>
#include <string>

#include "core/base/text.h"

namespace indicarta {

/// Formats `value` for a report's table: as an empty string if it is missing, as ±∞ if it is infinite, and otherwise as
/// `format(value, digits)`. `format` is format_significant(), format_fixed() or format_percent().
[[nodiscard]] inline std::string format_table_cell(double value,
                                                   std::string (*format)(double, int) = format_significant,
                                                   int digits = 4) {
  if (std::isnan(value)) return {};
  if (std::isinf(value)) return value > 0 ? "∞" : "-∞";
  return format(value, digits);
}

}  // namespace indicarta
