// From masks of lanes to the columns of candidates, and to the bits of edges.

#if defined(KEENPOINT_CPU_MARKS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef KEENPOINT_CPU_MARKS_INL_H_
#undef KEENPOINT_CPU_MARKS_INL_H_
#else
#define KEENPOINT_CPU_MARKS_INL_H_
#endif

#include <span>
#include <utility>

#include "cpu/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace keenpoint::cpu::HWY_NAMESPACE {

// A clear bit for each column.
inline u64* take_bit_row(Workspace& scratch, int width) {
  return RowRing<u64>(scratch, 1, divide_up(width, 64))[0];
}

// The marked lanes of some vectors of a row. Their columns are listed in a loop of their own: where
// each goes depends on the picture, and the loads that mark the next vector would wait for that.
class RowMarks {
 public:
  RowMarks(Workspace& scratch, int width)
      : first_(scratch.take<Marks>(width)),
        end_(first_),
        columns_(scratch.take<int>(width + kVectorBytes + kUnrolled)) {}

  // Bit i is column x + i. Calls come from left to right.
  KP_INLINE void mark(std::size_t x, u64 lanes) { *end_++ = {x, lanes}; }

  // Moves the marks of a row that `store_bits` has filled, and leaves it clear.
  KP_INLINE void mark_words(u64* words, int width) {
    for (int x = 0; x < width; x += 64) mark(x, std::exchange(*words++, 0));
  }

  // Lists the marked columns, counting from `first`, and clears the marks.
  [[nodiscard]] KP_INLINE std::span<int> drain(int first) {
    int* end = columns_;
    for (auto [x, lanes] : std::span(first_, std::exchange(end_, first_))) {
      int* next = end;
      end += std::popcount(lanes);
      // Few vectors have more marks than one round writes, so the loop is seldom mispredicted.
      do {
        KP_UNROLL
        for (int i = 0; i < kUnrolled; ++i) {
          // The top bit spares the count its own branch for zero.
          *next++ = first + static_cast<int>(x) + std::countr_zero(lanes | u64{1} << 63);
          lanes &= lanes - 1;
        }
      } while (lanes != 0);
    }
    return {columns_, end};
  }

 private:
  struct Marks {
    std::size_t x;
    u64 lanes;
  };

  static constexpr int kUnrolled = 3;
  Marks* first_;
  Marks* end_;
  int* columns_;
};

// The lanes at `x` that are above `floor` and are 3x3 peaks of the middle row.
template <typename D, typename T>
KP_INLINE hn::Mask<D> peaks_3x3(D d, const T* above, const T* middle, const T* below, std::size_t x,
                                hn::Vec<D> floor, TieRule ties) {
  const auto score = [&](int dx, int dy) KP_LAMBDA {
    const T* row = dy < 0 ? above : (dy > 0 ? below : middle);
    return hn::BitCast(d, hn::LoadU(hn::Rebind<T, D>(), row + x + dx));
  };
  return hn::And(hn::Gt(score(0, 0), floor), lane_rules::is_peak_3x3(score, ties));
}

// Marks the ridges of the vector at `x` in a row of Canny's two bit planes.
template <typename D, typename V = hn::Vec<D>>
KP_INLINE void store_classes(D d, hn::Mask<D> ridge, V magnitude, V low, V high, u64* pending,
                             u64* edges, std::size_t x) {
  const auto strong = hn::And(ridge, hn::Gt(magnitude, high));
  store_bits(d, hn::AndNot(strong, hn::And(ridge, hn::Gt(magnitude, low))), pending, x);
  store_bits(d, strong, edges, x);
}

}  // namespace keenpoint::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
