// Image files, through libvips.
#pragma once

#include <filesystem>
#include <string>

#include "keenpoint/image.h"
#include "keenpoint/keypoints.h"

namespace keenpoint::cli {

// Upright, as a viewer shows it, with one channel or three (RGB), and of the file's own type.
Image read_picture(const std::filesystem::path& path);

// 255 where any channel of the file, alpha aside, is not 0.
Image read_mask(const std::filesystem::path& path);

// The high byte of each u16 value.
Image to_8_bits(const ImageView& picture);

// The bytes of a file in the format that the path's ending names. A format that cannot hold the
// image's type is refused.
std::string encode(const ImageView& image, const std::filesystem::path& path);

// An RGB copy of a u8 picture with a ring around each point.
Image draw_points(const ImageView& picture, const Keypoints& points);

}  // namespace keenpoint::cli
