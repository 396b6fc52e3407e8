// The arguments of suppression's later rounds.
#pragma once

#include "gpu/kernels/arguments.h"
#include "rules/plans.h"

namespace keenpoint::gpu {

// Rounds up to this one use the whole GPU. Photos leave little for the block that plays the rest.
constexpr int kLastWideRound = 5;

struct RoundsArgs {
  static constexpr int kThreads = 256;
  // The list's size, then its size after each wide round.
  static constexpr int kCounters = kLastWideRound + 1;

  PlaneArg<const u8> scores;
  PixelType type;
  PeakPlan plan;
  ArrayArg<u32> fresh;  // The marks of the round that was just played.
  // These three start as zeros. The first two are laid out as marks are.
  ArrayArg<u32> kept;
  ArrayArg<u32> retired;
  ArrayArg<u32> counters;
  ArrayArg<u32> list;  // The raster positions of those kept, round after round.
  int round;
};

}  // namespace keenpoint::gpu
