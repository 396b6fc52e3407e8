// The greatest response of an image, which a list's quality refers to.
#pragma once

#include "gpu/kernels/dialect.h"

namespace keenpoint::gpu {

// Raises the image's greatest response to this block's. Positive floats sort as their bits do.
template <typename Args>
KP_INLINE void report_greatest(const Block& block, const Args& args, u32& shared, s32 greatest) {
  if (greatest > 0) atomic_max(&shared, greatest);
  block.barrier();
  if (block.thread == 0 && shared > 0) atomic_max(open(block, args.greatest), shared);
}

}  // namespace keenpoint::gpu
