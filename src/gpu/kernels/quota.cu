// The levels' quotas, by one block for each image. It walks the ranked list with a key on each
// thread, and keeps those within their level's quota and the first others that fit the spare
// places.

#include "gpu/kernels/dialect.h"

#include "gpu/kernels/list.h"

namespace keenpoint::gpu {

template <int Threads>
struct QuotaShared {
  static constexpr int kWords = Threads / 32;

  // A bit for each thread whose key is on the level. The odd pitch spreads levels over the banks.
  u32 threads_on[kLevelSlots][kWords + 1];
  u32 room[kLevelSlots];

  [[nodiscard]] KP_INLINE u32 count_before(int level, int thread) const {
    u32 count = count_bits(threads_on[level][thread / 32] & ((1U << (thread % 32)) - 1));
    for (int word = 0; word < thread / 32; ++word) count += count_bits(threads_on[level][word]);
    return count;
  }
};

template <int Threads>
KP_INLINE void apply_quotas(const Block& block, const QuotaArgs<Threads>& args,
                            QuotaShared<Threads>& shared) {
  constexpr int kWords = QuotaShared<Threads>::kWords;
  const ListArg& list = args.list;
  const ListState& state = *open(block, list.state);
  const u32 length = args.is_thinned != 0 ? state.level_starts[list.level_count] : state.listed;
  const Key* const keys = keys_after(block, list, steps_to_rank(state.listed) + args.is_thinned);
  const auto key_at = [&](u64 first) {
    return first + block.thread < length ? keys[first + block.thread] : 0;
  };
  Key next_key = key_at(0);
  if (block.thread < list.level_count) shared.room[block.thread] = state.levels[block.thread].quota;
  block.barrier();

  u32 spare = spare_places(state, list.level_count);
  u32 size = 0;
  for (u64 first = 0; first < length && size < list.limit; first += Threads) {
    const Key key = next_key;
    next_key = key_at(first + Threads);
    const bool has_key = first + block.thread < length;
    const int level = rules::level_of(key, state.levels, list.level_count);
    const u32 room = has_key ? read_now(shared.room[level]) : 0;
    for (int i = block.thread; i < list.level_count * kWords; i += Threads) {
      shared.threads_on[i / kWords][i % kWords] = 0;
    }
    if (block.any(room > 0 || spare > 0)) {
      if (room > 0)
        atomic_or(&shared.threads_on[level][block.thread / 32], 1U << (block.thread % 32));
      block.barrier();
      const bool fits = room > 0 && shared.count_before(level, block.thread) < room;
      if (fits) atomic_add(&shared.room[level], ~0U);
      // Those that fit are counted below, and the others above.
      const Scanned<u32> place = block.scan<Threads, u32>(fits ? 1 : (has_key ? 1U << 16 : 0));
      const u32 index = size + (place.before & 0xFFFF) + rules::Min<u32>(place.before >> 16, spare);
      if ((fits || (has_key && place.before >> 16 < spare)) && index < list.limit) {
        write_point(block, list, index, rules::locate(key, state.levels[level], level));
      }
      const u32 extra = rules::Min<u32>(place.total >> 16, spare);
      size += (place.total & 0xFFFF) + extra;
      spare -= extra;
    }
    block.rejoin();
  }
  if (block.thread == 0) write_count(block, list, rules::Min<u32>(size, list.limit), state.found);
}

KP_KERNEL(quota_apply, QuotaArgs<kWalkThreads>, QuotaShared<kWalkThreads>,
          apply_quotas<kWalkThreads>)
KP_KERNEL(quota_apply_narrow, QuotaArgs<kNarrowThreads>, QuotaShared<kNarrowThreads>,
          apply_quotas<kNarrowThreads>)

}  // namespace keenpoint::gpu
