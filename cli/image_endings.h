// The endings by which images are found in a folder: by the tool, and by Python's adapter for Ray.
#pragma once

#include <array>

namespace keenpoint::cli {

inline constexpr std::array kImageEndings{"avif", "bmp",  "gif", "heic", "heif", "jfif", "jp2",
                                          "jpe",  "jpeg", "jpg", "jxl",  "pbm",  "pfm",  "pgm",
                                          "png",  "pnm",  "ppm", "tif",  "tiff", "webp"};

}  // namespace keenpoint::cli
