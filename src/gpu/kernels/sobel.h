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

struct WideSobelArgs {
  static constexpr int kThreads = kTileWidth;
  PlaneArg<const u8> image;  // u16 or f32.
  PlaneArg<u8> gx;
  PlaneArg<u8> gy;
  Border border;
  int size;
};

}  // namespace keenpoint::gpu
