// Sorts keys into rank order: short runs within blocks, then passes that merge 32 runs at a time by
// counting, for each key, the greater ones in the other runs. The host launches the passes that the
// longest possible list needs, and those that the real one does not need return at once.

#include "gpu/kernels/dialect.h"

#include "gpu/kernels/list.h"

namespace keenpoint::gpu {

// Only so many keys of any run can reach the result.
KP_INLINE u32 useful_length(const ListArg& list) { return list.is_walked != 0 ? ~0U : list.limit; }

// Puts a key at its rank in the run that starts at `first`. The last pass writes the result.
KP_INLINE void place_key(const Block& block, const ListArg& list, u32 found, int passes, u32 first,
                         u32 rank, Key key) {
  if (rank >= useful_length(list)) return;
  if (list.is_walked == 0 && found <= run_length_before(passes)) {
    write_point(block, list, rank, locate(block, list, key));
  } else {
    keys_after(block, list, passes)[first + rank] = key;
  }
}

// A thread holds every `Threads`th key of the run.
template <int Threads>
KP_INLINE void sort_runs(const Block& block, const SortArgs<Threads>& args, NoShared& /*shared*/) {
  constexpr int kKeys = kRunLength / Threads;
  const u32 found = open(block, args.list.state)->found;
  const auto place_of = [&](int k) { return block.thread + k * Threads; };
  for (u64 first = u64{kRunLength} * block.x; first < found;
       first += u64{kRunLength} * block.count_x) {
    Key keys[kKeys];
    KP_UNROLL
    for (int k = 0; k < kKeys; ++k) {
      keys[k] =
          first + place_of(k) < found ? keys_after(block, args.list, 0)[first + place_of(k)] : 0;
    }
    // A bitonic network. The padding is below every key, so it ends up last.
    KP_UNROLL_BARRIERS
    for (int length = 2; length <= kRunLength; length *= 2) {
      KP_UNROLL_BARRIERS
      for (int distance = length / 2; distance > 0; distance /= 2) {
        Key others[kKeys];
        KP_UNROLL
        for (int k = 0; k < kKeys; ++k) {
          others[k] =
              block.exchange<Threads>(keys[(k ^ distance / Threads) % kKeys], distance % Threads);
        }
        KP_UNROLL
        for (int k = 0; k < kKeys; ++k) {
          const int i = place_of(k);
          const bool wants_greater = ((i & length) == 0) == ((i & distance) == 0);
          if ((others[k] > keys[k]) == wants_greater) keys[k] = others[k];
        }
        block.rejoin();
      }
    }
    KP_UNROLL
    for (int k = 0; k < kKeys; ++k) {
      if (first + place_of(k) < found)
        place_key(block, args.list, found, 0, first, place_of(k), keys[k]);
    }
    block.rejoin();
  }
}

constexpr int kSearchers = MergeArgs::kThreads / MergeArgs::kKeysPerBlock;
constexpr int kRunsPerSearcher = kRunsPerMerge / kSearchers;

struct MergeShared {
  u32 counts[kSearchers][MergeArgs::kKeysPerBlock];
};

// Counts the greater keys in `Runs` runs, every `kSearchers`th from the first. The searches go in
// step, so that their loads are under way together.
template <int Runs>
KP_INLINE u32 count_greater(const Key* keys, u32 count, u32 run_length, u32 useful, int first_run,
                            Key key) {
  // Just past the greater keys found so far, and past all that matter.
  u32 places[Runs];
  u32 ends[Runs];
  u32 total = 0;
  KP_UNROLL
  for (int i = 0; i < Runs; ++i) {
    places[i] = rules::Min<u64>(u64{run_length} * (first_run + i * kSearchers), count);
    ends[i] = places[i] + rules::Min<u32>(rules::Min<u32>(count - places[i], run_length), useful);
    total -= places[i];
  }
  u32 step = run_length;
  while (step > ends[0] - places[0]) step /= 2;
  for (; step > 0; step /= 2) {
    u32 tried[Runs];
    Key probes[Runs];
    KP_UNROLL
    for (int i = 0; i < Runs; ++i) {
      tried[i] = places[i] + rules::Min<u32>(step, ends[i] - places[i]);
      probes[i] = keys[tried[i] - 1];
    }
    KP_UNROLL
    for (int i = 0; i < Runs; ++i) places[i] = probes[i] > key ? tried[i] : places[i];
  }
  KP_UNROLL
  for (const u32 place : places) total += place;
  return total;
}

// Most lists have few runs to merge.
KP_INLINE u32 count_greater(const Key* keys, u32 count, u32 run_length, u32 useful, int first_run,
                            Key key) {
  const u64 keys_per_turn = u64{run_length} * kSearchers;
  if (count <= keys_per_turn)
    return count_greater<1>(keys, count, run_length, useful, first_run, key);
  if (count <= 2 * keys_per_turn)
    return count_greater<2>(keys, count, run_length, useful, first_run, key);
  if (count <= 4 * keys_per_turn)
    return count_greater<4>(keys, count, run_length, useful, first_run, key);
  return count_greater<kRunsPerSearcher>(keys, count, run_length, useful, first_run, key);
}

KP_INLINE void merge_runs(const Block& block, const MergeArgs& args, MergeShared& shared) {
  constexpr u64 kKeys = MergeArgs::kKeysPerBlock;
  const ListArg& list = args.list;
  const u32 found = open(block, list.state)->found;
  if (found <= run_length_before(args.pass)) return;
  const auto run_length = static_cast<u32>(run_length_before(args.pass));
  const u64 merged_length = run_length_before(args.pass + 1);
  const Key* keys = keys_after(block, list, args.pass);
  const u32 lane = block.thread % kKeys;
  const int searcher = block.thread / kKeys;

  for (u64 base = kKeys * block.x; base < found; base += kKeys * block.count_x) {
    const u64 i = base + lane;
    const auto first = static_cast<u32>(base & ~(merged_length - 1));
    const bool has_key = i < found && (i & (run_length - 1)) < useful_length(list);
    const Key key = has_key ? keys[i] : 0;
    if (has_key) {
      shared.counts[searcher][lane] = count_greater(keys + first, found - first, run_length,
                                                    useful_length(list), searcher, key);
    }
    block.barrier();
    if (has_key && searcher == 0) {
      u32 rank = 0;
      KP_UNROLL
      for (const auto& counts : shared.counts) rank += counts[lane];
      place_key(block, list, found, args.pass + 1, first, rank, key);
    }
    block.barrier();
  }
}

KP_KERNEL(rank_sort, SortArgs<kSortThreads>, NoShared, sort_runs<kSortThreads>)
KP_KERNEL(rank_sort_narrow, SortArgs<kNarrowThreads>, NoShared, sort_runs<kNarrowThreads>)
KP_KERNEL(rank_merge, MergeArgs, MergeShared, merge_runs)

}  // namespace keenpoint::gpu
