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
  return excess_of(centre, best_arc<Brighter>(ring), best_arc<Darker>(ring), threshold);
#else
  const auto arcs = best_arc<BothSenses>([&](int i) KP_LAMBDA {
    const V pixel = ring(i);
    return BothSenses::Values<V>{pixel, pixel};
  });
  return excess_of(centre, arcs.bright, arcs.dark, threshold);
#endif
}

template <typename D>
class FastRows {
 public:
  using T = hn::TFromD<D>;

  FastRows(Workspace& scratch, Plane<const T> image, T threshold)
      : image_(image),
        vectors_{kRing / lanes_of(D()), divide_up(image.width - kRing, lanes_of(D()))},
        threshold_(threshold),
        values_(scratch, 3, image.width),
        corner_words_(scratch, 3, divide_up(vectors_.size(), 64)) {}

  // Each pixel's excess.
  [[nodiscard]] const T* values(int y) const { return values_[y]; }

  // Calls `visit(x)` for each vector of that row that holds a corner.
  template <typename Visit>
  KP_INLINE void for_each_with_corners(int y, const Visit& visit) const {
    const u64* words = corner_words_[y];
    for (int first = vectors_.begin; first < vectors_.end; first += 64) {
      for_each_vector<D>(first, *words++, visit);
    }
  }

  HWY_NOINLINE void measure(int y) const {
    const D d;
    const std::ptrdiff_t lanes = lanes_of(d);
    const auto threshold = hn::Set(d, threshold_);
    const std::ptrdiff_t stride = image_.stride / std::ptrdiff_t{sizeof(T)};
    T* const values = values_[y];
    u64* corner_words = corner_words_[y];
    if (y < kRing || y >= image_.height - kRing) {
      std::fill_n(values, image_.width, 0);
      std::fill_n(corner_words, divide_up(vectors_.size(), 64), 0);
      return;
    }

    const T* const row = image_.row(y);
    // Vectors start at multiples of their length, as rows often do, but for those at either end.
    const auto inside = [last = image_.width - kRing - lanes](std::ptrdiff_t x)
                            KP_LAMBDA { return std::clamp<std::ptrdiff_t>(x, kRing, last); };
    const auto ring_at = [&](std::ptrdiff_t x) KP_LAMBDA {
      return [=](int i) KP_LAMBDA {
        return hn::LoadU(d, row + x + lane_rules::ring_y(i) * stride + lane_rules::ring_x(i));
      };
    };
    const auto any = [&](auto excess) KP_LAMBDA -> u64 {
      return hn::AllTrue(d, hn::Eq(excess, hn::Zero(d))) ? 0 : 1;
    };

    // The shortlist of 64 vectors is a register here, since the test takes only a few cycles.
    for (int first = vectors_.begin; first < vectors_.end; first += 64) {
      const std::ptrdiff_t start = first * lanes;
      u64 listed = 0;
      const auto pretest = [&](std::ptrdiff_t column, std::ptrdiff_t at) KP_LAMBDA {
        hn::Store(hn::Zero(d), d, values + column);
        prefetch(row + at, (kRing + kPrefetchedRows) * stride * std::ptrdiff_t{sizeof(T)});
        const auto ring = ring_at(at);
        const auto bound =
            excess_of(hn::LoadU(d, row + at), lane_rules::compass_bound<Brighter>(ring),
                      lane_rules::compass_bound<Darker>(ring), threshold);
        listed = 2 * listed + any(bound);
      };
      std::ptrdiff_t x = (std::min(vectors_.end, first + 64) - 1) * lanes;
      if (x > start) {
        pretest(x, inside(x));
#pragma GCC unroll 2
        for (x -= lanes; x > start; x -= lanes) pretest(x, x);
      }
      pretest(start, inside(start));

      u64 corners = 0;
      for (; listed != 0; listed &= listed - 1) {
        const int i = std::countr_zero(listed);
        const std::ptrdiff_t at = inside(start + i * lanes);
        const auto excess = exact_excess(hn::LoadU(d, row + at), ring_at(at), threshold);
        hn::StoreU(excess, d, values + at);
        corners |= any(excess) << i;
      }
      *corner_words++ = corners;
      if constexpr (kIsFloat<T>) {
        for_each_vector<D>(first, corners, [&](std::ptrdiff_t column) KP_LAMBDA {
          T* const to = values + inside(column);
          hn::StoreU(lane_rules::unless_spoiled(hn::LoadU(d, to), ring_at(to - values)), d, to);
        });
      }
    }
  }

 private:
  Plane<const T> image_;
  Range vectors_;
  T threshold_;
  RowRing<T> values_;
  RowRing<u64> corner_words_;  // A bit for each vector.
};

// `image` starts at the column `left`.
template <typename D, typename T>
void find_in_rows(D /*d*/, Workspace& scratch, Plane<const T> image, int left, Range rows,
                  FastPlan plan, BandCandidates candidates) {
  // Suppression drops a score of 0, which also keeps each excess below the type's maximum.
  const auto threshold =
      static_cast<T>(kIsFloat<T> ? plan.float_threshold : std::max(plan.threshold, plan.suppress));
  // Floats that are not negative sort as their bits do.
  const hn::Rebind<std::conditional_t<kIsFloat<T>, s32, T>, D> d;
  const FastRows<D> fast(scratch, image, threshold);
  RowMarks marks(scratch, image.width);
  const auto zero = hn::Zero(d);
  fast.measure(rows.begin - 1);
  fast.measure(rows.begin);
  for (int y = rows.begin; y < rows.end; ++y) {
    fast.measure(y + 1);
    const T* above = fast.values(y - 1);
    const T* middle = fast.values(y);
    const T* below = fast.values(y + 1);
    fast.for_each_with_corners(y, [&](std::size_t x) KP_LAMBDA {
      marks.mark(x, bits_of(d, plan.suppress != 0
                                   ? peaks_3x3(d, above, middle, below, x, zero, plan.ties)
                                   : hn::Gt(hn::BitCast(d, hn::Load(D(), middle + x)), zero)));
    });
    const std::span<int> columns = marks.drain(left);
    if (columns.empty()) continue;
    candidates.add_row(y, columns, [=](int column) {
      const int x = column - left;
      if constexpr (kIsFloat<T>) {
        return bits_as<s32>(middle[x]);
      } else {
        return order_of_whole(rules::fast_score(middle[x] + threshold));
      }
    });
  }
}

template <typename T>
void find_in_band(const Band& band, Plane<const T> image, FastPlan plan,
                  BandCandidates candidates) {
  const int border = std::max(std::min(candidates.border(), image.width), kRing);
  const Range rows{std::max(band.rows.begin, border),
                   std::min(band.rows.end, image.height - border)};
  // Of the border, only the columns that can suppress are scored.
  const int left = std::max(border - 1 - kRing, 0);
  image.bytes += left * sizeof(T);
  image.width -= 2 * left;
  const int count = image.width - 2 * kRing;
  if (rows.size() <= 0 || count <= 0) return;
  const auto find = [&](auto d) KP_LAMBDA {
    if (count < lanes_of(d)) return false;
    find_in_rows(d, band.worker.scratch, image, left, rows, plan, candidates);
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
