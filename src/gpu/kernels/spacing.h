// The greedy walk of `min_distance`, for a ranked candidate on each thread at a time. Those that
// are near no point kept earlier settle among themselves in rounds: a candidate is kept once every
// better one near it has been dropped, and dropped once one of them has been kept.
#pragma once

#include "gpu/kernels/dialect.h"
#include "rules/selection.h"

namespace keenpoint::gpu {

// Points in linked lists, hashed by where they lie. A `Link` holds a node's number.
template <typename Link>
struct PointTable {
  static constexpr u32 kEnd = static_cast<Link>(~0U);

  rules::NearBuckets buckets;
  u32* heads;
  Pack<float, 2>* places;
  Link* nexts;

  template <int Threads>
  KP_INLINE void clear(const Block& block) const {
    for (u64 i = block.thread; i < buckets.count(); i += Threads) heads[i] = kEnd;
  }

  KP_INLINE void insert(u32 node, Place place) const {
    places[node] = {{place.x, place.y}};
    nexts[node] = static_cast<Link>(atomic_exchange(heads + buckets.own(place), node));
  }

  // Calls `visit(node)` for each point that is too near, and for some more than once.
  template <typename Visit>
  KP_INLINE void for_each_near(Place place, Spacing spacing, const Visit& visit) const {
    u32 lists[4];
    KP_UNROLL
    for (int i = 0; i < 4; ++i) lists[i] = heads[buckets.near(place, i)];
    KP_UNROLL
    for (const u32 first : lists) {
      for (u32 node = first; node != kEnd; node = nexts[node]) {
        const Pack<float, 2> other = places[node];
        if (rules::is_too_near(other.at[0] - place.x, other.at[1] - place.y, spacing)) visit(node);
      }
    }
  }
};

// The memory of a table that is in shared memory.
template <u32 Nodes, u32 Heads>
struct SharedPoints {
  Pack<float, 2> places[Nodes];
  u32 heads[Heads];
  u16 nexts[Nodes];

  KP_INLINE PointTable<u16> table(Spacing spacing) {
    return {{spacing, Heads}, heads, places, nexts};
  }
};

// The candidates that the threads hold. Each round has a fresh table without those that have been
// dropped, so a crowd costs only until its best point is kept.
template <int Threads>
struct Contest {
  SharedPoints<Threads, 2 * Threads> points;
  u8 are_open[Threads];

  // The caller follows this with a barrier.
  KP_INLINE void clear(const Block& block) {
    points.heads[block.thread] = points.heads[Threads + block.thread] = PointTable<u16>::kEnd;
  }

  // Returns whether the thread's candidate is kept, and ends with a barrier.
  KP_INLINE bool settle(const Block& block, Place place, Spacing spacing, bool is_open) {
    const PointTable<u16> table = points.table(spacing);
    const auto self = static_cast<u32>(block.thread);
    bool is_kept = false;
    const auto enter = [&] {
      if (is_open || is_kept) table.insert(self, place);
    };
    are_open[self] = 1;
    for (enter(); block.any(is_open); block.rejoin()) {
      // A kept point near it or else the best open one, counted from `Threads`.
      u32 rival = Threads + self;
      if (is_open) {
        table.for_each_near(place, spacing, [&](u32 node) {
          rival = rules::Min<u32>(rival, are_open[node] * Threads + node);
        });
      }
      block.barrier();
      clear(block);
      is_kept = is_kept || (is_open && rival == Threads + self);
      if (is_kept) are_open[self] = 0;
      block.barrier();
      is_open = is_open && are_open[rival % Threads] != 0;
      enter();
    }
    return is_kept;
  }
};

}  // namespace keenpoint::gpu
