// The arguments of the kernels of `fallback_threshold`, for one level.
#pragma once

#include "gpu/kernels/arguments.h"
#include "gpu/kernels/marks_arg.h"
#include "rules/plans.h"

namespace keenpoint::gpu {

// A thread takes a word of a tile's marks.
struct FallbackArgs {
  static constexpr int kThreads = kWordsPerTileRow * kTileHeight;
  ArrayArg<u32> bits;
  ArrayArg<u32> counts;
  PlaneArg<const u8> scores;
  PixelType score_type;
  s32 strong_floor;
  ArrayArg<u32> greatest;  // If given, the floor is `quality` times this instead.
  float quality;
  PointScale scale;
  CellGrid cells;
  ArrayArg<u32> has_strong;  // A word for each cell, 0 at first.
};

}  // namespace keenpoint::gpu
