// The types and helpers that every compiler of a rule has: C++, CUDA and C++ for OpenCL.
// The last has no standard library, so nothing in this folder includes one.
#pragma once

#include "keenpoint/modes.h"

// A GPU dialect defines these first.
#ifndef KP_INLINE
#define KP_INLINE inline __attribute__((always_inline))
#define KP_LAMBDA __attribute__((always_inline))
#define KP_UNROLL _Pragma("GCC unroll 16")
#define KP_NO_UNROLL _Pragma("GCC unroll 1")
#define KP_TABLE inline constexpr
#endif

namespace keenpoint {

using u8 = __UINT8_TYPE__;
using u16 = __UINT16_TYPE__;
using u32 = __UINT32_TYPE__;
using u64 = __UINT64_TYPE__;
using s16 = __INT16_TYPE__;
using s32 = __INT32_TYPE__;
using s64 = __INT64_TYPE__;

template <typename To, typename From>
KP_INLINE To bits_as(From from) {
  return __builtin_bit_cast(To, from);
}

template <typename T>
KP_INLINE constexpr T divide_up(T value, T divisor) {
  return value / divisor + (value % divisor != 0 ? 1 : 0);
}

template <typename T>
KP_INLINE constexpr T round_up(T value, T multiple) {
  return divide_up(value, multiple) * multiple;
}

template <typename T>
constexpr bool kIsFloat = T(0.5) != T(0);

// The 16-bit floats, which have no arithmetic of their own.
template <typename T>
constexpr bool kIsHalf = __is_class(T) && sizeof(T) == 2;

}  // namespace keenpoint
