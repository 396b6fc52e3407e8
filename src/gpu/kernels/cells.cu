// `fallback_threshold`: one kernel notes the cells that have a strong candidate, on any level, and
// the next takes the marks off the weak ones there.

#include "gpu/kernels/dialect.h"

#include "gpu/kernels/cells.h"
#include "gpu/kernels/list.h"

namespace keenpoint::gpu {

KP_INLINE u32& own_word(const Block& block, const FallbackArgs& args) {
  const u32 row = block.y * kTileHeight + block.thread / kWordsPerTileRow;
  return open(block, args.bits)[(row * block.count_x + block.x) * kWordsPerTileRow +
                                block.thread % kWordsPerTileRow];
}

// Calls `visit(bit, is_strong, has_strong)` for each mark of the thread's word.
template <typename Visit>
KP_INLINE void for_each_mark(const Block& block, const FallbackArgs& args, u32 word,
                             const Visit& visit) {
  const Plane<const u8> scores = open(block, args.scores);
  const s32 floor =
      args.greatest.address != 0
          ? rules::quality_floor(args.quality, static_cast<s32>(*open(block, args.greatest)))
          : args.strong_floor;
  const int left = block.x * kTileWidth + block.thread % kWordsPerTileRow * 32;
  const int y = block.y * kTileHeight + block.thread / kWordsPerTileRow;
  for_each_bit(word, [&](int bit) {
    const u32 cell = rules::cell_of(rules::place_of(left + bit, y, args.scale), args.cells);
    visit(bit, order_at(scores, args.score_type, left + bit, y) > floor,
          open(block, args.has_strong) + cell);
  });
}

KP_INLINE void note_strong(const Block& block, const FallbackArgs& args, NoShared& /*shared*/) {
  for_each_mark(block, args, own_word(block, args),
                [](int /*bit*/, bool is_strong, u32* has_strong) {
                  if (is_strong) atomic_or(has_strong, 1);
                });
}

struct BandCounts {
  u32 at[kBandsPerTile];
};

KP_INLINE void drop_weak(const Block& block, const FallbackArgs& args, BandCounts& counts) {
  if (block.thread < kBandsPerTile) counts.at[block.thread] = 0;
  block.barrier();
  u32 word = own_word(block, args);
  for_each_mark(block, args, word, [&](int bit, bool is_strong, const u32* has_strong) {
    if (!is_strong && *has_strong != 0) word ^= 1U << bit;
  });
  own_word(block, args) = word;
  if (word != 0)
    atomic_add(&counts.at[block.thread / kWordsPerTileRow / kBandHeight], count_bits(word));
  block.barrier();
  if (const int band = block.thread; band < kBandsPerTile) {
    open(block, args.counts)[(block.y * kBandsPerTile + band) * block.count_x + block.x] =
        counts.at[band];
  }
}

KP_KERNEL(cells_note_strong, FallbackArgs, NoShared, note_strong)
KP_KERNEL(cells_drop_weak, FallbackArgs, BandCounts, drop_weak)

}  // namespace keenpoint::gpu
