// Decoding image files.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "keenpoint/image.h"

namespace keenpoint::cli {

// What to decode of a JPEG. Any other file has only its own colours.
enum class Planes { luma, colour, both };

struct ReadOptions {
  bool upright = true;  // Turned by the EXIF tag, as a viewer shows it.
  std::int64_t max_pixels = std::int64_t{1} << 28;
  Planes planes = Planes::luma;
};

// Images have one channel or three (RGB), and the file's own type.
struct Picture {
  Image pixels;                  // Of a JPEG, the luma if that was asked for.
  Image colour{};                // The file's own colours, if they were asked for.
  double focal_length_35mm = 0;  // From EXIF, or 0.
};

// An empty path is standard input. An error gives the cause and leaves naming the file to the
// caller. The size is checked before any pixel is decoded.
Picture read_picture(const std::filesystem::path& path, const ReadOptions& options);

// 255 where any channel of the file, alpha aside, is not 0. An error names the file.
Image read_mask(const std::filesystem::path& path, ReadOptions options);

// Throws if an image of this size is past the limit.
void check_size(Shape shape, const ReadOptions& options);

// Such as "640x480".
std::string size_text(Shape shape);

}  // namespace keenpoint::cli
