// Making an image smaller, and bringing points found in it back to the original.
#pragma once

#include "keenpoint/context.h"
#include "keenpoint/image.h"
#include "keenpoint/keypoints.h"

namespace keenpoint {

/// The shape whose longer side is `max_side`, or `shape` itself if that is no larger. The other
/// side is rounded to the nearest pixel, and is at least 1.
Shape shrunk_shape(Shape shape, int max_side);

/// Gives each pixel of `out` the mean of the area that it covers in an image of any type with up to
/// 4 channels. `out` is no wider or taller, and must not overlap the image. It is f32 or, for a u8
/// or u16 image, may have that type, to which the mean is then rounded.
void shrink(Context& context, const ImageView& image, const MutableImageView& out);

/// Where a point of the shrunk image lies in the original: (x + 0.5) * original / shrunk - 0.5.
Point unshrink(Point point, Shape shrunk, Shape original);

}  // namespace keenpoint
