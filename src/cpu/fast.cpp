// FAST in three passes over each row. The first looks at the four compass pixels and shortlists the
// vectors that may hold a corner. The second scores those exactly, in the pixels' type and without
// a branch. The third suppresses, on three rolling rows of scores.

#include "cpu/operations.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/fast.cpp"
#include <hwy/foreach_target.h>

#include "cpu/lanes-inl.h"
#include "cpu/marks-inl.h"

HWY_BEFORE_NAMESPACE();
namespace keenpoint::cpu::HWY_NAMESPACE {
namespace {

using lane_rules::best_arc, lane_rules::Brighter, lane_rules::Darker, lane_rules::fast_contrast;

constexpr int kRing = 3;

#if !HWY_HAVE_SCALABLE
// Both senses side by side, so that each pixel of the ring is loaded once and soon forgotten.
struct BothSenses {
  template <typename V>
  struct Values {
    V bright;
    V dark;
  };
  template <typename V>
  static KP_INLINE Values<V> weaker(Values<V> a, Values<V> b) {
    return {Brighter::weaker(a.bright, b.bright), Darker::weaker(a.dark, b.dark)};
  }
  template <typename V>
  static KP_INLINE Values<V> stronger(Values<V> a, Values<V> b) {
    return {Brighter::stronger(a.bright, b.bright), Darker::stronger(a.dark, b.dark)};
  }
};
#endif

// By how much a contrast is above the threshold, or 0. Floats keep the contrast itself, since that
// difference would round.
template <typename V>
KP_INLINE V excess_of(V centre, V brightest_arc, V darkest_arc, V threshold) {
  if constexpr (kIsFloat<hn::TFromV<V>>) {
    const V contrast = lane_rules::float_contrast(centre, brightest_arc, darkest_arc);
    return hn::IfThenElseZero(hn::Gt(contrast, threshold), contrast);
  } else {
    return hn::SaturatedSub(fast_contrast(centre, brightest_arc, darkest_arc), threshold);
  }
}

template <typename V, typename Ring>
KP_INLINE V exact_excess(V centre, const Ring& ring, V threshold) {
#if HWY_HAVE_SCALABLE
  const V excess = excess_of(centre, best_arc<Brighter>(ring), best_arc<Darker>(ring), threshold);
#else
  const auto arcs = best_arc<BothSenses>([&](int i) KP_LAMBDA {
    const V pixel = ring(i);
    return BothSenses::Values<V>{pixel, pixel};
  });
  const V excess = excess_of(centre, arcs.bright, arcs.dark, threshold);
#endif
  if constexpr (kIsFloat<hn::TFromV<V>>) return lane_rules::unless_spoiled(excess, ring);
  return excess;
}

template <typename D>
class FastRows {
 public:
  using T = hn::TFromD<D>;

  FastRows(Workspace& scratch, Plane<const T> image, T threshold)
      : image_(image),
        count_(image.width - 2 * kRing),
        vectors_(divide_up(count_, lanes_of(D()))),
        threshold_(threshold),
        values_(scratch, 3, count_),
        corner_words_(scratch, 3, divide_up(vectors_, 64)) {}

  // Each pixel's excess. Index 0 is column 3.
  [[nodiscard]] const T* values(int y) const { return values_[y]; }

  // Calls `visit(x)` for each vector of that row that holds a corner, and returns whether any does.
  template <typename Visit>
  KP_INLINE bool for_each_with_corners(int y, const Visit& visit) const {
    const u64* const words = corner_words_[y];
    u64 any = 0;
    for (int first = 0; first < vectors_; first += 64) {
      any |= words[first / 64];
      for_each_vector<D>(first, words[first / 64], visit);
    }
    return any != 0;
  }

  HWY_NOINLINE void measure(int y) const {
    const D d;
    const std::ptrdiff_t lanes = lanes_of(d);
    const auto threshold = hn::Set(d, threshold_);
    const std::ptrdiff_t stride = image_.stride / std::ptrdiff_t{sizeof(T)};
    T* const values = values_[y];
    u64* const corner_words = corner_words_[y];
    // The last vector steps back, so as to end where the row does.
    const std::ptrdiff_t last = count_ - lanes;
    for_each_with_corners(y, [&](std::ptrdiff_t x) KP_LAMBDA {
      hn::StoreU(hn::Zero(d), d, values + std::min(x, last));
    });
    if (y < kRing || y >= image_.height - kRing) {
      std::fill_n(corner_words, divide_up(vectors_, 64), 0);
      return;
    }

    const T* const row = image_.row(y) + kRing;
    const auto ring_at = [&](std::ptrdiff_t x) KP_LAMBDA {
      return [=](int i) KP_LAMBDA {
        return hn::LoadU(d, row + x + lane_rules::ring_y(i) * stride + lane_rules::ring_x(i));
      };
    };
    const auto any = [&](auto excess) KP_LAMBDA -> u64 {
      return hn::AllTrue(d, hn::Eq(excess, hn::Zero(d))) ? 0 : 1;
    };
    const auto may_hold_corner = [&](std::ptrdiff_t x) KP_LAMBDA -> u64 {
      prefetch(row + x, (kRing + kPrefetchedRows) * stride * std::ptrdiff_t{sizeof(T)});
      const auto ring = ring_at(x);
      return any(excess_of(hn::LoadU(d, row + x), lane_rules::compass_bound<Brighter>(ring),
                           lane_rules::compass_bound<Darker>(ring), threshold));
    };

    // The shortlist of 64 vectors is a register here, since the test takes only a few cycles.
    for (int first = 0; first < vectors_; first += 64) {
      const int count = std::min(vectors_ - first, 64);
      const std::ptrdiff_t start = first * lanes;
      u64 listed = 0;
#pragma GCC unroll 2
      for (int i = 0; i < count - 1; ++i) listed |= may_hold_corner(start + i * lanes) << i;
      listed |= may_hold_corner(std::min(start + (count - 1) * lanes, last)) << (count - 1);

      u64 corners = 0;
      for (; listed != 0; listed &= listed - 1) {
        const int i = std::countr_zero(listed);
        const std::ptrdiff_t x = std::min(start + i * lanes, last);
        const auto excess = exact_excess(hn::LoadU(d, row + x), ring_at(x), threshold);
        hn::StoreU(excess, d, values + x);
        corners |= any(excess) << i;
      }
      corner_words[first / 64] = corners;
    }
  }

 private:
  Plane<const T> image_;
  int count_;
  int vectors_;
  T threshold_;
  RowRing<T> values_;
  RowRing<u64> corner_words_;  // A bit for each vector.
};

template <typename D, typename T>
void find_in_rows(D /*d*/, Workspace& scratch, Plane<const T> image, Range rows, FastPlan plan,
                  BandCandidates candidates) {
  // Suppression drops a score of 0, which also keeps each excess below the type's maximum.
  const auto threshold =
      static_cast<T>(kIsFloat<T> ? plan.float_threshold : std::max(plan.threshold, plan.suppress));
  // Floats that are not negative sort as their bits do.
  const hn::Rebind<std::conditional_t<kIsFloat<T>, s32, T>, D> d;
  const FastRows<D> fast(scratch, image, threshold);
  const RowMarks marks(scratch, image.width);
  const auto zero = hn::Zero(d);
  fast.measure(rows.begin - 1);
  fast.measure(rows.begin);
  for (int y = rows.begin; y < rows.end; ++y) {
    fast.measure(y + 1);
    const T* above = fast.values(y - 1);
    const T* middle = fast.values(y);
    const T* below = fast.values(y + 1);
    const auto mark = [&](std::size_t x) KP_LAMBDA {
      marks.mark(x, plan.suppress != 0
                        ? peaks_3x3(d, above, middle, below, x, zero, plan.ties)
                        : bits_of(d, hn::Gt(hn::BitCast(d, hn::Load(D(), middle + x)), zero)));
    };
    if (!fast.for_each_with_corners(y, mark)) continue;
    candidates.add_row(y, marks.drain(kRing), [=](int x) {
      if constexpr (kIsFloat<T>) {
        return bits_as<s32>(middle[x - kRing]);
      } else {
        return order_of_whole(rules::fast_score(middle[x - kRing] + threshold));
      }
    });
  }
}

template <typename T>
void find_in_band(const Band& band, Plane<const T> image, FastPlan plan,
                  BandCandidates candidates) {
  const Range rows{std::max(band.rows.begin, kRing), std::min(band.rows.end, image.height - kRing)};
  const int count = image.width - 2 * kRing;
  if (rows.size() <= 0 || count <= 0) return;
  const auto find = [&](auto d) KP_LAMBDA {
    if (count < lanes_of(d)) return false;
    find_in_rows(d, band.worker.scratch, image, rows, plan, candidates);
    return true;
  };
  // The widest vector that fits in a row.
  if (find(Tag<T>())) return;
  if constexpr (sizeof(T) == 1) {
    if (find(hn::CappedTag<T, 16>())) return;
  }
  find(hn::CappedTag<T, 1>());
}

void fast_band(const Band& band, const ImageView& image, FastPlan plan, BandCandidates candidates) {
  switch (image.type) {
    case PixelType::u8: return find_in_band(band, Plane<const u8>(image), plan, candidates);
    case PixelType::u16: return find_in_band(band, Plane<const u16>(image), plan, candidates);
    default: return find_in_band(band, Plane<const float>(image), plan, candidates);
  }
}

}  // namespace
}  // namespace keenpoint::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace keenpoint::cpu {

HWY_EXPORT(fast_band);

void fast(const Team& team, const ImageView& image, const FastPlan& plan, Candidates& candidates) {
  team.for_each_band([&](const Band& band) {
    HWY_DYNAMIC_DISPATCH(fast_band)(band, image, plan, candidates.of(band));
  });
}

}  // namespace keenpoint::cpu
#endif
