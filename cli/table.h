// Reads CSV as programs and spreadsheets write it.
#pragma once

#include <cstddef>
#include <filesystem>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace keenpoint::cli {

// Cells are set apart by commas, semicolons, tabs or spaces. An error names the file and the line.
class Table {
 public:
  // The header is the first line that has all these names, in any letter case.
  Table(const std::filesystem::path& path, std::initializer_list<std::string_view> required);

  [[nodiscard]] std::optional<std::size_t> column(std::string_view name) const;

  // Passes over rows that are empty or repeat the header. Returns false at the end.
  bool next_row();

  [[nodiscard]] const std::string& text(std::size_t column) const { return cells_[column]; }
  // It is finite. Between semicolons it may have a decimal comma.
  float number(std::size_t column);
  [[noreturn]] void refuse(std::size_t column, const std::string& allowed) const;

 private:
  bool read_header(std::initializer_list<std::string_view> required);
  void read_row();
  void read_quoted(std::string& cell);
  [[nodiscard]] bool repeats_header() const;
  [[noreturn]] void fail(const std::string& cause) const;

  std::string name_;
  std::string text_;
  std::size_t row_start_ = 0;
  std::size_t position_ = 0;
  char separator_ = 0;
  char decimal_mark_ = 0;  // The first that was met.
  std::vector<std::string> header_;
  std::vector<std::string> cells_;
};

}  // namespace keenpoint::cli
