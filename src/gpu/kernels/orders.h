// A tile of scores in shared memory, as orders, and the 3x3 peaks in it.
#pragma once

#include "gpu/kernels/dialect.h"
#include "gpu/kernels/tile.h"

namespace keenpoint::gpu {

template <int Halo>
struct OrderTile {
  // A patch and the columns beside it then lie in two aligned fours.
  static constexpr int kMargin = round_up(Halo - 2 + 4, 4) - 2;
  static constexpr int kPitch = kTileWidth + 2 * kMargin;

  Pack<s32, 4> fours[(kTileHeight + 2 * Halo) * kPitch / 4];

  KP_INLINE s32* at(int x, int y) {
    return reinterpret_cast<s32*>(fours) + (y + Halo) * kPitch + x + kMargin;
  }
  template <int Count>
  KP_INLINE Pack<s32, Count>& pack_at(int x, int y) {
    return *reinterpret_cast<Pack<s32, Count>*>(at(x, y));
  }
};

// A patch's orders and those around it, in registers.
struct PatchOrders {
  template <int Halo>
  KP_INLINE PatchOrders(OrderTile<Halo>& tile, const Patch& patch) {
    KP_UNROLL
    for (int i = 0; i < 12; ++i) {
      fours[i / 2][i % 2] =
          tile.template pack_at<4>(patch.tile_x - 2 + i % 2 * 4, patch.tile_y - 1 + i / 2);
    }
  }

  [[nodiscard]] KP_INLINE s32 at(int x, int y) const {
    return fours[y + 1][(x + 2) / 4].at[(x + 2) % 4];
  }

  [[nodiscard]] KP_INLINE s32 best() const {
    s32 order = at(0, 0);
    KP_UNROLL
    for (int i = 1; i < 16; ++i) order = rules::Max<s32>(order, at(i % 4, i / 4));
    return order;
  }

  [[nodiscard]] KP_INLINE u32 above(s32 floor) const {
    u32 pixels = 0;
    KP_UNROLL
    for (int i = 0; i < 16; ++i) {
      if (at(i % 4, i / 4) > floor) pixels |= 1U << i;
    }
    return pixels;
  }

  // The 3x3 peaks above the floor, which joins them as one more earlier rival.
  [[nodiscard]] KP_INLINE u32 peaks(s32 floor, TieRule ties) const {
    const auto most = [](s32 a, s32 b, s32 c) { return rules::Max<s32>(rules::Max<s32>(a, b), c); };
    u32 pixels = 0;
    KP_UNROLL
    for (int i = 0; i < 16; ++i) {
      const int x = i % 4;
      const int y = i / 4;
      const auto row = [&](int at_y) {
        return most(at(x - 1, at_y), at(x, at_y), at(x + 1, at_y));
      };
      const s32 earlier = most(row(y - 1), at(x - 1, y), floor + ties.beats_earlier);
      const s32 later = rules::Max<s32>(row(y + 1), at(x + 1, y));
      if (rules::is_peak<s32>(at(x, y), earlier, later, ties)) pixels |= 1U << i;
    }
    return pixels;
  }

  Pack<s32, 4> fours[6][2];
};

}  // namespace keenpoint::gpu
