// A JPEG's luma, which libjpeg gives in a fraction of the time that libvips takes for its colours.
#pragma once

#include <span>

#include "keenpoint/image.h"

namespace keenpoint::cli {

// For any JPEG but a CMYK one. Throws if pixels are missing or damaged.
Image decode_jpeg_luma(std::span<const unsigned char> bytes);

}  // namespace keenpoint::cli
