// A thread's column of a strip, and the Sobel filter on it. Pixels are read where they lie, since a
// tile of several channels would fill the shared memory, and neighbouring threads share them in
// cache.
#pragma once

#include "gpu/kernels/dialect.h"
#include "rules/border.h"

namespace keenpoint::gpu {

struct Column {
  KP_INLINE explicit Column(const Block& block)
      : x(static_cast<u32>(block.x) / kStripsPerTile * kTileWidth + block.thread),
        top(block.y * kTileHeight + static_cast<u32>(block.x) % kStripsPerTile * kStripHeight) {}

  int x;
  int top;
};

// The columns and rows that a strip's filters read, with a replicated border.
struct StripPlaces {
  static constexpr int kReach = 3;

  int xs[kTileWidth + 2 * kReach];
  int ys[kStripHeight + 2 * kReach];

  // For a block of kTileWidth threads. It ends with a barrier.
  KP_INLINE void find(const Block& block, Column column, const Plane<const u8>& image) {
    for (int i = block.thread; i < kTileWidth + 2 * kReach; i += kTileWidth) {
      xs[i] = rules::fold(column.x - block.thread - kReach + i, image.width, Border::replicate);
    }
    if (block.thread < kStripHeight + 2 * kReach) {
      ys[block.thread] =
          rules::fold(column.top - kReach + block.thread, image.height, Border::replicate);
    }
    block.barrier();
  }
};

// A thread's view of one channel of an image, whose values are `step` apart in a row.
template <typename Pixel>
struct Channel {
  const u8* bytes;
  s64 stride;
  int step;
  const int* xs;  // These two are the strip's places, from the column's top pixel on.
  const int* ys;
};

template <int Size, typename Pixel, typename V>
KP_INLINE void sobel_column_of_size(const Channel<Pixel>& image, V* gx, V* gy) {
  constexpr int kRadius = Size / 2;
  constexpr int kRows = kStripHeight + 2 * kRadius;
  const int* const xs = image.xs - kRadius;
  const int* const ys = image.ys - kRadius;
  V smoothed[kRows];
  V derived[kRows];
  KP_UNROLL
  for (int row = 0; row < kRows; ++row) {
    const auto* const pixels = reinterpret_cast<const Pixel*>(image.bytes + ys[row] * image.stride);
    const auto pixel = [&](int dx) -> V { return pixels[xs[kRadius + dx] * image.step]; };
    smoothed[row] = rules::smooth<Size, Pixel>(pixel);
    derived[row] = rules::derive<Size, Pixel>(pixel);
  }
  KP_UNROLL
  for (int row = 0; row < kStripHeight; ++row) {
    gx[row] = rules::smooth<Size, Pixel>([&](int dy) -> V { return derived[row + kRadius + dy]; });
    gy[row] = rules::derive<Size, Pixel>([&](int dy) -> V { return smoothed[row + kRadius + dy]; });
  }
}

// Fills kStripHeight values of each gradient.
template <typename Pixel, typename V>
KP_INLINE void sobel_column(const Channel<Pixel>& image, int size, V* gx, V* gy) {
  switch (size) {
    case 3: return sobel_column_of_size<3, Pixel, V>(image, gx, gy);
    case 5: return sobel_column_of_size<5, Pixel, V>(image, gx, gy);
    default: return sobel_column_of_size<7, Pixel, V>(image, gx, gy);
  }
}

// Writes `value(row)` to each row of the column that the image has.
template <typename T, typename Value>
KP_INLINE void write_column(const Plane<u8>& out, Column column, const Value& value) {
  KP_UNROLL
  for (int row = 0; row < kStripHeight; ++row) {
    if (column.top + row >= out.height) continue;
    T written = static_cast<T>(value(row));
    if constexpr (kIsFloat<T>) written = rules::canonical(written);
    reinterpret_cast<T*>(out.row(column.top + row))[column.x] = written;
  }
}

}  // namespace keenpoint::gpu
