// The arguments of the kernel that makes one level's mask from a selection's `mask` and `avoid`.
#pragma once

#include "gpu/kernels/arguments.h"
#include "rules/plans.h"

namespace keenpoint::gpu {

struct LevelMaskArgs {
  static constexpr int kThreads = 256;
  PlaneArg<const u8> mask;  // Optional, and no smaller than the level.
  PlaneArg<u8> out;
  ArrayArg<const float> avoid;
  u32 avoided;
  Spacing spacing;
  PointScale scale;
};

}  // namespace keenpoint::gpu
