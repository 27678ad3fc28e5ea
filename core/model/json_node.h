#pragma once

#include <set>
#include <string>
#include <vector>

#include "core/base/enum_names.h"
#include "core/base/matrix.h"
#include "core/base/text.h"
#include "core/model/model_json.h"

namespace indicarta::model_json {

/// Throws an InputError with ModelErrorCode::kCorruptFile. `cause` is a clause in lower case.
[[noreturn]] void throw_corrupt_model(const std::string& cause);

/// A type-checked view of one value of a model file. If the value has another type than a getter expects, the getter
/// throws an InputError that gives the value's path, such as "variables[0].mean".
class JsonNode {
 public:
  /// operator[] adds each member that it returns to `visited_members`. Both that set and `json` must outlive the node.
  JsonNode(const Json& json, std::string path, std::set<const Json*>& visited_members);

  /// Returns a member of an object. Throws InputError if `key` is absent.
  JsonNode operator[](const std::string& key) const;
  [[nodiscard]] bool has_member(const std::string& key) const { return json_->contains(key); }
  /// Returns the elements of an array of objects or of arrays.
  [[nodiscard]] std::vector<JsonNode> get_elements() const;

  [[nodiscard]] bool is_null() const { return json_->is_null(); }
  [[nodiscard]] bool get_bool() const;
  [[nodiscard]] double get_number() const;
  /// Returns `default_value` if the value is null.
  [[nodiscard]] double get_number_or(double default_value) const { return is_null() ? default_value : get_number(); }
  [[nodiscard]] int get_positive_integer() const;
  [[nodiscard]] std::string get_string() const;
  /// Returns an empty string if the value is null.
  [[nodiscard]] std::string get_nullable_string() const { return is_null() ? "" : get_string(); }
  [[nodiscard]] std::vector<double> get_numbers() const;
  /// Returns an array that must have one number per variable.
  [[nodiscard]] Vector get_vector(Index variable_count) const;
  [[nodiscard]] std::vector<std::string> get_strings() const;

  /// Returns the value that this string denotes in `names`.
  template <typename T>
  [[nodiscard]] T get_enum(const EnumNames<T>& names) const {
    const std::string actual_name = get_string();
    std::vector<std::string> valid_names;
    for (const auto& [name, value] : names) {
      if (name == actual_name) return value;
      valid_names.push_back(name);
    }
    throw_unexpected_value(tr("one of %1", join_truncated(valid_names)));
  }

  /// Throws InputError if this node or a descendant has a member that operator[] has not returned. Such a key may be
  /// misspelled, and ignoring it could change the scores.
  void validate_no_unknown_keys() const;

  /// Throws an InputError that says what this value must be. `expectation` is a phrase such as "a number".
  [[noreturn]] void throw_unexpected_value(const std::string& expectation) const;

 private:
  [[nodiscard]] std::string get_member_path(const std::string& key) const;

  const Json* json_;
  std::string path_;
  std::set<const Json*>* visited_members_;
};

}  // namespace indicarta::model_json
