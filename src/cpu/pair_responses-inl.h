// Corner responses for a block of 3, from rows of s16 gradients whose sums fit s32.

#if defined(KEENPOINT_CPU_PAIR_RESPONSES_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef KEENPOINT_CPU_PAIR_RESPONSES_INL_H_
#undef KEENPOINT_CPU_PAIR_RESPONSES_INL_H_
#else
#define KEENPOINT_CPU_PAIR_RESPONSES_INL_H_
#endif

#include <array>
#include <utility>

#include "cpu/lanes-inl.h"
#include "cpu/plane.h"
#include "rules/border.h"

HWY_BEFORE_NAMESPACE();
namespace keenpoint::cpu::HWY_NAMESPACE {

// A lane of s32 serves two neighbouring columns. Their blocks share both, whose products take one
// instruction, and each adds the column on its own side. The sums across of the last two rows are
// kept for the sums down.
class PairResponses {
 public:
  PairResponses(Workspace& scratch, const ResponsePlan& plan, Range columns, int width)
      : plan_(plan),
        columns_(columns),
        width_(width),
        gradients_(scratch, 2, columns.size(), 0, 2),
        spare_(scratch.take<float>(columns.size())) {
    const RowRing<s32> ring(scratch, 2, 3 * round_up(columns.size(), 2 * lanes_of(D())));
    sums_ = {ring[0], ring[1]};
  }

  // The columns whose gradients are needed, and where gx (0) or gy (1) of the first one goes.
  [[nodiscard]] Range reach() const { return columns_.widened(1, width_); }
  [[nodiscard]] s16* gradients(int axis) const { return gradients_[axis]; }

  // Takes in a row of gradients that comes before the first response's last.
  void prime() { next(spare_, 0); }

  // Takes in a row of gradients and writes the responses of the row above. `stride` is the bytes
  // from `out` to where the next row will go, or 0 if that is in cache.
  void next(float* out, std::ptrdiff_t stride) {
    const int first = reach().begin;
    for (const int x : {columns_.begin - 1, columns_.end}) {
      if (x >= 0 && x < width_) continue;
      const int source = rules::fold(x, width_, Border::reflect101);
      for (const int axis : {0, 1}) gradients(axis)[x - first] = gradients(axis)[source - first];
    }
    using enum CornerMethod;
    if (plan_.method == harris) {
      plan_.has_floor() ? respond<harris, true>(out, stride) : respond<harris, false>(out, stride);
    } else {
      plan_.has_floor() ? respond<shi_tomasi, true>(out, stride)
                        : respond<shi_tomasi, false>(out, stride);
    }
    std::swap(sums_[0], sums_[1]);
  }

 private:
  using D = Tag<s32>;
  using V = hn::Vec<D>;

  // Gives the even columns' sums of `a` times `b` across, and the odd ones'.
  static KP_INLINE void sum_across(const s16* a, const s16* b, V& even, V& odd) {
    const D d;
#if HWY_TARGET == HWY_SCALAR
    const auto product = [&](int i) KP_LAMBDA { return hn::Set(d, a[i] * b[i]); };
    even = hn::Add(hn::Add(product(0), product(1)), product(-1));
    odd = hn::Add(hn::Add(product(0), product(1)), product(2));
#else
    const Tag<s16> pairs;
    V rest = hn::Zero(d);
    const V shared = hn::ReorderWidenMulAccumulate(d, hn::LoadU(pairs, a), hn::LoadU(pairs, b),
                                                   hn::Zero(d), rest);
    const auto with_side = [&](int step, s32 outer_half) KP_LAMBDA {
      const auto side = [&](const s16* row) KP_LAMBDA {
        return hn::And(hn::LoadU(pairs, row + step), hn::BitCast(pairs, hn::Set(d, outer_half)));
      };
      V own_rest = rest;
      const V sum = hn::ReorderWidenMulAccumulate(d, side(a), side(b), shared, own_rest);
      return hn::RearrangeToOddPlusEven(sum, own_rest);
    };
    even = with_side(-1, 0xFFFF);
    odd = with_side(1, ~0xFFFF);
#endif
  }

  template <CornerMethod Method, bool Floored>
  HWY_NOINLINE void respond(float* out, std::ptrdiff_t stride) const {
    const D d;
    const Tag<float> df;
    const std::ptrdiff_t lanes = lanes_of(d);
    const ResponsePlan plan = plan_;
    const std::ptrdiff_t count = columns_.size();
    const s16* const gx = gradients(0) + columns_.begin - reach().begin;
    const s16* const gy = gradients(1) + columns_.begin - reach().begin;
    s32* oldest = sums_[0];
    const s32* newest = sums_[1];
    const auto sum_down = [&](V across) KP_LAMBDA {
      const V sum = hn::Add(hn::Add(across, hn::Load(d, oldest)), hn::Load(d, newest));
      hn::Store(across, d, oldest);
      oldest += lanes;
      newest += lanes;
      return hn::ConvertTo(df, sum);
    };
    const auto response = [&](V xx, V xy, V yy) KP_LAMBDA {
      const auto block_xx = sum_down(xx);
      const auto block_xy = sum_down(xy);
      const auto bare = lane_rules::corner_response<Method>(block_xx, block_xy, sum_down(yy), plan);
      return Floored ? lane_rules::floor_response(bare, plan) : bare;
    };

    float last[2 * hn::MaxLanes(D())];
    for (std::ptrdiff_t i = 0; i < count; i += 2 * lanes) {
      prefetch(out + i, stride);
      V xx = hn::Zero(d), xy = xx, yy = xx, odd_xx = xx, odd_xy = xx, odd_yy = xx;
      sum_across(gx + i, gx + i, xx, odd_xx);
      sum_across(gx + i, gy + i, xy, odd_xy);
      sum_across(gy + i, gy + i, yy, odd_yy);
      const auto even = response(xx, xy, yy);
      hn::StoreInterleaved2(even, response(odd_xx, odd_xy, odd_yy), df,
                            i + 2 * lanes <= count ? out + i : last);
    }
    const std::ptrdiff_t left = count % (2 * lanes);
    std::copy_n(last, left, out + count - left);
  }

  ResponsePlan plan_;
  Range columns_;
  int width_;
  RowRing<s16> gradients_;
  float* spare_;
  std::array<s32*, 2> sums_{};  // Oldest first. Each vector of pairs has six in turn.
};

}  // namespace keenpoint::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
