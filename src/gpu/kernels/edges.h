// The arguments of Canny's first two stages.
#pragma once

#include "gpu/kernels/arguments.h"
#include "rules/plans.h"

namespace keenpoint::gpu {

struct GradientArgs {
  static constexpr int kThreads = kTileWidth;
  PlaneArg<const u8> image;
  s64 channel_stride;
  int channels;
  int step;  // The values from one pixel to the next.
  PlaneArg<u8> magnitude;
  PlaneArg<u8> sector;
  int writes_s64;  // Otherwise integer magnitudes are s32.
  GradientPlan plan;
};

struct EdgeClassArgs {
  static constexpr int kThreads = kTileWidth;
  PlaneArg<const u8> magnitude;
  PlaneArg<const u8> sector;
  PlaneArg<u8> out;
  EdgeLimits limits;
};

}  // namespace keenpoint::gpu
