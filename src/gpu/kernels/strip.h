// A thread's column of a strip, and the Sobel filter on it. Pixels are read where they lie, since a
// tile of wide ones would fill the shared memory, and neighbouring threads share them in cache.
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

// One channel of an image, whose values are `step` apart in a row.
template <typename Pixel>
struct Channel {
  const u8* bytes;
  s64 stride;
  int width;
  int height;
  int step;
};

template <int Size, typename Pixel, typename V>
KP_INLINE void sobel_column_of_size(const Channel<Pixel>& image, Column column, Border border,
                                    V* gx, V* gy) {
  constexpr int kRadius = Size / 2;
  constexpr int kRows = kStripHeight + 2 * kRadius;
  // Every place is known before the first load, so that the loads are under way together.
  int xs[Size];
  int ys[kRows];
  KP_UNROLL
  for (int i = 0; i < Size; ++i) xs[i] = column.x - kRadius + i;
  KP_UNROLL
  for (int i = 0; i < kRows; ++i) ys[i] = column.top - kRadius + i;
  if (xs[0] < 0 || xs[Size - 1] >= image.width) {
    KP_UNROLL
    for (int i = 0; i < Size; ++i) xs[i] = rules::fold(xs[i], image.width, border);
  }
  if (ys[0] < 0 || ys[kRows - 1] >= image.height) {
    KP_UNROLL
    for (int i = 0; i < kRows; ++i) ys[i] = rules::fold(ys[i], image.height, border);
  }

  V smoothed[kRows];
  V derived[kRows];
  KP_UNROLL
  for (int row = 0; row < kRows; ++row) {
    const auto* const pixels =
        reinterpret_cast<const Pixel*>(image.bytes + rules::Max<int>(ys[row], 0) * image.stride);
    V taps[Size];
    KP_UNROLL
    for (int i = 0; i < Size; ++i) {
      const V value = pixels[rules::Max<int>(xs[i], 0) * image.step];
      taps[i] = border == Border::zeros && (xs[i] | ys[row]) < 0 ? 0 : value;
    }
    const auto pixel = [&](int dx) -> V { return taps[kRadius + dx]; };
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
KP_INLINE void sobel_column(const Channel<Pixel>& image, Column column, int size, Border border,
                            V* gx, V* gy) {
  switch (size) {
    case 3: return sobel_column_of_size<3, Pixel, V>(image, column, border, gx, gy);
    case 5: return sobel_column_of_size<5, Pixel, V>(image, column, border, gx, gy);
    default: return sobel_column_of_size<7, Pixel, V>(image, column, border, gx, gy);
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
