// The arguments of the kernels that find a threshold level.
#pragma once

#include "gpu/kernels/arguments.h"

namespace keenpoint::gpu {

struct HistogramArgs {
  static constexpr int kThreads = 256;
  PlaneArg<const u8> image;  // Of either type.
  ArrayArg<u32> histogram;   // Starts as zeros.
};

struct LevelArgs {
  static constexpr int kThreads = 256;
  ArrayArg<u32> histogram;
  ArrayArg<double> level;
  int bins;
};

}  // namespace keenpoint::gpu
