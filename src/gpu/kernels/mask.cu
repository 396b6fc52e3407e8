// A block lists the avoided points that come near its tile, and each thread then tests its 4x4
// pixels against those.

#include "gpu/kernels/dialect.h"

#include "gpu/kernels/mask.h"
#include "rules/selection.h"
#include "rules/shrink.h"

namespace keenpoint::gpu {

constexpr int kThreads = LevelMaskArgs::kThreads;
constexpr int kSide = 4;
static_assert(kThreads * kSide * kSide == kTileWidth * kTileHeight);

struct NearPoints {
  Place at[kThreads];
  u32 count;
};

// Whether a point is too near any place in a rectangle of the level's pixels.
KP_INLINE bool comes_near(const LevelMaskArgs& args, Place point, int x, int y, int width,
                          int height) {
  const Place first = rules::place_of(x, y, args.scale);
  const Place last = rules::place_of(x + width - 1, y + height - 1, args.scale);
  const auto gap = [](float at, float low, float high) {
    return at > high ? at - high : (at >= low ? 0 : low - at);
  };
  return rules::is_too_near(gap(point.x, first.x, last.x), gap(point.y, first.y, last.y),
                            args.spacing);
}

// A bit for each of the thread's pixels, in raster order.
KP_INLINE u32 read_mask(const Block& block, const LevelMaskArgs& args, int x, int y) {
  if (args.mask.address == 0) return 0xFFFF;
  const Plane<const u8> mask = open(block, args.mask);
  const auto source = [](int index, int from, int to) {
    index = rules::Min<int>(index, to - 1);
    return from == to ? index : rules::Cover(index, from, to).middle();
  };
  u32 bits = 0;
  KP_UNROLL
  for (int i = 0; i < kSide * kSide; ++i) {
    const u8* const row = mask.row(source(y + i / kSide, mask.height, args.out.height));
    if (row[source(x + i % kSide, mask.width, args.out.width)] != 0) bits |= 1U << i;
  }
  return bits;
}

KP_INLINE void make_mask(const Block& block, const LevelMaskArgs& args, NearPoints& near) {
  const int left = block.x * kTileWidth;
  const int top = block.y * kTileHeight;
  const int x = left + block.thread % (kTileWidth / kSide) * kSide;
  const int y = top + block.thread / (kTileWidth / kSide) * kSide;
  u32 allowed = read_mask(block, args, x, y);

  for (u32 first = 0; first < args.avoided; first += kThreads) {
    if (block.thread == 0) near.count = 0;
    block.barrier();
    if (first + block.thread < args.avoided) {
      const float* const xy = open(block, args.avoid) + 2 * u64{first + block.thread};
      if (comes_near(args, {xy[0], xy[1]}, left, top, kTileWidth, kTileHeight)) {
        near.at[atomic_add(&near.count, 1)] = {xy[0], xy[1]};
      }
    }
    block.barrier();
    for (u32 i = 0; i < near.count && allowed != 0; ++i) {
      const Place point{near.at[i].x, near.at[i].y};
      if (!comes_near(args, point, x, y, kSide, kSide)) continue;
      KP_UNROLL
      for (int pixel = 0; pixel < kSide * kSide; ++pixel) {
        const Place own = rules::place_of(x + pixel % kSide, y + pixel / kSide, args.scale);
        if (rules::is_too_near(own.x - point.x, own.y - point.y, args.spacing))
          allowed &= ~(1U << pixel);
      }
    }
    block.barrier();
  }

  const Plane<u8> out = open(block, args.out);
  KP_UNROLL
  for (int row = 0; row < kSide; ++row) {
    // The product puts each of four bits in a byte of its own.
    const u32 bytes = (allowed >> (kSide * row) & 0xF) * 0x00204081 & 0x01010101;
    if (y + row < out.height)
      bits_as<Pack<u8, 4>, u32>(bytes).store(out.row(y + row) + x, out.width - x);
  }
}

KP_KERNEL(mask_level, LevelMaskArgs, NearPoints, make_mask)

}  // namespace keenpoint::gpu
