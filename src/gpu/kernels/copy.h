// The arguments of the copy between layouts.
#pragma once

#include "gpu/kernels/arguments.h"

namespace keenpoint::gpu {

struct CopySide {
  PlaneArg<u8> plane;
  s64 pixel_stride;
  s64 channel_stride;
};

struct CopyArgs {
  static constexpr int kThreads = 256;
  CopySide from;
  CopySide to;
  int channels;
  int value_size;
};

}  // namespace keenpoint::gpu
