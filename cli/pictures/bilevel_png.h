// Black and white as a PNG of one bit a pixel. With eight, compression would take longer than
// decoding the photo and finding its edges together.
#pragma once

#include <string>

#include "keenpoint/image.h"

namespace keenpoint::cli {

// The image is grey u8, and each pixel is 0 or 255. `settings` becomes a comment.
std::string encode_bilevel_png(const ImageView& image, const std::string& settings);

}  // namespace keenpoint::cli
