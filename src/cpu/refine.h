// Sub-pixel positions in one image.
#pragma once

#include <span>

#include "cpu/team.h"
#include "keenpoint/keypoints.h"

namespace keenpoint::cpu {

void refine(const Team& team, const ImageView& image, const RefinePlan& plan,
            std::span<const Point> xy, Point* out);

}  // namespace keenpoint::cpu
