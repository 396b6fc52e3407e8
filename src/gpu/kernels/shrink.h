// The arguments of shrinking.
#pragma once

#include "gpu/kernels/arguments.h"
#include "rules/plans.h"

namespace keenpoint::gpu {

// A thread writes one value.
struct ShrinkArgs {
  static constexpr int kThreads = 128;
  PlaneArg<const u8> image;
  PlaneArg<u8> out;
  PixelType type;
  PixelType out_type;
  int value_bytes;
  int out_value_bytes;
  int channels;
  ShrinkMode mode;
};

}  // namespace keenpoint::gpu
