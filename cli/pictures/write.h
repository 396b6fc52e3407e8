// Encoding image files.
#pragma once

#include <string>

#include "keenpoint/image.h"

namespace keenpoint::cli {

// Whether there is a format whose files have this ending, such as "png".
bool can_encode(const std::string& ending);

// The bytes of a file. A format that cannot hold the image's type is refused. PNG and TIFF keep
// `settings` as a comment.
std::string encode(const ImageView& image, const std::string& ending, const std::string& settings);

}  // namespace keenpoint::cli
