// The arguments of the Sobel kernels.
#pragma once

#include "gpu/kernels/arguments.h"

namespace keenpoint::gpu {

struct SobelArgs {
  static constexpr int kThreads = 256;
  PlaneArg<const u8> image;
  PlaneArg<u8> gx;  // Of the size's type.
  PlaneArg<u8> gy;
  Border border;
};

}  // namespace keenpoint::gpu
