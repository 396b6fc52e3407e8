// The arguments of the kernels that find a threshold level.
#pragma once

#include "gpu/kernels/arguments.h"
#include "rules/level.h"

namespace keenpoint::gpu {

struct HistogramArgs {
  static constexpr int kThreads = 256;
  PlaneArg<const u8> image;  // Of either type.
  ArrayArg<u32> histogram;   // Starts as zeros.
};

// A block takes a segment of the histogram, with a bin for each thread.
struct LevelArgs {
  static constexpr int kThreads = 256;
  ArrayArg<u32> histogram;
  ArrayArg<double> level;
  // Given for u16, which has as many segments as a block has threads.
  ArrayArg<rules::Mass> masses;
  ArrayArg<rules::Split<u64>> splits;  // With the bits of the device's kind of merit.
};

}  // namespace keenpoint::gpu
