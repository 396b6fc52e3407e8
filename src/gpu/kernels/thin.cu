// `min_distance` and `per_cell`, by one block for each image. It walks the ranked list with a key
// on each thread, and stops when the result is full, so the time is linear in the keys that the
// result depends on.

#include "gpu/kernels/dialect.h"

#include "gpu/kernels/list.h"
#include "gpu/kernels/spacing.h"

namespace keenpoint::gpu {

// The threads' candidates in linked lists, hashed by their cell.
template <int Threads>
struct CellQueues {
  u32 heads[Threads];
  u32 cells[Threads];
  u32 nexts[Threads];

  // Returns whether the thread's candidate is among the best of its cell. The caller follows this
  // with a barrier.
  KP_INLINE bool admit(const Block& block, const ThinArgs<Threads>& args, Place place,
                       bool is_open) {
    const auto self = static_cast<u32>(block.thread);
    const bool competes = is_open && args.per_cell > 0;
    const u32 cell = competes ? rules::cell_of(place, args.cells) : 0;
    u32* const taken = open(block, args.in_cell) + cell;
    u32 room = competes ? args.per_cell - atomic_read(taken) : 0;
    heads[self] = kNoNode;
    cells[self] = cell;
    block.barrier();
    u32* const head = heads + multiply_high(cell * 0x9E3779B9U, Threads);
    if (room > 0) nexts[self] = atomic_exchange(head, self);
    block.barrier();
    for (u32 other = *head; room > 0 && other != kNoNode; other = nexts[other]) {
      if (other < self && cells[other] == cell) --room;
    }
    if (room > 0) atomic_add(taken, 1);
    return competes ? room > 0 : is_open;
  }
};

template <int Threads>
struct ThinShared {
  static constexpr u32 kSpacedHeads = Threads;

  PointNode spaced_nodes[ThinArgs<Threads>::kMaxSharedPoints];
  u32 spaced_heads[kSpacedHeads];
  union {
    Contest<Threads> contest;
    CellQueues<Threads> queues;
  };
  u32 spaced_count;
  u32 on_level[kLevelSlots];
};

// Where the points that `min_distance` has kept are recorded.
enum class Record { none, in_shared, in_global };

template <int Threads, Record Spaced>
KP_INLINE bool keep_spaced(const Block& block, const ThinArgs<Threads>& args,
                           ThinShared<Threads>& shared, const PointTable& spaced, Place place,
                           bool is_open, bool is_first) {
  if constexpr (Spaced == Record::none) return is_open;
  shared.contest.clear(block);
  block.barrier();
  is_open = is_open && (is_first || spaced.find_near(place, args.spacing) == kNoNode);
  const bool keep = shared.contest.settle(block, place, args.spacing, is_open);
  if (keep) {
    const u32 node = atomic_add(&shared.spaced_count, 1);
    if (node < args.most_spaced) spaced.insert(node, place);
  }
  return keep;
}

// Whether a level has yet to fill its quota, and has the candidates to do so.
KP_INLINE bool is_short(const ListState& state, const u32* on_level, int level) {
  return on_level[level] < rules::Min<u32>(state.levels[level].quota, count_on(state, level));
}

template <int Threads, Record Spaced>
KP_INLINE void thin_list(const Block& block, const ThinArgs<Threads>& args,
                         ThinShared<Threads>& shared) {
  const ListArg& list = args.list;
  ListState& state = *open(block, list.state);
  const u32 listed = state.listed;
  const int steps = steps_to_rank(listed);
  const Key* const keys = keys_after(block, list, steps);
  const auto key_at = [&](u64 first) {
    return first + block.thread < listed ? keys[first + block.thread] : 0;
  };
  Key next_key = key_at(0);

  constexpr bool kIsShared = Spaced != Record::in_global;
  const PointTable spaced{{args.spacing, kIsShared ? ThinShared<Threads>::kSpacedHeads
                                                   : rules::Min<u32>(listed, args.most_spaced)},
                          kIsShared ? shared.spaced_heads : open(block, args.heads),
                          kIsShared ? shared.spaced_nodes : open(block, args.nodes)};
  spaced.clear<Threads>(block);
  if (block.thread < kLevelSlots) shared.on_level[block.thread] = 0;
  if (block.thread == 0) shared.spaced_count = 0;

  const u32 wanted = args.quotas > 0 ? args.quotas : list.limit;
  const auto lacks_points = [&](u32 size) {
    return size < wanted || (args.quotas > 0 && block.thread < list.level_count &&
                             is_short(state, shared.on_level, block.thread));
  };
  u32 size = 0;
  for (u64 first = 0; block.any(first < listed && lacks_points(size)); first += Threads) {
    const Key key = next_key;
    next_key = key_at(first + Threads);
    const rules::Located point = locate(block, list, key);
    const bool is_spaced = keep_spaced<Threads, Spaced>(block, args, shared, spaced, point.place,
                                                        first + block.thread < listed, first == 0);
    const bool keep = shared.queues.admit(block, args, point.place, is_spaced);
    if (keep && args.quotas > 0) atomic_add(&shared.on_level[point.level], 1);
    const Scanned<u32> place = block.scan<Threads, u32>(keep ? 1 : 0);
    const u32 index = size + place.before;
    if (keep && args.quotas > 0) keys_after(block, list, steps + 1)[index] = key;
    if (keep && args.quotas == 0 && index < list.limit) write_point(block, list, index, point);
    size += place.total;
    block.rejoin();
  }

  if (block.thread == 0) {
    for (int level = 0; level < list.level_count; ++level) {
      state.level_starts[level + 1] = state.level_starts[level] + shared.on_level[level];
    }
    if (args.quotas == 0) write_count(block, list, rules::Min<u32>(size, list.limit), state.found);
  }
}

#define KP_THIN_KERNELS(name, record)                                            \
  KP_KERNEL(name, ThinArgs<kWalkThreads>, ThinShared<kWalkThreads>,              \
            thin_list<kWalkThreads, record>)                                     \
  KP_KERNEL(name##_narrow, ThinArgs<kNarrowThreads>, ThinShared<kNarrowThreads>, \
            thin_list<kNarrowThreads, record>)

KP_THIN_KERNELS(thin_cells, Record::none)
KP_THIN_KERNELS(thin_few, Record::in_shared)
KP_THIN_KERNELS(thin_many, Record::in_global)

}  // namespace keenpoint::gpu
