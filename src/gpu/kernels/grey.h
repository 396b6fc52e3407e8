// The arguments of the conversions to grey and to f32.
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

struct ToF32Args {
  static constexpr int kThreads = 256;
  static constexpr int kValuesPerThread = 4;
  PlaneArg<const u8> image;
  PlaneArg<float> out;
  s64 row_length;
  PixelType type;  // f16, bf16 or f64.
};

}  // namespace keenpoint::gpu
