// Splits a band into tiles: narrow enough for their rolling rows to stay in L1 and, in a wide
// image, low enough for the next tile to find their pages still in the TLB.
#pragma once

#include <algorithm>

#include "cpu/plane.h"
#include "cpu/team.h"

namespace keenpoint::cpu {

// Chosen with the benchmark's cpu/harris_* and cpu/good_features rows.
constexpr int kTileWidth = 640;      // For u8 pixels and given gradients.
constexpr int kWideTileWidth = 320;  // For wide pixels.
constexpr int kWidestUncutImage = 2048;
constexpr int kTileRowsPerRepeatedRow = 32;

// Calls `visit(rows, columns)`. `block` is the side of the window that is summed.
inline void for_each_tile(const Band& band, int width, int widest, int block,
                          Task<Range, Range> visit) {
  constexpr int kAlignment = 64;
  const int step = round_up(divide_up(width, divide_up(width, widest)), kAlignment);
  const int down = width <= kWidestUncutImage
                       ? 1
                       : divide_up(band.rows.size(), kTileRowsPerRepeatedRow * (block + 1));
  for (int i = 0; i < down; ++i) {
    for (int left = 0; left < width; left += step) {
      const ScratchScope scope(band.worker);
      visit(band.rows.part(i, down), Range{left, std::min(left + step, width)});
    }
  }
}

}  // namespace keenpoint::cpu
