// A finished list of points.
#pragma once

#include "gpu/kernels/arguments.h"

namespace keenpoint::gpu {

struct PointsArg {
  ArrayArg<float> xy;
  ArrayArg<float> score;
  ArrayArg<s32> level;  // Optional.
  ArrayArg<u32> count;  // The size, then the number found. It may be host memory.
  ArrayArg<u32> size;   // Again, where later kernels can read it quickly.
};

}  // namespace keenpoint::gpu
