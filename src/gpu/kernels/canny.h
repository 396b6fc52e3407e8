// The arguments of Canny's three kernels.
#pragma once

#include "gpu/kernels/arguments.h"
#include "rules/plans.h"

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
  CannyPlan plan;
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
