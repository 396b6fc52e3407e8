// Threshold levels from a histogram.
#pragma once

#include "rules/base.h"
#include "rules/scalar.h"

namespace keenpoint::rules {

// A number of pixels and the sum of their values.
struct Mass {
  u64 count;
  u64 sum;
};

KP_INLINE Mass operator+(Mass a, Mass b) { return {a.count + b.count, a.sum + b.sum}; }

// The pixels that are at most `level`. A count of 0, with a merit of 0, is no split at all.
//
// `Merit` is double or, where there is no f64, int: then all splits tie until compared exactly.
template <typename Merit>
struct Split {
  Mass lower;
  int level;
  Merit merit;  // An estimate.
};

// An unsigned integer that holds Otsu's cross products, which need up to 218 bits.
class Wide {
 public:
  KP_INLINE explicit Wide(u64 value)
      : limbs_{static_cast<u32>(value), static_cast<u32>(value >> 32)} {}

  KP_INLINE Wide operator*(const Wide& other) const {
    Wide product(0);
    KP_NO_UNROLL
    for (int i = 0; i < kLimbs; ++i) {
      u64 carry = 0;
      KP_NO_UNROLL
      for (int j = 0; i + j < kLimbs; ++j) {
        carry += u64{limbs_[i]} * other.limbs_[j] + product.limbs_[i + j];
        product.limbs_[i + j] = static_cast<u32>(carry);
        carry >>= 32;
      }
    }
    return product;
  }

  KP_INLINE Wide operator-(const Wide& other) const {
    Wide difference(0);
    s64 borrow = 0;
    for (int i = 0; i < kLimbs; ++i) {
      borrow += s64{limbs_[i]} - s64{other.limbs_[i]};
      difference.limbs_[i] = static_cast<u32>(borrow);
      borrow >>= 32;
    }
    return difference;
  }

  KP_INLINE bool operator>(const Wide& other) const {
    int i = kLimbs - 1;
    while (i > 0 && limbs_[i] == other.limbs_[i]) --i;
    return limbs_[i] > other.limbs_[i];
  }

 private:
  static constexpr int kLimbs = 7;
  u32 limbs_[kLimbs];
};

KP_INLINE u64 weight_of(Mass lower, Mass all) { return lower.count * (all.count - lower.count); }

// Otsu's merit, (S n - s N)^2 / (n (N - n)), is also the weight times the squared gap between the
// two means. The gap is at least 1 and the means are below 2^16, so this is within 2^-33 of it.
KP_INLINE double estimate_merit(Mass lower, Mass all) {
  const auto real = [](u64 value) { return static_cast<double>(static_cast<s64>(value)); };
  const double spread = real(all.sum - lower.sum) * real(lower.count) -
                        real(lower.sum) * real(all.count - lower.count);
  return spread * spread / real(weight_of(lower, all));
}

template <typename Merit>
KP_INLINE bool has_greater_merit(const Split<Merit>& a, const Split<Merit>& b, Mass all) {
  if (Abs(a.merit - b.merit) > a.merit / (1 << 30)) return a.merit > b.merit;
  const auto numerator = [&](Mass lower) {
    const Wide spread = Wide(all.sum) * Wide(lower.count) - Wide(lower.sum) * Wide(all.count);
    return spread * spread;
  };
  return numerator(a.lower) * Wide(weight_of(b.lower, all)) >
         numerator(b.lower) * Wide(weight_of(a.lower, all));
}

// The better of two splits, of which `lower` has the lower level and so wins a tie.
template <typename Merit>
KP_INLINE Split<Merit> better_split(Split<Merit> lower, Split<Merit> higher, Mass all) {
  return higher.lower.count != 0 && has_greater_merit<Merit>(higher, lower, all) ? higher : lower;
}

KP_INLINE Mass mass_of(const u32* histogram, int begin, int end) {
  Mass mass{0, 0};
  for (int i = begin; i < end; ++i) mass = mass + Mass{histogram[i], u64{histogram[i]} * i};
  return mass;
}

// Otsu's best split among the levels begin..end-1, given the mass of the bins before them.
template <typename Merit = double>
KP_INLINE Split<Merit> best_split(const u32* histogram, int begin, int end, Mass lower, Mass all) {
  Split<Merit> best{{0, 0}, 0, 0};
  for (int level = begin; level < end; ++level) {
    if (histogram[level] == 0) continue;
    lower = lower + mass_of(histogram, level, level + 1);
    if (lower.count < all.count) {
      Merit merit = 1;
      if constexpr (kIsFloat<Merit>) merit = estimate_merit(lower, all);
      best = better_split<Merit>(best, {lower, level, merit}, all);
    }
  }
  return best;
}

// The bin that lies farthest below the line from the peak to the end of the longer tail.
KP_INLINE int triangle_level(const u32* histogram) {
  int first = 255;
  int last = 0;
  int peak = 0;
  u32 height = 0;
  for (int i = 0; i < 256; ++i) {
    if (histogram[i] == 0) continue;
    first = Min(first, i);
    last = i;
    if (histogram[i] > height) peak = i;
    height = Max<u32>(height, histogram[i]);
  }
  first = Max(first - 1, 0);
  last = Min(last + 1, 255);

  const bool mirrored = peak - first < last - peak;
  const auto turn = [&](int bin) { return mirrored ? 255 - bin : bin; };
  const int foot = turn(mirrored ? last : first);
  const int top = turn(peak);
  int best = foot;
  s64 best_depth = 0;
  for (int i = foot + 1; i <= top; ++i) {
    const s64 depth = s64{height} * i - s64{top - foot} * histogram[turn(i)];
    if (depth > best_depth) {
      best_depth = depth;
      best = i;
    }
  }
  return turn(best - 1);
}

}  // namespace keenpoint::rules
