// Correctly rounded roots and quotients from ones that are a few units off, as OpenCL's may be and
// as the roots of HIP's older compilers are.
#pragma once

#include "rules/base.h"

namespace keenpoint::gpu {

template <typename Estimate>
KP_INLINE float exact_root(float value, const Estimate& estimate) {
  const bool is_ordinary = value > 0 && value < __builtin_inff();
  if (!is_ordinary) return estimate(value);
  // So that no remainder underflows.
  const bool is_tiny = value < 0x1p-64F;
  if (is_tiny) value *= 0x1p96F;
  // Tuckerman's test: the right root's products with its two neighbours enclose the value.
  const auto is_too_low = [&](u32 root) {
    return __builtin_fmaf(-bits_as<float>(root), bits_as<float>(root + 1), value) > 0;
  };
  u32 root = bits_as<u32, float>(estimate(value));
  while (is_too_low(root)) ++root;
  while (!is_too_low(root - 1)) --root;
  return bits_as<float>(root) * (is_tiny ? 0x1p-48F : 1);
}

// For a quotient that is not negative, and a dividend that is 0 or above 2^-100.
KP_INLINE float exact_quotient(float dividend, float divisor, float estimate) {
  const bool is_ordinary = estimate > 0 && estimate < __builtin_inff();
  if (!is_ordinary) return estimate;
  const auto error = [&](u32 quotient) {
    return __builtin_fabsf(__builtin_fmaf(-bits_as<float>(quotient), divisor, dividend));
  };
  u32 quotient = bits_as<u32, float>(estimate);
  while (error(quotient + 1) < error(quotient)) ++quotient;
  while (error(quotient - 1) < error(quotient)) --quotient;
  return bits_as<float>(quotient);
}

}  // namespace keenpoint::gpu

#if defined(__OPENCL_CPP_VERSION__) || defined(__HIP__)
namespace keenpoint::gpu {
KP_INLINE float exact_root(float value) {
  return exact_root(value, [](float square) { return __builtin_sqrtf(square); });
}
}  // namespace keenpoint::gpu

#define KP_QUOTIENT(a, b) ::keenpoint::gpu::exact_quotient(a, b, (a) / (b))

// The rules take their roots through the builtin.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
#define __builtin_sqrtf(value) ::keenpoint::gpu::exact_root(value)
#endif
