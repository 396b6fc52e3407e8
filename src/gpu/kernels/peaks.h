// The arguments of the suppression kernels.
#pragma once

#include "gpu/kernels/arguments.h"
#include "gpu/kernels/marks_arg.h"
#include "rules/plans.h"

namespace keenpoint::gpu {

// Up to this radius a pixel searches its own window.
constexpr int kMaxSearchedRadius = 8;

// The best score in a window, and the first and last raster positions that have it.
struct WindowBest {
  s32 order;
  u32 first;
  u32 last;
};

// Grows every pixel's window by `step`, which is at most the window's side.
struct WidenArgs {
  static constexpr int kThreads = 256;
  PlaneArg<const u8> scores;
  PixelType type;
  ArrayArg<WindowBest> from;  // If not given, the windows are single pixels.
  ArrayArg<WindowBest> to;
  ArrayArg<u32> retired;  // As for the peaks.
  int step;
};

struct PeaksArgs {
  static constexpr int kThreads = 256;
  PlaneArg<const u8> scores;
  PixelType type;
  ArrayArg<WindowBest> windows;  // Given past kMaxSearchedRadius.
  ArrayArg<u32> kept;            // If given, these marks are the peaks.
  ArrayArg<u32> retired;         // If given, these marks are pixels that take no part.
  PeakPlan plan;
  ArrayArg<u32> greatest;  // If given, the floor is `quality` times this.
  float quality;
  PlaneArg<u8> out;  // For a map, or for the f32 scores of a 16-bit list.
  MarksArg marks;    // For a list.
};

}  // namespace keenpoint::gpu
