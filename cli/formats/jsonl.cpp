// A line of JSON for each image. Each carries the settings, so files can be joined and split.

#include "formats/format.h"
#include "formats/text_builder.h"
#include "formats/text_file.h"
#include "json.h"

namespace keenpoint::cli {
namespace {

template <typename WriteElement>
void write_array(TextBuilder& text, std::size_t size, const WriteElement& write_element) {
  text << '[';
  for (std::size_t i = 0; i < size; ++i) {
    if (i > 0) text << ',';
    write_element(i);
  }
  text << ']';
}

// Not through a JSON tree, which would widen each f32 and take longer than the detector.
std::string to_text(const Record& record, const Layout& layout) {
  const Keypoints& points = record.points;
  TextBuilder text;
  const auto key = [&](std::string_view name) -> TextBuilder& {
    return text << ",\"" << name << "\":";
  };
  text << "{\"image\":" << json_string(record.name);
  key("width") << std::to_string(record.shape.width);
  key("height") << std::to_string(record.shape.height);
  key("found") << std::to_string(points.found);
  write_array(key("xy"), points.size(), [&](std::size_t i) {
    text << '[' << points.xy[i].x << ',' << points.xy[i].y << ']';
  });
  for (const Column& column : layout.columns) {
    write_array(key(column.name), points.size(),
                [&](std::size_t i) { text << column.value(points, i); });
  }
  if (const std::size_t size = layout.descriptor_size; size > 0) {
    write_array(key("descriptors"), points.size(), [&](std::size_t i) {
      write_array(text, size, [&](std::size_t j) { text << points.descriptors[i * size + j]; });
    });
  }
  key("keenpoint") << layout.settings << "}\n";
  return text.str();
}

std::unique_ptr<PointWriter> create(const std::filesystem::path& path, const Layout& /*unused*/) {
  return create_text_file(path, "");
}

}  // namespace

PointFormat jsonl_format() {
  return {.name = "jsonl",
          .endings = {"jsonl", "ndjson", "json"},
          .upright = true,
          .to_text = to_text,
          .create = create};
}

}  // namespace keenpoint::cli
