// The greedy walk of `min_distance`, for a ranked candidate on each thread at a time. Those that
// are near no point kept earlier settle among themselves in rounds: a candidate is kept once no
// better one near it is still open, and then closes those near it.
#pragma once

#include "gpu/kernels/dialect.h"
#include "rules/selection.h"

namespace keenpoint::gpu {

using rules::kNoNode;

// Points in linked lists, hashed by where they lie.
struct PointTable {
  rules::NearBuckets buckets;
  u32* heads;
  PointNode* nodes;

  template <int Threads>
  KP_INLINE void clear(const Block& block) const {
    for (u64 i = block.thread; i < buckets.count(); i += Threads) heads[i] = kNoNode;
  }

  KP_INLINE void insert(u32 node, Place place) const {
    nodes[node] = {{place.x, place.y}, atomic_exchange(heads + buckets.own(place), node)};
  }

  // A point that is too near and is in one of the nodes below `end`, or kNoNode. The four lists are
  // walked in step, so that their loads are under way together.
  [[nodiscard]] KP_INLINE u32 find_near(Place place, Spacing spacing, u32 end = kNoNode) const {
    u32 lists[4];
    KP_UNROLL
    for (int i = 0; i < 4; ++i) lists[i] = heads[buckets.near(place, i)];
    u32 found = kNoNode;
    while (found == kNoNode && (lists[0] & lists[1] & lists[2] & lists[3]) != kNoNode) {
      PointNode others[4];
      KP_UNROLL
      for (int i = 0; i < 4; ++i) {
        others[i] = lists[i] != kNoNode ? nodes[lists[i]] : PointNode{{0, 0}, kNoNode};
      }
      KP_UNROLL
      for (int i = 0; i < 4; ++i) {
        const bool is_near =
            rules::is_too_near(others[i].place.x - place.x, others[i].place.y - place.y, spacing);
        if (is_near && lists[i] < end) found = rules::Min<u32>(found, lists[i]);
        lists[i] = others[i].next;
      }
    }
    return found;
  }
};

// The candidates that the threads hold. Both tables are made anew in each round, so a crowd costs
// only until its best point is kept.
template <int Threads>
struct Contest {
  static constexpr int kKeptHeads = Threads / 2;

  PointNode nodes[Threads];
  u32 open_heads[Threads];
  u32 kept_heads[kKeptHeads];
  u8 are_open[Threads];

  // The caller follows this with a barrier.
  KP_INLINE void clear(const Block& block) { open_heads[block.thread] = kNoNode; }

  // Returns whether the thread's candidate is kept, and ends with a barrier.
  KP_INLINE bool settle(const Block& block, Place place, Spacing spacing, bool is_open) {
    const PointTable open{{spacing, Threads}, open_heads, nodes};
    const PointTable kept{{spacing, kKeptHeads}, kept_heads, nodes};
    const auto self = static_cast<u32>(block.thread);
    u32 blocker = kNoNode;
    bool is_kept = false;
    const auto enter = [&] {
      are_open[self] = is_open ? 1 : 0;
      if (is_open) open.insert(self, place);
    };
    for (enter(); block.any(is_open); block.rejoin()) {
      if (is_open && (blocker == kNoNode || are_open[blocker] == 0))
        blocker = open.find_near(place, spacing, self);
      if (block.thread < kKeptHeads) kept_heads[block.thread] = kNoNode;
      block.barrier();
      open_heads[self] = kNoNode;
      const bool wins = is_open && blocker == kNoNode;
      if (wins) kept.insert(self, place);
      block.barrier();
      is_kept = is_kept || wins;
      is_open = is_open && !wins && kept.find_near(place, spacing) == kNoNode;
      enter();
    }
    return is_kept;
  }
};

}  // namespace keenpoint::gpu
