// From three rows of column sums to the sums over a block.

#if defined(KEENPOINT_CPU_BLOCK_SUMS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef KEENPOINT_CPU_BLOCK_SUMS_INL_H_
#undef KEENPOINT_CPU_BLOCK_SUMS_INL_H_
#else
#define KEENPOINT_CPU_BLOCK_SUMS_INL_H_
#endif

#include <array>

#include "cpu/lanes-inl.h"
#include "cpu/plane.h"
#include "rules/border.h"

HWY_BEFORE_NAMESPACE();
namespace keenpoint::cpu::HWY_NAMESPACE {

// Adds the products of one row of gradients to the sums of their columns, and takes away those of
// another. `Sum` holds every such integer exactly, even where it is a float, or else wraps.
template <typename Sum, typename Gradient>
KP_INLINE void slide_down(const RowRing<Sum>& sums, std::array<const Gradient*, 2> fresh,
                          std::array<const Gradient*, 2> gone, std::ptrdiff_t count) {
  const Tag<Sum> d;
  Sum* const xx = sums[0];
  Sum* const xy = sums[1];
  Sum* const yy = sums[2];
  for (std::ptrdiff_t i = 0; i < count; i += lanes_of(d)) {
    const auto gx = load_as(d, fresh[0] + i);
    const auto gy = load_as(d, fresh[1] + i);
    const auto gone_x = load_as(d, gone[0] + i);
    const auto gone_y = load_as(d, gone[1] + i);
    const auto slide = [&](Sum* row, auto a, auto b, auto gone_a, auto gone_b) KP_LAMBDA {
      auto sum = hn::Load(d, row + i);
      if constexpr (kIsFloat<Sum>) {
        sum = hn::NegMulAdd(gone_a, gone_b, sum);
      } else {
        sum = hn::Sub(sum, hn::Mul(gone_a, gone_b));
      }
      hn::Store(lane_rules::AddProduct(sum, a, b), d, row + i);
    };
    slide(xx, gx, gx, gone_x, gone_x);
    slide(xy, gx, gy, gone_x, gone_y);
    slide(yy, gy, gy, gone_y, gone_y);
  }
}

// Fills the sums beyond the image that the blocks of `columns` reach. Index 0 is column `origin`.
template <typename Sum>
void mirror_columns(const RowRing<Sum>& sums, int origin, Range columns, int block, int width) {
  const auto mirror = [&](int x) {
    const int source = rules::fold(x, width, Border::reflect101);
    for (int product = 0; product < 3; ++product)
      sums[product][x - origin] = sums[product][source - origin];
  };
  for (int x = columns.begin - block / 2; x < 0; ++x) mirror(x);
  for (int x = width; x < columns.end + (block - 1) / 2; ++x) mirror(x);
}

// Calls `consume(xx, xy, yy)` with the sums of `block` columns from each of a vector's on.
template <typename D, typename Sum, typename Consume>
KP_INLINE void with_block_sums(D d, std::array<const Sum*, 3> sums, std::ptrdiff_t i, int block,
                               const Consume& consume) {
  auto xx = hn::LoadU(d, sums[0] + i);
  auto xy = hn::LoadU(d, sums[1] + i);
  auto yy = hn::LoadU(d, sums[2] + i);
  for (int dx = 1; dx < block; ++dx) {
    xx = hn::Add(xx, hn::LoadU(d, sums[0] + i + dx));
    xy = hn::Add(xy, hn::LoadU(d, sums[1] + i + dx));
    yy = hn::Add(yy, hn::LoadU(d, sums[2] + i + dx));
  }
  consume(xx, xy, yy);
}

// Rounds once.
template <typename D>
KP_INLINE auto sum_as_f32(D d, hn::Vec<D> sum) {
  using Sum = hn::TFromD<D>;
  const hn::Rebind<float, D> df;
  if constexpr (std::is_same_v<Sum, float>) {
    return sum;
  } else if constexpr (std::is_same_v<Sum, double>) {
    return hn::DemoteTo(df, sum);
  } else if constexpr (std::is_same_v<Sum, s32>) {
    return hn::ConvertTo(df, sum);
  } else {
    // Highway has no such conversion. Up to 2^51 a sum is the low bits of an f64, and beyond that
    // one through f64 would round twice.
    const hn::Rebind<double, D> real;
    const hn::RebindToUnsigned<D> bits;
    const auto offset = hn::Set(real, 0x1.8p52);
    const auto shifted = hn::Add(hn::BitCast(bits, sum), hn::BitCast(bits, offset));
    if (hn::AllTrue(bits, hn::Eq(hn::ShiftRight<52>(shifted),
                                 hn::ShiftRight<52>(hn::BitCast(bits, offset))))) {
      return hn::DemoteTo(df, hn::Sub(hn::BitCast(real, shifted), offset));
    }
    Sum whole[hn::MaxLanes(D())] = {};
    float rounded[hn::MaxLanes(D())];
    hn::StoreU(sum, d, whole);
    for (std::size_t i = 0; i < hn::MaxLanes(D()); ++i) rounded[i] = static_cast<float>(whole[i]);
    return hn::LoadU(df, rounded);
  }
}

// Calls `consume(i, xx, xy, yy)` for each vector of those sums as f32, which takes two of wide
// ones.
template <typename Sum, typename Consume>
KP_INLINE void for_each_rounded_sum(std::array<const Sum*, 3> sums, int block, std::ptrdiff_t count,
                                    const Consume& consume) {
  const Tag<Sum> d;
  const Tag<float> df;
  for (std::ptrdiff_t i = 0; i < count; i += lanes_of(df)) {
    with_block_sums(d, sums, i, block, [&](auto xx, auto xy, auto yy) KP_LAMBDA {
      if constexpr (sizeof(Sum) == sizeof(float) || HWY_TARGET == HWY_SCALAR) {
        consume(i, sum_as_f32(d, xx), sum_as_f32(d, xy), sum_as_f32(d, yy));
      } else {
        with_block_sums(d, sums, i + lanes_of(d), block,
                        [&](auto xx2, auto xy2, auto yy2) KP_LAMBDA {
                          // Found by its arguments, since the one-lane target has no such function.
                          const auto both = [&](auto left, auto right) KP_LAMBDA {
                            return Combine(df, sum_as_f32(d, right), sum_as_f32(d, left));
                          };
                          consume(i, both(xx, xx2), both(xy, xy2), both(yy, yy2));
                        });
      }
    });
  }
}

}  // namespace keenpoint::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
