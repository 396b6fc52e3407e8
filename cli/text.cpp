#include "text.h"

#include <glib.h>

#include <algorithm>
#include <format>
#include <new>

namespace keenpoint::cli {

std::string as_utf8(std::string_view name) {
  constexpr std::string_view kDigits = "0123456789ABCDEF";
  std::string text;
  const char* invalid = nullptr;
  while (!name.empty() && g_utf8_validate_len(name.data(), name.size(), &invalid) == 0) {
    const auto byte = static_cast<unsigned char>(*invalid);
    const std::size_t valid = invalid - name.data();
    text.append(name.substr(0, valid)).append({'%', kDigits[byte / 16], kDigits[byte % 16]});
    name.remove_prefix(valid + 1);
  }
  return text.append(name);
}

std::string cause_of(const std::exception& error) {
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) return "out of memory";
  std::string cause = error.what();
  cause.erase(cause.find_last_not_of('\n') + 1);
  std::ranges::replace(cause, '\n', ' ');
  return cause;
}

std::string count_of(std::size_t count, const std::string& noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

std::string fixed(double number, int decimals) { return std::format("{:.{}f}", number, decimals); }

std::string zero_padded(std::size_t number) { return std::format("{:06}", number); }

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kBlanks = " \t";
  text = text.substr(0, text.find_last_not_of(kBlanks) + 1);
  return text.substr(std::min(text.find_first_not_of(kBlanks), text.size()));
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(lower, lower.begin(), g_ascii_tolower);
  return lower;
}

std::string ending_of(std::string_view name) {
  const std::size_t dot = name.find_last_of("./");
  if (dot == std::string_view::npos || name[dot] != '.') return "";
  return lower_case(name.substr(dot + 1));
}

}  // namespace keenpoint::cli
