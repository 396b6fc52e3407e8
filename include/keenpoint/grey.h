// Colour to grey.
#pragma once

#include "keenpoint/context.h"
#include "keenpoint/image.h"
#include "keenpoint/modes.h"

namespace keenpoint {

/// Writes (9798 R + 19235 G + 3735 B + 16384) >> 15 for a u8 or u16 image of 3 or 4 channels, and
/// (0.299 R + 0.587 G) + 0.114 B in f32 for a float one. Alpha is ignored, and an image of one
/// channel is copied. `out` has the image's `working_type` and must not overlap it.
void to_grey(Context& context, const ImageView& image, const MutableImageView& out,
             ColorOrder order = ColorOrder::rgb);
Image to_grey(const ImageView& image, ColorOrder order = ColorOrder::rgb);

}  // namespace keenpoint
