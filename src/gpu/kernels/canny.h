// The arguments of the kernels of Canny on grey u8 pixels, and of hysteresis.
#pragma once

#include "gpu/kernels/arguments.h"

namespace keenpoint::gpu {

// The pixels of a 2x2 square all touch, so edges are linked square by square. Both planes cover
// whole tiles.
struct SquaresArg {
  ArrayArg<u8> flags;
  ArrayArg<u32> parents;
  int pitch;
};

constexpr int kSquaresAcross = kTileWidth / 2;
constexpr int kSquaresDown = kTileHeight / 2;

struct ClassifyArgs {
  static constexpr int kThreads = 256;
  PlaneArg<const u8> image;
  SquaresArg squares;
  s32 low;
  s32 high;
};

struct LinkArgs {
  static constexpr int kThreads = 256;
  PlaneArg<const u8> classes;
  SquaresArg squares;
};

struct JoinArgs {
  static constexpr int kThreads = 256;
  SquaresArg squares;
};

struct WriteEdgesArgs {
  static constexpr int kThreads = 256;
  SquaresArg squares;
  PlaneArg<u8> out;
};

}  // namespace keenpoint::gpu
