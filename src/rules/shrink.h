// Shrinking by area. Each column is summed first, downwards, and then the columns from the left.
#pragma once

#include "rules/base.h"
#include "rules/scalar.h"
#include "rules/values.h"

namespace keenpoint::rules {

// The pixels that one of `to` covers among `from`, along an axis.
class Cover {
 public:
  KP_INLINE Cover(int index, int from, int to)
      : begin_(s64{index} * from), from_(from), to_(to), unit_(Div(1, static_cast<float>(from))) {}

  [[nodiscard]] KP_INLINE int first() const { return static_cast<int>(begin_ / to_); }
  [[nodiscard]] KP_INLINE int last() const { return static_cast<int>((begin_ + from_ - 1) / to_); }
  // The one under the centre.
  [[nodiscard]] KP_INLINE int middle() const {
    return static_cast<int>((2 * begin_ + from_) / (2 * to_));
  }

  [[nodiscard]] KP_INLINE float weight(int pixel) const {
    const auto start = static_cast<int>(s64{pixel} * to_ - begin_);
    const int end = start + to_ < from_ ? start + to_ : from_;
    return static_cast<float>(end - (start > 0 ? start : 0)) * unit_;
  }

 private:
  s64 begin_;
  int from_;
  int to_;
  float unit_;
};

// `type` is f32, u8 or u16.
KP_INLINE void write_mean(u8* place, PixelType type, float mean) {
  if (type == PixelType::f32) {
    *reinterpret_cast<float*>(place) = canonical(mean);
    return;
  }
  // The sum leaves the rounded mean in its last bits.
  const u32 whole = bits_as<u32, float>(mean + 0x1p23F) & 0x7FFFFF;
  if (type == PixelType::u8) {
    *place = static_cast<u8>(whole < 0xFF ? whole : 0xFF);
  } else {
    *reinterpret_cast<u16*>(place) = static_cast<u16>(whole < 0xFFFF ? whole : 0xFFFF);
  }
}

}  // namespace keenpoint::rules
