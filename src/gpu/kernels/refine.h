// The arguments of the sub-pixel refinement.
#pragma once

#include "gpu/kernels/arguments.h"
#include "rules/plans.h"

namespace keenpoint::gpu {

// A block takes a point, and a thread a column of its window.
struct RefineArgs {
  static constexpr int kThreads = 64;
  PlaneArg<const u8> image;
  ArrayArg<const float> xy;
  ArrayArg<float> out;
  u32 size;
  RefinePlan plan;
};

}  // namespace keenpoint::gpu
