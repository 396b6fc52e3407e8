// An f64 that can be compared, rounded and converted with integers alone, for devices without f64.
// Each result is the one that IEEE 754 gives.
#pragma once

#include "rules/base.h"
#include "rules/values.h"

namespace keenpoint::gpu {

class StoredF64 {
 public:
  // A double must be a constant, or the kernel needs f64 after all.
  KP_INLINE StoredF64(double value) : bits_(bits_as<u64, double>(value)) {}
  KP_INLINE StoredF64(int whole) : bits_(bits_of(whole)) {}

  // For an integer type, the value must be whole and within its range.
  template <typename T>
  KP_INLINE explicit operator T() const {
    if constexpr (!kIsFloat<T>) {
      return static_cast<T>(signed_quarters() >> 2);
    } else if constexpr (sizeof(T) == sizeof(float)) {
      return rules::canonical(rules::f64_bits_to_float(bits_));
    } else {
      return bits_as<T, u64>(bits_);
    }
  }

  friend KP_INLINE bool is_nan(StoredF64 value) { return (value.bits_ & ~kSign) > kInfinity; }
  friend KP_INLINE bool operator<(StoredF64 a, StoredF64 b) {
    return !is_nan(a) && !is_nan(b) && a.order() < b.order();
  }
  friend KP_INLINE bool operator>=(StoredF64 a, StoredF64 b) {
    return !is_nan(a) && !is_nan(b) && a.order() >= b.order();
  }

  friend KP_INLINE StoredF64 round_down(StoredF64 value) {
    if (value.has_fraction_bits()) value.become(value.signed_quarters() >> 2);
    return value;
  }
  friend KP_INLINE StoredF64 round_to_even(StoredF64 value) {
    if (value.has_fraction_bits()) value.become(nearest_whole(value.signed_quarters()));
    return value;
  }

 private:
  static constexpr int kFractionBits = 52;
  static constexpr int kBias = 1023;
  static constexpr u64 kSign = u64{1} << 63;
  static constexpr u64 kLeadingOne = u64{1} << kFractionBits;
  static constexpr u64 kInfinity = 0x7FF * kLeadingOne;

  // `whole` has up to 53 bits.
  static KP_INLINE u64 bits_of(s64 whole) {
    if (whole == 0) return 0;
    const u64 size = whole < 0 ? -whole : whole;
    const int power = 63 - __builtin_clzl(size);
    return (whole < 0 ? kSign : 0) + (power + kBias - 1) * kLeadingOne +
           (size << (kFractionBits - power));
  }
  static KP_INLINE s64 nearest_whole(s64 quarters) {
    return (quarters + 1 + (quarters >> 2 & 1)) >> 2;
  }

  [[nodiscard]] KP_INLINE int power() const {
    return static_cast<int>((bits_ & ~kSign) >> kFractionBits) - kBias;
  }
  [[nodiscard]] KP_INLINE bool has_fraction_bits() const { return power() < kFractionBits; }
  [[nodiscard]] KP_INLINE s64 with_sign(s64 size) const { return bits_ >= kSign ? -size : size; }
  [[nodiscard]] KP_INLINE s64 order() const { return with_sign(static_cast<s64>(bits_ & ~kSign)); }
  KP_INLINE void become(s64 whole) { bits_ = (bits_ & kSign) | bits_of(whole); }

  // The size in quarters of 2^unit. The lowest bit is also set if anything was cut off.
  [[nodiscard]] KP_INLINE s64 quarters(int unit) const {
    const u64 digits = ((bits_ % kLeadingOne) + (power() > -kBias ? kLeadingOne : 0)) << 2;
    const int cut = unit + kFractionBits - power();
    const u64 kept = cut < 64 ? digits >> cut : 0;
    return static_cast<s64>(kept | ((cut < 64 ? kept << cut : 0) != digits ? 1 : 0));
  }
  [[nodiscard]] KP_INLINE s64 signed_quarters() const { return with_sign(quarters(0)); }

  u64 bits_;
};

}  // namespace keenpoint::gpu
