// Writes numbers as text. A photo can have tens of thousands of points, and through a stream or
// even std::to_chars they take as long to print as to find.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <string>
#include <string_view>

namespace keenpoint::cli {

// A thread has one at a time, since they share a buffer.
class TextBuilder {
 public:
  TextBuilder& operator<<(char letter) {
    make_room(1);
    *cursor_++ = letter;
    return *this;
  }

  TextBuilder& operator<<(std::string_view text) {
    make_room(text.size());
    std::memcpy(cursor_, text.data(), text.size());
    cursor_ += text.size();
    return *this;
  }

  // The shortest text that reads back as the same f32.
  TextBuilder& operator<<(float value) {
    make_room(kLongestNumber);
    cursor_ = write(cursor_, value);
    return *this;
  }

  // As a run of `<<`, with commas between the numbers, but with the cursor in a register.
  template <typename... Floats>
  void row(std::string_view start, float first, Floats... others) {
    make_room(start.size() + (1 + sizeof...(others)) * (kLongestNumber + 1));
    char* cursor = write(std::ranges::copy(start, cursor_).out, first);
    ((*cursor = ',', cursor = write(cursor + 1, others)), ...);
    cursor_ = cursor;
  }

  [[nodiscard]] std::string str() const { return {buffer_.data(), cursor_}; }

 private:
  static constexpr int kLongestNumber = 16;
  static constexpr int kNumerals = 10000;

  struct Numeral {
    std::array<char, 4> digits;
    int length;
  };

  static std::string& thread_buffer();
  static const Numeral* numerals();
  static char* write_number(char* cursor, float value);

  char* write(char* cursor, float value) const {
    const bool is_numeral = value >= 0 && value < kNumerals && static_cast<int>(value) == value;
    if (!is_numeral) return write_number(cursor, value);
    const Numeral numeral = numerals_[static_cast<int>(value)];
    std::memcpy(cursor, numeral.digits.data(), numeral.digits.size());
    return cursor + numeral.length;
  }

  void make_room(std::size_t bytes) {
    if (static_cast<std::size_t>(end_ - cursor_) >= bytes) [[likely]] {
      return;
    }
    const std::size_t used = cursor_ - buffer_.data();
    buffer_.resize(2 * (used + bytes));
    cursor_ = buffer_.data() + used;
    end_ = buffer_.data() + buffer_.size();
  }

  const Numeral* numerals_ = numerals();
  std::string& buffer_ = thread_buffer();
  char* cursor_ = buffer_.data();
  char* end_ = cursor_ + buffer_.size();
};

}  // namespace keenpoint::cli
