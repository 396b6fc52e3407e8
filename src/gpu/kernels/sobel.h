// The arguments of the Sobel kernels.
#pragma once

#include "gpu/kernels/arguments.h"

namespace keenpoint::gpu {

// What the border reads just outside an axis: an index, or -1 for a zero.
struct Outside {
  int before;
  int after;
};

struct Sobel3Args {
  static constexpr int kThreads = 128;
  PlaneArg<const u8> image;
  Outside columns;
  Outside rows;
  PlaneArg<u8> gx;
  PlaneArg<u8> gy;
};

struct SobelArgs {
  static constexpr int kThreads = 256;
  PlaneArg<const u8> image;
  PlaneArg<u8> gx;
  PlaneArg<u8> gy;
  Border border;
};

}  // namespace keenpoint::gpu
