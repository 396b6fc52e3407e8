// Values of any pixel type as floats.
#pragma once

#include "rules/base.h"

namespace keenpoint::rules {

// Every NaN that is written has these bits.
constexpr u32 kNaN = 0x7FC00000;

template <typename T>
KP_INLINE float to_float(T value) {
  return static_cast<float>(value);
}

KP_INLINE float to_float(BFloat16 value) { return bits_as<float, u32>(u32{value.bits} << 16); }

KP_INLINE float to_float(Half value) {
  const u32 size = u32{value.bits & 0x7FFFU} << 13;
  // The product moves the exponent, and makes a denormal normal.
  const u32 finite = bits_as<u32, float>(bits_as<float, u32>(size) * 0x1p112F);
  return bits_as<float, u32>(finite | (size >= 0x0F800000 ? 0x7F800000U : 0) |
                             u32{value.bits & 0x8000U} << 16);
}

// The nearest f16, ties to even.
KP_INLINE Half to_half(float value) {
  const u32 bits = bits_as<u32, float>(value);
  const u32 size = bits & 0x7FFFFFFF;
  // Adding a half leaves a denormal's bits at the end of the sum.
  u32 rounded = bits_as<u32, float>(bits_as<float, u32>(size) + 0.5F) - 0x3F000000;
  if (size >= 0x38800000) rounded = (size - 0x38000000 + 0xFFF + (size >> 13 & 1)) >> 13;
  if (size >= 0x47800000) rounded = size > 0x7F800000 ? 0x7E00 : 0x7C00;
  return {static_cast<u16>(rounded | (bits >> 16 & 0x8000))};
}

// The nearest bf16, ties to even.
KP_INLINE BFloat16 to_bfloat16(float value) {
  const u32 bits = bits_as<u32, float>(value);
  if ((bits & 0x7FFFFFFF) > 0x7F800000) return {kNaN >> 16};
  return {static_cast<u16>((bits + 0x7FFF + (bits >> 16 & 1)) >> 16)};
}

// Rounds an f64 to the nearest f32 in integers, since some GPUs have no f64.
KP_INLINE float f64_bits_to_float(u64 bits) {
  const auto sign = static_cast<u32>(bits >> 32) & 0x80000000U;
  const u64 fraction = bits & ((u64{1} << 52) - 1);
  constexpr int kRebias = 1023 - 127;
  const int exponent = static_cast<int>(bits >> 52 & 0x7FF) - kRebias;
  if (exponent >= 255) {
    const bool is_nan = exponent == 0x7FF - kRebias &&
                        (static_cast<u32>(fraction >> 32) | static_cast<u32>(fraction)) != 0;
    return bits_as<float, u32>(sign | (is_nan ? kNaN : 0x7F800000U));
  }
  if (exponent < -24) return bits_as<float, u32>(sign);
  const int dropped = exponent > 0 ? 29 : 30 - exponent;
  const u64 exact = (exponent > 0 ? static_cast<u64>(exponent) : 1) << 52 | fraction;
  const u64 rounding = (u64{1} << (dropped - 1)) - 1 + (exact >> dropped & 1);
  return bits_as<float, u32>(sign | static_cast<u32>((exact + rounding) >> dropped));
}

template <typename T>
KP_INLINE float read_as(const u8* place) {
  return to_float(*reinterpret_cast<const T*>(place));
}

// For the types that a network gives.
KP_INLINE float read_activation(const u8* place, PixelType type) {
  if (type == PixelType::f32) return read_as<float>(place);
  return type == PixelType::f16 ? read_as<Half>(place) : read_as<BFloat16>(place);
}

KP_INLINE float read_value(const u8* place, PixelType type) {
  switch (type) {
    case PixelType::u8: return read_as<u8>(place);
    case PixelType::u16: return read_as<u16>(place);
    case PixelType::s16: return read_as<s16>(place);
    case PixelType::u32: return read_as<u32>(place);
    case PixelType::s32: return read_as<s32>(place);
    case PixelType::s64: return read_as<s64>(place);
    case PixelType::f64: return f64_bits_to_float(*reinterpret_cast<const u64*>(place));
    default: return read_activation(place, type);
  }
}

KP_INLINE float canonical(float value) {
  const bool is_nan = (bits_as<u32, float>(value) & 0x7FFFFFFF) > 0x7F800000;
  return is_nan ? bits_as<float, u32>(kNaN) : value;
}

}  // namespace keenpoint::rules
