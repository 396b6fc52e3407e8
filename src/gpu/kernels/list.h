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

KP_INLINE u32 count_on(const ListState& state, int level) {
  return state.level_starts[level + 1] - state.level_starts[level];
}

KP_INLINE u32 spare_places(const ListState& state, int level_count) {
  return rules::spare_places([&](int level) -> u32 { return count_on(state, level); }, state.levels,
                             level_count);
}

// Where the keys are after so many steps, of which sorting and each merging pass are one.
KP_INLINE Key* keys_after(const Block& block, const ListArg& list, int steps) {
  return steps % 2 == 0 ? open(block, list.keys[0]) : open(block, list.keys[1]);
}

KP_INLINE int steps_to_rank(u32 listed) {
  int passes = 0;
  while (listed > run_length_before(passes)) ++passes;
  return 1 + passes;
}

// Only so many keys of any run can reach the result.
KP_INLINE u32 useful_length(const ListArg& list) { return list.is_walked != 0 ? ~0U : list.limit; }

// Puts a key at its rank in the run that starts at `first`. The last pass writes the result.
KP_INLINE void place_key(const Block& block, const ListArg& list, u32 listed, int passes, u32 first,
                         u32 rank, Key key) {
  if (rank >= useful_length(list)) return;
  if (list.is_walked == 0 && listed <= run_length_before(passes)) {
    write_point(block, list, rank, locate(block, list, key));
  } else {
    keys_after(block, list, 1 + passes)[first + rank] = key;
  }
}

// The score at a mark, in a map of u8 or f32.
KP_INLINE s32 order_at(const Plane<const u8>& scores, PixelType type, int x, int y) {
  return rules::order_of(type == PixelType::u8 ? static_cast<float>(scores.row(y)[x])
                                               : reinterpret_cast<const float*>(scores.row(y))[x]);
}

}  // namespace keenpoint::gpu
