// The lane rules for plain numbers. Operations keep Highway's names, so that a rule reads the same
// under both.
#pragma once

#include "rules/base.h"
#include "rules/plans.h"
#include "rules/threshold_values.h"
#include "rules/values.h"

// A dialect whose division may be inexact defines this first.
#ifndef KP_QUOTIENT
#define KP_QUOTIENT(a, b) ((a) / (b))
#endif

namespace keenpoint::rules {

// NOLINTBEGIN(readability-identifier-naming)
// clang-format off
template <typename V, typename T> KP_INLINE V Splat(V /*like*/, T value) { return static_cast<V>(value); }
template <typename V> KP_INLINE V Add(V a, V b) { return a + b; }
template <typename V> KP_INLINE V Sub(V a, V b) { return a - b; }
template <typename V> KP_INLINE V Mul(V a, V b) { return a * b; }
template <typename V> KP_INLINE V Neg(V a) { return -a; }
template <typename V> KP_INLINE V Abs(V a) { return a < 0 ? -a : a; }
template <typename V> KP_INLINE V Min(V a, V b) { return a < b ? a : b; }
template <typename V> KP_INLINE V Max(V a, V b) { return a > b ? a : b; }
template <typename V> KP_INLINE V SaturatedSub(V a, V b) { return Max(a, b) - b; }
template <typename V> KP_INLINE V And(V a, V b) { return a & b; }
template <typename V> KP_INLINE V Or(V a, V b) { return a | b; }
template <typename V> KP_INLINE V Xor(V a, V b) { return a ^ b; }
template <int Bits, typename V> KP_INLINE V ShiftRight(V a) { return a >> Bits; }
template <typename V> KP_INLINE bool Eq(V a, V b) { return a == b; }
template <typename V> KP_INLINE bool Gt(V a, V b) { return a > b; }
template <typename V> KP_INLINE bool Ge(V a, V b) { return a >= b; }
template <typename V> KP_INLINE V IfThenElse(bool test, V yes, V no) { return test ? yes : no; }
template <typename V> KP_INLINE V IfThenElseZero(bool test, V yes) { return test ? yes : V{}; }
KP_INLINE bool Not(bool test) { return !test; }
KP_INLINE float Sqrt(float a) { return __builtin_sqrtf(a); }
KP_INLINE float Div(float a, float b) { return KP_QUOTIENT(a, b); }
// clang-format on

// sum + a b. Floats may fuse, so their product must be exact.
template <typename V>
KP_INLINE V AddProduct(V sum, V a, V b) {
  if constexpr (kIsFloat<V>) {
    return __builtin_fmaf(a, b, sum);
  } else {
    return sum + a * b;
  }
}

template <int Factor, typename V>
KP_INLINE V AddTimes(V sum, V a) {
  return AddProduct(sum, a, Splat(a, Factor));
}

// floor(a Numerator / 32768), for a of up to 15 bits.
template <int Numerator, typename V>
KP_INLINE V MulFraction15(V a) {
  return (a * Numerator) >> 15;
}

// The float whose exponent field is the last bits of `a`.
KP_INLINE float PowerOfTwo(float a) { return bits_as<float, u32>(bits_as<u32, float>(a) << 23); }
// NOLINTEND(readability-identifier-naming)

#include "rules/lane_rules.inc"

}  // namespace keenpoint::rules
