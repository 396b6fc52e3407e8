// The 16-bit floats by their definition.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

#include "keenpoint/modes.h"

namespace keenpoint::test {

inline float value_of(Half value) {
  const int exponent = value.bits >> 10 & 31;
  const auto fraction = static_cast<float>(value.bits & 1023);
  float size =
      exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
  if (exponent == 31) size = fraction == 0 ? INFINITY : std::numeric_limits<float>::quiet_NaN();
  return value.bits >> 15 != 0 ? -size : size;
}
inline float value_of(BFloat16 value) {
  return std::bit_cast<float>(std::uint32_t{value.bits} << 16);
}
template <typename T>
T value_of(T value) {
  return value;
}

// Near a float, for any pixel type that can hold it.
template <typename T>
T nearly(double value) {
  if constexpr (std::is_same_v<T, Half>) {
    const double size = std::min(std::abs(value), 65536.0);
    const int exponent = size >= 0x1p-14 ? std::ilogb(size) : -14;
    const int bits = std::isnan(value)
                         ? 0x7E00
                         : (exponent + 14) * 1024 +
                               static_cast<int>(std::nearbyint(std::ldexp(size, 10 - exponent)));
    return {static_cast<std::uint16_t>(bits | (std::signbit(value) ? 0x8000 : 0))};
  } else if constexpr (std::is_same_v<T, BFloat16>) {
    return {
        static_cast<std::uint16_t>(std::bit_cast<std::uint32_t>(static_cast<float>(value)) >> 16)};
  } else {
    return static_cast<T>(value);
  }
}

}  // namespace keenpoint::test
