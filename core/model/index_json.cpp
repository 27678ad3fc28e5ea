#include "core/model/index_json.h"

#include <span>

#include "core/model/shared_keys.h"

namespace indicarta::model_json {
namespace {

/// References to variables and to aggregates are their one-based positions.
Json encode_position(int index) { return index >= 0 ? Json(index + 1) : Json(); }
int read_position(const JsonNode& node) { return node.is_null() ? IndexNode::kNone : node.get_positive_integer() - 1; }

Json encode_node(const CompositeIndexModel& index, int node_index) {
  const IndexNode& node = index.nodes[node_index];
  Json object = {{"name", node.name},
                 {"label", encode_nullable_string(node.label)},
                 {"parent", encode_position(node.parent - index.indicator_count)},
                 {"weight", node.weight},
                 {"inverted", node.inverted}};
  if (index.is_indicator(node_index)) {
    object["denominator"] = encode_position(node.denominator_column);
    if (index.imputation != IndexImputation::kSkip) {
      object["median"] = node.median;
      object["group_values"] = Json::array();
      for (const double value : node.group_values)
        object["group_values"].push_back(std::isnan(value) ? node.median : value);
    }
    object["lower_cap"] = encode_nullable_number(node.lower_winsor_limit);
    object["upper_cap"] = encode_nullable_number(node.upper_winsor_limit);
  } else {
    object["aggregation"] = get_enum_name(get_aggregation_names(), node.aggregation);
  }
  object["min_goalpost"] = encode_nullable_number(node.min_goalpost);
  object["max_goalpost"] = encode_nullable_number(node.max_goalpost);
  object["reference"] = encode_nullable_number(node.reference);
  object["transform"] = get_enum_name(get_index_transform_names(), node.transform);
  object["scaling"] = get_enum_name(get_scaling_names(), node.scaling);
  object["mean"] = node.statistics.mean;
  object["sd"] = node.statistics.sd;
  object["min"] = node.statistics.min;
  object["max"] = node.statistics.max;
  if (node.has_rank_scaling()) object["base_values"] = node.statistics.base_values;
  return object;
}

/// Reads the keys of `node` that both versions have. Its scaling must be set.
void read_scaling_keys(const JsonNode& object, IndexNode& node) {
  node.weight = object["weight"].get_number();
  node.inverted = object["inverted"].get_bool();
  node.statistics.mean = object["mean"].get_number();
  node.statistics.sd = object["sd"].get_number();
  node.statistics.min = object["min"].get_number();
  node.statistics.max = object["max"].get_number();
  if (node.has_rank_scaling()) node.statistics.base_values = object["base_values"].get_numbers();
}

/// Reads the keys of an indicator that both versions have.
void read_preprocessing_keys(const JsonNode& object, IndexImputation imputation, IndexNode& node) {
  node.lower_winsor_limit = object["lower_cap"].get_number_or(node.lower_winsor_limit);
  node.upper_winsor_limit = object["upper_cap"].get_number_or(node.upper_winsor_limit);
  if (imputation != IndexImputation::kSkip) node.median = object["median"].get_number();
}

/// `aggregate_count` and `index.indicator_count` resolve the parent.
IndexNode read_node(const JsonNode& object, const CompositeIndexModel& index, Index aggregate_count) {
  IndexNode node;
  node.name = object["name"].get_string();
  node.label = object["label"].get_nullable_string();
  const int parent = read_position(object["parent"]);
  if (parent >= aggregate_count)
    object["parent"].throw_unexpected_value(tr("the position of one of the \"aggregates\""));
  node.parent = parent == IndexNode::kNone ? parent : index.indicator_count + parent;
  node.min_goalpost = object["min_goalpost"].get_number_or(kMissing);
  node.max_goalpost = object["max_goalpost"].get_number_or(kMissing);
  node.reference = object["reference"].get_number_or(kMissing);
  node.transform = object["transform"].get_enum(get_index_transform_names());
  node.scaling = object["scaling"].get_enum(get_scaling_names());
  read_scaling_keys(object, node);
  return node;
}

void read_version_2_keys(const JsonNode& root, SavedIndexModel& model) {
  CompositeIndexModel& index = model.index;
  index.imputation = root["missing"].get_enum(get_index_imputation_names());
  index.imputation_groups = root["imputation_groups"].get_strings();
  index.high_is_bad = root["high_means"].get_enum(get_polarity_names());
  model.group_field = root["group_field"].get_nullable_string();
  model.time_field = root["time_field"].get_nullable_string();
  model.base_period = root["base_period"].get_nullable_string();
  const std::vector<JsonNode> indicators = root["indicators"].get_elements();
  const std::vector<JsonNode> aggregates = root["aggregates"].get_elements();
  index.indicator_count = static_cast<int>(indicators.size());
  for (const JsonNode& object : indicators) {
    IndexNode& node = index.nodes.emplace_back(read_node(object, index, std::ssize(aggregates)));
    node.denominator_column = read_position(object["denominator"]);
    read_preprocessing_keys(object, index.imputation, node);
    if (index.imputation != IndexImputation::kSkip) node.group_values = object["group_values"].get_numbers();
  }
  for (const JsonNode& object : aggregates) {
    index.nodes.push_back(read_node(object, index, std::ssize(aggregates)));
    index.nodes.back().aggregation = object["aggregation"].get_enum(get_aggregation_names());
  }
}

void read_version_1_keys(const JsonNode& root, SavedIndexModel& model) {
  // Version 1 has the first three of each of these choices.
  const auto list_first_three = [](auto names) {
    names.resize(3);
    return names;
  };
  CompositeIndexModel& index = model.index;
  index.imputation = root["missing"].get_enum(get_imputation_names());
  const IndexAggregation aggregation = root["aggregation"].get_enum(list_first_three(get_aggregation_names()));
  const bool is_ampi = aggregation == IndexAggregation::kAmpi;
  const IndexScaling scaling =
      is_ampi ? IndexScaling::kAmpi : root["scaling"].get_enum(list_first_three(get_scaling_names()));
  index.high_is_bad = is_ampi && root["high_means"].get_enum(get_polarity_names());

  const std::vector<JsonNode> variables = root["variables"].get_elements();
  const std::vector<JsonNode> domains = root["domains"].get_elements();
  index.indicator_count = static_cast<int>(variables.size());
  index.nodes.resize(variables.size() + domains.size() + 1);
  const std::span aggregates = std::span(index.nodes).subspan(variables.size());
  for (IndexNode& node : aggregates) node.aggregation = aggregation;
  aggregates.back().weight = 1;
  for (std::size_t d = 0; d < domains.size(); ++d) {
    aggregates[d].name = domains[d]["name"].get_string();
    aggregates[d].weight = domains[d]["weight"].get_number();
    aggregates[d].parent = index.get_root();
  }
  // Without domains, the parent is the root, whose name is empty as a null domain is.
  const std::span parents = domains.empty() ? aggregates : aggregates.first(domains.size());
  for (std::size_t j = 0; j < variables.size(); ++j) {
    IndexNode& node = index.nodes[j];
    const auto parent = std::ranges::find(parents, variables[j]["domain"].get_nullable_string(), &IndexNode::name);
    if (parent == parents.end())
      variables[j]["domain"].throw_unexpected_value(tr("the name of one of the \"domains\""));
    node.name = variables[j]["field"].get_string();
    node.parent = index.indicator_count + static_cast<int>(parent - parents.begin());
    node.scaling = scaling;
    read_scaling_keys(variables[j], node);
    read_preprocessing_keys(variables[j], index.imputation, node);
  }
}

}  // namespace

void add_index_keys(Json& root, const SavedIndexModel& model) {
  const CompositeIndexModel& index = model.index;
  add_moments(root, model.field_moments);
  root["missing"] = get_enum_name(get_index_imputation_names(), index.imputation);
  if (index.imputation == IndexImputation::kNeighbors) root["neighbors"] = encode_neighbors(model.neighbors);
  root["group_field"] = encode_nullable_string(model.group_field);
  root["imputation_groups"] = index.imputation_groups;
  root["time_field"] = encode_nullable_string(model.time_field);
  root["base_period"] = encode_nullable_string(model.base_period);
  root["high_means"] = get_enum_name(get_polarity_names(), index.high_is_bad);
  root["weighting"] = get_enum_name(get_weighting_names(), index.weighting);
  for (int node = 0; node < index.get_node_count(); ++node) {
    root[index.is_indicator(node) ? "indicators" : "aggregates"].push_back(encode_node(index, node));
  }
  root["population_field"] = encode_nullable_string(model.population_field);
  root["class_breaks"] = index.class_breaks;
}

SavedIndexModel read_index_keys(const JsonNode& root, int version) {
  // The members are assigned one by one: if an initializer in braces throws after a nested aggregate, GCC destroys the
  // members of that aggregate twice.
  SavedIndexModel model;
  (version == 1 ? read_version_1_keys : read_version_2_keys)(root, model);
  if (model.index.imputation == IndexImputation::kNeighbors) model.neighbors = read_neighbors(root["neighbors"]);
  model.index.weighting = root["weighting"].get_enum(get_weighting_names());
  model.index.class_breaks = root["class_breaks"].get_numbers();
  model.population_field = root["population_field"].get_nullable_string();
  model.field_moments = read_moments(root);
  for (IndexNode& node : model.index.nodes) node.description = node.name.empty() ? tr("the index") : node.name;
  return model;
}

}  // namespace indicarta::model_json
