// ORB's patch, and which points have one.
#pragma once

#include "rules/angle.h"
#include "rules/base.h"
#include "rules/scalar.h"
#include "rules/selection.h"

namespace keenpoint::rules {

constexpr int kOrbBlock = 7;   // Of the Harris response that ranks the points.
constexpr int kOrbReach = 18;  // Of the pattern, however it is turned.
constexpr int kOrbBlurReach = 3;
constexpr int kOrbDiscReach = 15;  // Of the pixels whose centroid gives the angle.

// Half the disc's width in the row `v` from its centre.
KP_INLINE constexpr int orb_half_width(int v) {
  return static_cast<int>(u64{0x3689ABCDDEEEFFFF} >> (4 * (v < 0 ? -v : v)) & 15);
}

// A NaN is outside.
KP_INLINE bool is_on_image(float x, float y, int width, int height) {
  return x >= -0.5F && y >= -0.5F && x <= static_cast<float>(width) - 0.5F &&
         y <= static_cast<float>(height) - 0.5F;
}

KP_INLINE bool is_angle(float angle) { return Abs<float>(angle) <= kMaxAngle; }

#include "rules/orb.inc"

}  // namespace keenpoint::rules
