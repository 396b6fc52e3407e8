// A mark with no better one near it is sure to be kept, so those near it can go before the sort.
// That leaves about a third of a photo's marks, and little for the one block that walks the list.
//
// Blocks take marks off while others read them. Which go therefore varies from run to run, but only
// such marks go as the walk would drop, and those bear on no other.

#include "gpu/kernels/dialect.h"

#include "gpu/kernels/list.h"
#include "gpu/kernels/prune.h"

namespace keenpoint::gpu {

static_assert(kStripHeight == kBandHeight);
constexpr int kThreads = PruneArgs::kThreads;

struct PruneShared {
  u32 places[kThreads];  // Within the strip, in raster order.
  u32 are_beaten[kThreads];
  u32 count;
  u32 dropped;
};

// The marks of an image, and those of the block's strip.
class Marks {
 public:
  KP_INLINE Marks(const Block& block, const PruneArgs& args)
      : bits_(open(block, args.marks.bits)),
        counts_(open(block, args.marks.counts)),
        tiles_across_(static_cast<u32>(block.count_x) / kStripsPerTile),
        left_(static_cast<u32>(block.x) / kStripsPerTile * kTileWidth),
        top_(block.y * kTileHeight + static_cast<u32>(block.x) % kStripsPerTile * kStripHeight) {}

  [[nodiscard]] KP_INLINE int x_of(u32 place) const { return left_ + place % kTileWidth; }
  [[nodiscard]] KP_INLINE int y_of(u32 place) const { return top_ + place / kTileWidth; }

  [[nodiscard]] KP_INLINE u32* word(u32 x, u32 y) const {
    return bits_ + y * tiles_across_ * kWordsPerTileRow + x / 32;
  }

  // Returns how many of them were still there.
  [[nodiscard]] KP_INLINE u32 take_off(u32 x, u32 y, u32 bits) const {
    const u32 taken = count_bits(atomic_and(word(x, y), ~bits) & bits);
    atomic_add(counts_ + y / kBandHeight * tiles_across_ + x / kTileWidth, -taken);
    return taken;
  }

 private:
  u32* bits_;
  u32* counts_;
  u32 tiles_across_;
  int left_;
  int top_;
};

// Calls `visit(left, bits)` for each word of row `row` that has other marks too near (x, y).
template <typename Visit>
KP_INLINE void for_each_near(const Marks& marks, const PruneArgs& args, int x, int y, int row,
                             const Visit& visit) {
  if (static_cast<u32>(row) >= static_cast<u32>(args.scores.height)) return;
  const Place own = rules::place_of(x, y, args.scale);
  const int first = rules::Max<int>(x - args.spacing.reach, 0);
  const int end = rules::Min<int>(x + args.spacing.reach + 1, args.scores.width);
  for (int left = first & -32; left < end; left += 32) {
    u32 bits = *marks.word(left, row) & bit_range(first - left, end - left);
    for_each_bit(bits, [&](int bit) {
      const Place other = rules::place_of(left + bit, row, args.scale);
      const bool is_near = rules::is_too_near(other.x - own.x, other.y - own.y, args.spacing);
      if (!is_near || (row == y && left + bit == x)) bits ^= 1U << bit;
    });
    if (bits != 0) visit(left, bits);
  }
}

KP_INLINE void prune_strip(const Block& block, const PruneArgs& args, PruneShared& shared) {
  const Marks marks(block, args);
  const u32 first_place = block.thread * 32;
  const u32 word = first_place < kTileWidth * kStripHeight
                       ? *marks.word(marks.x_of(first_place), marks.y_of(first_place))
                       : 0;
  shared.are_beaten[block.thread] = 0;
  if (block.thread == 0) shared.count = shared.dropped = 0;
  block.barrier();
  // A plateau may have more, which are left to the walk.
  u32 slot = word != 0 ? atomic_add(&shared.count, count_bits(word)) : 0;
  for_each_bit(word, [&](u32 bit) {
    if (slot < kThreads) shared.places[slot++] = first_place + bit;
  });
  block.barrier();

  // Some threads share a mark, and take its rows in turn.
  const u32 count = rules::Min<u32>(shared.count, kThreads);
  const u32 sharers = kThreads / rules::Max<u32>(count, 1);
  const u32 own = block.thread / sharers;
  const int x = marks.x_of(own < count ? shared.places[own] : 0);
  const int y = marks.y_of(own < count ? shared.places[own] : 0);
  const int first_row = y - args.spacing.reach + (block.thread - own * sharers);
  const int last_row = own < count ? y + args.spacing.reach : first_row - 1;

  const Plane<const u8> scores = open(block, args.scores);
  const auto key_at = [&](int column, int row) {
    return rules::make_key(order_at(scores, args.score_type, column, row),
                           static_cast<u32>(row) * scores.width + column);
  };
  const Key key = own < count ? key_at(x, y) : 0;
  bool is_beaten = false;
  for (int row = first_row; row <= last_row && !is_beaten; row += sharers) {
    for_each_near(marks, args, x, y, row, [&](int left, u32 bits) {
      for_each_bit(bits, [&](int bit) { is_beaten |= key_at(left + bit, row) > key; });
    });
  }
  if (is_beaten) atomic_or(shared.are_beaten + own, 1);
  block.barrier();

  u32 dropped = 0;
  for (int row = first_row; row <= last_row && shared.are_beaten[own] == 0; row += sharers) {
    for_each_near(marks, args, x, y, row,
                  [&](int left, u32 bits) { dropped += marks.take_off(left, row, bits); });
  }
  if (dropped > 0) atomic_add(&shared.dropped, dropped);
  block.barrier();
  if (block.thread == 0 && shared.dropped > 0)
    atomic_add(&open(block, args.marks.state)->pruned, shared.dropped);
}

KP_KERNEL(prune_marks, PruneArgs, PruneShared, prune_strip)

}  // namespace keenpoint::gpu
