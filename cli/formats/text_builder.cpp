#include "formats/text_builder.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <vector>

namespace keenpoint::cli {

std::string& TextBuilder::thread_buffer() {
  thread_local std::string buffer;
  return buffer;
}

const TextBuilder::Numeral* TextBuilder::numerals() {
  static const std::vector<Numeral> table = [] {
    std::vector<Numeral> all(kNumerals);
    for (int i = 0; i < kNumerals; ++i) {
      auto& digits = all[i].digits;
      all[i].length = std::to_chars(digits.begin(), digits.end(), i).ptr - digits.begin();
    }
    return all;
  }();
  return table.data();
}

char* TextBuilder::write_number(char* cursor, float value) {
  if (!std::isinf(value)) return std::to_chars(cursor, cursor + kLongestNumber, value).ptr;
  // JSON has no word for infinity. This reads back as it.
  return std::ranges::copy(std::string_view(value < 0 ? "-1e999" : "1e999"), cursor).out;
}

}  // namespace keenpoint::cli
