// How a detector marks and counts the candidates of its tile.
#pragma once

#include "gpu/kernels/dialect.h"
#include "gpu/kernels/marks_arg.h"
#include "gpu/kernels/tile.h"
#include "rules/selection.h"

namespace keenpoint::gpu {

KP_INLINE bool is_under_mask(const Block& block, const PlaneArg<const u8>& mask, int x, int y) {
  return mask.address == 0 || open(block, mask).row(y)[x] != 0;
}

// Whether a pixel passes the border and the mask.
template <typename T>
KP_INLINE bool is_admitted(const Block& block, const MarksArg& arg, const Plane<T>& image, int x,
                           int y) {
  return rules::is_within_border(x, y, image.width, image.height, arg.border) &&
         is_under_mask(block, arg.mask, x, y);
}

// The pixels of a patch that are set in an image's marks.
KP_INLINE u32 read_marks(const Block& block, const ArrayArg<u32>& bits, const Patch& patch) {
  const int pitch = block.count_x * kWordsPerTileRow;
  const u32* const words = open(block, bits) + patch.y * pitch + patch.x / 32;
  u32 pixels = 0;
  KP_UNROLL
  for (int y = 0; y < 4; ++y) pixels |= (words[y * pitch] >> (patch.x % 32) & 0xF) << (4 * y);
  return pixels;
}

// A barrier comes between each two of its three steps: clear, mark and write.
struct MarkTile {
  static constexpr int kWords = kWordsPerTileRow * kTileHeight;

  u32 words[kWords];
  u32 counts[kBandsPerTile];

  KP_INLINE void clear(const Block& block) {
    if (block.thread < kWords) words[block.thread] = 0;
    if (block.thread < kBandsPerTile) counts[block.thread] = 0;
  }

  // Marks a pixel of the tile if it is admitted.
  template <typename T>
  KP_INLINE void mark(const Block& block, const MarksArg& arg, const Plane<T>& image, u32 tile_x,
                      u32 tile_y) {
    const int x = block.x * kTileWidth + static_cast<int>(tile_x);
    const int y = block.y * kTileHeight + static_cast<int>(tile_y);
    if (!is_admitted(block, arg, image, x, y)) return;
    atomic_or(&words[tile_y * kWordsPerTileRow + tile_x / 32], 1U << (tile_x % 32));
    atomic_add(&counts[tile_y / kBandHeight], 1);
  }

  // Marks those of a patch's `pixels` that are admitted, and returns them.
  template <typename T>
  KP_INLINE u32 mark(const Block& block, const MarksArg& arg, const Plane<T>& image,
                     const Patch& patch, u32 pixels) {
    if (pixels == 0) return 0;
    constexpr int kRest = Patch::kSide - 1;
    if (arg.mask.address != 0 || !rules::is_within_border(patch.x, patch.y, image.width - kRest,
                                                          image.height - kRest, arg.border)) {
      for_each_bit(pixels, [&](u32 i) {
        if (!is_admitted(block, arg, image, patch.x + i % 4, patch.y + i / 4)) pixels ^= 1U << i;
      });
    }
    const u32 x = patch.tile_x;
    const u32 y = patch.tile_y;
    KP_UNROLL
    for (int row = 0; row < 4; ++row) {
      const u32 four = pixels >> (4 * row) & 0xF;
      if (four != 0) atomic_or(&words[(y + row) * kWordsPerTileRow + x / 32], four << (x % 32));
    }
    atomic_add(&counts[y / kBandHeight], count_bits(pixels));
    return pixels;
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
