// Vectors whose blocks of 16 bytes come from separate places, and are shuffled each by itself.
// Highway's one-lane target has none.

#if defined(KEENPOINT_CPU_BLOCKS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef KEENPOINT_CPU_BLOCKS_INL_H_
#undef KEENPOINT_CPU_BLOCKS_INL_H_
#else
#define KEENPOINT_CPU_BLOCKS_INL_H_
#endif

#include "cpu/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace keenpoint::cpu::HWY_NAMESPACE {

constexpr int kBlockBytes = 16;

#if HWY_TARGET != HWY_SCALAR
using Blocks = hn::CappedTag<u8, HWY_HAVE_SCALABLE ? kBlockBytes : kVectorBytes>;

// Block i is the bytes at `base + starts[i]`.
template <typename D, typename Offset>
KP_INLINE hn::Vec<D> load_blocks(D d, const u8* base, const Offset* starts) {
  constexpr std::size_t kBlocks = hn::MaxLanes(D()) / kBlockBytes;
  if constexpr (kBlocks == 1) {
    return hn::LoadU(d, base + *starts);
  } else {
    const hn::Half<D> half;
    return hn::Combine(d, load_blocks(half, base, starts + kBlocks / 2),
                       load_blocks(half, base, starts));
  }
}
#endif

}  // namespace keenpoint::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
