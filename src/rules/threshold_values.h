// A threshold's level and maximum in the pixels' own type.
#pragma once

#include "rules/base.h"
#include "rules/values.h"

namespace keenpoint {

template <typename T>
struct ThresholdValues {
  T level;
  T max_value;
  // What an integer type cannot hold: a level below its range (both), or a NaN (the second).
  int all_above;
  int none_below;
};

namespace rules {

KP_INLINE bool is_nan(double value) { return __builtin_isnan(value) != 0; }
KP_INLINE double round_down(double value) { return __builtin_floor(value); }
KP_INLINE double round_to_even(double value) { return __builtin_rint(value); }

KP_INLINE Half narrowed(float value, Half /*like*/) { return to_half(value); }
KP_INLINE BFloat16 narrowed(float value, BFloat16 /*like*/) { return to_bfloat16(value); }
KP_INLINE constexpr PixelType type_of(Half /*like*/) { return PixelType::f16; }
KP_INLINE constexpr PixelType type_of(BFloat16 /*like*/) { return PixelType::bf16; }

// A lane holds a 16-bit float as its bits, sign-extended.
template <typename T>
KP_INLINE auto lane_value(T value) {
  if constexpr (kIsHalf<T>) {
    return static_cast<s16>(value.bits);
  } else {
    return value;
  }
}

// `Real` is double, or a dialect's F64.
template <typename T, typename Real = double>
KP_INLINE ThresholdValues<T> threshold_values(Real level, Real max_value) {
  if (is_nan(max_value)) max_value = 0;
  if constexpr (kIsHalf<T>) {
    ThresholdValues<T> values{};
    values.level.bits = narrowed(static_cast<float>(level), T{}).bits;
    values.max_value.bits = narrowed(static_cast<float>(max_value), T{}).bits;
    return values;
  } else if constexpr (kIsFloat<T>) {
    return {static_cast<T>(level), static_cast<T>(max_value), 0, 0};
  } else {
    constexpr auto kCount = static_cast<double>(u64{1} << (8 * sizeof(T)));
    constexpr double kLowest = T(-1) < T(0) ? -kCount / 2 : 0;
    constexpr double kHighest = kLowest + kCount - 1;
    const auto clamp = [](Real value) {
      return static_cast<T>(value < kLowest ? kLowest : (value < kHighest ? value : kHighest));
    };
    return {clamp(round_down(level)), clamp(round_to_even(max_value)), level < kLowest ? 1 : 0,
            level >= kLowest ? 0 : 1};
  }
}

template <ThresholdMode Mode>
struct ModeConstant {
  static constexpr ThresholdMode kMode = Mode;
};

// Calls `visit` with the mode as a constant, so that no loop has to test it.
template <typename Visit>
KP_INLINE void visit_mode(ThresholdMode mode, const Visit& visit) {
  switch (mode) {
    case ThresholdMode::binary: return visit(ModeConstant<ThresholdMode::binary>{});
    case ThresholdMode::binary_inv: return visit(ModeConstant<ThresholdMode::binary_inv>{});
    case ThresholdMode::trunc: return visit(ModeConstant<ThresholdMode::trunc>{});
    case ThresholdMode::to_zero: return visit(ModeConstant<ThresholdMode::to_zero>{});
    case ThresholdMode::to_zero_inv: return visit(ModeConstant<ThresholdMode::to_zero_inv>{});
  }
}

}  // namespace rules
}  // namespace keenpoint
