#pragma once

#include <string_view>
#include <vector>

#include "core/base/execution.h"

namespace indicarta {

/// Splits a text into lines, which end with LF, CRLF or CR, and those into tokens at spaces and control characters.
class LineTokenizer {
 public:
  LineTokenizer(std::string_view text, const Execution& execution) : text_(text), execution_(execution) {}

  /// Advances to the next line that has a token. Returns false at the end of the text.
  bool read_line() {
    tokens_.clear();
    while (tokens_.empty() && offset_ < text_.size()) {
      ++line_number_;
      if (line_number_ % kLinesPerCancellationCheck == 0) execution_.throw_if_cancelled();
      split_line();
    }
    return !tokens_.empty();
  }

  [[nodiscard]] const std::vector<std::string_view>& get_tokens() const { return tokens_; }
  /// Returns the number of the current line, from 1, or that of the last line at the end of the text.
  [[nodiscard]] Index get_line_number() const { return line_number_; }
  /// Returns the current line from its first token to its last. read_line() must have returned true.
  [[nodiscard]] std::string_view get_line() const {
    const std::size_t begin = tokens_.front().data() - text_.data();
    const std::size_t end = tokens_.back().data() - text_.data() + tokens_.back().size();
    return text_.substr(begin, end - begin);
  }

 private:
  static constexpr Index kLinesPerCancellationCheck = 1024;

  [[nodiscard]] bool is_at_token() const {
    return offset_ < text_.size() && static_cast<unsigned char>(text_[offset_]) > ' ';
  }

  void split_line() {
    while (offset_ < text_.size()) {
      const std::size_t begin = offset_;
      while (is_at_token()) ++offset_;
      if (offset_ > begin) tokens_.push_back(text_.substr(begin, offset_ - begin));
      if (offset_ == text_.size()) return;
      const char separator = text_[offset_];
      ++offset_;
      if (separator == '\n' || (separator == '\r' && !text_.substr(offset_).starts_with('\n'))) return;
    }
  }

  std::string_view text_;
  const Execution& execution_;
  std::size_t offset_ = 0;
  Index line_number_ = 0;
  std::vector<std::string_view> tokens_;
};

}  // namespace indicarta
