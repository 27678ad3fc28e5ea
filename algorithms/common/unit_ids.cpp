#include "algorithms/common/unit_ids.h"

#include <algorithm>
#include <ranges>

namespace indicarta {

std::vector<std::string> get_unit_ids(RunContext& context, const Dataset& dataset, const std::string& id_field) {
  const auto select_ids = [](const std::vector<std::string>& ids, const std::vector<int>& indices) {
    return indices | std::views::transform([&](int index) { return ids[index]; }) | std::ranges::to<std::vector>();
  };
  if (id_field.empty()) return select_ids(context.read_row_ids(id_field).ids, dataset.rows);
  const CategoricalColumn& id_column = dataset.categorical_columns.at(id_field);
  return select_ids(id_column.levels, id_column.partition.labels);
}

std::string_view strip_leading_zeros(std::string_view id) {
  if (id.find_first_not_of("0123456789") != std::string_view::npos) return id;
  while (id.size() > 1 && id.front() == '0') id.remove_prefix(1);
  return id;
}

std::vector<int> get_layer_order(const Dataset& dataset) {
  std::vector<int> order = make_index_range(dataset.get_unit_count());
  std::ranges::sort(order, {}, [&](int unit) { return dataset.rows[unit]; });
  return order;
}

}  // namespace indicarta
