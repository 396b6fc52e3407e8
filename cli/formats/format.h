// The file formats of point lists.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "image_features.h"

namespace keenpoint::cli {

// What each point has besides its position and its score.
struct Extras {
  bool level = false;
  bool angle = false;  // Only with a level.
  bool descriptors = false;
  bool binary_descriptors = false;
};

// What all the images of a run have in common.
struct Layout {
  Extras extras;
  bool is_single = false;
  std::string settings{};  // As JSON.
};

// One image's points.
struct Record {
  std::string name;  // In UTF-8.
  Shape shape;
  double focal_length_35mm = 0;
  Features features{};
  std::string text{};  // From the format's `to_text`.
};

// Where a record is in its file. The format decides what the numbers mean.
struct Extent {
  std::uint64_t start = 0;
  std::uint64_t size = 0;
};

// The file is of no use until `close` has returned.
class PointWriter {
 public:
  PointWriter() = default;
  PointWriter(const PointWriter&) = delete;
  PointWriter& operator=(const PointWriter&) = delete;
  virtual ~PointWriter() = default;

  virtual Extent add(const Record& record) = 0;
  // Chooses a closed file of the same format for `copy` to take records from.
  virtual void open_part(const std::filesystem::path& part) = 0;
  virtual void copy(const std::string& name, Extent extent) = 0;
  virtual void close() = 0;
  // Whether this is a pipe that nobody reads any more.
  [[nodiscard]] virtual bool is_abandoned() const { return false; }
};

struct PointFormat {
  std::string_view name;
  std::vector<std::string_view> endings;  // Of the files that imply it, the usual one first.
  bool upright;                           // Whether its readers turn an image by its EXIF tag.
  // Set for a text format, which may go to a stream. Any thread may call it.
  std::string (*to_text)(const Record& record, const Layout& layout);
  // An empty path is standard output.
  std::unique_ptr<PointWriter> (*create)(const std::filesystem::path& path, const Layout& layout);
};

PointFormat csv_format();
PointFormat jsonl_format();
PointFormat hloc_format();
PointFormat colmap_format();

// The first is the default.
inline std::span<const PointFormat> point_formats() {
  static const std::vector formats{csv_format(), jsonl_format(), hloc_format(), colmap_format()};
  return formats;
}

}  // namespace keenpoint::cli
