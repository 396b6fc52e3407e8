// The arguments of the corner response kernels.
#pragma once

#include "gpu/kernels/arguments.h"
#include "rules/plans.h"

namespace keenpoint::gpu {

template <int Threads>
struct ResponseArgs {
  static constexpr int kThreads = Threads;
  PlaneArg<const u8> image;
  PlaneArg<float> out;
  ResponsePlan plan;
  // If given, this rises from 0 to the order of the greatest response under the optional mask.
  ArrayArg<u32> greatest;
  PlaneArg<const u8> mask;
};

// Size 3 with block 3, where a thread takes 8 rows. Chosen with gpu/harris_response.
using Response3x3Args = ResponseArgs<128>;
// A thread for each column of gradients.
using AnyResponseArgs = ResponseArgs<kTileWidth + 32>;

}  // namespace keenpoint::gpu
