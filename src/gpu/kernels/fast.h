// The arguments of the FAST kernel.
#pragma once

#include "gpu/kernels/arguments.h"
#include "gpu/kernels/marks_arg.h"
#include "rules/plans.h"

namespace keenpoint::gpu {

struct FastArgs {
  static constexpr int kThreads = 256;
  PlaneArg<const u8> image;
  PlaneArg<u8> scores;  // Written only at the marks.
  MarksArg marks;
  FastPlan plan;
};

}  // namespace keenpoint::gpu
