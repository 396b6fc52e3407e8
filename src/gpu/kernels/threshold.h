// The arguments of the threshold kernels.
#pragma once

#include "gpu/kernels/arguments.h"
#include "rules/threshold_values.h"

namespace keenpoint::gpu {

// The bits of doubles, which not every device has.
struct BatchValueArg {
  u64 all;
  ArrayArg<const u64> each;  // If given, it stands in for `all`.
};

// A thread takes two packs of 16 bytes. An image without gaps comes as one long row.
template <typename T>
struct ThresholdArgs {
  static constexpr int kThreads = 256;
  static constexpr int kPacks = 2;
  static constexpr int kValuesPerThread = kPacks * 16 / sizeof(T);
  PlaneArg<const T> image;
  PlaneArg<T> out;
  s64 row_length;
  ThresholdMode mode;
  ThresholdValues<T> values;  // Unless each image has its own.
  BatchValueArg level;
  BatchValueArg max_value;
};

}  // namespace keenpoint::gpu
