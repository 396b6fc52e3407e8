// The greedy walk of `min_distance`, for a ranked candidate on each thread at a time. It drops
// those near a point kept earlier, and settles the rest among themselves in rounds: a candidate is
// decided once all its better neighbours are.
#pragma once

#include "gpu/kernels/dialect.h"
#include "rules/selection.h"

namespace keenpoint::gpu {

using rules::kNoNode;

enum class Verdict : u8 { open, kept, dropped };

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

  // Calls `visit(node)` for the points that are too near, until it returns true. The four lists are
  // walked in step, so that their loads are under way together.
  template <typename Visit>
  KP_INLINE bool any_near(Place place, Spacing spacing, const Visit& visit) const {
    constexpr float kNowhere = __builtin_inff();
    u32 lists[4];
    KP_UNROLL
    for (int i = 0; i < 4; ++i) lists[i] = heads[buckets.near(place, i)];
    bool found = false;
    while (!found && (lists[0] & lists[1] & lists[2] & lists[3]) != kNoNode) {
      PointNode others[4];
      KP_UNROLL
      for (int i = 0; i < 4; ++i) {
        others[i] =
            lists[i] != kNoNode ? nodes[lists[i]] : PointNode{{kNowhere, kNowhere}, kNoNode};
      }
      KP_UNROLL
      for (int i = 0; i < 4; ++i) {
        if (rules::is_too_near(others[i].place.x - place.x, others[i].place.y - place.y, spacing)) {
          found |= visit(lists[i]);
        }
        lists[i] = others[i].next;
      }
    }
    return found;
  }
};

// Up to six threads' numbers, ten bits each, below a leading one.
class Rivals {
 public:
  [[nodiscard]] KP_INLINE bool is_empty() const { return bits_ == 1; }
  [[nodiscard]] KP_INLINE bool is_full() const { return bits_ >> 60 != 0; }
  KP_INLINE void push(u32 thread) { bits_ = bits_ << 10 | thread; }
  KP_INLINE u32 pop() {
    const u32 thread = bits_ % 1024;
    bits_ >>= 10;
    return thread;
  }

 private:
  u64 bits_ = 1;
};

// The candidates that the threads hold.
template <int Threads>
struct Contest {
  PointNode nodes[Threads];
  u32 heads[Threads];
  Verdict verdicts[2][Threads];  // Rounds read one and write the other.

  // The caller follows this with a barrier.
  KP_INLINE void clear(const Block& block) { heads[block.thread] = kNoNode; }

  // Returns whether the thread's candidate is kept, and ends with a barrier. Each looks its better
  // neighbours up once, and again only if there were too many to remember and those have all lost.
  KP_INLINE bool settle(const Block& block, Place place, Spacing spacing, bool is_open) {
    const PointTable table{{spacing, Threads}, heads, nodes};
    const auto self = static_cast<u32>(block.thread);
    if (is_open) table.insert(self, place);
    Verdict verdict = is_open ? Verdict::open : Verdict::dropped;
    Rivals rivals;
    bool has_more = true;
    verdicts[0][self] = verdict;
    for (int round = 0; block.any(verdict == Verdict::open); ++round) {
      const Verdict* const known = verdicts[round % 2];
      if (verdict == Verdict::open) {
        Rivals open;
        bool lost = false;
        const auto meet = [&](u32 rival) {
          lost |= known[rival] == Verdict::kept;
          if (known[rival] == Verdict::open) open.push(rival);
        };
        while (!rivals.is_empty()) meet(rivals.pop());
        if (has_more && open.is_empty() && !lost) {
          has_more = table.any_near(place, spacing, [&](u32 other) {
            if (other < self && !open.is_full()) meet(other);
            return lost || open.is_full();
          });
        }
        rivals = open;
        verdict = lost ? Verdict::dropped : (open.is_empty() ? Verdict::kept : Verdict::open);
      }
      verdicts[1 - round % 2][self] = verdict;
      block.rejoin();
    }
    return verdict == Verdict::kept;
  }
};

}  // namespace keenpoint::gpu
