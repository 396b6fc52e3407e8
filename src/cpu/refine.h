// Sub-pixel positions in one image.
#pragma once

#include <span>

#include "cpu/team.h"
#include "keenpoint/keypoints.h"

namespace keenpoint::cpu {

// For each point, on one thread.
inline double refining_nanoseconds(const RefinePlan& plan) { return 100.0 * (2 * plan.radius + 1); }

void refine(const Team& team, const ImageView& image, const RefinePlan& plan,
            std::span<const Point> xy, Point* out);

}  // namespace keenpoint::cpu
