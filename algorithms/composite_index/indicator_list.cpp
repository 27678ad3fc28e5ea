#include "algorithms/composite_index/indicator_list.h"

#include <algorithm>
#include <cmath>

#include "algorithms/common/field_table.h"
#include "core/base/errors.h"
#include "core/base/text.h"

namespace indicarta {
namespace {

/// The columns of INDICATORS are the field, the domain and the weight.
constexpr int kIndicatorColumnCount = 3;

/// Parses a cell of the weight column of INDICATORS. An empty cell is a missing weight.
double parse_weight(const std::string& cell, const std::string& field, IndexWeighting weighting) {
  const bool is_custom = weighting == IndexWeighting::kCustom;
  if (cell.empty()) {
    if (!is_custom) return kMissing;
    throw InputError(
        tr("Custom weighting needs a weight for every indicator, and %1 has none. Give it a row in "
           "INDICATORS with a weight, or choose WEIGHTING=equal or pca.",
           field));
  }
  const std::optional<double> weight = parse_setting_number(cell);
  if (!weight) {
    throw InputError(
        tr("INDICATORS gives %1 the weight \"%2\", which is not a number. Write it like 2 or 0.5, with a "
           "point as its decimal mark.",
           field, cell));
  }
  if (is_custom) return *weight;
  throw InputError(
      tr("%1 has the weight %2, but the weighting is not custom. Choose WEIGHTING=custom, or leave the "
         "weights in INDICATORS empty.",
         field, *weight));
}

/// Returns the index of the row of `domain`, which it appends if it is new. Domain names are case-insensitive.
int find_or_add_domain(std::vector<IndexRow>& rows, Index indicator_count, const std::string& domain) {
  const auto has_name = [&](const IndexRow& row) { return is_same_field_name(row.node.name, domain); };
  const auto index = std::find_if(rows.begin() + indicator_count, rows.end(), has_name) - rows.begin();
  if (index == std::ssize(rows)) {
    IndexNode& node = rows.emplace_back().node;
    node.name = domain;
    node.description = domain.empty() ? tr("the index") : domain;
  }
  return static_cast<int>(index);
}

/// Gives each domain the sum of its indicators' custom weights. If that is 0, they get equal weights within it.
void assign_domain_weights(std::vector<IndexRow>& rows, Index indicator_count, IndexAggregation aggregation) {
  for (int domain = static_cast<int>(indicator_count); domain < std::ssize(rows); ++domain) {
    auto members = rows | std::views::filter([&](const IndexRow& row) { return row.node.parent == domain; });
    double weight_sum = 0;
    for (const IndexRow& member : members) weight_sum += std::abs(member.node.weight);
    // A sum does not normalize the weights, so its domains already count with them.
    rows[domain].node.weight = aggregation == IndexAggregation::kSum && weight_sum > 0 ? 1 : weight_sum;
    if (weight_sum > 0) continue;
    for (IndexRow& member : members) member.node.weight = 1;
  }
}

}  // namespace

IndexSpecification make_list_specification(const IndicatorList& list) {
  const auto cells = match_rows_to_fields(list.cells, kIndicatorColumnCount, list.fields, "INDICATORS", "FIELDS");
  const Index indicator_count = std::ssize(list.fields);
  const bool has_domains = std::ranges::any_of(cells, [](const auto& row) { return !row.front().empty(); });
  std::vector<IndexRow> rows(indicator_count);
  for (Index j = 0; j < indicator_count; ++j) {
    const std::string& field = list.fields[j];
    const std::string& domain = cells[j][0];
    if (has_domains && domain.empty()) {
      throw InputError(
          tr("%1 has no domain, while other indicators have one. In INDICATORS, give a domain to all "
             "indicators or to none.",
             field));
    }
    const int parent = find_or_add_domain(rows, indicator_count, domain);
    IndexNode& node = rows[j].node;
    node.name = field;
    node.description = field;
    node.parent = parent;
    node.weight = parse_weight(cells[j][1], field, list.weighting);
    node.inverted = std::ranges::contains(list.inverted_fields, field);
  }
  if (has_domains) {
    if (list.weighting == IndexWeighting::kCustom) assign_domain_weights(rows, indicator_count, list.aggregation);
    const int root = find_or_add_domain(rows, indicator_count, /*domain=*/"");
    for (Index domain = indicator_count; domain < root; ++domain) rows[domain].node.parent = root;
  }
  return {.rows = rows, .denominators = std::vector<std::string>(rows.size())};
}

}  // namespace indicarta
