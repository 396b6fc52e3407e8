// Suppression of f32 scores at a small radius, straight from the map.

#if defined(KEENPOINT_CPU_FLOAT_PEAKS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef KEENPOINT_CPU_FLOAT_PEAKS_INL_H_
#undef KEENPOINT_CPU_FLOAT_PEAKS_INL_H_
#else
#define KEENPOINT_CPU_FLOAT_PEAKS_INL_H_
#endif

#include <array>
#include <limits>

#include "cpu/lanes-inl.h"
#include "cpu/marks-inl.h"
#include "cpu/output-inl.h"
#include "cpu/plane.h"
#include "rules/selection.h"

HWY_BEFORE_NAMESPACE();
namespace keenpoint::cpu::HWY_NAMESPACE {

// Finds the greatest score of each window: down first, for a few rows at once since their windows
// have most rows in common, and then across. A pixel with that score is a peak unless it loses a
// tie.
template <int Radius>
class FloatPeakRows {
  using D = Tag<float>;
  using V = hn::Vec<D>;
  using M = hn::Mask<D>;

 public:
  FloatPeakRows(Workspace& scratch, const ImageView& view, const PeakPlan& plan, int first_row)
      : scores_(view),
        plan_(plan),
        first_row_(first_row),
        vectors_(divide_up(scores_.width, lanes_of(D()))),
        columns_(scratch, kRows, scores_.width, kLeast, Radius),
        peaks_(RowRing<u16>(scratch, 1, vectors_)[0]) {}

  // Rows come in order, to this or to `mark`. It takes no account of the plan's floor.
  HWY_NOINLINE void write(int y, OutputRow<float> out) const {
    const hn::RebindToSigned<D> bits;
    const bool has_ties = plan_.ties.beats_later == 0;
    u16* peaks = peaks_;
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
    // No score is at or below a NaN.
    const V floor = hn::Set(D(), plan_.floor == kNoScore ? kNaN : rules::score_of(plan_.floor));
    u16* peaks = peaks_;
    find(y, [&](std::ptrdiff_t, std::ptrdiff_t, M is_greatest, V score) KP_LAMBDA {
      *peaks++ = bits_of(D(), hn::AndNot(hn::Le(score, floor), is_greatest));
    });
    drop_ties(y, nullptr);
    RowMarks own = marks;
    for_each_with_peaks([&](std::size_t x, u64 lanes) KP_LAMBDA { own.mark(x, lanes); });
    marks = own;
  }

 private:
  static constexpr int kSide = 2 * Radius + 1;
  static constexpr int kRows = 4;
  static constexpr float kLeast = -std::numeric_limits<float>::infinity();
  static constexpr float kNaN = std::numeric_limits<float>::quiet_NaN();

  // Passes over a `score` that is NaN, as x86's own maximum does.
  static KP_INLINE V greater(V score, V best) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_SSSE3
    return hn::Max(score, best);
#else
    return hn::IfThenElse(hn::Gt(score, best), score, best);
#endif
  }

  // Gives the rows from `top` on the greatest score in each column of their windows.
  HWY_NOINLINE void find_columns(int top) const {
    const D d;
    const auto least = hn::Set(d, kLeast);
    std::array<const float*, kSide + kRows - 1> rows{};
    KP_UNROLL
    for (int i = 0; i < kSide + kRows - 1; ++i) {
      rows[i] = scores_.row(std::clamp(top - Radius + i, 0, scores_.height - 1));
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
      KP_UNROLL
      for (int row = 3; row < kSide; ++row) shared = with(row, shared);
      const V from_2 = with(2, shared);
      const V from_1 = with(1, from_2);
      const V to_2 = with(kSide + 1, with(kSide, shared));
      store(0, with(0, from_1));
      store(1, with(kSide, from_1));
      store(2, hn::Max(from_2, to_2));
      store(3, with(kSide + 2, to_2));
    });
  }

  static KP_INLINE V greatest_across(const float* columns) {
    const D d;
    V best = hn::Load(d, columns);
#if HWY_TARGET != HWY_SCALAR
    if constexpr (Radius > 2) {
      // Shifts within blocks of four lanes cost less than loads.
      const V left = hn::Max(hn::LoadU(d, columns - 4), best);
      const V right = hn::Max(hn::LoadU(d, columns + 4), best);
      if constexpr (Radius == 4) best = hn::Max(left, right);
      return hn::Max(hn::Max(best, hn::CombineShiftRightBytes<4>(d, right, left)),
                     hn::Max(hn::CombineShiftRightBytes<8>(d, right, left),
                             hn::CombineShiftRightBytes<12>(d, right, left)));
    }
#endif
    for (int dx = 1; dx <= Radius; ++dx) {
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
    const float* const row = scores_.row(y);
    const float* const columns = columns_[turn];
    const std::ptrdiff_t ahead = (Radius + kRows) * scores_.stride;
    for_each_part(d, scores_.width, [&](std::ptrdiff_t x, std::ptrdiff_t count) KP_LAMBDA {
      prefetch(row + x, ahead);
      const V score = load_up_to(d, row + x, count);
      M is_greatest = hn::Eq(score, greatest_across(columns + x));
      if (count < lanes_of(d)) is_greatest = hn::And(is_greatest, hn::FirstN(d, count));
      take(x, count, is_greatest, score);
    });
  }

  // Calls `visit(x, lanes)`.
  template <typename Visit>
  KP_INLINE void for_each_with_peaks(const Visit& visit) const {
    const Tag<u16> d;
    u16* const peaks = peaks_;
    for (int first = 0; first < vectors_; first += 64) {
      u64 listed = 0;
      for (int i = 0; i < std::min(vectors_ - first, 64); i += lanes_of(d)) {
        listed |= bits_of(d, hn::Not(hn::Eq(hn::Load(d, peaks + first + i), hn::Zero(d)))) << i;
      }
      for_each_vector<D>(first, listed,
                         [&](std::size_t x) KP_LAMBDA { visit(x, peaks[x / hn::Lanes(D())]); });
    }
  }

  KP_INLINE void drop_ties(int y, float* out) const {
    if (plan_.ties.beats_later == 0) drop_ties(y, 1, out);
    if (plan_.ties.beats_earlier == 0) drop_ties(y, -1, out);
  }

  // Drops the peaks that have an equal later in their window or, for a `sense` of -1, earlier.
  HWY_NOINLINE void drop_ties(int y, int sense, float* out) const {
    const D d;
    const int width = scores_.width;
    const std::ptrdiff_t step = sense * scores_.stride / std::ptrdiff_t{sizeof(float)};
    const int reach = std::min(Radius, sense > 0 ? scores_.height - 1 - y : y);
    const float* const row = scores_.row(y);
    const auto has_equal = [&](int x) KP_LAMBDA {
      const Range window = Range{x, x + 1}.widened(Radius, width);
      Range rivals = sense > 0 ? Range{x + 1, window.end} : Range{window.begin, x};
      for (int dy = 0; dy <= reach; ++dy, rivals = window) {
        for (int rival = rivals.begin; rival < rivals.end; ++rival) {
          if (row[dy * step + rival] == row[x]) return true;
        }
      }
      return false;
    };
    const auto losers = [&](std::ptrdiff_t x, u64 lanes) KP_LAMBDA {
      u64 lost = 0;
      if (reach < Radius || x < Radius || x + lanes_of(d) + Radius > width) [[unlikely]] {
        for (; lanes != 0; lanes &= lanes - 1) {
          if (has_equal(x + std::countr_zero(lanes))) lost |= lanes & -lanes;
        }
        return lost;
      }
      const V score = hn::LoadU(d, row + x);
      M equal = hn::FirstN(d, 0);
      KP_UNROLL
      for (int dy = 0; dy <= Radius; ++dy) {
        const float* const rivals = row + x + dy * step + (dy == 0 && sense > 0 ? 1 : -Radius);
        for (int i = 0; i < (dy == 0 ? Radius : kSide); ++i) {
          equal = hn::Or(equal, hn::Eq(score, hn::LoadU(d, rivals + i)));
        }
        // A plateau or a ridge shows at once.
        if (Radius > 1 && dy < 2 && (lanes & ~bits_of(d, equal)) == 0) break;
      }
      return lanes & bits_of(d, equal);
    };
    for_each_with_peaks([&](std::ptrdiff_t x, u16& lanes) KP_LAMBDA {
      u64 lost = losers(x, lanes);
      lanes ^= lost;
      for (; out != nullptr && lost != 0; lost &= lost - 1) out[x + std::countr_zero(lost)] = 0;
    });
  }

  Plane<const float> scores_;
  PeakPlan plan_;
  int first_row_;
  int vectors_;
  RowRing<float> columns_;
  u16* peaks_;  // The lanes of each vector.
};

// Calls `visit` with the rows for the scores and the plan, if there are such, and returns whether
// there are.
template <typename Visit>
bool visit_float_peak_rows(Workspace& scratch, const ImageView& scores, const PeakPlan& plan,
                           int first_row, const Visit& visit) {
  switch (scores.type == PixelType::f32 ? plan.radius : 0) {
    case 1: visit(FloatPeakRows<1>(scratch, scores, plan, first_row)); return true;
    case 2: visit(FloatPeakRows<2>(scratch, scores, plan, first_row)); return true;
    case 3: visit(FloatPeakRows<3>(scratch, scores, plan, first_row)); return true;
    case 4: visit(FloatPeakRows<4>(scratch, scores, plan, first_row)); return true;
    default: return false;
  }
}

}  // namespace keenpoint::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
