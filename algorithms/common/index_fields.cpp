#include "algorithms/common/index_fields.h"

#include <algorithm>

#include "core/base/text.h"

namespace indicarta {

void append_index_columns(std::vector<Column>& columns, Vector index, Vector ranks, Vector percentiles,
                          Vector classes) {
  columns.push_back({.name = "idx", .values = std::move(index)});
  columns.push_back({.name = "idx_rank", .values = std::move(ranks), .type = ColumnType::kInteger});
  columns.push_back({.name = "idx_pct", .values = std::move(percentiles)});
  columns.push_back({.name = "idx_class", .values = std::move(classes), .type = ColumnType::kInteger});
}

Legend make_ordinal_legend(const std::vector<std::string>& labels, int first_value) {
  Legend legend = make_category_legend(labels, first_value);
  for (std::size_t k = 0; k < labels.size(); ++k) {
    const double ramp_position = static_cast<double>(k) / static_cast<double>(labels.size() - 1);
    legend.classes[k].color = get_ramp_color(Ramp::kSequential, ramp_position);
  }
  return legend;
}

Legend make_class_legend(std::span<const double> breaks, bool high_is_bad) {
  std::vector<std::string> labels = {
      tr("1 (%1): up to %2", high_is_bad ? tr("best off") : tr("lowest"), breaks.front())};
  for (std::size_t k = 1; k < breaks.size(); ++k) labels.push_back(tr("%1: %2 to %3", k + 1, breaks[k - 1], breaks[k]));
  labels.push_back(
      tr("%1 (%2): above %3", breaks.size() + 1, high_is_bad ? tr("worst off") : tr("highest"), breaks.back()));
  return make_ordinal_legend(labels, 1);
}

Legend make_index_legend(std::span<const double> breaks, const Vector& index) {
  Legend legend = make_class_legend(breaks);
  legend.categorical = false;
  for (std::size_t k = 0; k < breaks.size(); ++k) {
    legend.classes[k].upper = breaks[k];
    legend.classes[k + 1].lower = breaks[k];
  }
  legend.classes.front().lower = std::min(breaks.front(), index.minCoeff<Eigen::PropagateNumbers>());
  legend.classes.back().upper = std::max(breaks.back(), index.maxCoeff<Eigen::PropagateNumbers>());
  return legend;
}

}  // namespace indicarta
