#include "algorithms/composite_index/specification_output.h"

#include <algorithm>

#include "algorithms/common/field_table.h"

namespace indicarta {
namespace {

using SpecColumn = SpecColumns::Column;
using enum SpecColumns::Column;

Column make_string_column(SpecColumn column, std::vector<std::string> texts) {
  std::vector<int> indices(texts.size());
  for (int row = 0; row < std::ssize(texts); ++row) indices[row] = texts[row].empty() ? -1 : row;
  return make_text_column(SpecColumns::kNames[column], indices, std::move(texts));
}

/// Returns the name of each node. An implicit root gets one that no other node has.
std::vector<std::string> list_node_names(const IndexTree& tree, const std::vector<std::string>& fields) {
  std::vector<std::string> names;
  names.reserve(tree.nodes.size());
  for (int node = 0; node < tree.get_node_count(); ++node)
    names.push_back(tree.is_indicator(node) ? fields[node] : tree.nodes[node].name);
  if (!names.back().empty()) return names;
  std::string root_name = "index";
  const auto is_root_name = [&](const std::string& name) { return is_same_field_name(name, root_name); };
  while (std::ranges::any_of(names, is_root_name)) root_name += '_';
  names.back() = root_name;
  return names;
}

}  // namespace

Table make_specification_table(const IndexTree& tree, const std::vector<std::string>& fields) {
  const std::vector<std::string> names = list_node_names(tree, fields);
  std::array<std::vector<std::string>, SpecColumns::kNames.size()> texts;
  RowMatrix numbers(tree.get_node_count(), SpecColumns::kNames.size());
  for (int index = 0; index < tree.get_node_count(); ++index) {
    const IndexNode& node = tree.nodes[index];
    const bool is_root = index == tree.get_root();
    texts[kName].push_back(names[index]);
    texts[kLabel].push_back(node.label);
    texts[kParent].push_back(is_root ? "" : names[node.parent]);
    texts[kDenominator].push_back(node.denominator_column == IndexNode::kNone ? "" : fields[node.denominator_column]);
    texts[kTransform].push_back(
        node.transform == IndexTransform::kNone ? "" : get_enum_name(get_index_transform_names(), node.transform));
    texts[kScaling].push_back(get_enum_name(get_scaling_names(), node.scaling));
    texts[kAggregation].push_back(tree.is_indicator(index) ? ""
                                                           : get_enum_name(get_aggregation_names(), node.aggregation));
    numbers(index, kWeight) = is_root ? kMissing : node.weight;
    numbers(index, kDirection) = node.inverted ? -1 : 1;
    numbers(index, kMin) = node.min_goalpost;
    numbers(index, kMax) = node.max_goalpost;
    numbers(index, kReference) = node.reference;
  }
  Table table;
  for (int column = 0; column < std::ssize(texts); ++column) {
    const ColumnType number_type = column == kDirection ? ColumnType::kInteger : ColumnType::kReal;
    table.columns.push_back(texts[column].empty()
                                ? Column{SpecColumns::kNames[column], numbers.col(column), number_type}
                                : make_string_column(static_cast<SpecColumn>(column), texts[column]));
  }
  return table;
}

}  // namespace indicarta
