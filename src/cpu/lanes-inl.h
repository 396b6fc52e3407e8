// Highway's lanes as the rules use them, and the helpers that every vector driver needs.
//
// Drivers change lane types through Rebind, not by splitting a vector, so that they also compile
// for Highway's one-lane target.

#if defined(KEENPOINT_CPU_LANES_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef KEENPOINT_CPU_LANES_INL_H_
#undef KEENPOINT_CPU_LANES_INL_H_
#else
#define KEENPOINT_CPU_LANES_INL_H_
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "core/workspace.h"
#include "rules/base.h"
#include "rules/plans.h"
#include "rules/threshold_values.h"

// Keeps a lambda's captures in registers: vector stores may alias anything that is in memory.
#undef KP_LAMBDA
#define KP_LAMBDA __attribute__((always_inline)) HWY_ATTR

HWY_BEFORE_NAMESPACE();
namespace keenpoint::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

namespace lane_rules {

using hn::Abs, hn::Add, hn::And, hn::Eq, hn::Ge, hn::Gt, hn::IfThenElse, hn::IfThenElseZero,
    hn::Max, hn::Min, hn::Mul, hn::Neg, hn::Not, hn::Or, hn::SaturatedSub, hn::ShiftRight, hn::Sqrt,
    hn::Sub, hn::Xor;

// The operations that rules/scalar.h defines beyond Highway's.
// NOLINTBEGIN(readability-identifier-naming)
template <typename V, typename T>
KP_INLINE V Splat(V /*like*/, T value) {
  return hn::Set(hn::DFromV<V>(), static_cast<hn::TFromV<V>>(value));
}

template <typename V>
KP_INLINE V AddProduct(V sum, V a, V b) {
  if constexpr (kIsFloat<hn::TFromV<V>>) {
    return hn::MulAdd(a, b, sum);
  } else {
    return Add(sum, Mul(a, b));
  }
}

template <int Factor, typename V>
KP_INLINE V AddTimes(V sum, V a) {
  if constexpr (Factor == 2) {
    return Add(sum, Add(a, a));
  } else if constexpr (Factor == 4 && !kIsFloat<hn::TFromV<V>>) {
    return Add(sum, hn::ShiftLeft<2>(a));
  } else {
    V factor = Splat(a, Factor);
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_SSSE3
    // GCC would turn a product by a constant that it can see into many shifts and sums.
    if constexpr (!kIsFloat<hn::TFromV<V>> && (sizeof(hn::TFromV<V>) == 2 || Factor > 32))
      asm("" : "+v"(factor.raw));
#endif
    return AddProduct(sum, a, factor);
  }
}

template <int Numerator, typename V>
KP_INLINE V MulFraction15(V a) {
  if constexpr (sizeof(hn::TFromV<V>) == 2) {
    return hn::MulHigh(a, Splat(a, 2 * Numerator));
  } else {
    return ShiftRight<15>(Mul(a, Splat(a, Numerator)));
  }
}

template <typename V>
KP_INLINE V PowerOfTwo(V a) {
  const hn::DFromV<V> d;
  return hn::BitCast(d, hn::ShiftLeft<23>(hn::BitCast(hn::RebindToUnsigned<decltype(d)>(), a)));
}
// NOLINTEND(readability-identifier-naming)

// As in rules/values.h. Integers pass.
template <typename V>
KP_INLINE V canonical(V value) {
  if constexpr (kIsFloat<hn::TFromV<V>>) {
    return IfThenElse(Eq(value, value), value, Splat(value, bits_as<float>(rules::kNaN)));
  } else {
    return value;
  }
}

#include "rules/lane_rules.inc"

}  // namespace lane_rules

// No vector is longer, so its mask fits a word and scratch rows have a known padding.
constexpr int kVectorBytes = 64;

template <typename T>
using Tag = hn::CappedTag<T, kVectorBytes / sizeof(T)>;

template <typename D>
KP_INLINE int lanes_of(D d) {
  return static_cast<int>(hn::Lanes(d));
}

// Loads values of a type that is no wider than the lanes.
template <typename D, typename T>
KP_INLINE hn::Vec<D> load_as(D d, const T* from) {
  using Lane = hn::TFromD<D>;
  const auto loaded = hn::LoadU(hn::Rebind<T, D>(), from);
  if constexpr (std::is_same_v<T, Lane>) {
    return loaded;
  } else if constexpr (!kIsFloat<Lane> && sizeof(Lane) < 8) {
    return hn::PromoteTo(d, loaded);
  } else if constexpr (sizeof(Lane) == 4) {
    return hn::ConvertTo(d, load_as(hn::Rebind<s32, D>(), from));
  } else {
    return hn::PromoteTo(d, load_as(hn::Rebind<s32, D>(), from));
  }
}

// These two touch only the first `count` values, where that is less than a vector.
template <typename D, typename T>
KP_INLINE hn::Vec<D> load_up_to(D d, const T* from, std::ptrdiff_t count) {
  if (count >= lanes_of(d)) [[likely]] {
    return load_as(d, from);
  }
  T part[kVectorBytes / sizeof(T)] = {};
  std::copy_n(from, count, part);
  return load_as(d, part);
}

template <typename D, typename T>
KP_INLINE void store_up_to(hn::Vec<D> values, D d, T* to, std::ptrdiff_t count) {
  if (count >= lanes_of(d)) [[likely]] {
    hn::StoreU(values, d, to);
    return;
  }
  T whole[kVectorBytes / sizeof(T)];
  hn::StoreU(values, d, whole);
  // Pieces of fixed sizes, since a call to memcpy would make the caller's loop spill its vectors.
  const T* from = whole;
  KP_UNROLL
  for (int piece = kVectorBytes / sizeof(T) / 2; piece > 0; piece /= 2) {
    if ((count & piece) == 0) continue;
    std::memcpy(to, from, piece * sizeof(T));
    to += piece;
    from += piece;
  }
}

// Calls `visit(x, count)` for each vector of a row. `count` is how many of its lanes lie in the
// row, and is a constant in the main loop.
template <typename D, typename Visit>
KP_INLINE void for_each_part(D d, std::ptrdiff_t width, const Visit& visit) {
  std::ptrdiff_t x = 0;
  for (; x + lanes_of(d) <= width; x += lanes_of(d)) visit(x, lanes_of(d));
  if (x < width) visit(x, width - x);
}

// How far below the row at hand memory is asked for. Processors do not foresee a jump to the next
// row, or a new page. Chosen with the benchmark's 3840x2160 rows.
constexpr int kPrefetchedRows = 2;

// The place may lie outside the image: a prefetch reads nothing and cannot fault.
KP_INLINE void prefetch(const void* base, std::ptrdiff_t offset) {
  __builtin_prefetch(
      reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(base) + offset));
}

// Bit i is lane i.
template <typename D>
KP_INLINE u64 bits_of(D d, hn::Mask<D> mask) {
  u8 bytes[8];
  hwy::UnsignedFromSize<(hn::MaxLanes(D()) + 7) / 8> bits = 0;
  const std::size_t stored = hn::StoreMaskBits(d, mask, bytes);
  std::memcpy(&bits, bytes, stored);
  return bits;
}

// The bits of the vector at column `x`, in a row that has one for each column. Those that are
// stored must have been clear.
template <typename D>
KP_INLINE void store_bits(D d, hn::Mask<D> mask, u64* words, std::size_t x) {
  if (hn::Lanes(d) >= 8) {
    hn::StoreMaskBits(d, mask, reinterpret_cast<u8*>(words) + x / 8);
  } else {
    words[x / 64] |= bits_of(d, mask) << (x % 64);
  }
}

template <typename D>
KP_INLINE hn::Mask<D> load_bits(D d, const u64* words, std::size_t x) {
  if (hn::Lanes(d) >= 8) return hn::LoadMaskBits(d, reinterpret_cast<const u8*>(words) + x / 8);
  const auto bits = std::bit_cast<std::array<u8, 8>>(words[x / 64] >> (x % 64));
  return hn::LoadMaskBits(d, bits.data());
}

// Rows in scratch memory that take turns. Each is aligned, and has `margin` more values and a
// vector to spare on either side.
template <typename T>
class RowRing {
 public:
  RowRing(Workspace& scratch, int count, int width, T initial = 0, int margin = 0)
      : count_(count),
        reciprocal_(~u64{0} / count + 1),
        lead_(padded(margin)),
        pitch_(2 * lead_ + round_up(width, kLanes)),
        values_(scratch.take<T>(pitch_ * count)) {
    std::fill_n(values_, pitch_ * count, initial);
  }

  // `index` is not negative.
  [[nodiscard]] T* operator[](int index) const {
    // index % count, without the division that would show on short rows.
    const auto turn = static_cast<std::ptrdiff_t>(__uint128_t{reciprocal_ * index} * count_ >> 64);
    return values_ + lead_ + turn * pitch_;
  }

 private:
  static constexpr int kLanes = kVectorBytes / sizeof(T);
  static int padded(int margin) { return round_up(margin, kLanes) + kLanes; }

  u64 count_;
  u64 reciprocal_;
  std::ptrdiff_t lead_;
  std::ptrdiff_t pitch_;
  T* values_;
};

// Calls `visit(x)` with the column of each vector whose bit is set. Bit 0 is vector `first`.
template <typename D, typename Visit>
KP_INLINE void for_each_vector(std::size_t first, u64 bits, const Visit& visit) {
  for (; bits != 0; bits &= bits - 1) visit((first + std::countr_zero(bits)) * hn::Lanes(D()));
}

// The vectors of a row that deserve a closer look. Listing them takes no branch that depends on the
// picture, and no store whose address does: where speculative store bypass is off, as in many
// virtual machines, every later load would wait for that address.
template <typename D>
class Shortlist {
 public:
  Shortlist(u8* flags, int width) : flags_(flags), count_(flags_for(width)) {}
  static int flags_for(int width) { return divide_up(width, lanes_of(D())); }

  KP_INLINE void set(std::size_t x, bool listed) const {
    flags_[x / hn::Lanes(D())] = listed ? 1 : 0;
  }

  // Calls `visit(x)` for each listed vector, and returns whether there was any.
  template <typename Visit>
  KP_INLINE bool for_each(const Visit& visit) const {
    const Tag<u8> d;
    u64 any = 0;
    for (std::size_t first = 0; first < count_; first += 64) {
      u64 bits = 0;
      for (std::size_t i = 0; i < 64; i += hn::Lanes(d)) {
        bits |= bits_of(d, hn::Eq(hn::Load(d, flags_ + first + i), hn::Set(d, 1))) << i;
      }
      any |= bits;
      for_each_vector<D>(first, bits, visit);
    }
    return any != 0;
  }

 private:
  u8* flags_;
  std::size_t count_;
};

// Shortlists that take turns, one for each row.
template <typename D>
class ShortlistRing {
 public:
  ShortlistRing(Workspace& scratch, int count, int width)
      : flags_(scratch, count, Shortlist<D>::flags_for(width)), width_(width) {}

  [[nodiscard]] Shortlist<D> operator[](int index) const { return {flags_[index], width_}; }

 private:
  RowRing<u8> flags_;
  int width_;
};

}  // namespace keenpoint::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
