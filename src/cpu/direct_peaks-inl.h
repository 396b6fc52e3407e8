// Suppression at a small radius, straight from a map of a type that vectors can compare.

#if defined(KEENPOINT_CPU_DIRECT_PEAKS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef KEENPOINT_CPU_DIRECT_PEAKS_INL_H_
#undef KEENPOINT_CPU_DIRECT_PEAKS_INL_H_
#else
#define KEENPOINT_CPU_DIRECT_PEAKS_INL_H_
#endif

#include <array>
#include <limits>
#include <type_traits>

#include "cpu/lanes-inl.h"
#include "cpu/marks-inl.h"
#include "cpu/output-inl.h"
#include "cpu/plane.h"
#include "rules/selection.h"

HWY_BEFORE_NAMESPACE();
namespace keenpoint::cpu::HWY_NAMESPACE {

// The time grows with the radius, and beyond this van Herk's method is quicker.
template <typename T>
constexpr int kMostDirectRadius = 24 / sizeof(T);

// Finds the greatest score of each window: down first, for a few rows at once since their windows
// have most rows in common, and then across. A pixel with that score is a peak unless it loses a
// tie.
//
// `Radius` is the plan's, or 0 if that is known only at run time.
template <typename T, int Radius = 0>
class DirectPeakRows {
  using D = Tag<T>;
  using V = hn::Vec<D>;
  using M = hn::Mask<D>;
  using LaneBits = hwy::UnsignedFromSize<std::max<std::size_t>(hn::MaxLanes(D()) / 8, 2)>;

 public:
  using Score = T;

  DirectPeakRows(Workspace& scratch, const ImageView& view, const PeakPlan& plan, int first_row)
      : scores_(view),
        plan_(plan),
        first_row_(first_row),
        vectors_(divide_up(scores_.width, lanes_of(D()))),
        columns_(scratch, kRows, scores_.width, kLeast, radius()),
        peaks_(RowRing<LaneBits>(scratch, 1, vectors_)[0]) {}

  // Rows come in order, to this or to `mark`. It takes no account of the plan's floor.
  HWY_NOINLINE void write(int y, OutputRow<T> out) const {
    const hn::RebindToSigned<D> bits;
    const bool has_ties = plan_.ties.beats_later == 0;
    LaneBits* peaks = peaks_;
    find(y, [&](std::ptrdiff_t x, std::ptrdiff_t count, M is_greatest, V score) KP_LAMBDA {
      const V kept = hn::IfThenElseZero(is_greatest, score);
      out.store(kept, D(), x, count);
      // A plateau of zeros comes out the same whoever wins its ties.
      if (has_ties)
        *peaks++ = bits_of(bits, hn::Not(hn::Eq(hn::BitCast(bits, kept), hn::Zero(bits))));
    });
    drop_ties(y, out.values);
  }

  HWY_NOINLINE void mark(int y, RowMarks& marks) const {
    const D d;
    const bool has_floor = kIsFloat<T> ? plan_.floor != kNoScore : plan_.floor >= kLeast;
    const M without_floor = hn::FirstN(d, has_floor ? 0 : hn::Lanes(d));
    const V floor = hn::Set(d, floor_score());
    LaneBits* peaks = peaks_;
    find(y, [&](std::ptrdiff_t, std::ptrdiff_t, M is_greatest, V score) KP_LAMBDA {
      *peaks++ = bits_of(d, hn::And(is_greatest, hn::Or(hn::Gt(score, floor), without_floor)));
    });
    drop_ties(y, nullptr);
    RowMarks own = marks;
    for_each_with_peaks([&](std::size_t x, u64 lanes) KP_LAMBDA { own.mark(x, lanes); });
    marks = own;
  }

 private:
  using Limits = std::numeric_limits<T>;
  static constexpr int kRows = 4;
  static constexpr T kLeast = kIsFloat<T> ? -Limits::infinity() : Limits::min();

  [[nodiscard]] int radius() const { return Radius > 0 ? Radius : plan_.radius; }

  [[nodiscard]] T floor_score() const {
    if constexpr (kIsFloat<T>) {
      return rules::score_of(std::max(plan_.floor, kNoScore + 1));
    } else {
      return static_cast<T>(std::min<s32>(plan_.floor, Limits::max()));
    }
  }

  // Passes over a `score` that is NaN, as x86's own maximum does.
  static KP_INLINE V greater(V score, V best) {
    constexpr bool kIsX86 = HWY_ARCH_X86 != 0 && HWY_TARGET <= HWY_SSSE3;
    if constexpr (kIsFloat<T> && !kIsX86) {
      return hn::IfThenElse(hn::Gt(score, best), score, best);
    } else {
      return hn::Max(score, best);
    }
  }

  // Gives the rows from `top` on the greatest score in each column of their windows.
  HWY_NOINLINE void find_columns(int top) const {
    const D d;
    const V least = hn::Set(d, kLeast);
    const int side = 2 * radius() + 1;
    std::array<const T*, 2 * (Radius > 0 ? Radius : kMostDirectRadius<T>)+kRows> rows{};
    for (int i = 0; i < side + kRows - 1; ++i) {
      rows[i] = scores_.row(std::clamp(top - radius() + i, 0, scores_.height - 1));
    }
    const std::array to{columns_[0], columns_[1], columns_[2], columns_[3]};
    for_each_part(d, scores_.width, [&](std::ptrdiff_t x, std::ptrdiff_t count) KP_LAMBDA {
      const auto with = [&](int row, V best) KP_LAMBDA {
        return greater(load_up_to(d, rows[row] + x, count), best);
      };
      const auto store = [&](int row, V best) KP_LAMBDA {
        if (count < lanes_of(d)) best = hn::IfThenElse(hn::FirstN(d, count), best, least);
        hn::Store(best, d, to[row] + x);
      };
      V shared = least;
      for (int row = 3; row < side; row += 2) shared = with(row + 1, with(row, shared));
      const V from_2 = with(2, shared);
      const V from_1 = with(1, from_2);
      const V to_2 = with(side + 1, with(side, shared));
      store(0, with(0, from_1));
      store(1, with(side, from_1));
      store(2, hn::Max(from_2, to_2));
      store(3, with(side + 2, to_2));
    });
  }

  static KP_INLINE V greatest_across(const T* columns, int reach) {
    const D d;
    V best = hn::Load(d, columns);
#if HWY_TARGET != HWY_SCALAR
    if constexpr (Radius == 4 && sizeof(T) == 4) {
      // Shifts within blocks of four lanes cost less than loads.
      const V left = hn::Max(hn::LoadU(d, columns - 4), best);
      const V right = hn::Max(hn::LoadU(d, columns + 4), best);
      return hn::Max(hn::Max(hn::Max(left, right), hn::CombineShiftRightBytes<4>(d, right, left)),
                     hn::Max(hn::CombineShiftRightBytes<8>(d, right, left),
                             hn::CombineShiftRightBytes<12>(d, right, left)));
    }
#endif
    for (int dx = 1; dx <= reach; ++dx) {
      best = hn::Max(best, hn::Max(hn::LoadU(d, columns - dx), hn::LoadU(d, columns + dx)));
    }
    return best;
  }

  // Calls `take(x, count, is_greatest, score)` for each vector, of which `count` lanes are pixels.
  template <typename Take>
  KP_INLINE void find(int y, const Take& take) const {
    const D d;
    const int turn = (y - first_row_) % kRows;
    if (turn == 0) find_columns(y);
    const int reach = radius();
    const T* const row = scores_.row(y);
    const T* const columns = columns_[turn];
    const std::ptrdiff_t ahead = (reach + kRows) * scores_.stride;
    for_each_part(d, scores_.width, [&](std::ptrdiff_t x, std::ptrdiff_t count) KP_LAMBDA {
      prefetch(row + x, ahead);
      const V score = load_up_to(d, row + x, count);
      M is_greatest = hn::Eq(score, greatest_across(columns + x, reach));
      if (count < lanes_of(d)) is_greatest = hn::And(is_greatest, hn::FirstN(d, count));
      take(x, count, is_greatest, score);
    });
  }

  // Calls `visit(x, lanes)`.
  template <typename Visit>
  KP_INLINE void for_each_with_peaks(const Visit& visit) const {
    const Tag<LaneBits> d;
    LaneBits* const peaks = peaks_;
    for (int first = 0; first < vectors_; first += 64) {
      u64 listed = 0;
      for (int i = 0; i < std::min(vectors_ - first, 64); i += lanes_of(d)) {
        listed |= bits_of(d, hn::Not(hn::Eq(hn::Load(d, peaks + first + i), hn::Zero(d)))) << i;
      }
      for_each_vector<D>(first, listed,
                         [&](std::size_t x) KP_LAMBDA { visit(x, peaks[x / hn::Lanes(D())]); });
    }
  }

  KP_INLINE void drop_ties(int y, T* out) const {
    if (plan_.ties.beats_later == 0) drop_ties(y, 1, out);
    if (plan_.ties.beats_earlier == 0) drop_ties(y, -1, out);
  }

  // Drops the peaks that have an equal later in their window or, for a `sense` of -1, earlier.
  HWY_NOINLINE void drop_ties(int y, int sense, T* out) const {
    const D d;
    const int width = scores_.width;
    const int reach = radius();
    const int rows = std::min(reach, sense > 0 ? scores_.height - 1 - y : y);
    const std::ptrdiff_t step = sense * scores_.stride / std::ptrdiff_t{sizeof(T)};
    const T* const row = scores_.row(y);
    const auto has_equal = [&](int x) KP_LAMBDA {
      const Range window = Range{x, x + 1}.widened(reach, width);
      Range rivals = sense > 0 ? Range{x + 1, window.end} : Range{window.begin, x};
      for (int dy = 0; dy <= rows; ++dy, rivals = window) {
        for (int rival = rivals.begin; rival < rivals.end; ++rival) {
          if (row[dy * step + rival] == row[x]) return true;
        }
      }
      return false;
    };
    const auto losers = [&](std::ptrdiff_t x, u64 lanes) KP_LAMBDA {
      u64 lost = 0;
      if (rows < reach || x < reach || x + lanes_of(d) + reach > width) [[unlikely]] {
        for (; lanes != 0; lanes &= lanes - 1) {
          if (has_equal(x + std::countr_zero(lanes))) lost |= lanes & -lanes;
        }
        return lost;
      }
      const V score = hn::LoadU(d, row + x);
      M equal = hn::FirstN(d, 0);
      const auto look = [&](const T* rivals, int count) KP_LAMBDA {
        for (int i = 0; i < count; ++i)
          equal = hn::Or(equal, hn::Eq(score, hn::LoadU(d, rivals + i)));
      };
      look(row + x + (sense > 0 ? 1 : -reach), reach);
      for (int dy = 1; dy <= reach; ++dy) {
        // Plateaus and ridges show at once.
        if (reach > 1 && (lanes & ~bits_of(d, equal)) == 0) break;
        look(row + x + dy * step - reach, 2 * reach + 1);
      }
      return lanes & bits_of(d, equal);
    };
    for_each_with_peaks([&](std::ptrdiff_t x, LaneBits& lanes) KP_LAMBDA {
      const u64 lost = losers(x, lanes);
      lanes ^= lost;
      // Floats seldom tie, and then a branch is cheaper than the store.
      if (out == nullptr || (kIsFloat<T> && lost == 0)) return;
      const u64 kept = lanes;
      store_up_to(hn::IfThenElseZero(load_bits(d, &kept, 0), load_up_to(d, row + x, width - x)), d,
                  out + x, width - x);
    });
  }

  Plane<const T> scores_;
  PeakPlan plan_;
  int first_row_;
  int vectors_;
  RowRing<T> columns_;
  LaneBits* peaks_;  // Of each vector.
};

// Calls `visit` with the rows for the scores and the plan, if there are such, and returns whether
// there are.
template <typename Visit>
bool visit_direct_peak_rows(Workspace& scratch, const ImageView& scores, const PeakPlan& plan,
                            int first_row, const Visit& visit) {
  const auto open = [&]<typename Rows>(std::type_identity<Rows>) {
    if (plan.radius == 0 || plan.radius > kMostDirectRadius<typename Rows::Score>) return false;
    visit(Rows(scratch, scores, plan, first_row));
    return true;
  };
  switch (scores.type) {
    case PixelType::u8: return open(std::type_identity<DirectPeakRows<u8>>());
    case PixelType::u16: return open(std::type_identity<DirectPeakRows<u16>>());
    case PixelType::s16: return open(std::type_identity<DirectPeakRows<s16>>());
    case PixelType::f32:
      if (plan.radius == 1) return open(std::type_identity<DirectPeakRows<float, 1>>());
      if (plan.radius == 4) return open(std::type_identity<DirectPeakRows<float, 4>>());
      return open(std::type_identity<DirectPeakRows<float>>());
    default: return false;
  }
}

}  // namespace keenpoint::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
