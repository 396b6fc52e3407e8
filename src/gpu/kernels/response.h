// The arguments of the corner response kernels.
#pragma once

#include "gpu/kernels/arguments.h"
#include "gpu/kernels/marks_arg.h"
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
  int rows;  // Of a thread.
};

// Size 3 with block 3. A thread takes 4 pixels across and `rows` down.
using Response3x3Args = ResponseArgs<128>;
constexpr int kResponseThreadsDown = Response3x3Args::kThreads / (kTileWidth / 4);
constexpr int kMaxResponseRows = kTileHeight / kResponseThreadsDown;

// The same on u8 pixels, with the marks of the 3x3 peaks in place of a map.
struct MarkCornersArgs {
  static constexpr int kThreads = Response3x3Args::kThreads + 32;
  PlaneArg<const u8> image;
  PlaneArg<float> scores;  // Written in aligned fours, and only around the marks.
  ResponsePlan response;
  PeakPlan peaks;
  MarksArg marks;
};

// A thread for each column of gradients.
using AnyResponseArgs = ResponseArgs<kTileWidth + 32>;

}  // namespace keenpoint::gpu
