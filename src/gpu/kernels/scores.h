// A map of scores as orders, and the search for a pixel's rivals in it.
#pragma once

#include "gpu/kernels/dialect.h"
#include "rules/selection.h"

namespace keenpoint::gpu {

// `Score` is u8, float, or s16 for the bits of any 16-bit type.
template <typename Score>
struct Scores : Plane<const u8> {
  ScoreFormat format;

  KP_INLINE Scores(const Plane<const u8>& plane, PixelType type) : Plane<const u8>(plane) {
    format = score_format(type);
  }

  [[nodiscard]] KP_INLINE const Score* values(int y) const {
    return reinterpret_cast<const Score*>(row(y));
  }
  [[nodiscard]] KP_INLINE s32 order_of(Score score) const {
    if constexpr (kIsFloat<Score>) {
      return rules::order_of(score);
    } else {
      return sizeof(Score) == 1 ? score : rules::score_order<s32>(score, format);
    }
  }
  [[nodiscard]] KP_INLINE s32 order(int x, int y) const {
    return contains(x, y) ? order_of(values(y)[x]) : kNoScore;
  }
  [[nodiscard]] KP_INLINE u32 position(int x, int y) const {
    return static_cast<u32>(y) * width + x;
  }
};

// Whether a score survives the rivals at one distance, which `rival(dx, dy)` reads. Searches go
// ring by ring, since most pixels lose to a near rival.
template <typename Rival>
KP_INLINE bool survives_ring(s32 order, int ring, TieRule ties, const Rival& rival) {
  s32 earlier = kNoScore;
  s32 later = kNoScore;
  // A ring's later half mirrors its earlier.
  const auto meet = [&](int dx, int dy) {
    earlier = rules::Max<s32>(earlier, rival(dx, dy));
    later = rules::Max<s32>(later, rival(-dx, -dy));
  };
  KP_NO_UNROLL
  for (int i = 0; i < ring; ++i) {
    meet(-ring, -i);
    meet(i - ring, -ring);
    meet(i, -ring);
    meet(ring, i - ring);
  }
  return rules::is_peak<s32>(order, earlier, later, ties);
}

}  // namespace keenpoint::gpu
