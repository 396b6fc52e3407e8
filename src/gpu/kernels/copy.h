// The arguments of the copying kernels.
#pragma once

#include "gpu/kernels/arguments.h"

namespace keenpoint::gpu {

struct CopySide {
  PlaneArg<u8> plane;
  s64 pixel_stride;
  s64 channel_stride;
};

struct CopyWordsArgs {
  static constexpr int kThreads = 256;
  ArrayArg<const u32> from;  // Without it, zeros.
  ArrayArg<u32> to;
  u64 count;
};

struct CopyArgs {
  static constexpr int kThreads = 256;
  CopySide from;
  CopySide to;
  int channels;
  int value_size;
};

}  // namespace keenpoint::gpu
