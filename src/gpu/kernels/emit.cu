// Turns marks into a list in raster order. A block takes some bands of a level's rows, and finds
// where its points start by adding up the counts before them. It writes the caller's points if that
// is all there is to do, and otherwise keys for the ranking.

#include "gpu/kernels/dialect.h"

#include "gpu/kernels/list.h"

namespace keenpoint::gpu {

constexpr int kDigits = 256;
constexpr u32 kLoads = 4;  // That a thread has under way at once.

template <int Threads>
struct EmitShared {
  static_assert(Threads >= kDigits);
  u16 marks[Threads * 32];  // Bit numbers within the words that the block is at.
  u32 digit_counts[kDigits];
  u32 total;
  u32 before;
  u32 digit;
  u32 still_wanted;
};

// The least of the `wanted` greatest keys, or a value just below it, found a byte at a time.
template <int Threads>
KP_INLINE Key find_cutoff(const Block& block, const Key* keys, u32 count, u32 wanted,
                          EmitShared<Threads>& shared) {
  Key prefix = 0;
  for (int shift = 56; shift >= 0 && wanted > 0; shift -= 8) {
    if (block.thread < kDigits) shared.digit_counts[block.thread] = 0;
    block.barrier();
    for (u64 i = block.thread; i < count; i += Threads) {
      const Key rest = (keys[i] ^ prefix) >> shift;
      if (rest < kDigits) atomic_add(&shared.digit_counts[rest], 1);
    }
    block.barrier();
    const int digit = kDigits - 1 - block.thread;
    const u32 own = digit >= 0 ? read_now(shared.digit_counts[digit]) : 0;
    const u32 greater = block.scan<Threads, u32>(own).before;
    if (greater < wanted && wanted <= greater + own) {
      shared.digit = digit;
      shared.still_wanted = wanted == greater + own ? 0 : wanted - greater;
    }
    block.barrier();
    prefix |= Key{read_now(shared.digit)} << shift;
    wanted = read_now(shared.still_wanted);
    block.rejoin();
  }
  return prefix;
}

// Raster order was asked for, but there is no room for every point: one block keeps the strongest.
template <int Threads>
KP_INLINE void keep_strongest(const Block& block, const ListArg& list, u32 found,
                              EmitShared<Threads>& shared) {
  const Key* keys = keys_after(block, list, 0);
  const Key cutoff = find_cutoff<Threads>(block, keys, found, list.limit, shared);
  u32 written = 0;
  for (u64 first = 0; first < found; first += Threads) {
    const u64 i = first + block.thread;
    const bool keep = i < found && keys[i] >= cutoff;
    const Scanned<u32> place = block.scan<Threads, u32>(keep ? 1 : 0);
    if (keep) write_point(block, list, written + place.before, locate(block, list, keys[i]));
    written += place.total;
    block.rejoin();
  }
}

template <int Threads>
KP_INLINE void emit_marks(const Block& block, const EmitArgs<Threads>& args,
                          EmitShared<Threads>& shared) {
  const ListArg& list = args.list;
  const Plane<const u8> scores = open(block, args.scores);
  const u32 tiles_across = divide_up<u32>(scores.width, kTileWidth);
  const u32 bands = divide_up<u32>(scores.height, kBandHeight);
  const u32 first_band = block.x * args.bands_per_block;
  const u32 pitch = tiles_across * kWordsPerTileRow;
  const u32 begin = first_band * kBandHeight * pitch;
  const u32 end = rules::Min<u32>(first_band + args.bands_per_block, bands) * kBandHeight * pitch;
  const u32* bits = open(block, args.bits);
  const auto word_at = [&](u32 first) {
    return first + block.thread < end ? bits[first + block.thread] : 0;
  };
  u32 word = word_at(begin);
  if (block.thread == 0) shared.total = shared.before = 0;
  block.barrier();

  const u32* counts = open(block, args.all_counts);
  u32 own_total = 0;
  u32 own_before = 0;
  KP_NO_UNROLL
  for (u32 first = block.thread; first < args.all_counts_size; first += kLoads * Threads) {
    KP_UNROLL
    for (u32 step = 0; step < kLoads; ++step) {
      const u32 i = first + step * Threads;
      const u32 count = i < args.all_counts_size ? counts[i] : 0;
      own_total += count;
      own_before += i < args.first_count + first_band * tiles_across ? count : 0;
    }
  }
  atomic_add(&shared.total, own_total);
  atomic_add(&shared.before, own_before);
  block.barrier();
  const u32 found = shared.total;
  u32 next = shared.before;
  if (block.x == 0 && block.thread == 0) {
    ListState& state = *open(block, list.state);
    state.levels[args.level_index] = args.level;
    state.level_starts[args.level_index] = next;
    if (args.level_index == 0) {
      state.found = state.listed = state.level_starts[list.level_count] = found;
      if (list.is_walked == 0) write_count(block, list, rules::Min<u32>(found, list.limit), found);
    }
  }

  const bool overflows = list.is_ranked == 0 && found > list.limit;
  for (u32 first = begin; first < end; first += Threads) {
    const Scanned<u32> place = block.scan<Threads, u32>(count_bits(word));
    u32 slot = place.before;
    for_each_bit(word, [&](int bit) { shared.marks[slot++] = block.thread * 32 + bit; });
    word = word_at(first + Threads);
    block.barrier();
    for (u32 i = block.thread; i < place.total; i += Threads) {
      const u32 index = first + shared.marks[i] / 32;
      const auto x = static_cast<int>(index % pitch * 32 + shared.marks[i] % 32);
      const auto y = static_cast<int>(index / pitch);
      const s32 order = order_at(scores, args.score_type, x, y);
      if (list.is_ranked != 0 || overflows) {
        keys_after(block, list, 0)[next + i] =
            rules::make_key(order, args.level.first + static_cast<u32>(y) * scores.width + x);
      } else {
        const Place place = rules::place_of(x, y, args.level.scale);
        write_point(block, list, next + i,
                    {{place.x, place.y}, rules::score_of(order), args.level_index});
      }
    }
    next += place.total;
    block.rejoin();
  }

  if (!overflows) return;
  block.fence();
  block.barrier();
  u32* finished = &open(block, list.state)->finished_blocks;
  const bool is_last = block.thread == 0 && atomic_add(finished, 1) + 1 == args.all_blocks;
  if (!block.any(is_last)) return;
  block.fence();
  keep_strongest<Threads>(block, list, found, shared);
}

KP_KERNEL(emit_list, EmitArgs<kEmitThreads>, EmitShared<kEmitThreads>, emit_marks<kEmitThreads>)
KP_KERNEL(emit_list_narrow, EmitArgs<kNarrowThreads>, EmitShared<kNarrowThreads>,
          emit_marks<kNarrowThreads>)

}  // namespace keenpoint::gpu
