#include "core/model/model_json.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <format>
#include <vector>

#include "core/base/text.h"

namespace indicarta::model_json {
namespace {

/// Models are nested at most five levels deep. The limit bounds the recursion of the functions that traverse the tree.
constexpr std::size_t kMaxDepth = 16;
/// No object of a model has more than 20 keys. The limit bounds the linear key lookup of ordered_json.
constexpr std::size_t kMaxKeyCount = 64;
constexpr std::size_t kValuesPerCancellationCheck = 1 << 16;

/// Builds the tree from the parser's SAX events. The library's own handler accepts duplicate keys, has no limits and
/// cannot be cancelled. Each event returns whether parsing continues.
class TreeBuilder final : public Json::json_sax_t {
 public:
  TreeBuilder(std::string_view text, Json& root, const Execution& execution)
      : text_(text), target_(&root), execution_(execution) {}

  /// Returns the reason why parsing stopped.
  [[nodiscard]] const std::string& get_error() const { return error_; }

  bool null() override { return add_value(nullptr); }
  bool boolean(bool value) override { return add_value(value); }
  bool number_integer(number_integer_t value) override { return add_value(value); }
  bool number_unsigned(number_unsigned_t value) override { return add_value(value); }
  bool number_float(number_float_t value, const string_t&) override { return add_value(value); }
  bool string(string_t& value) override { return add_value(value); }
  bool binary(binary_t&) override { return false; }
  bool start_object(std::size_t) override { return open_container(Json::object()); }
  bool start_array(std::size_t) override { return open_container(Json::array()); }
  bool end_object() override { return close_container(); }
  bool end_array() override { return close_container(); }

  bool key(string_t& name) override {
    Json& object = *open_containers_.back();
    if (object.contains(name)) return stop_parsing(tr("\"%1\" occurs twice in one object", name));
    if (object.size() == kMaxKeyCount) return stop_parsing(tr("an object has more than %1 keys", kMaxKeyCount));
    target_ = &object[name];
    return true;
  }

  bool parse_error(std::size_t position, const std::string&, const Json::exception&) override {
    if (position > text_.size()) return stop_parsing(tr("it is truncated, as after an interrupted copy"));
    const auto line_number = 1 + std::ranges::count(text_.substr(0, position - 1), '\n');
    return stop_parsing(tr("line %1 is not valid JSON", line_number));
  }

 private:
  bool add_value(Json value) {
    ++value_count_;
    if (value_count_ % kValuesPerCancellationCheck == 0) execution_.throw_if_cancelled();
    if (!open_containers_.empty() && open_containers_.back()->is_array()) {
      target_ = &open_containers_.back()->emplace_back();
    }
    *target_ = std::move(value);
    return true;
  }
  bool open_container(Json container) {
    if (open_containers_.size() == kMaxDepth)
      return stop_parsing(tr("it is nested more than %1 levels deep", kMaxDepth));
    add_value(std::move(container));
    open_containers_.push_back(target_);
    return true;
  }
  bool close_container() {
    open_containers_.pop_back();
    return true;
  }
  bool stop_parsing(std::string error) {
    error_ = std::move(error);
    return false;
  }

  std::string_view text_;
  /// Receives the next value, unless the innermost open container is an array.
  Json* target_;
  std::vector<Json*> open_containers_;
  std::size_t value_count_ = 0;
  std::string error_;
  const Execution& execution_;
};

/// Computes the 64-bit FNV-1a hash of the serialization that docs/model-format.md defines.
class JsonHasher {
 public:
  [[nodiscard]] std::uint64_t get_hash() const { return hash_; }

  void add_value(const Json& value) {
    if (value.is_null()) {
      add_byte('n');
    } else if (value.is_boolean()) {
      add_byte(value.get<bool>() ? 't' : 'f');
    } else if (value.is_number()) {
      // Adding zero converts -0 to 0, as some JSON tools do.
      add_tagged_word('d', std::bit_cast<std::uint64_t>(value.get<double>() + 0.0));
    } else if (value.is_string()) {
      add_string(value.get_ref<const std::string&>());
    } else if (value.is_array()) {
      add_tagged_word('a', value.size());
      for (const Json& element : value) add_value(element);
    } else {
      add_object(value);
    }
  }

 private:
  static constexpr std::uint64_t kFnvOffsetBasis = 0xcbf29ce484222325;
  static constexpr std::uint64_t kFnvPrime = 0x100000001b3;

  void add_byte(std::uint8_t byte) { hash_ = (hash_ ^ byte) * kFnvPrime; }
  /// Adds `tag`, and then `word` in little-endian byte order.
  void add_tagged_word(char tag, std::uint64_t word) {
    add_byte(tag);
    for (int shift = 0; shift < 64; shift += 8) add_byte(static_cast<std::uint8_t>(word >> shift));
  }
  void add_string(const std::string& text) {
    add_tagged_word('s', text.size());
    for (const char byte : text) add_byte(byte);
  }
  void add_object(const Json& object) {
    std::vector<std::string> keys;
    for (const auto& member : object.items()) keys.push_back(member.key());
    std::erase(keys, "checksum");
    std::ranges::sort(keys);
    add_tagged_word('o', keys.size());
    for (const std::string& key : keys) {
      add_string(key);
      add_value(object[key]);
    }
  }

  std::uint64_t hash_ = kFnvOffsetBasis;
};

}  // namespace

std::expected<void, std::string> parse_json(std::string_view text, Json& root, const Execution& execution) {
  TreeBuilder builder(text, root, execution);
  const bool is_complete = Json::sax_parse(text, &builder);
  if (!is_complete) return std::unexpected(builder.get_error());
  return {};
}

std::string compute_checksum(const Json& root) {
  JsonHasher hasher;
  hasher.add_value(root);
  return std::format("{:016x}", hasher.get_hash());
}

}  // namespace indicarta::model_json
