#pragma once

#include <QStringList>
#include <optional>
#include <string>
#include <vector>

namespace indicarta {

/// The codes of one parameter, such as NODATA.
class CodeList {
 public:
  /// Each element of `lists` has codes that are separated by semicolons. Throws InputError if commas or spaces separate
  /// numeric codes instead.
  CodeList(std::string parameter_name, const std::vector<std::string>& lists);

  /// Returns the codes as the user typed them. The keyword "none" is omitted: it applies to the current layer only.
  [[nodiscard]] const QStringList& get_texts() const { return texts_; }
  [[nodiscard]] std::vector<std::string> list_codes() const;
  /// Returns a warning for each code that may have been meant as a list, such as "98,99".
  [[nodiscard]] const std::vector<std::string>& get_warnings() const { return warnings_; }
  [[nodiscard]] bool has_none_keyword() const { return has_none_keyword_; }
  [[nodiscard]] bool contains(const QString& text) const { return texts_.contains(text, Qt::CaseInsensitive); }
  [[nodiscard]] bool contains(double value) const;

 private:
  void add_code(const QString& text);

  std::string parameter_name_;
  QStringList texts_;
  /// The values of the codes that are numbers.
  std::vector<double> numbers_;
  std::vector<std::string> warnings_;
  bool has_none_keyword_ = false;
};

/// The values that stand for a missing value or for 0.
struct ValueCodes {
  /// Throws InputError if a code is in both lists.
  ValueCodes(const std::vector<std::string>& nodata_lists, const std::vector<std::string>& zero_lists);

  /// Returns kMissing or 0 if `value` is a code, and `value` otherwise.
  [[nodiscard]] double decode_number(double value) const;
  /// Returns kMissing or 0 if the trimmed `text` is empty, "NaN" or a code, and nothing otherwise.
  [[nodiscard]] std::optional<double> decode_text(const QString& text) const;

  CodeList nodata;
  CodeList zero_values;
};

}  // namespace indicarta
