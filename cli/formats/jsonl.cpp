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

template <typename T>
void write_numbers(TextBuilder& text, std::span<const T> values) {
  write_array(text, values.size(), [&](std::size_t i) { text << static_cast<float>(values[i]); });
}

template <typename T>
void write_rows(TextBuilder& text, const std::vector<T>& values, std::size_t width) {
  write_array(text, values.size() / width, [&](std::size_t i) {
    write_numbers(text, std::span(values).subspan(i * width, width));
  });
}

// Not through a JSON tree, which would widen each f32 and take longer than the detector.
std::string to_text(const Record& record, const Layout& layout) {
  const Keypoints& points = record.features.points;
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
  const Extras extras = layout.extras;
  write_numbers(key("score"), std::span(points.score));
  if (extras.level) write_numbers(key("level"), std::span(points.level));
  if (extras.angle) write_numbers(key("angle"), std::span(points.angle));
  if (extras.descriptors) write_rows(key("descriptors"), points.descriptors, kDescriptorSize);
  if (extras.binary_descriptors) {
    write_rows(key("binary_descriptors"), points.binary_descriptors, kBinaryDescriptorSize);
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
