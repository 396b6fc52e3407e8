// A tile of pixels in shared memory, and the Sobel filter on it.
#pragma once

#include "gpu/kernels/dialect.h"
#include "rules/border.h"

namespace keenpoint::gpu {

// The pixels of a tile that one thread takes: 4 across and 4 down. In a set of them, bit 4 y + x
// stands for a pixel.
struct Patch {
  static constexpr int kSide = 4;
  static constexpr int kAcross = kTileWidth / kSide;
  static constexpr int kThreads = kAcross * kTileHeight / kSide;
  static constexpr u32 kAll = 0xFFFF;

  KP_INLINE explicit Patch(const Block& block) : Patch(block, block.thread) {}
  KP_INLINE Patch(const Block& block, u32 number)
      : tile_x(number % kAcross * kSide),
        tile_y(number / kAcross * kSide),
        x(block.x * kTileWidth + tile_x),
        y(block.y * kTileHeight + tile_y) {}

  int tile_x;
  int tile_y;
  int x;
  int y;
};

// For a place that is aligned. Through words, or the compiler takes small values apart.
template <typename T, int Count>
KP_INLINE Pack<T, Count> load_whole(const T* from) {
  if constexpr (Count == 1) {
    return {{*from}};
  } else {
    using Words = typename Pack<T, Count>::Words;
    return bits_as<Pack<T, Count>, Words>(*reinterpret_cast<const Words*>(from));
  }
}

template <typename T, int Count>
KP_INLINE void store_whole(T* to, const Pack<T, Count>& pack) {
  if constexpr (Count == 1) {
    *to = pack.at[0];
  } else {
    using Words = typename Pack<T, Count>::Words;
    *reinterpret_cast<Words*>(to) = bits_as<Words, Pack<T, Count>>(pack);
  }
}

// Writes a thread's packs down a plane from (x, y), a row at a time, as far as the plane reaches.
// `x` is a multiple of `Count`.
template <typename T, int Count>
class PackWriter {
 public:
  template <typename Any>
  KP_INLINE PackWriter(const Plane<Any>& plane, int x, int y)
      : next_(plane.bytes + y * plane.stride + x * sizeof(T)),
        stride_(plane.stride),
        count_(plane.width - x),
        rows_(count_ > 0 ? plane.height - y : 0) {
    // Not a test of next_, after which nvcc 13.0 splits the wide stores.
    const bool is_aligned =
        (reinterpret_cast<u64>(plane.bytes) | stride_) % alignof(Pack<T, Count>) == 0;
    whole_rows_ = is_aligned && count_ >= Count ? rows_ : 0;
  }

  KP_INLINE void write(const Pack<T, Count>& pack) {
    if (usually(row_ < whole_rows_)) {
      store_whole<T, Count>(reinterpret_cast<T*>(next_), pack);
    } else if (row_ < rows_) {
      KP_UNROLL
      for (int i = 0; i < Count; ++i) {
        if (i < count_) reinterpret_cast<T*>(next_)[i] = pack.at[i];
      }
    }
    next_ += stride_;
    ++row_;
  }

 private:
  u8* next_;
  s64 stride_;
  int count_;
  int rows_;
  int whole_rows_;
  int row_ = 0;
};

// A tile and `Halo` more pixels all round, with the border applied. Pixels more than `Halo` past
// the image's right edge are left unset.
template <int Halo, typename Pixel = u8, int SpareChunks = 0>
struct PixelTile {
  static constexpr int kChunk = 16 / sizeof(Pixel);
  static constexpr int kPitch = kTileWidth + (2 + SpareChunks) * kChunk;
  static constexpr int kRows = kTileHeight + 2 * Halo;
  static_assert(Halo <= kChunk);
  using Chunk = Pack<u32, 4>;

  Chunk chunks[kRows * kPitch / kChunk];

  [[nodiscard]] KP_INLINE const Pixel* at(int x, int y) const {
    return reinterpret_cast<const Pixel*>(chunks) + (y + Halo) * kPitch + x + kChunk;
  }
  // The word that starts with a pixel.
  [[nodiscard]] KP_INLINE u32 word(int x, int y) const {
    return *reinterpret_cast<const u32*>(at(x, y));
  }

  // Loads the columns that the image has, for a tile whose first row is `top`. The caller follows
  // this with a barrier.
  template <int Threads>
  KP_INLINE void load_rows(const Block& block, const Plane<const u8>& image, Border border,
                           int top) {
    constexpr u32 kAcross = kTileWidth / kChunk + 2;
    constexpr int kRowsPerStep = Threads / kAcross;
    constexpr int kSteps = divide_up<int>(kRows, kRowsPerStep);
    const int first_row = static_cast<u32>(block.thread) / kAcross;
    const u32 across = block.thread - first_row * kAcross;
    const u32 x = block.x * kTileWidth + (across - 1) * kChunk;
    if (first_row >= kRowsPerStep || x >= static_cast<u32>(image.width)) return;
    const u8* const column = image.bytes + x * sizeof(Pixel);
    const int count = image.width - static_cast<int>(x);

    // All loads are under way before the first store waits for one.
    Chunk loaded[kSteps] = {};
    const auto load_each = [&](const auto& load) {
      KP_UNROLL
      for (int step = 0; step < kSteps; ++step) {
        const int row = rules::Min<int>(first_row + step * kRowsPerStep, kRows - 1);
        const int y = rules::fold(top - Halo + row, image.height, border);
        if (y >= 0) loaded[step] = load(column + static_cast<u32>(y) * image.stride);
      }
    };
    if (usually(count >= kChunk && (reinterpret_cast<u64>(column) | image.stride) % 16 == 0)) {
      load_each([](const u8* from) { return *reinterpret_cast<const Chunk*>(from); });
    } else {
      load_each([&](const u8* from) { return load_singly(from, count); });
    }
    KP_UNROLL
    for (int step = 0; step < kSteps; ++step) {
      if (first_row + step * kRowsPerStep >= kRows) continue;
      chunks[(first_row + step * kRowsPerStep) * (kPitch / kChunk) + across] = loaded[step];
    }
  }

  // Also fills the columns beyond the image, from those that it has, and ends with a barrier.
  template <int Threads>
  KP_INLINE void load(const Block& block, const Plane<const u8>& image, Border border, int top) {
    load_rows<Threads>(block, image, border, top);
    block.barrier();
    const int left = block.x * kTileWidth;
    if (left > 0 && left + kTileWidth + Halo <= image.width) return;
    // A thread takes one column on either side.
    constexpr int kRowsPerStep = Threads / (2 * Halo);
    const int column = static_cast<int>(static_cast<u32>(block.thread) % (2 * Halo)) - Halo;
    const int first_row = static_cast<u32>(block.thread) / (2 * Halo);
    const int x = column < 0 ? column : image.width + column;
    if (first_row < kRowsPerStep && x >= left - Halo && x < left + kTileWidth + Halo) {
      const int source = rules::fold(x, image.width, border);
      KP_UNROLL
      for (int row = 0; row < kRows; row += kRowsPerStep) {
        if (first_row + row >= kRows) continue;
        Pixel* const pixels =
            reinterpret_cast<Pixel*>(chunks) + (first_row + row) * kPitch + kChunk;
        pixels[x - left] = source < 0 ? 0 : pixels[source - left];
      }
    }
    block.barrier();
  }

 private:
  static KP_INLINE Chunk load_singly(const u8* from, int count) {
    Pack<Pixel, kChunk> pixels{};
    KP_UNROLL
    for (int i = 0; i < kChunk; ++i) {
      if (i < count) pixels.at[i] = reinterpret_cast<const Pixel*>(from)[i];
    }
    return bits_as<Chunk, Pack<Pixel, kChunk>>(pixels);
  }
};

// A tile's twelve pixels from x - 4 on, where x is a multiple of 4, as numbers of type `V`.
template <typename Pixel, typename V>
struct PixelRun {
  using Words = typename Pack<Pixel, 4>::Words;

  template <int Halo>
  KP_INLINE PixelRun(const PixelTile<Halo, Pixel>& tile, int x, int y) {
    KP_UNROLL
    for (int i = 0; i < 3; ++i) fours[i] = reinterpret_cast<const Words*>(tile.at(x, y))[i - 1];
  }

  // Bytes that become floats carry an offset, which a derivative cancels.
  KP_INLINE V operator()(int dx) const {
    const int byte = (dx + 4) % 4 * sizeof(Pixel);
    const u32 word = fours[(dx + 4) / 4].at[byte / 4];
    if constexpr (kIsFloat<Pixel>) {
      return bits_as<float, u32>(word);
    } else if constexpr (kIsFloat<V>) {
      return offset_float(word, byte);
    } else {
      return pick_bytes(word, 0, sizeof(Pixel) == 1 ? 0x4440 + byte : 0x4410 + byte % 4 * 0x11);
    }
  }

  Words fours[3];
};

// Rolls a window of registers down the columns from x + First to x + Last, where x is a multiple of
// 4, and calls `consume(row, gx, gy)` with the gradients of up to `Rows` rows from y on, until that
// returns false. Rows and columns count from 0.
template <int Size, int First, int Last, int Rows, typename V, int Halo, typename Pixel,
          typename Consume>
KP_INLINE void sobel_down(const PixelTile<Halo, Pixel>& tile, int x, int y,
                          const Consume& consume) {
  constexpr int kRadius = Size / 2;
  constexpr int kColumns = Last - First + 1;
  static_assert(First - kRadius >= -4 && Last + kRadius < 8);
  V smoothed[Rows + 2 * kRadius][kColumns];
  V derived[Rows + 2 * kRadius][kColumns];
  KP_UNROLL
  for (int row = 0; row < Rows + 2 * kRadius; ++row) {
    const PixelRun<Pixel, V> run(tile, x, y - kRadius + row);
    V gx[kColumns];
    V gy[kColumns];
    KP_UNROLL
    for (int i = 0; i < kColumns; ++i) {
      const auto pixel = [&](int dx) -> V { return run(First + i + dx); };
      smoothed[row][i] = rules::smooth<Size, Pixel>(pixel);
      derived[row][i] = rules::derive<Size, Pixel>(pixel);
      if (row < 2 * kRadius) continue;
      const int middle = row - kRadius;
      gx[i] = rules::smooth<Size, Pixel>([&](int dy) -> V { return derived[middle + dy][i]; });
      gy[i] = rules::derive<Size, Pixel>([&](int dy) -> V { return smoothed[middle + dy][i]; });
    }
    if (row >= 2 * kRadius && !consume(row - 2 * kRadius, gx, gy)) return;
  }
}

}  // namespace keenpoint::gpu
