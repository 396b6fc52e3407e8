// A row for each point.

#include "formats/format.h"
#include "formats/text_builder.h"
#include "formats/text_file.h"

namespace keenpoint::cli {
namespace {

std::string as_cell(const std::string& name) {
  // A spreadsheet would run such a name as a formula. With ./ it is text, and still the same path.
  std::string path = name.find_first_of("=+-@ \t\r\n") == 0 ? "./" + name : name;
  if (path.find_first_of("\",;\t\r\n") == std::string::npos) return path;
  std::string quoted = "\"";
  for (const char letter : path) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

std::string to_text(const Record& record, const Layout& layout) {
  const std::string first_cell = layout.is_single ? "" : as_cell(record.name) + ",";
  const Keypoints& points = record.points;
  TextBuilder text;
  for (std::size_t i = 0; i < points.size(); ++i) {
    text << first_cell << points.xy[i].x << ',' << points.xy[i].y;
    for (const Column& column : layout.columns) text << ',' << column.value(points, i);
    text << '\n';
  }
  return text.str();
}

std::unique_ptr<PointWriter> create(const std::filesystem::path& path, const Layout& layout) {
  std::string header = layout.is_single ? "x,y" : "image,x,y";
  for (const Column& column : layout.columns) header.append(",").append(column.name);
  return create_text_file(path, header + "\n");
}

}  // namespace

PointFormat csv_format() {
  return {.name = "csv", .endings = {"csv"}, .upright = true, .to_text = to_text, .create = create};
}

}  // namespace keenpoint::cli
