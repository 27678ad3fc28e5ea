#include "core/report/layout.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/report/typography.h"

namespace indicarta::report {

std::string describe_omitted_rows(Index shown_count, Index total_count) {
  if (shown_count >= total_count) return {};
  return " " + tr("Only the first %1 of %2 rows are shown.", shown_count, total_count);
}

std::string describe_omitted_columns(Index shown_count, Index total_count) {
  if (shown_count >= total_count) return {};
  return " " + tr("Only the first %1 of %2 columns are shown.", shown_count, total_count);
}

WrappedLabels wrap_labels(std::span<const std::string> labels, double max_width) {
  constexpr int kMaxLineCount = 4;
  WrappedLabels wrapped{.height = kLineHeight};
  for (const std::string& label : labels) {
    auto lines = wrap_text(label, max_width, kMaxLineCount);
    wrapped.height = std::max(wrapped.height, kLineHeight * static_cast<double>(lines.size()));
    for (const std::string& line : lines) wrapped.width = std::max(wrapped.width, estimate_text_width(line));
    wrapped.lines.push_back(std::move(lines));
  }
  return wrapped;
}

Index count_items_per_page(Index item_count, double item_size, double page_size) {
  const Index page_capacity = std::max<Index>(1, static_cast<Index>(page_size / item_size));
  const Index page_count = std::max<Index>(1, (item_count + page_capacity - 1) / page_capacity);
  return std::max<Index>(1, (item_count + page_count - 1) / page_count);
}

}  // namespace indicarta::report
