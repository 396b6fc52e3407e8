// From masks of lanes to the columns of candidates.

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

// One bit for each column of a row.
class RowMarks {
 public:
  RowMarks(Workspace& scratch, int width)
      : count_(divide_up(width, 64)),
        words_(RowRing<u64>(scratch, 1, count_)[0]),
        columns_(scratch.take<int>(width + kUnrolled)) {}

  // Marks the lanes of the vector at `x`.
  KP_INLINE void mark(std::size_t x, u64 lanes) const { words_[x / 64] |= lanes << (x % 64); }

  // Lists the marked columns, counting from `first`, and clears the marks.
  [[nodiscard]] std::span<int> drain(int first) const {
    int* end = columns_;
    u64* const last = words_ + count_;
    for (u64* word = words_; word != last; ++word, first += 64) {
      u64 bits = std::exchange(*word, 0);
      int* next = end;
      end += std::popcount(bits);
      // Few words have more marks than one round writes, so the loop is seldom mispredicted.
      do {
        KP_UNROLL
        for (int i = 0; i < kUnrolled; ++i) {
          // The top bit spares the count its own branch for zero.
          *next++ = first + std::countr_zero(bits | u64{1} << 63);
          bits &= bits - 1;
        }
      } while (bits != 0);
    }
    return {columns_, end};
  }

 private:
  static constexpr int kUnrolled = 4;
  int count_;
  u64* words_;
  int* columns_;
};

// The lanes at `x` that are above `floor` and are 3x3 peaks of the middle row.
template <typename D, typename T>
KP_INLINE u64 peaks_3x3(D d, const T* above, const T* middle, const T* below, std::size_t x,
                        hn::Vec<D> floor, TieRule ties) {
  const auto score = [&](int dx, int dy) KP_LAMBDA {
    const T* row = dy < 0 ? above : (dy > 0 ? below : middle);
    return hn::BitCast(d, hn::LoadU(hn::Rebind<T, D>(), row + x + dx));
  };
  return bits_of(d, hn::And(hn::Gt(score(0, 0), floor), lane_rules::is_peak_3x3(score, ties)));
}

}  // namespace keenpoint::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
