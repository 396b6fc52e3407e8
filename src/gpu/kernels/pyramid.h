// The arguments of the kernel that makes a chain of a pyramid's levels.
#pragma once

#include "gpu/kernels/arguments.h"
#include "rules/pyramid.h"

namespace keenpoint::gpu {

// All levels but the first lie in one array. Their rows and offsets are multiples of this.
constexpr int kLevelAlignment = 16;

KP_INLINE s64 level_pitch(int width, int pixel_bytes) {
  return round_up<int>(width * pixel_bytes, kLevelAlignment);
}

struct ChainStep {
  rules::LevelAxis across;
  rules::LevelAxis down;
  s64 offset;
};

// A block takes a tile of the chain's last level, and all that it comes from on the others.
struct ChainArgs {
  static constexpr int kThreads = 256;
  static constexpr int kMaxSteps = 7;
  // Of a block's region on any level, which is at most kThreads wide.
  static constexpr int kMaxRegionBytes = 12288;
  int tile_width;
  int tile_height;
  PlaneArg<const u8> source;
  ArrayArg<u8> levels;
  ChainStep steps[kMaxSteps];
  int step_count;
};

}  // namespace keenpoint::gpu
