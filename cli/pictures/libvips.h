// Between our images and those of libvips.
#pragma once

#include <functional>
#include <vips/vips8>

#include "keenpoint/image.h"

namespace keenpoint::cli {

// Runs `work`, which may be run twice, and words a failure of libvips as a std::runtime_error.
void with_vips(const std::function<void()>& work);

// The image has no gaps, and outlives the result.
vips::VImage wrap(const ImageView& image);

Image render(const vips::VImage& source);

}  // namespace keenpoint::cli
