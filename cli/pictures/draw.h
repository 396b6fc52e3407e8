#pragma once

#include "image_features.h"
#include "keenpoint/image.h"

namespace keenpoint::cli {

// An RGB u8 copy with a ring around each point, which grows with its level and has a spoke at its
// angle. Any other type is stretched to fill that range.
Image draw_points(const ImageView& picture, const Features& features);

}  // namespace keenpoint::cli
