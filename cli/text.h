// Names and errors as text.
#pragma once

#include <cstddef>
#include <exception>
#include <string>
#include <string_view>

namespace keenpoint::cli {

// A file's name in UTF-8, with %XX for each byte that is not.
std::string as_utf8(std::string_view name);

// The error's message, on one line.
std::string cause_of(const std::exception& error);

// "1 image", "2 images".
std::string count_of(std::size_t count, const std::string& noun);

std::string fixed(double number, int decimals);

// With six digits or more, so that names sort by it.
std::string zero_padded(std::size_t number);

// Without the spaces and tabs around it.
std::string_view trimmed(std::string_view text);

std::string lower_case(std::string_view text);

// In lower case and without the dot; empty if the name has none.
std::string ending_of(std::string_view name);

}  // namespace keenpoint::cli
