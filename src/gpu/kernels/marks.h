// How a detector marks and counts the candidates of its tile.
#pragma once

#include "gpu/kernels/dialect.h"
#include "gpu/kernels/marks_arg.h"
#include "rules/selection.h"

namespace keenpoint::gpu {

KP_INLINE bool is_under_mask(const Block& block, const PlaneArg<const u8>& mask, int x, int y) {
  return mask.address == 0 || open(block, mask).row(y)[x] != 0;
}

// A barrier comes between each two of its three steps.
struct MarkTile {
  static constexpr int kWords = kWordsPerTileRow * kTileHeight;

  u32 words[kWords];
  u32 counts[kBandsPerTile];

  KP_INLINE void clear(const Block& block) {
    if (block.thread < kWords) words[block.thread] = 0;
    if (block.thread < kBandsPerTile) counts[block.thread] = 0;
  }

  // Marks a pixel of the tile if it passes the border and the mask.
  template <typename T>
  KP_INLINE void mark(const Block& block, const MarksArg& arg, const Plane<T>& image, u32 tile_x,
                      u32 tile_y) {
    const int x = block.x * kTileWidth + static_cast<int>(tile_x);
    const int y = block.y * kTileHeight + static_cast<int>(tile_y);
    if (!rules::is_within_border(x, y, image.width, image.height, arg.border)) return;
    if (!is_under_mask(block, arg.mask, x, y)) return;
    atomic_or(&words[tile_y * kWordsPerTileRow + tile_x / 32], 1U << (tile_x % 32));
    atomic_add(&counts[tile_y / kBandHeight], 1);
  }

  KP_INLINE void write(const Block& block, const MarksArg& arg) const {
    const u32 i = block.thread;
    if (i < kWords) {
      const u32 row = block.y * kTileHeight + i / kWordsPerTileRow;
      const u32 tile = row * block.count_x + block.x;
      open(block, arg.bits)[tile * kWordsPerTileRow + i % kWordsPerTileRow] = words[i];
    }
    if (i < kBandsPerTile) {
      open(block, arg.counts)[(block.y * kBandsPerTile + i) * block.count_x + block.x] = counts[i];
    }
    if (i == 0 && block.x == 0 && block.y == 0) open(block, arg.state)->finished_blocks = 0;
  }
};

}  // namespace keenpoint::gpu
