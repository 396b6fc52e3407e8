// The arguments of the structure tensor's kernels.
#pragma once

#include "gpu/kernels/arguments.h"
#include "rules/plans.h"

namespace keenpoint::gpu {

struct StructureArgs {
  static constexpr int kThreads =
      kTileWidth + 32;          // One for each column that a strip's sums reach.
  PlaneArg<const u8> terms[3];  // Two gradients, or their three products.
  PlaneArg<u8> sums[3];         // Given if there is no response.
  PlaneArg<float> response;
  ResponsePlan plan;
  ArrayArg<u32> greatest;  // These two as in ResponseArgs.
  PlaneArg<const u8> mask;
};

}  // namespace keenpoint::gpu
