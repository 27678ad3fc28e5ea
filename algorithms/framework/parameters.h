#pragma once

#include <algorithm>
#include <concepts>
#include <map>
#include <optional>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include "algorithms/framework/algorithm.h"
#include "core/base/enum_names.h"

/// Typed parameters. Each is a member of an Algorithm, and declares itself to that `owner` on construction, so the
/// order of the members is the order in the dialog. Its value is read from the RunContext.
namespace indicarta {

/// If the value of the parameter `name` is not `default_value`, warns that it has no effect. `reason` is a clause, such
/// as "it applies only to METHOD=wishart".
void warn_if_not_default(RunContext& context, const std::string& name, const ParameterValue& default_value,
                         const std::string& reason);

/// The base class of the typed parameters.
class DeclaredParameter {
 public:
  [[nodiscard]] const std::string& get_name() const { return name_; }
  /// Call this where the other parameters make this one ineffective.
  void warn_if_set(RunContext& context, const std::string& reason) const {
    warn_if_not_default(context, name_, default_value_, reason);
  }

 protected:
  DeclaredParameter(Algorithm& owner, Parameter parameter)
      : name_(parameter.description.name), default_value_(parameter.default_value) {
    owner.declare(std::move(parameter));
  }
  /// Returns nothing if the parameter is omitted.
  template <typename T>
  [[nodiscard]] std::optional<T> find_value(const RunContext& context) const {
    const T* value = std::get_if<T>(&context.get_parameter_value(name_));
    return value != nullptr ? std::optional(*value) : std::nullopt;
  }

 private:
  std::string name_;
  ParameterValue default_value_;
};

class BooleanParameter : public DeclaredParameter {
 public:
  BooleanParameter(Algorithm& owner, ParameterDescription description, bool default_value)
      : DeclaredParameter(owner, {.description = std::move(description),
                                  .kind = Parameter::Kind::kBoolean,
                                  .default_value = default_value}) {}
  [[nodiscard]] bool get_value(const RunContext& context) const { return *find_value<bool>(context); }
};

template <typename T>
inline constexpr auto kNumberKind = std::integral<T> ? Parameter::Kind::kInteger : Parameter::Kind::kReal;

/// An int or a double with a default.
template <typename T>
class NumberParameter : public DeclaredParameter {
 public:
  NumberParameter(Algorithm& owner, ParameterDescription description, T default_value, Limits limits)
      : DeclaredParameter(owner, {.description = std::move(description),
                                  .kind = kNumberKind<T>,
                                  .default_value = static_cast<double>(default_value),
                                  .limits = limits}) {}
  [[nodiscard]] T get_value(const RunContext& context) const { return static_cast<T>(*find_value<double>(context)); }
};

/// An int or a double that the algorithm selects if it is omitted. It declares an output of the same name.
template <typename T>
class AutoNumberParameter : public DeclaredParameter {
 public:
  AutoNumberParameter(Algorithm& owner, const ParameterDescription& description, Limits limits,
                      Quantity quantity = Quantity::kNumber)
      : DeclaredParameter(owner, {.description = description,
                                  .kind = kNumberKind<T>,
                                  .optional = true,
                                  .automatic = true,
                                  .limits = limits,
                                  .quantity = quantity}) {
    owner.declare(OutputDescription{.name = description.name, .title = description.title});
  }
  [[nodiscard]] std::optional<T> get_value(const RunContext& context) const {
    return std::optional<T>(find_value<double>(context));
  }
};

/// The label of each option of an EnumParameter, by its name.
using ChoiceLabels = std::map<std::string, std::string>;

template <typename T>
[[nodiscard]] std::vector<Choice> list_choices(const EnumNames<T>& options, const ChoiceLabels& labels) {
  std::vector<Choice> choices;
  for (const auto& [name, value] : options) choices.emplace_back(name, labels.at(name));
  return choices;
}

/// One of the named `options`. The first is the default.
template <typename T>
class EnumParameter : public DeclaredParameter {
 public:
  EnumParameter(Algorithm& owner, ParameterDescription description, EnumNames<T> options, const ChoiceLabels& labels)
      : DeclaredParameter(owner, {.description = std::move(description),
                                  .kind = Parameter::Kind::kEnum,
                                  .default_value = options.front().first,
                                  .choices = list_choices(options, labels)}),
        options_(std::move(options)) {}
  [[nodiscard]] T get_value(const RunContext& context) const {
    return std::ranges::find(options_, get_choice(context), &EnumNames<T>::value_type::first)->second;
  }
  /// Returns the name of the selected option.
  [[nodiscard]] std::string get_choice(const RunContext& context) const { return *find_value<std::string>(context); }

 private:
  EnumNames<T> options_;
};

/// Any number of the named `options`.
template <typename T>
class EnumListParameter : public DeclaredParameter {
 public:
  EnumListParameter(Algorithm& owner, ParameterDescription description, EnumNames<T> options,
                    const ChoiceLabels& labels, std::vector<std::string> default_names)
      : DeclaredParameter(owner, {.description = std::move(description),
                                  .kind = Parameter::Kind::kEnum,
                                  .default_value = std::move(default_names),
                                  .choices = list_choices(options, labels),
                                  .allows_multiple = true}),
        options_(std::move(options)) {}
  /// The values are in the order of the options.
  [[nodiscard]] std::vector<T> get_value(const RunContext& context) const {
    const auto names = *find_value<std::vector<std::string>>(context);
    std::vector<T> values;
    for (const auto& [name, value] : options_) {
      if (std::ranges::contains(names, name)) values.push_back(value);
    }
    return values;
  }

 private:
  EnumNames<T> options_;
};

/// An optional line of text. Its value is empty if it is not set.
class TextParameter : public DeclaredParameter {
 public:
  TextParameter(Algorithm& owner, ParameterDescription description)
      : DeclaredParameter(owner,
                          {.description = std::move(description), .kind = Parameter::Kind::kText, .optional = true}) {}
  [[nodiscard]] std::string get_value(const RunContext& context) const {
    return find_value<std::string>(context).value_or("");
  }
};

enum class Requirement { kRequired, kOptional };

/// The name of a field of INPUT. Its value is empty if it is optional and omitted.
class FieldParameter : public DeclaredParameter {
 public:
  FieldParameter(Algorithm& owner, ParameterDescription description, Requirement requirement)
      : DeclaredParameter(owner, {.description = std::move(description),
                                  .kind = Parameter::Kind::kField,
                                  .optional = requirement == Requirement::kOptional}) {}
  [[nodiscard]] std::string get_value(const RunContext& context) const {
    return find_value<std::string>(context).value_or("");
  }
};

/// Names of fields of INPUT, as the layer spells them.
class FieldListParameter : public DeclaredParameter {
 public:
  FieldListParameter(Algorithm& owner, ParameterDescription description, Requirement requirement)
      : DeclaredParameter(owner, {.description = std::move(description),
                                  .kind = Parameter::Kind::kFields,
                                  .optional = requirement == Requirement::kOptional}) {}
  [[nodiscard]] std::vector<std::string> get_value(const RunContext& context) const {
    return find_value<std::vector<std::string>>(context).value_or(std::vector<std::string>());
  }
};

/// An optional table that the user enters. Its value is the trimmed cells in row-major order, without empty rows.
class MatrixParameter : public DeclaredParameter {
 public:
  MatrixParameter(Algorithm& owner, ParameterDescription description, std::vector<std::string> column_headers)
      : DeclaredParameter(owner, {.description = std::move(description),
                                  .kind = Parameter::Kind::kMatrix,
                                  .optional = true,
                                  .column_headers = std::move(column_headers)}) {}
  [[nodiscard]] std::vector<std::string> get_value(const RunContext& context) const {
    return find_value<std::vector<std::string>>(context).value_or(std::vector<std::string>());
  }
};

/// An automatic rectangle, in the CRS of INPUT. It declares a text output of the same name.
class ExtentParameter : public DeclaredParameter {
 public:
  ExtentParameter(Algorithm& owner, const ParameterDescription& description)
      : DeclaredParameter(
            owner,
            {.description = description, .kind = Parameter::Kind::kExtent, .optional = true, .automatic = true}) {
    owner.declare(OutputDescription{.name = description.name, .title = description.title, .is_text = true});
  }
  [[nodiscard]] std::optional<Box> get_value(const RunContext& context) const { return find_value<Box>(context); }
};

/// A file to read. Its value is the contents, and a file of more than `max_bytes` is an error.
class FileParameter : public DeclaredParameter {
 public:
  FileParameter(Algorithm& owner, ParameterDescription description, std::string file_filter, double max_bytes,
                Requirement requirement)
      : DeclaredParameter(owner, {.description = std::move(description),
                                  .kind = Parameter::Kind::kFile,
                                  .optional = requirement == Requirement::kOptional,
                                  .limits = {.max = max_bytes},
                                  .file_filter = std::move(file_filter)}) {}
  [[nodiscard]] bool is_set(const RunContext& context) const {
    return std::holds_alternative<std::string>(context.get_parameter_value(get_name()));
  }
  /// Requires is_set().
  [[nodiscard]] const std::string& get_contents(const RunContext& context) const {
    return std::get<std::string>(context.get_parameter_value(get_name()));
  }
};

/// An optional table to read, which is any layer that QGIS opens.
class TableParameter : public DeclaredParameter {
 public:
  TableParameter(Algorithm& owner, ParameterDescription description)
      : DeclaredParameter(owner,
                          {.description = std::move(description), .kind = Parameter::Kind::kTable, .optional = true}) {}
  [[nodiscard]] bool is_set(const RunContext& context) const { return find_value<std::string>(context).has_value(); }
  /// Requires is_set().
  [[nodiscard]] TextTable read_table(RunContext& context, const std::vector<std::string>& key_columns) const {
    return context.read_table(get_name(), key_columns);
  }
};

/// An optional table output, which the algorithm returns in AlgorithmResult::tables.
class TableOutput : public DeclaredParameter {
 public:
  TableOutput(Algorithm& owner, ParameterDescription description, TableGeometry geometry = TableGeometry::kNone)
      : DeclaredParameter(owner, {.description = std::move(description),
                                  .kind = Parameter::Kind::kTableOutput,
                                  .optional = true,
                                  .table_geometry = geometry}) {}
  [[nodiscard]] bool is_requested(const RunContext& context) const { return context.is_output_requested(get_name()); }
};

/// An optional text file, which the algorithm returns in AlgorithmResult::files. It is written atomically.
class FileOutput : public DeclaredParameter {
 public:
  /// `file_filter` has the form "JSON files (*.json)".
  FileOutput(Algorithm& owner, ParameterDescription description, std::string file_filter)
      : DeclaredParameter(owner, {.description = std::move(description),
                                  .kind = Parameter::Kind::kFileOutput,
                                  .optional = true,
                                  .file_filter = std::move(file_filter)}) {}
  [[nodiscard]] bool is_requested(const RunContext& context) const { return context.is_output_requested(get_name()); }
};

/// Declares outputs for RunContext::set_output_value(). An output that a run does not set is returned as NULL.
struct ValueOutputs {
  ValueOutputs(Algorithm& owner, std::initializer_list<OutputDescription> outputs) {
    for (const OutputDescription& output : outputs) owner.declare(output);
  }
};

/// Declares the remedies for the error codes of one module of `core`.
///
/// `get_advice` returns whole sentences that name only parameters of `owner`, or an empty string if there is no remedy.
struct ErrorAdvice {
  template <typename Code>
  ErrorAdvice(Algorithm& owner, std::string (*get_advice)(Code)) {
    owner.declare(ErrorAdvisor(
        [get_advice](const InputError& error) { return error.get_code<Code>().transform(get_advice).value_or(""); }));
  }
};

}  // namespace indicarta
