// The arguments of the kernel that takes off the marks that `min_distance` is sure to drop.
#pragma once

#include "gpu/kernels/arguments.h"
#include "gpu/kernels/marks_arg.h"

namespace keenpoint::gpu {

#ifndef PT
#define PT 256
#endif
// A block takes a strip.
struct PruneArgs {
  static constexpr int kThreads = PT;
  MarksArg marks;
  PlaneArg<const u8> scores;
  PixelType score_type;
  Spacing spacing;
  PointScale scale;
};

}  // namespace keenpoint::gpu
