#include "algorithms/framework/algorithm_result.h"

#include <format>

#include "core/base/text.h"

namespace indicarta {

Column make_label_column(std::string name, const Partition& partition) {
  Column column = make_integer_column(std::move(name), partition.labels);
  column.values.array() += 1;
  return column;
}

Column make_text_column(std::string name, const std::vector<int>& indices, std::vector<std::string> levels) {
  Column column = make_integer_column(std::move(name), indices);
  column.values = (column.values.array() < 0).select(kMissing, column.values);
  column.type = ColumnType::kText;
  column.levels = std::move(levels);
  return column;
}

void append_numbered_columns(std::vector<Column>& columns, const std::string& prefix, const RowMatrix& values) {
  for (Index j = 0; j < values.cols(); ++j) {
    columns.push_back({.name = prefix + std::to_string(j + 1), .values = values.col(j)});
  }
}

void append_named_columns(std::vector<Column>& columns, const std::string& prefix,
                          const std::vector<std::string>& names, const RowMatrix& values) {
  for (Index j = 0; j < values.cols(); ++j) columns.push_back({.name = prefix + names[j], .values = values.col(j)});
}

std::string format_extent(const Box& extent) {
  constexpr int kDigitCount = 15;
  return std::format("{},{},{},{}", format_significant(extent.low.x, kDigitCount),
                     format_significant(extent.high.x, kDigitCount), format_significant(extent.low.y, kDigitCount),
                     format_significant(extent.high.y, kDigitCount));
}

}  // namespace indicarta
