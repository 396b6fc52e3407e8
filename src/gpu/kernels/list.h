// The block's image's list, as the selection stage's kernels use it.
#pragma once

#include "gpu/kernels/dialect.h"
#include "gpu/kernels/list_arg.h"
#include "rules/selection.h"

namespace keenpoint::gpu {

using rules::Key;

KP_INLINE rules::Located locate(const Block& block, const ListArg& list, Key key) {
  const Level* const levels = open(block, list.state)->levels;
  const int level = rules::level_of(key, levels, list.level_count);
  return rules::locate(key, levels[level], level);
}

KP_INLINE void write_point(const Block& block, const ListArg& list, u32 index,
                           const rules::Located& point) {
  float* const xy = open(block, list.out.xy) + 2 * u64{index};
  xy[0] = point.place.x;
  xy[1] = point.place.y;
  open(block, list.out.score)[index] = point.score;
  if (list.out.level.address != 0) open(block, list.out.level)[index] = point.level;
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

KP_INLINE int passes_to_rank(u32 found) {
  int passes = 0;
  while (found > run_length_before(passes)) ++passes;
  return passes;
}

// The score at a mark, in a map of u8 or f32.
KP_INLINE s32 order_at(const Plane<const u8>& scores, PixelType type, int x, int y) {
  return rules::order_of(type == PixelType::u8 ? static_cast<float>(scores.row(y)[x])
                                               : reinterpret_cast<const float*>(scores.row(y))[x]);
}

}  // namespace keenpoint::gpu
