// Finds the marked lanes of shortlisted vectors, and 3x3 peaks among them.

#if defined(KEENPOINT_CPU_MARKS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef KEENPOINT_CPU_MARKS_INL_H_
#undef KEENPOINT_CPU_MARKS_INL_H_
#else
#define KEENPOINT_CPU_MARKS_INL_H_
#endif

#include "cpu/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace keenpoint::cpu::HWY_NAMESPACE {

// Turns one row's masks into a list of columns.
class MarkedColumns {
 public:
  MarkedColumns(Workspace& scratch, int width)
      : columns_(scratch.take<int>(width + kVectorBytes + kUnrolled)) {}

  // Calls `visit(x)` for each lane that `mark(x)` sets in the vector at a shortlisted x.
  template <typename Mark, typename Visit>
  KP_INLINE void for_each(Shortlist shortlist, const Mark& mark, const Visit& visit) const {
    int* const columns = columns_;
    int* end = columns;
    for (const int x : shortlist) {
      u64 bits = mark(x);
      int* next = end;
      end += std::popcount(bits);
      // Few vectors have more marks than one round writes, so the loop is seldom mispredicted.
      do {
        KP_UNROLL
        for (int i = 0; i < kUnrolled; ++i) {
          *next++ = x + std::countr_zero(bits);
          bits &= bits - 1;
        }
      } while (bits != 0);
    }
    for (const int* column = columns; column != end; ++column) visit(*column);
  }

 private:
  static constexpr int kUnrolled = 3;
  int* columns_;
};

// The lanes at `x` that are above `floor` and are 3x3 peaks of the middle row.
template <typename D, typename T>
KP_INLINE u64 peaks_3x3(D d, const T* above, const T* middle, const T* below, int x,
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
