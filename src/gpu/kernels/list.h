// The block's image's list, as the selection stage's kernels use it.
#pragma once

#include "gpu/kernels/dialect.h"
#include "gpu/kernels/list_arg.h"
#include "rules/selection.h"

namespace keenpoint::gpu {

using rules::Key;

KP_INLINE void write_point(const Block& block, const ListArg& list, u32 index,
                           const rules::Candidate& point) {
  float* const xy = open(block, list.out.xy) + 2 * u64{index};
  xy[0] = static_cast<float>(point.x);
  xy[1] = static_cast<float>(point.y);
  open(block, list.out.score)[index] = point.score;
}

KP_INLINE void write_count(const Block& block, const ListArg& list, u32 size, u32 found) {
  open(block, list.out.count)[0] = size;
  open(block, list.out.count)[1] = found;
  *open(block, list.out.size) = size;
}

// Where the keys are after so many merging passes.
KP_INLINE Key* keys_after(const Block& block, const ListArg& list, int passes) {
  return passes % 2 == 0 ? open(block, list.keys[0]) : open(block, list.keys[1]);
}

}  // namespace keenpoint::gpu
