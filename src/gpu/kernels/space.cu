// The greedy walk of `min_distance`, by one block for each image. It takes a ranked key for each
// thread, drops those near a point kept earlier, and settles the rest among themselves in rounds: a
// candidate is decided once all its better neighbours are. It stops when the list is full, so the
// time is linear in the keys that the result depends on.

#include "gpu/kernels/dialect.h"

#include "gpu/kernels/list.h"

namespace keenpoint::gpu {

constexpr u32 kNoNode = ~0U;
constexpr int kFarAway = 1 << 30;

enum class Verdict : u8 { open, kept, dropped };

template <int Threads>
struct SpaceShared {
  static constexpr u32 kKeptHeads = Threads * 5 / 4;

  PointNode kept_nodes[SpaceArgs<Threads>::kMaxSharedPoints];
  u32 kept_heads[kKeptHeads];
  PointNode batch_nodes[Threads];
  u32 batch_heads[Threads];
  Verdict verdicts[2][Threads];  // Rounds read one and write the other.
};

// Points in linked lists, hashed by their cell. A cell is at least twice the reach wide, so all
// that is too near a point lies in 2x2 cells.
struct PointTable {
  u32* heads;
  u32 head_count;
  PointNode* nodes;
  int reach;
  u32 cells_per_pixel;  // As a fraction of 2^32.

  template <int Threads>
  KP_INLINE void clear(const Block& block) const {
    for (u64 i = block.thread; i < head_count; i += Threads) heads[i] = kNoNode;
  }

  KP_INLINE void insert(u32 node, int x, int y) const {
    nodes[node] = {x, y, atomic_exchange(head_of(cell_of(x), cell_of(y)), node)};
  }

  // Calls `visit(node)` for the points that are too near, until it returns true. The four lists are
  // walked in step, so that their loads are under way together.
  template <typename Visit>
  KP_INLINE bool any_near(int x, int y, s64 spacing, const Visit& visit) const {
    u32 lists[4];
    KP_UNROLL
    for (int i = 0; i < 4; ++i) {
      lists[i] = *head_of(cell_of(x - reach) + i % 2, cell_of(y - reach) + i / 2);
    }
    bool found = false;
    while (!found && (lists[0] & lists[1] & lists[2] & lists[3]) != kNoNode) {
      PointNode others[4];
      KP_UNROLL
      for (int i = 0; i < 4; ++i) {
        others[i] = lists[i] != kNoNode ? nodes[lists[i]] : PointNode{kFarAway, kFarAway, kNoNode};
      }
      KP_UNROLL
      for (int i = 0; i < 4; ++i) {
        if (rules::is_too_near(others[i].x - x, others[i].y - y, spacing)) found |= visit(lists[i]);
        lists[i] = others[i].next;
      }
    }
    return found;
  }

 private:
  [[nodiscard]] KP_INLINE u32 cell_of(int coordinate) const {
    return multiply_high(coordinate + reach, cells_per_pixel);
  }
  [[nodiscard]] KP_INLINE u32* head_of(u32 column, u32 row) const {
    return heads + multiply_high(column * 0xC13FA9A9U + row * 0x91E10DA5U, head_count);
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

// Decides every open candidate of the batch. Threads are in rank order. Each looks its better
// neighbours up once, and again only if there were too many to remember and those have all lost.
template <int Threads>
KP_INLINE Verdict settle(const Block& block, const PointTable& batch, SpaceShared<Threads>& shared,
                         const rules::Candidate& point, s64 spacing, Verdict verdict) {
  const auto self = static_cast<u32>(block.thread);
  Rivals rivals;
  bool has_more = true;
  shared.verdicts[0][self] = verdict;
  for (int round = 0; block.any(verdict == Verdict::open); ++round) {
    const Verdict* verdicts = shared.verdicts[round % 2];
    if (verdict == Verdict::open) {
      Rivals open;
      bool lost = false;
      const auto meet = [&](u32 rival) {
        lost |= verdicts[rival] == Verdict::kept;
        if (verdicts[rival] == Verdict::open) open.push(rival);
      };
      while (!rivals.is_empty()) meet(rivals.pop());
      if (has_more && open.is_empty() && !lost) {
        has_more = batch.any_near(point.x, point.y, spacing, [&](u32 other) {
          if (other < self && !open.is_full()) meet(other);
          return lost || open.is_full();
        });
      }
      rivals = open;
      verdict = lost ? Verdict::dropped : (open.is_empty() ? Verdict::kept : Verdict::open);
    }
    shared.verdicts[1 - round % 2][self] = verdict;
    block.rejoin();
  }
  return verdict;
}

template <int Threads, bool InShared>
KP_INLINE void space_points(const Block& block, const SpaceArgs<Threads>& args,
                            SpaceShared<Threads>& shared) {
  const ListArg& list = args.list;
  const u32 found = open(block, list.state)->found;
  int passes = 0;
  while (found > run_length_before(passes)) ++passes;
  const Key* keys = keys_after(block, list, passes);
  const auto key_at = [&](u64 first) {
    return first + block.thread < found ? keys[first + block.thread] : 0;
  };
  Key key = key_at(0);

  const u32 cells_per_pixel = ~0U / (2 * args.reach);
  const PointTable batch{shared.batch_heads, Threads, shared.batch_nodes, args.reach,
                         cells_per_pixel};
  const PointTable kept{
      InShared ? shared.kept_heads : open(block, args.heads),
      InShared ? SpaceShared<Threads>::kKeptHeads : rules::Min<u32>(found, list.limit),
      InShared ? shared.kept_nodes : open(block, args.nodes), args.reach, cells_per_pixel};
  kept.clear<Threads>(block);

  u32 size = 0;
  for (u64 first = 0; first < found && size < list.limit; first += Threads) {
    const rules::Candidate point = rules::read_key(key, list.row);
    key = key_at(first + Threads);
    batch.clear<Threads>(block);
    block.barrier();
    const bool is_open =
        first + block.thread < found &&
        (size == 0 || !kept.any_near(point.x, point.y, args.spacing, [](u32) { return true; }));
    if (is_open) batch.insert(block.thread, point.x, point.y);
    const Verdict start = is_open ? Verdict::open : Verdict::dropped;
    const bool keep =
        settle<Threads>(block, batch, shared, point, args.spacing, start) == Verdict::kept;
    const Scanned<u32> place = block.scan<Threads, u32>(keep ? 1 : 0);
    const u32 index = size + place.before;
    if (keep && index < list.limit) {
      kept.insert(index, point.x, point.y);
      write_point(block, list, index, point);
    }
    size += place.total;
    block.rejoin();
  }
  if (block.thread == 0) write_count(block, list, rules::Min<u32>(size, list.limit), found);
}

KP_KERNEL(space_few, SpaceArgs<kSpaceThreads>, SpaceShared<kSpaceThreads>,
          space_points<kSpaceThreads, true>)
KP_KERNEL(space_many, SpaceArgs<kSpaceThreads>, SpaceShared<kSpaceThreads>,
          space_points<kSpaceThreads, false>)
KP_KERNEL(space_few_narrow, SpaceArgs<kNarrowThreads>, SpaceShared<kNarrowThreads>,
          space_points<kNarrowThreads, true>)
KP_KERNEL(space_many_narrow, SpaceArgs<kNarrowThreads>, SpaceShared<kNarrowThreads>,
          space_points<kNarrowThreads, false>)

}  // namespace keenpoint::gpu
