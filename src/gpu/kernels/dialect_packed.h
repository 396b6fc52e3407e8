// Packed arithmetic on Clang's vector types, for the dialects that have no intrinsics for it.
#pragma once

#include "rules/base.h"

namespace keenpoint::gpu {

using FourBytes = u8 __attribute__((ext_vector_type(4)));
using TwoHalves = u16 __attribute__((ext_vector_type(2)));

template <typename Lanes>
KP_INLINE u32 least_in_lanes(u32 a, u32 b) {
  return bits_as<u32, Lanes>(__builtin_elementwise_min(bits_as<Lanes>(a), bits_as<Lanes>(b)));
}

template <typename Lanes>
KP_INLINE u32 greatest_in_lanes(u32 a, u32 b) {
  return bits_as<u32, Lanes>(__builtin_elementwise_max(bits_as<Lanes>(a), bits_as<Lanes>(b)));
}

struct Pair16 {
  u32 bits;
};
// NOLINTBEGIN(readability-identifier-naming): lane operations keep Highway's names.
KP_INLINE Pair16 Min(Pair16 a, Pair16 b) { return {least_in_lanes<TwoHalves>(a.bits, b.bits)}; }
KP_INLINE Pair16 Max(Pair16 a, Pair16 b) { return {greatest_in_lanes<TwoHalves>(a.bits, b.bits)}; }
// NOLINTEND(readability-identifier-naming)

// No byte borrows from the next.
KP_INLINE u32 byte_differences(u32 a, u32 b) {
  return greatest_in_lanes<FourBytes>(a, b) - least_in_lanes<FourBytes>(a, b);
}

KP_INLINE u32 bytes_greater(u32 a, u32 b) {
  return bits_as<u32>(bits_as<FourBytes>(a) > bits_as<FourBytes>(b));
}

KP_INLINE u32 pick_bytes(u32 low, u32 high, u32 picks) {
  u32 picked = 0;
  KP_UNROLL
  for (int i = 0; i < 4; ++i) {
    const u32 byte = picks >> (4 * i) & 7;
    picked |= ((byte < 4 ? low : high) >> (byte % 4 * 8) & 0xFF) << (8 * i);
  }
  return picked;
}

KP_INLINE float offset_float(u32 word, int byte) {
  return static_cast<float>(32768 + (word >> (8 * byte) & 0xFF));
}

}  // namespace keenpoint::gpu
