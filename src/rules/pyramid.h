// How a level of a pyramid comes from the one before: bilinearly, with pixel centres aligned and
// weights in 256ths. Rows are blended first, and whole numbers are rounded once, at the end.
#pragma once

#include "rules/base.h"
#include "rules/scalar.h"
#include "rules/values.h"

namespace keenpoint::rules {

constexpr int kWholeWeight = 256;

struct BlendTaps {
  int first;
  int second;
  int weight;  // Of the second.
};

// One axis of a level.
struct LevelAxis {
  static constexpr int kFractionBits = 43;

  u64 half_step;  // In the source's pixels.
  int size;
  int source_size;

  static constexpr LevelAxis between(int source_size, int size) {
    const u64 span = static_cast<u64>(source_size) << (kFractionBits - 1);
    return {(span + size - 1) / size, size, source_size};
  }

  // The level is no larger than its source, so no centre lies before the source's first.
  [[nodiscard]] KP_INLINE BlendTaps taps(int index) const {
    constexpr u64 kOffset = (u64{1} << (kFractionBits - 1)) - (u64{1} << (kFractionBits - 9));
    const auto place = static_cast<u32>((static_cast<u32>(2 * index + 1) * half_step - kOffset) >>
                                        (kFractionBits - 8));
    const auto first = static_cast<int>(place / kWholeWeight);
    return {first, Min<int>(first + 1, source_size - 1), static_cast<int>(place % kWholeWeight)};
  }
};

// u32 for whole pixels, and otherwise float.
template <typename Pixel>
using BlendSum = decltype(Pixel{} * 1U);

template <typename Sum>
KP_INLINE Sum blend(Sum first, Sum second, int weight) {
  if constexpr (kIsFloat<Sum>) {
    const float share = static_cast<float>(weight) * (1.F / kWholeWeight);
    return first * (1 - share) + second * share;
  } else {
    return first * (kWholeWeight - weight) + second * weight;
  }
}

// From a sum that has been blended along both axes.
template <typename Pixel>
KP_INLINE Pixel blended_pixel(BlendSum<Pixel> sum) {
  if constexpr (kIsFloat<Pixel>) {
    return canonical(sum);
  } else {
    return static_cast<Pixel>((sum + 0x8000) >> 16);
  }
}

}  // namespace keenpoint::rules
