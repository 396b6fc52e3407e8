// What ORB adds to FAST on one image.
#pragma once

#include <span>

#include "cpu/pyramid.h"
#include "keenpoint/keypoints.h"
#include "rules/selection.h"

namespace keenpoint::cpu {

// Puts the Harris response in each key. No point is nearer than 12 pixels to an edge of its level.
void score_by_harris(const Team& team, const Pyramid& pyramid, const ResponsePlan& plan,
                     std::span<rules::Key> keys);

constexpr double kDescribingNanoseconds = 500;  // For each point, on one thread.

// All but `xy` may be null. See OrbPoints and OrbDescriptions.
struct OrbRows {
  std::span<const Point> xy;
  const s32* level;
  const float* given_angle;
  float* angle;
  u8* descriptors;
};

void describe_orb(const Team& team, const Pyramid& pyramid, const OrbRows& rows);

}  // namespace keenpoint::cpu
