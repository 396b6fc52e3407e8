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

void write_hex(TextBuilder& text, std::span<const std::uint8_t, kBinaryDescriptorSize> bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::array<char, std::size_t{2} * kBinaryDescriptorSize> digits{};
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    digits[2 * i] = kDigits[bytes[i] / 16];
    digits[2 * i + 1] = kDigits[bytes[i] % 16];
  }
  text << std::string_view(digits.data(), digits.size());
}

std::string to_text(const Record& record, const Layout& layout) {
  const std::string first_cell = layout.is_single ? "" : as_cell(record.name) + ",";
  const Keypoints& points = record.features.points;
  const Extras extras = layout.extras;
  TextBuilder text;
  for (std::size_t i = 0; i < points.size(); ++i) {
    text.row(first_cell, points.xy[i].x, points.xy[i].y, points.score[i]);
    if (extras.level) text << ',' << static_cast<float>(points.level[i]);
    if (extras.angle) text << ',' << points.angle[i];
    if (extras.binary_descriptors) {
      write_hex(text << ',', std::span(points.binary_descriptors)
                                 .subspan(i * kBinaryDescriptorSize)
                                 .first<kBinaryDescriptorSize>());
    }
    text << '\n';
  }
  return text.str();
}

std::unique_ptr<PointWriter> create(const std::filesystem::path& path, const Layout& layout) {
  std::string header = layout.is_single ? "x,y,score" : "image,x,y,score";
  if (layout.extras.level) header += ",level";
  if (layout.extras.angle) header += ",angle";
  if (layout.extras.binary_descriptors) header += ",binary_descriptor";
  return create_text_file(path, header + "\n");
}

}  // namespace

PointFormat csv_format() {
  return {.name = "csv", .endings = {"csv"}, .upright = true, .to_text = to_text, .create = create};
}

}  // namespace keenpoint::cli
