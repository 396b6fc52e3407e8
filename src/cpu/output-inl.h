// Writing maps whose cost lies mostly in fetching their cache lines.

#if defined(KEENPOINT_CPU_OUTPUT_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef KEENPOINT_CPU_OUTPUT_INL_H_
#undef KEENPOINT_CPU_OUTPUT_INL_H_
#else
#define KEENPOINT_CPU_OUTPUT_INL_H_
#endif

#include <hwy/cache_control.h>

#include "core/layout.h"
#include "cpu/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace keenpoint::cpu::HWY_NAMESPACE {

// Whether a map is too large to stay in cache, and aligned so that it can be written past it. Then
// its old contents are never fetched. `hwy::FlushStream` must follow the last row.
inline bool is_worth_streaming(const MutableImageView& map) {
  // Chosen with the benchmark's cpu/nms_* rows.
  constexpr std::size_t kLeastBytes = std::size_t{24} << 20;
  const std::uintptr_t places = reinterpret_cast<std::uintptr_t>(map.row<u8>(0)) | map.strides.row;
  return HWY_ARCH_X86 && places % hn::Lanes(Tag<u8>()) == 0 &&
         dense_bytes(map.type, map.shape) >= kLeastBytes;
}

template <typename T>
struct OutputRow {
  T* values;
  bool streams;

  // `x` is a multiple of the lanes, of which `count` or more lie in the row.
  template <typename D>
  KP_INLINE void store(hn::Vec<D> vector, D d, std::ptrdiff_t x, std::ptrdiff_t count) const {
    constexpr int kBytesAhead = 1024;
    if (streams && count >= lanes_of(d)) return hn::Stream(vector, d, values + x);
    prefetch(values + x, kBytesAhead);
    store_up_to(vector, d, values + x, count);
  }
};

}  // namespace keenpoint::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
