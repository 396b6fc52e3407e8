// The greedy walk of `min_distance`, by one block for each image. It takes the ranked keys 1024 at a
// time, drops those near a point kept earlier, and settles the rest among themselves in rounds: a
// candidate is decided once all its better neighbours are. It stops when the list is full, so the
// time is linear in the keys that the result depends on.

#include "gpu/kernels/dialect.h"

#include "gpu/kernels/list.h"

namespace keenpoint::gpu {

constexpr int kThreads = SpaceArgs::kThreads;
constexpr u32 kNoNode = ~0U;
constexpr u32 kSharedHeads = 1536;

enum class Verdict : u8 { open, kept, dropped };

struct SpaceShared {
  PointNode kept_nodes[kMaxSharedPoints];
  u32 kept_heads[kSharedHeads];
  PointNode batch_nodes[kThreads];
  u32 batch_heads[kThreads];
  Verdict verdicts[kThreads];
};

// Points in linked lists, hashed by their cell. A cell is at least twice the reach wide, so all that
// is too near a point lies in 2x2 cells.
struct PointTable {
  u32* heads;
  u32 head_count;
  PointNode* nodes;
  int reach;
  u32 cells_per_pixel;  // As a fraction of 2^32.

  KP_INLINE void clear(const Block& block) const {
    for (u64 i = block.thread; i < head_count; i += kThreads) heads[i] = kNoNode;
  }

  KP_INLINE void insert(u32 node, int x, int y) const {
    nodes[node] = {x, y, atomic_exchange(head_of(cell_of(x), cell_of(y)), node)};
  }

  // Calls `visit(node)` for the points that are too near, until it returns true.
  template <typename Visit>
  KP_INLINE bool any_near(int x, int y, s64 spacing, const Visit& visit) const {
    u32 lists[4];
    KP_UNROLL
    for (int i = 0; i < 4; ++i) {
      lists[i] = *head_of(cell_of(x - reach) + i % 2, cell_of(y - reach) + i / 2);
    }
    // The four lists are walked as one, so a warp waits for its longest sum, not each longest part.
    for (u32 node = kNoNode;;) {
      KP_UNROLL
      for (int i = 0; i < 4; ++i) {
        if (node != kNoNode) continue;
        node = lists[i];
        lists[i] = kNoNode;
      }
      if (node == kNoNode) return false;
      const PointNode other = nodes[node];
      if (rules::is_too_near(other.x - x, other.y - y, spacing) && visit(node)) return true;
      node = other.next;
    }
  }

 private:
  [[nodiscard]] KP_INLINE u32 cell_of(int coordinate) const {
    return multiply_high(coordinate + reach, cells_per_pixel);
  }
  [[nodiscard]] KP_INLINE u32* head_of(u32 column, u32 row) const {
    return heads + multiply_high(column * 0xC13FA9A9U + row * 0x91E10DA5U, head_count);
  }
};

// Decides every open candidate of the batch. Threads are in rank order.
KP_INLINE Verdict settle(const Block& block, const PointTable& batch, Verdict* verdicts,
                         const rules::Candidate& point, s64 spacing, Verdict verdict) {
  const auto self = static_cast<u32>(block.thread);
  u32 awaited = kNoNode;
  do {
    if (verdict == Verdict::open && (awaited == kNoNode || verdicts[awaited] != Verdict::open)) {
      const bool lost = (awaited != kNoNode && verdicts[awaited] == Verdict::kept) || [&] {
        awaited = kNoNode;
        return batch.any_near(point.x, point.y, spacing, [&](u32 other) {
          if (other >= self) return false;
          if (verdicts[other] == Verdict::open) awaited = rules::Min<u32>(awaited, other);
          return verdicts[other] == Verdict::kept;
        });
      }();
      verdict = lost ? Verdict::dropped : (awaited == kNoNode ? Verdict::kept : Verdict::open);
    }
    block.barrier();
    verdicts[self] = verdict;
  } while (block.any(verdict == Verdict::open));
  return verdict;
}

template <bool InShared>
KP_INLINE void space_points(const Block& block, const SpaceArgs& args, SpaceShared& shared) {
  const ListArg& list = args.list;
  const u32 found = open(block, list.state)->found;
  int passes = 0;
  while (found > run_length_before(passes)) ++passes;
  const Key* keys = keys_after(block, list, passes);
  const auto key_at = [&](u64 first) { return first + block.thread < found ? keys[first + block.thread] : 0; };
  Key key = key_at(0);

  const u32 cells_per_pixel = ~0U / (2 * args.reach);
  const PointTable batch{shared.batch_heads, kThreads, shared.batch_nodes, args.reach, cells_per_pixel};
  PointTable kept{shared.kept_heads, kSharedHeads, shared.kept_nodes, args.reach, cells_per_pixel};
  if constexpr (!InShared) {
    kept.heads = open(block, args.heads);
    kept.head_count = rules::Min<u32>(found, list.limit);
    kept.nodes = open(block, args.nodes);
  }
  kept.clear(block);

  u32 size = 0;
  for (u64 first = 0; first < found && size < list.limit; first += kThreads) {
    const rules::Candidate point = rules::read_key(key, list.width);
    key = key_at(first + kThreads);
    batch.clear(block);
    block.barrier();
    const bool is_open =
        first + block.thread < found &&
        (size == 0 || !kept.any_near(point.x, point.y, args.spacing, [](u32) { return true; }));
    const Verdict start = is_open ? Verdict::open : Verdict::dropped;
    shared.verdicts[block.thread] = start;
    if (is_open) batch.insert(block.thread, point.x, point.y);
    block.barrier();

    const bool keep = settle(block, batch, shared.verdicts, point, args.spacing, start) == Verdict::kept;
    const Scanned<u32> place = block.scan<kThreads, u32>(keep ? 1 : 0);
    const u32 index = size + place.before;
    if (keep && index < list.limit) {
      kept.insert(index, point.x, point.y);
      write_point(block, list, index, point);
    }
    size += place.total;
  }
  if (block.thread == 0) write_count(block, list, rules::Min<u32>(size, list.limit), found);
}

KP_KERNEL(space_few, SpaceArgs, SpaceShared, space_points<true>)
KP_KERNEL(space_many, SpaceArgs, SpaceShared, space_points<false>)

}  // namespace keenpoint::gpu
