#pragma once

#include "keenpoint/image.h"
#include "keenpoint/keypoints.h"

namespace keenpoint::cli {

// An RGB u8 copy with a ring around each point. Any other type is stretched to fill that range.
Image draw_points(const ImageView& picture, const Keypoints& points);

}  // namespace keenpoint::cli
