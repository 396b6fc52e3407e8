// The arguments of the conversion to grey.
#pragma once

#include "gpu/kernels/arguments.h"

namespace keenpoint::gpu {

// A thread writes 16 bytes. An image without gaps comes as one long row.
template <typename T>
struct GreyArgs {
  static constexpr int kThreads = 128;
  static constexpr int kValuesPerThread = 16 / sizeof(T);
  PlaneArg<const T> image;
  PlaneArg<T> out;
  s64 row_length;
  ColorOrder order;
};

}  // namespace keenpoint::gpu
