// FAST in three passes over each row. The first looks at the four compass pixels and shortlists the
// vectors that may hold a corner. The second scores those exactly, in u8 and without a branch. The
// third suppresses, on three rolling rows of scores.

#include <array>
#include <utility>

#include "cpu/operations.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/fast.cpp"
#include <hwy/foreach_target.h>

#include "cpu/lanes-inl.h"
#include "cpu/marks-inl.h"

HWY_BEFORE_NAMESPACE();
namespace keenpoint::cpu::HWY_NAMESPACE {
namespace {

constexpr int kRing = 3;

template <typename D>
class FastRows {
 public:
  FastRows(Workspace& scratch, Plane<const u8> image, int threshold)
      : image_(image),
        count_(image.width - 2 * kRing),
        threshold_(static_cast<u8>(threshold)),
        values_(scratch, 3, count_),
        shortlists_(scratch, 3, count_ + 1) {}

  // A row of scores or contrasts, 0 where there is no corner. Index 0 is column 3.
  [[nodiscard]] const u8* values(int y) const { return values_[y]; }

  template <bool Scores>
  HWY_NOINLINE Shortlist measure(int y) const {
    const D d;
    const int lanes = lanes_of(d);
    const auto threshold = hn::Set(d, threshold_);
    const std::ptrdiff_t stride = image_.stride;
    u8* const values = values_[y];
    Shortlist shortlist{shortlists_[y], 0};
    if (y < kRing || y >= image_.height - kRing) {
      std::fill_n(values, count_, 0);
      return shortlist;
    }

    // The last vector steps back, so as to end where the row does.
    const int last = count_ - lanes;
    const u8* const row = image_.row(y) + kRing;
    const auto ring_at = [&](int x) KP_LAMBDA {
      return [=](int i) KP_LAMBDA {
        return hn::LoadU(d, row + x + lane_rules::ring_y(i) * stride + lane_rules::ring_x(i));
      };
    };
    const auto contrast_at = [&](int x, auto brightest, auto darkest) KP_LAMBDA {
      return lane_rules::fast_contrast(hn::LoadU(d, row + x), brightest, darkest);
    };
    const auto falls_short = [&](auto contrast) KP_LAMBDA {
      return hn::Eq(hn::SaturatedSub(contrast, threshold), hn::Zero(d));
    };

    // Every arc holds one of each two opposite pixels, so this bounds the contrast from above.
    const auto pretest = [&](int listed_x, int x) KP_LAMBDA {
      const auto ring = ring_at(x);
      const auto bound =
          contrast_at(x, hn::Min(hn::Max(ring(0), ring(8)), hn::Max(ring(4), ring(12))),
                      hn::Max(hn::Min(ring(0), ring(8)), hn::Min(ring(4), ring(12))));
      hn::Store(hn::Zero(d), d, values + listed_x);
      shortlist.add_if(!hn::AllTrue(d, falls_short(bound)), listed_x);
    };
    int x = 0;
    for (; x < last; x += lanes) pretest(x, x);
    pretest(x, last);

    Shortlist corners{shortlist.columns, 0};
    for (const int listed_x : shortlist) {
      x = std::min(listed_x, last);
      const auto ring = ring_at(x);
      const auto contrast = contrast_at(x, lane_rules::best_arc<lane_rules::Brighter>(ring),
                                        lane_rules::best_arc<lane_rules::Darker>(ring));
      const auto no_corner = falls_short(contrast);
      const auto value = Scores ? lane_rules::fast_score(contrast) : contrast;
      hn::StoreU(hn::IfThenZeroElse(no_corner, value), d, values + x);
      corners.add_if(!hn::AllTrue(d, no_corner), listed_x);
    }
    return corners;
  }

 private:
  Plane<const u8> image_;
  int count_;
  u8 threshold_;
  RowRing<u8> values_;
  RowRing<int> shortlists_;
};

template <typename D>
void find_in_rows(D d, Workspace& scratch, Plane<const u8> image, Range rows, FastPlan plan,
                  BandCandidates candidates) {
  const FastRows<D> fast(scratch, image, plan.threshold);
  const MarkedColumns marked(scratch, image.width);
  const auto zero = hn::Zero(d);

  if (plan.suppress == 0) {
    for (int y = rows.begin; y < rows.end; ++y) {
      const u8* contrasts = fast.values(y);
      marked.for_each(
          fast.template measure<false>(y),
          [&](int x) KP_LAMBDA { return bits_of(d, hn::Gt(hn::Load(d, contrasts + x), zero)); },
          [&](int x) KP_LAMBDA {
            candidates.add_whole_score(x + kRing, y, rules::fast_score<int>(contrasts[x]));
          });
    }
    return;
  }

  fast.template measure<true>(rows.begin - 1);
  Shortlist next = fast.template measure<true>(rows.begin);
  for (int y = rows.begin; y < rows.end; ++y) {
    const Shortlist shortlist = std::exchange(next, fast.template measure<true>(y + 1));
    const u8* above = fast.values(y - 1);
    const u8* scores = fast.values(y);
    const u8* below = fast.values(y + 1);
    marked.for_each(
        shortlist,
        [&](int x) KP_LAMBDA { return peaks_3x3(d, above, scores, below, x, zero, plan.ties); },
        [&](int x) KP_LAMBDA { candidates.add_whole_score(x + kRing, y, scores[x]); });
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
