// A tile of u8 pixels in shared memory, and the Sobel filter on it.
#pragma once

#include "gpu/kernels/dialect.h"
#include "rules/border.h"

namespace keenpoint::gpu {

// The pixels of a tile that one thread takes: 4 across and `Rows` down.
template <int Rows>
struct Patch {
  static constexpr int kColumns = 4;
  static constexpr int kAcross = kTileWidth / kColumns;
  static constexpr int kThreads = kAcross * kTileHeight / Rows;

  KP_INLINE explicit Patch(const Block& block)
      : tile_x(static_cast<u32>(block.thread) % kAcross * kColumns),
        tile_y(static_cast<u32>(block.thread) / kAcross * Rows),
        x(block.x * kTileWidth + tile_x),
        y(block.y * kTileHeight + tile_y) {}

  int tile_x;
  int tile_y;
  int x;
  int y;
};

// Whether the block's tile, grown by `reach`, passes an edge of the image.
template <typename T>
KP_INLINE bool is_at_edge(const Block& block, const Plane<T>& image, int reach) {
  return block.x == 0 || block.y == 0 || (block.x + 1) * kTileWidth + reach > image.width ||
         (block.y + 1) * kTileHeight + reach > image.height;
}

// The block's tile and `Halo` more pixels all round, with the border applied. Pixels more than
// `Halo` past the image's right edge are left unset.
template <int Halo>
struct PixelTile {
  static constexpr int kChunk = 16;
  static constexpr int kPitch = kTileWidth + 2 * kChunk;
  static constexpr int kRows = kTileHeight + 2 * Halo;
  using Chunk = Pack<u32, kChunk / 4>;

  Chunk chunks[kRows * kPitch / kChunk];

  [[nodiscard]] KP_INLINE const u8* at(int x, int y) const {
    return reinterpret_cast<const u8*>(chunks) + (y + Halo) * kPitch + x + kChunk;
  }
  // `x` is a multiple of 4.
  [[nodiscard]] KP_INLINE u32 word(int x, int y) const {
    return *reinterpret_cast<const u32*>(at(x, y));
  }

  // Loads the columns that the image has. The caller follows this with a barrier.
  template <int Threads>
  KP_INLINE void load_rows(const Block& block, const Plane<const u8>& image, Border border) {
    constexpr u32 kAcross = kPitch / kChunk;
    constexpr int kRowsPerStep = Threads / kAcross;
    constexpr int kSteps = divide_up<int>(kRows, kRowsPerStep);
    const int first_row = static_cast<u32>(block.thread) / kAcross;
    const int x = block.x * kTileWidth + (block.thread - first_row * kAcross - 1) * kChunk;
    if (first_row >= kRowsPerStep || x < 0 || x >= image.width) return;

    // All loads are under way before the first store waits for one.
    Chunk loaded[kSteps] = {};
    KP_UNROLL
    for (int step = 0; step < kSteps; ++step) {
      const int row = first_row + step * kRowsPerStep;
      if (row >= kRows) continue;
      const int y = rules::fold(block.y * kTileHeight - Halo + row, image.height, border);
      if (y >= 0) loaded[step] = load_chunk(image.row(y) + x, image.width - x);
    }
    KP_UNROLL
    for (int step = 0; step < kSteps; ++step) {
      if (first_row + step * kRowsPerStep >= kRows) continue;
      chunks[step * kRowsPerStep * kAcross + block.thread] = loaded[step];
    }
  }

  // Also fills the columns beyond the image, from those that it has, and ends with a barrier.
  template <int Threads>
  KP_INLINE void load(const Block& block, const Plane<const u8>& image, Border border) {
    load_rows<Threads>(block, image, border);
    block.barrier();
    const int left = block.x * kTileWidth;
    if (left > 0 && left + kTileWidth + Halo <= image.width) return;
    KP_NO_UNROLL
    for (u32 i = block.thread; i < 2 * Halo * kRows; i += Threads) {
      const int column = static_cast<int>(i % (2 * Halo)) - Halo;
      const int x = column < 0 ? column : image.width + column;
      if (x < left - Halo || x >= left + kTileWidth + Halo) continue;
      const int source = rules::fold(x, image.width, border);
      u8* const row = reinterpret_cast<u8*>(chunks) + i / (2 * Halo) * kPitch + kChunk;
      row[x - left] = source < 0 ? 0 : row[source - left];
    }
    block.barrier();
  }

 private:
  static KP_INLINE Chunk load_chunk(const u8* from, int count) {
    if (usually(count >= kChunk && reinterpret_cast<u64>(from) % kChunk == 0)) {
      return *reinterpret_cast<const Chunk*>(from);
    }
    Chunk chunk{};
    KP_UNROLL
    for (int i = 0; i < kChunk; ++i) {
      if (i < count) chunk.at[i / 4] |= u32{from[i]} << (i % 4 * 8);
    }
    return chunk;
  }
};

// Rolls a window of registers down a patch that is grown by `Margin` all round, and calls
// `consume(row, gx, gy)` with each row of its gradients, counting rows and columns from 0.
template <int Size, int Margin, typename V, int Rows, int Halo, typename Consume>
KP_INLINE void sobel_patch(const PixelTile<Halo>& tile, const Patch<Rows>& patch,
                           const Consume& consume) {
  constexpr int kRadius = Size / 2;
  constexpr int kColumns = Patch<Rows>::kColumns + 2 * Margin;
  constexpr int kSourceRows = Rows + 2 * (Margin + kRadius);
  static_assert(Margin + kRadius <= 4 && Margin + kRadius <= Halo);
  V smoothed[kSourceRows][kColumns];
  V derived[kSourceRows][kColumns];
  KP_UNROLL
  for (int row = 0; row < kSourceRows; ++row) {
    const int y = patch.tile_y - Margin - kRadius + row;
    const u32 words[3] = {tile.word(patch.tile_x - 4, y), tile.word(patch.tile_x, y),
                          tile.word(patch.tile_x + 4, y)};
    V gx[kColumns];
    V gy[kColumns];
    KP_UNROLL
    for (int column = 0; column < kColumns; ++column) {
      const auto pixel = [&](int dx) -> V {
        const int byte = 4 - Margin + column + dx;
        if constexpr (kIsFloat<V>) {
          return offset_float(words[byte / 4], byte % 4);
        } else {
          return words[byte / 4] >> (byte % 4 * 8) & 0xFF;
        }
      };
      smoothed[row][column] = rules::smooth<Size>(pixel);
      derived[row][column] = rules::derive<Size>(pixel);
      if (row < 2 * kRadius) continue;
      gx[column] = rules::smooth<Size>([&](int dy) { return derived[row - kRadius + dy][column]; });
      gy[column] =
          rules::derive<Size>([&](int dy) { return smoothed[row - kRadius + dy][column]; });
    }
    if (row >= 2 * kRadius) consume(row - 2 * kRadius, gx, gy);
  }
}

}  // namespace keenpoint::gpu
