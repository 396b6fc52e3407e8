// FAST in three passes over each row. The first looks at the four compass pixels and shortlists the
// vectors that may hold a corner. The second scores those exactly, in u8 and without a branch. The
// third suppresses, on three rolling rows of scores.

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

template <typename V, typename Ring>
KP_INLINE V exact_contrast(V centre, const Ring& ring) {
#if HWY_HAVE_SCALABLE
  return fast_contrast(centre, best_arc<Brighter>(ring), best_arc<Darker>(ring));
#else
  const auto arcs = best_arc<BothSenses>([&](int i) KP_LAMBDA {
    const V pixel = ring(i);
    return BothSenses::Values<V>{pixel, pixel};
  });
  return fast_contrast(centre, arcs.bright, arcs.dark);
#endif
}

template <typename D>
class FastRows {
 public:
  FastRows(Workspace& scratch, Plane<const u8> image, int threshold)
      : image_(image),
        count_(image.width - 2 * kRing),
        threshold_(static_cast<u8>(threshold)),
        values_(scratch, 3, count_),
        shortlists_(scratch, 3, count_) {}

  // A row of scores or contrasts, 0 where there is no corner. Index 0 is column 3.
  [[nodiscard]] const u8* values(int y) const { return values_[y]; }

  // The vectors of that row that hold a corner.
  [[nodiscard]] Shortlist<D> corners(int y) const { return shortlists_[y]; }

  template <bool Scores>
  HWY_NOINLINE void measure(int y) const {
    const D d;
    const int lanes = lanes_of(d);
    const auto threshold = hn::Set(d, threshold_);
    const std::ptrdiff_t stride = image_.stride;
    u8* const values = values_[y];
    const Shortlist<D> shortlist = shortlists_[y];
    std::fill_n(values, count_, 0);
    if (y < kRing || y >= image_.height - kRing) {
      return;
    }

    // The last vector steps back, so as to end where the row does.
    const std::ptrdiff_t last = count_ - lanes;
    const u8* const row = image_.row(y) + kRing;
    const auto ring_at = [&](std::ptrdiff_t x) KP_LAMBDA {
      return [=](int i) KP_LAMBDA {
        return hn::LoadU(d, row + x + lane_rules::ring_y(i) * stride + lane_rules::ring_x(i));
      };
    };
    const auto falls_short = [&](auto contrast) KP_LAMBDA {
      return hn::Eq(hn::SaturatedSub(contrast, threshold), hn::Zero(d));
    };

    // Every arc holds one of each two opposite pixels, so this bounds the contrast from above.
    const auto pretest = [&](std::ptrdiff_t listed_x, std::ptrdiff_t x) KP_LAMBDA {
      const auto ring = ring_at(x);
      const auto bound =
          fast_contrast(hn::LoadU(d, row + x), hn::Min(hn::Max(ring(0), ring(8)), hn::Max(ring(4), ring(12))),
                      hn::Max(hn::Min(ring(0), ring(8)), hn::Min(ring(4), ring(12))));
      shortlist.set(listed_x, !hn::AllTrue(d, falls_short(bound)));
    };
    std::ptrdiff_t x = 0;
#pragma GCC unroll 2
    for (; x < last; x += lanes) pretest(x, x);
    pretest(x, last);

    shortlist.for_each([&](std::ptrdiff_t listed_x) KP_LAMBDA {
      x = std::min(listed_x, last);
      const auto contrast = exact_contrast(hn::LoadU(d, row + x), ring_at(x));
      const auto no_corner = falls_short(contrast);
      const auto value = Scores ? lane_rules::fast_score(contrast) : contrast;
      hn::StoreU(hn::IfThenZeroElse(no_corner, value), d, values + x);
      shortlist.set(listed_x, !hn::AllTrue(d, no_corner));
    });
  }

 private:
  Plane<const u8> image_;
  int count_;
  u8 threshold_;
  RowRing<u8> values_;
  ShortlistRing<D> shortlists_;
};

template <typename D>
void find_in_rows(D d, Workspace& scratch, Plane<const u8> image, Range rows, FastPlan plan,
                  BandCandidates candidates) {
  const FastRows<D> fast(scratch, image, plan.threshold);
  const RowMarks marks(scratch, image.width);
  const auto zero = hn::Zero(d);

  if (plan.suppress == 0) {
    for (int y = rows.begin; y < rows.end; ++y) {
      fast.template measure<false>(y);
      const u8* contrasts = fast.values(y);
      const auto mark = [&](std::size_t x) KP_LAMBDA {
        marks.mark(x, bits_of(d, hn::Gt(hn::Load(d, contrasts + x), zero)));
      };
      if (!fast.corners(y).for_each(mark)) continue;
      candidates.add_row(y, marks.drain(kRing), [=](int x) {
        return order_of_whole(rules::fast_score<int>(contrasts[x - kRing]));
      });
    }
    return;
  }

  fast.template measure<true>(rows.begin - 1);
  fast.template measure<true>(rows.begin);
  for (int y = rows.begin; y < rows.end; ++y) {
    fast.template measure<true>(y + 1);
    const u8* above = fast.values(y - 1);
    const u8* scores = fast.values(y);
    const u8* below = fast.values(y + 1);
    const auto mark = [&](std::size_t x) KP_LAMBDA {
      marks.mark(x, peaks_3x3(d, above, scores, below, x, zero, plan.ties));
    };
    if (!fast.corners(y).for_each(mark)) continue;
    candidates.add_row(y, marks.drain(kRing), [=](int x) { return order_of_whole(scores[x - kRing]); });
  }
}

void fast_band(const Band& band, Plane<const u8> image, FastPlan plan, BandCandidates candidates) {
  const Range rows{std::max(band.rows.begin, kRing), std::min(band.rows.end, image.height - kRing)};
  const int count = image.width - 2 * kRing;
  if (rows.size() <= 0 || count <= 0) return;
  const auto find = [&](auto d) KP_LAMBDA {
    if (count < lanes_of(d)) return false;
    find_in_rows(d, band.worker.scratch, image, rows, plan, candidates);
    return true;
  };
  // The widest vector that fits in a row.
  if (!find(Tag<u8>()) && !find(hn::CappedTag<u8, 16>())) find(hn::CappedTag<u8, 1>());
}

}  // namespace
}  // namespace keenpoint::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace keenpoint::cpu {

HWY_EXPORT(fast_band);

void fast(const Team& team, const ImageView& image, const FastPlan& plan, Candidates& candidates) {
  team.for_each_band([&](const Band& band) {
    HWY_DYNAMIC_DISPATCH(fast_band)(band, Plane<const u8>(image), plan, candidates.of(band));
  });
}

}  // namespace keenpoint::cpu
#endif
