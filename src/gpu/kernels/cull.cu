// Shortens the list that one block must walk for `per_cell` or for the levels' quotas. The keys of
// a cell or a level are dealt into as many hands as it has places. A score below the best of every
// hand cannot get one.

#include "gpu/kernels/dialect.h"

#include "gpu/kernels/cull.h"
#include "gpu/kernels/list.h"

namespace keenpoint::gpu {

constexpr u64 kKeys = CullArgs::kThreads;

enum class Group { cell, level };

struct Hands {
  u32* bests;  // The upper halves of keys.
  u32 count;

  // Of every `step`th hand from `first` on.
  [[nodiscard]] KP_INLINE u32 least_best(u32 first, u32 step) const {
    u32 least = ~0U;
#pragma unroll 8
    for (u32 i = first; i < count; i += step) least = rules::Min<u32>(least, bests[i]);
    return least;
  }
};

KP_INLINE Hands hands_of_cell(const Block& block, const CullArgs& args, Place place) {
  const u64 cell = rules::cell_of(place, args.cells);
  return {open(block, args.bests) + cell * args.most_places, args.most_places};
}

KP_INLINE Hands hands_of_level(const Block& block, const CullArgs& args, int level) {
  const ListState& state = *open(block, args.list.state);
  return {open(block, args.bests) + level * args.most_places,
          state.levels[level].quota + spare_places(state, args.list.level_count)};
}

template <Group By>
KP_INLINE void note_bests(const Block& block, const CullArgs& args, NoShared& /*shared*/) {
  ListState& state = *open(block, args.list.state);
  if (block.x == 0 && block.thread == 0) state.listed = 0;
  for (u64 i = kKeys * block.x + block.thread; i < state.found; i += kKeys * block.count_x) {
    const Key key = keys_after(block, args.list, 0)[i];
    const rules::Located point = locate(block, args.list, key);
    const Hands hands = By == Group::cell ? hands_of_cell(block, args, point.place)
                                          : hands_of_level(block, args, point.level);
    if (hands.count == 0) continue;
    // Dealing in turn lets neighbouring threads share an access.
    atomic_max(hands.bests + static_cast<u32>(i) % hands.count, key >> 32);
  }
}

struct CullShared {
  u32 level_floors[kLevelSlots];
  u32 first_slot;
};

// A level has many hands, so threads share them.
KP_INLINE void find_level_floors(const Block& block, const CullArgs& args, u32* floors) {
  constexpr int kSharers = 32;
  if (block.thread < kLevelSlots) floors[block.thread] = ~0U;
  block.barrier();
  for (int level = block.thread / kSharers; level < args.list.level_count;
       level += CullArgs::kThreads / kSharers) {
    const Hands hands = hands_of_level(block, args, level);
    atomic_min(floors + level, hands.least_best(block.thread % kSharers, kSharers));
  }
  block.barrier();
}

template <Group By>
KP_INLINE void drop_beaten(const Block& block, const CullArgs& args, CullShared& shared) {
  ListState& state = *open(block, args.list.state);
  const u32 found = state.found;
  if (kKeys * block.x >= found) return;
  if constexpr (By == Group::level) find_level_floors(block, args, shared.level_floors);
  for (u64 first = kKeys * block.x; first < found; first += kKeys * block.count_x) {
    const u64 i = rules::Min<u64>(first + block.thread, found - 1);
    const Key key = keys_after(block, args.list, 0)[i];
    const rules::Located point = locate(block, args.list, key);
    const u32 floor = By == Group::cell ? hands_of_cell(block, args, point.place).least_best(0, 1)
                                        : shared.level_floors[point.level];
    const bool stays = first + block.thread < found && key >> 32 >= floor;
    const u32 slot =
        take_slots<CullArgs::kThreads>(block, &state.listed, stays ? 1 : 0, shared.first_slot);
    if (stays) keys_after(block, args.list, 1)[slot] = key;
    block.rejoin();
  }
}

KP_KERNEL(cull_note_cells, CullArgs, NoShared, note_bests<Group::cell>)
KP_KERNEL(cull_note_levels, CullArgs, NoShared, note_bests<Group::level>)
KP_KERNEL(cull_drop_cells, CullArgs, CullShared, drop_beaten<Group::cell>)
KP_KERNEL(cull_drop_levels, CullArgs, CullShared, drop_beaten<Group::level>)

}  // namespace keenpoint::gpu
