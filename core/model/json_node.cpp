#include "core/model/json_node.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <limits>

#include "core/base/errors.h"
#include "core/model/saved_model.h"

namespace indicarta::model_json {

void throw_corrupt_model(const std::string& cause) {
  throw InputError(ModelErrorCode::kCorruptFile, tr("The model file is corrupt: %1.", cause));
}

JsonNode::JsonNode(const Json& json, std::string path, std::set<const Json*>& visited_members)
    : json_(&json), path_(std::move(path)), visited_members_(&visited_members) {}

JsonNode JsonNode::operator[](const std::string& key) const {
  if (!json_->is_object()) throw_unexpected_value(tr("an object"));
  const auto member = json_->find(key);
  if (member == json_->end()) throw_corrupt_model(tr("\"%1\" is missing", get_member_path(key)));
  visited_members_->insert(&*member);
  return {*member, get_member_path(key), *visited_members_};
}

std::vector<JsonNode> JsonNode::get_elements() const {
  if (!json_->is_array() || !std::ranges::all_of(*json_, &Json::is_structured)) {
    throw_unexpected_value(tr("an array of objects or of arrays"));
  }
  std::vector<JsonNode> elements;
  for (const Json& element : *json_) {
    elements.emplace_back(element, std::format("{}[{}]", path_, elements.size()), *visited_members_);
  }
  return elements;
}

bool JsonNode::get_bool() const {
  if (!json_->is_boolean()) throw_unexpected_value(tr("true or false"));
  return json_->get<bool>();
}

double JsonNode::get_number() const {
  if (!json_->is_number()) throw_unexpected_value(tr("a number"));
  return json_->get<double>();
}

int JsonNode::get_positive_integer() const {
  const double value = get_number();
  if (value < 1 || value > std::numeric_limits<int>::max() || value != std::floor(value)) {
    throw_unexpected_value(tr("a positive integer"));
  }
  return static_cast<int>(value);
}

std::string JsonNode::get_string() const {
  if (!json_->is_string()) throw_unexpected_value(tr("a string"));
  return json_->get<std::string>();
}

std::vector<double> JsonNode::get_numbers() const {
  if (!json_->is_array() || !std::ranges::all_of(*json_, &Json::is_number)) {
    throw_unexpected_value(tr("an array of numbers"));
  }
  return json_->get<std::vector<double>>();
}

Vector JsonNode::get_vector(Index variable_count) const {
  const std::vector<double> values = get_numbers();
  if (std::ssize(values) != variable_count) {
    throw_unexpected_value(tr("an array of %1 numbers, one for each variable", variable_count));
  }
  return Eigen::Map<const Vector>(values.data(), variable_count);
}

std::vector<std::string> JsonNode::get_strings() const {
  if (!json_->is_array() || !std::ranges::all_of(*json_, &Json::is_string)) {
    throw_unexpected_value(tr("an array of strings"));
  }
  return json_->get<std::vector<std::string>>();
}

void JsonNode::validate_no_unknown_keys() const {
  if (json_->is_object()) {
    for (const auto& member : json_->items()) {
      if (!visited_members_->contains(&member.value())) {
        throw_corrupt_model(tr("\"%1\" is an unknown key", get_member_path(member.key())));
      }
      (*this)[member.key()].validate_no_unknown_keys();
    }
  } else if (json_->is_array() && !json_->empty() && json_->front().is_object()) {
    for (const JsonNode& element : get_elements()) element.validate_no_unknown_keys();
  }
}

void JsonNode::throw_unexpected_value(const std::string& expectation) const {
  throw_corrupt_model(tr("\"%1\" must be %2", path_, expectation));
}

std::string JsonNode::get_member_path(const std::string& key) const { return path_.empty() ? key : path_ + "." + key; }

}  // namespace indicarta::model_json
