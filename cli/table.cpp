#include "table.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <stdexcept>

#include "file.h"
#include "text.h"

namespace keenpoint::cli {
namespace {

// NumPy writes a header as a comment.
std::string name_in(std::string_view cell) {
  return lower_case(trimmed(cell.substr(cell.starts_with('#') ? 1 : 0)));
}

}  // namespace

Table::Table(const std::filesystem::path& path, std::initializer_list<std::string_view> required)
    : name_(path), text_(read_text(path)) {
  while (row_start_ < text_.size()) {
    if (read_header(required)) return;
    row_start_ = std::min(text_.find_first_of("\r\n", row_start_), text_.size()) + 1;
  }
  std::string names;
  for (const std::string_view name : required) names.append(names.empty() ? "" : ",").append(name);
  throw std::runtime_error(name_ + " has no header that names its columns, such as " + names);
}

bool Table::read_header(std::initializer_list<std::string_view> required) {
  for (const char separator : {',', ';', '\t', ' '}) {
    separator_ = separator;
    position_ = row_start_;
    read_row();
    if (separator == ' ' && cells_[0] == "#") cells_.erase(cells_.begin());
    header_.resize(cells_.size());
    std::ranges::transform(cells_, header_.begin(), name_in);
    const auto is_there = [&](std::string_view name) { return column(name).has_value(); };
    if (std::ranges::all_of(required, is_there)) return true;
  }
  return false;
}

std::optional<std::size_t> Table::column(std::string_view name) const {
  const auto count = std::ranges::count(header_, name);
  if (count > 1) fail("two columns are named " + std::string(name));
  if (count == 0) return std::nullopt;
  return std::ranges::find(header_, name) - header_.begin();
}

void Table::read_row() {
  const std::array ends{separator_, '\r', '\n'};
  const std::string_view blanks = separator_ == '\t' ? " " : " \t";
  const auto at_most_end = [&](std::size_t at) { return std::min(at, text_.size()); };
  cells_.clear();
  do {
    position_ = at_most_end(text_.find_first_not_of(blanks, position_));
    std::string& cell = cells_.emplace_back();
    if (text_[position_] == '"') read_quoted(cell);
    const std::size_t end = at_most_end(text_.find_first_of(ends.data(), position_, ends.size()));
    cell += trimmed(std::string_view(text_).substr(position_, end - position_));
    position_ = end;
  } while (text_[position_++] == separator_);
  while (cells_.size() > 1 && cells_.back().empty()) cells_.pop_back();
}

void Table::read_quoted(std::string& cell) {
  while (true) {
    const std::size_t close = text_.find('"', position_ + 1);
    if (close == std::string::npos) fail("a quotation mark is not closed");
    cell.append(text_, position_ + 1, close - position_ - 1);
    position_ = close + 1;
    if (text_[position_] != '"') return;
    cell += '"';
  }
}

bool Table::repeats_header() const { return std::ranges::equal(cells_, header_, {}, name_in); }

bool Table::next_row() {
  while (position_ < text_.size()) {
    row_start_ = position_;
    read_row();
    if ((cells_.size() == 1 && cells_[0].empty()) || repeats_header()) continue;
    if (cells_.size() > header_.size()) {
      fail("it has " + count_of(cells_.size(), "cell") + ", and the header " +
           std::to_string(header_.size()));
    }
    cells_.resize(header_.size());
    return true;
  }
  return false;
}

float Table::number(std::size_t column) {
  std::string digits(trimmed(cells_[column]));
  if (const auto mark = digits.find_first_of(separator_ == ';' ? ".," : "."); mark != digits.npos) {
    if (decimal_mark_ == 0) decimal_mark_ = digits[mark];
    if (digits[mark] != decimal_mark_) refuse(column, "one decimal mark in the whole file");
    digits[mark] = '.';
  }
  const char* const end = digits.data() + digits.size();
  float value = 0;
  const auto [stop, error] =
      std::from_chars(digits.data() + (digits.starts_with('+') ? 1 : 0), end, value);
  if (error != std::errc() || stop != end || !std::isfinite(value)) {
    refuse(column, "a number such as 1234.5");
  }
  return value;
}

void Table::refuse(std::size_t column, const std::string& allowed) const {
  fail(header_[column] + " is \"" + as_utf8(cells_[column]) + "\"; allowed: " + allowed);
}

void Table::fail(const std::string& cause) const {
  const std::string_view before = std::string_view(text_).substr(0, row_start_);
  const auto ends = std::max(std::ranges::count(before, '\n'), std::ranges::count(before, '\r'));
  throw std::runtime_error(name_ + ", line " + std::to_string(ends + 1) + ": " + cause);
}

}  // namespace keenpoint::cli
