// The arguments of the FAST kernels.
#pragma once

#include "gpu/kernels/arguments.h"
#include "gpu/kernels/marks_arg.h"
#include "rules/plans.h"

namespace keenpoint::gpu {

struct FastArgs {
  static constexpr int kThreads = 256;
  PlaneArg<const u8> image;
  PlaneArg<u8> scores;  // Written in aligned fours, and only around the marks.
  MarksArg marks;
  FastPlan plan;
};

constexpr float kNoCorner = -1;

// Writes the score of every pixel of a u16 or f32 image, or kNoCorner.
struct FastScoreArgs {
  static constexpr int kThreads = 256;
  PlaneArg<const u8> image;
  PlaneArg<float> scores;
  FastPlan plan;
};

}  // namespace keenpoint::gpu
