// Sorts each run of keys into rank order. Samples divide a run's values into buckets, and a block
// takes one: it reads the whole run, counts the keys above the bucket and collects those within it.
// It divides them again by samples, into bins so small that a key finds its rank by counting.

#include "gpu/kernels/dialect.h"

#include "gpu/kernels/list.h"
#include "gpu/kernels/sort.h"

namespace keenpoint::gpu {

// The greatest power of two up to `wanted` and kMostBins, or 1.
KP_INLINE u32 bins_for(u32 wanted) {
  constexpr u32 kExponent = 0x7F800000;
  const auto count = static_cast<float>(rules::Max<u32>(rules::Min<u32>(wanted, kMostBins), 1));
  return static_cast<u32>(bits_as<float, u32>(bits_as<u32, float>(count) & kExponent));
}

template <int Threads>
struct Sorter {
  static constexpr u32 kRoom = Threads > kNarrowThreads ? 4096 : 2048;
  static constexpr int kKeysPerThread = kRoom / Threads;
  // A bucket is seldom over eight times the average.
  static constexpr u32 kLargestBucket = kRoom / 8;
  static_assert(Threads >= kMostBins && kLargestBucket * kMostBins >= kRunLength);

  Key keys[kRoom];
  Key samples[kMostBins];
  Key floors[kMostBins];  // The least key of each bin. They fall, and the last is 0.
  u32 counts[kMostBins];
  u32 starts[kMostBins];
  u8 bin_of[kRoom];
  u32 size;
  u32 greater;

  // Also clears the counts, and ends with a barrier.
  KP_INLINE void choose_floors(const Block& block, const Key* from, u32 length, u32 bins) {
    const auto self = static_cast<u32>(block.thread);
    if (self < bins) {
      samples[self] = self == 0 ? 0 : from[sample_place(self, bins, length)];
      starts[self] = counts[self] = 0;
    }
    block.barrier();
    const int shift = lowest_bit(bins);
    const Key own = samples[self & (bins - 1)];
    u32 above = 0;
#pragma unroll 4
    for (u32 i = self >> shift; i < bins; i += Threads >> shift) above += samples[i] > own ? 1 : 0;
    if (above > 0) atomic_add(starts + (self & (bins - 1)), above);
    block.barrier();
    if (self < bins) floors[starts[self]] = own;
    block.barrier();
  }

  // Counts the keys from `least` to `most` and those above, and keeps as many of the first as fit.
  KP_INLINE void collect(const Block& block, const Key* from, u32 length, Key least, Key most) {
    constexpr u32 kLoads = 8;
    if (block.thread == 0) size = greater = 0;
    block.barrier();
    u32 own_greater = 0;
    KP_NO_UNROLL
    for (u32 first = block.thread; first < length; first += kLoads * Threads) {
      const Key* const own = from + first;
      const u32 count = (length - first + Threads - 1) / Threads;
      u32 within = 0;
      KP_UNROLL
      for (u32 i = 0; i < kLoads; ++i) {
        const Key key = i < count ? own[i * Threads] : 0;
        if (key > most) ++own_greater;
        if (key <= most && key >= least) within |= 1U << i;
      }
      u32 slot = within != 0 ? atomic_add(&size, count_bits(within)) : 0;
      for_each_bit(within, [&](u32 i) {
        if (slot < kRoom) keys[slot++] = own[i * Threads];
      });
    }
    atomic_add(&greater, own_greater);
    block.barrier();
  }

  // Calls `put(rank, key)` for each collected key.
  template <typename Put>
  KP_INLINE void rank(const Block& block, u32 length, const Put& put) {
    const u32 bins = bins_for(length / kSmallestBin);
    choose_floors(block, keys, length, bins);
    Key own[kKeysPerThread];
    u32 places[kKeysPerThread];  // The place within the bin, above the bin.
    KP_UNROLL
    for (int k = 0; k < kKeysPerThread; ++k) {
      const u32 i = block.thread + k * Threads;
      if (i >= length) break;
      own[k] = keys[i];
      u32 bin = 0;
      KP_NO_UNROLL
      for (u32 step = bins / 2; step > 0; step /= 2) {
        if (own[k] < floors[bin + step - 1]) bin += step;
      }
      places[k] = atomic_add(counts + bin, 1) * kMostBins + bin;
    }
    block.barrier();
    const bool has_bin = block.thread < static_cast<int>(bins);
    const u32 start = block.scan<Threads, u32>(has_bin ? counts[block.thread] : 0).before;
    if (has_bin) starts[block.thread] = start;
    block.barrier();
    KP_UNROLL
    for (int k = 0; k < kKeysPerThread; ++k) {
      if (static_cast<u32>(block.thread + k * Threads) >= length) break;
      const u32 slot = starts[places[k] % kMostBins] + places[k] / kMostBins;
      keys[slot] = own[k];
      bin_of[slot] = places[k] % kMostBins;
    }
    block.barrier();
    KP_NO_UNROLL
    for (u32 i = block.thread; i < length; i += Threads) {
      const Key key = keys[i];
      u32 place = starts[bin_of[i]];
      const u32 end = place + counts[bin_of[i]];
#pragma unroll 4
      for (u32 other = place; other < end; ++other) place += keys[other] > key ? 1 : 0;
      put(place, key);
    }
  }
};

template <int Threads>
KP_INLINE void sort_bucket(const Block& block, const ListArg& list, u32 listed, u32 first,
                           u32 bucket, u32 buckets, Sorter<Threads>& sorter) {
  const Key* const run = keys_after(block, list, 0) + first;
  const u32 length = rules::Min<u32>(listed - first, kRunLength);
  sorter.choose_floors(block, run, length, buckets);
  // No key is 0, which stands for none. A short last run has fewer buckets than blocks.
  Key floor = 1;
  Key most = 0;
  if (bucket < buckets) {
    floor = rules::Max<Key>(read_now(sorter.floors[bucket]), 1);
    most = bucket == 0 ? ~Key{0} : read_now(sorter.floors[bucket - 1]) - 1;
  }
  // A bucket that does not fit is taken in parts, from the top.
  for (Key least = floor; most >= floor; block.barrier()) {
    sorter.collect(block, run, length, least, most);
    const u32 greater = read_now(sorter.greater);
    const u32 size = read_now(sorter.size);
    const bool is_useful = greater < useful_length(list);
    const bool fits = size <= sorter.kRoom;
    if (!is_useful) most = 0;
    if (is_useful && fits) most = least - 1;
    // The greater of any two keys leaves out one, and is itself left in.
    least =
        fits ? floor
             : rules::Max<Key>(read_now(sorter.keys[0]), read_now(sorter.keys[sorter.kRoom - 1]));
    sorter.rank(block, is_useful && fits ? size : 0, [&](u32 rank, Key key) {
      place_key(block, list, listed, 0, first, greater + rank, key);
    });
  }
}

template <int Threads>
KP_INLINE void sort_keys(const Block& block, const SortArgs<Threads>& args,
                         Sorter<Threads>& sorter) {
  const u32 listed = open(block, args.list.state)->listed;
  // A bucket for each block, unless they would be too small or too large.
  const auto buckets_for = [&](u32 length) {
    length = rules::Min<u32>(length, kRunLength);
    const u32 blocks = listed > kRunLength ? 1 : block.count_x;
    return bins_for(rules::Max<u32>(rules::Min<u32>(length / kSmallestBucket, blocks),
                                    (2 * length - 1) / sorter.kLargestBucket));
  };
  const int shift = lowest_bit(buckets_for(listed));
  for (u32 piece = block.x; u64{piece >> shift} * kRunLength < listed; piece += block.count_x) {
    const u32 first = (piece >> shift) * kRunLength;
    const u32 bucket = piece & ((1U << shift) - 1);
    sort_bucket(block, args.list, listed, first, bucket, buckets_for(listed - first), sorter);
    block.barrier();
  }
}

KP_KERNEL(sort_runs, SortArgs<kSortThreads>, Sorter<kSortThreads>, sort_keys<kSortThreads>)
KP_KERNEL(sort_runs_narrow, SortArgs<kNarrowThreads>, Sorter<kNarrowThreads>,
          sort_keys<kNarrowThreads>)

}  // namespace keenpoint::gpu
