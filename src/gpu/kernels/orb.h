// The arguments of ORB's own kernels.
#pragma once

#include "gpu/kernels/arguments.h"
#include "gpu/kernels/marks_arg.h"

namespace keenpoint::gpu {

struct LevelPlace {
  u32 offset;  // In units of kLevelAlignment.
  int width;
  int height;
};

struct PyramidArg {
  PlaneArg<const u8> first;
  ArrayArg<const u8> others;
  LevelPlace levels[kLevelSlots];
  int count;
};

// Puts the Harris response in each key.
struct OrbScoreArgs {
  static constexpr int kThreads = 128;
  PyramidArg pyramid;
  ArrayArg<ListState> state;
  ArrayArg<u64> keys;
  ResponsePlan plan;
};

// A block takes a point, and a thread one of its bits.
struct OrbArgs {
  static constexpr int kThreads = 256;
  PyramidArg pyramid;
  ArrayArg<const float> xy;
  u32 most;
  // The rest are optional.
  ArrayArg<u32> size;  // In place of `most`.
  ArrayArg<const s32> level;
  ArrayArg<const float> given_angle;
  ArrayArg<float> angle;
  ArrayArg<u8> descriptors;
};

}  // namespace keenpoint::gpu
