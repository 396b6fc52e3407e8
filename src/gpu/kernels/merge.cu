// Merges sorted runs of keys, 32 at a time, by counting for each key the greater ones in the other
// runs. The host launches the passes that the longest possible list needs, and those that the real
// one does not need return at once.

#include "gpu/kernels/dialect.h"

#include "gpu/kernels/list.h"

namespace keenpoint::gpu {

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

KP_INLINE void merge_keys(const Block& block, const MergeArgs& args, MergeShared& shared) {
  constexpr u64 kKeys = MergeArgs::kKeysPerBlock;
  const ListArg& list = args.list;
  const u32 listed = open(block, list.state)->listed;
  if (listed <= run_length_before(args.pass)) return;
  const auto run_length = static_cast<u32>(run_length_before(args.pass));
  const u64 merged_length = run_length_before(args.pass + 1);
  const Key* keys = keys_after(block, list, 1 + args.pass);
  const u32 lane = block.thread % kKeys;
  const int searcher = block.thread / kKeys;

  for (u64 base = kKeys * block.x; base < listed; base += kKeys * block.count_x) {
    const u64 i = base + lane;
    const auto first = static_cast<u32>(base & ~(merged_length - 1));
    const bool has_key = i < listed && (i & (run_length - 1)) < useful_length(list);
    const Key key = has_key ? keys[i] : 0;
    if (has_key) {
      shared.counts[searcher][lane] = count_greater(keys + first, listed - first, run_length,
                                                    useful_length(list), searcher, key);
    }
    block.barrier();
    if (has_key && searcher == 0) {
      u32 rank = 0;
      KP_UNROLL
      for (const auto& counts : shared.counts) rank += counts[lane];
      place_key(block, list, listed, args.pass + 1, first, rank, key);
    }
    block.barrier();
  }
}

KP_KERNEL(merge_runs, MergeArgs, MergeShared, merge_keys)

}  // namespace keenpoint::gpu
