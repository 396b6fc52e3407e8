// A thread finds the 3x3 peaks among its 4x4 pixels in registers. Only those face a wider window:
// by searching it if it is small, and otherwise by its summary, which passes that triple the window
// have made beforehand.

#include "gpu/kernels/dialect.h"

#include "gpu/kernels/marks.h"
#include "gpu/kernels/peaks.h"
#include "gpu/kernels/tile.h"

namespace keenpoint::gpu {

using PeakPatch = Patch<4>;
static_assert(PeakPatch::kThreads == PeaksArgs::kThreads);

template <typename Score>
struct Scores : Plane<const u8> {
  [[nodiscard]] KP_INLINE const Score* values(int y) const {
    return reinterpret_cast<const Score*>(row(y));
  }
  static KP_INLINE s32 order_of(Score score) {
    if constexpr (kIsFloat<Score>) {
      return rules::order_of(score);
    } else {
      return score;
    }
  }
  [[nodiscard]] KP_INLINE s32 order(int x, int y) const {
    return contains(x, y) ? order_of(values(y)[x]) : kNoScore;
  }
  [[nodiscard]] KP_INLINE u32 position(int x, int y) const {
    return static_cast<u32>(y) * width + x;
  }
};

template <typename Score>
KP_INLINE void widen_windows(const Block& block, const WidenArgs& args, NoShared& /*shared*/) {
  const Scores<Score> scores{open(block, args.scores)};
  const auto window_at = [&](int x, int y) -> WindowBest {
    // A centre that is moved back inside the image still has its window within the wider one.
    x = rules::Min(rules::Max(x, 0), scores.width - 1);
    y = rules::Min(rules::Max(y, 0), scores.height - 1);
    const u32 position = scores.position(x, y);
    if (args.from.address != 0) return open(block, args.from)[position];
    return {scores.order(x, y), position, position};
  };
  for (int i = block.thread; i < kTileWidth * kTileHeight; i += WidenArgs::kThreads) {
    const int x = block.x * kTileWidth + i % kTileWidth;
    const int y = block.y * kTileHeight + i / kTileWidth;
    if (!scores.contains(x, y)) continue;
    WindowBest best{kNoScore, ~0U, 0};
    KP_UNROLL
    for (int tap = 0; tap < 9; ++tap) {
      const WindowBest other =
          window_at(x + (tap % 3 - 1) * args.step, y + (tap / 3 - 1) * args.step);
      const s32 order = rules::Max<s32>(best.order, other.order);
      const bool stays = best.order == order;
      const bool joins = other.order == order;
      best = {order, rules::Min<u32>(stays ? best.first : ~0U, joins ? other.first : ~0U),
              rules::Max<u32>(stays ? best.last : 0, joins ? other.last : 0)};
    }
    open(block, args.to)[scores.position(x, y)] = best;
  }
}

template <typename Score>
KP_INLINE bool is_wide_peak(const Block& block, const PeaksArgs& args, const Scores<Score>& scores,
                            int x, int y) {
  const s32 order = scores.order(x, y);
  if (args.windows.address != 0) {
    const u32 position = scores.position(x, y);
    const WindowBest best = open(block, args.windows)[position];
    return rules::is_peak<s32>(order, best.first < position ? best.order : kNoScore,
                               best.last > position ? best.order : kNoScore, args.plan.ties);
  }
  // Ring by ring, since most pixels lose to a near rival. A ring's later half mirrors its earlier.
  for (int ring = 2; ring <= args.plan.radius; ++ring) {
    s32 earlier = kNoScore;
    s32 later = kNoScore;
    const auto meet = [&](int dx, int dy) {
      earlier = rules::Max<s32>(earlier, scores.order(x + dx, y + dy));
      later = rules::Max<s32>(later, scores.order(x - dx, y - dy));
    };
    for (int i = 0; i < ring; ++i) {
      meet(-ring, -i);
      meet(i - ring, -ring);
      meet(i, -ring);
      meet(ring, i - ring);
    }
    if (!rules::is_peak<s32>(order, earlier, later, args.plan.ties)) return false;
  }
  return true;
}

// Returns a bit for each of the patch's pixels in raster order, and leaves their scores in `rows`.
template <typename Score>
KP_INLINE u32 find_peaks(const Block& block, const PeaksArgs& args, const Scores<Score>& scores,
                         const PeakPatch& patch, Pack<Score, 4>* rows) {
  if (!scores.contains(patch.x, patch.y)) return 0;
  s32 floor = args.plan.floor;
  if (args.greatest.address != 0) {
    floor = rules::quality_floor(args.quality, static_cast<s32>(*open(block, args.greatest)));
  }

  // Every load is of a pixel that exists, so that none waits for a test.
  const int left = patch.x > 0 ? -1 : 0;
  const int count = scores.width - patch.x;
  const int right = count > 4 ? 4 : 0;
  Pack<Score, 4> packs[6];
  Score sides[6][2];
  KP_UNROLL
  for (int row = 0; row < 6; ++row) {
    const int y = rules::Min<int>(rules::Max<int>(patch.y - 1 + row, 0), scores.height - 1);
    const Score* values = scores.values(y) + patch.x;
    packs[row] = Pack<Score, 4>::load(values, count);
    sides[row][0] = values[left];
    sides[row][1] = values[right];
    if (row >= 1 && row <= 4) rows[row - 1] = packs[row];
  }

  s32 orders[6][6];
  KP_UNROLL
  for (int i = 0; i < 36; ++i) {
    const int x = i % 6;
    const int y = i / 6;
    orders[y][x] = scores.order_of(x % 5 == 0 ? sides[y][x / 5] : packs[y].at[(x - 1) & 3]);
  }
  if (is_at_edge<const u8>(block, scores, 1)) {
    KP_UNROLL
    for (int i = 0; i < 36; ++i) {
      if (!scores.contains(patch.x - 1 + i % 6, patch.y - 1 + i / 6))
        orders[i / 6][i % 6] = kNoScore;
    }
  }

  u32 peaks = 0;
  KP_UNROLL
  for (int i = 0; i < 16; ++i) {
    const auto order = [&](int dx, int dy) { return orders[i / 4 + 1 + dy][i % 4 + 1 + dx]; };
    const bool is_peak =
        rules::Or<bool>(args.plan.radius == 0, rules::is_peak_3x3(order, args.plan.ties));
    if (rules::And<bool>(order(0, 0) > floor, is_peak)) peaks |= 1U << i;
  }
  if (args.plan.radius > 1) {
    for_each_bit(peaks, [&](int i) {
      if (!is_wide_peak(block, args, scores, patch.x + i % 4, patch.y + i / 4)) peaks ^= 1U << i;
    });
  }
  return peaks;
}

template <typename Score>
KP_INLINE void suppress(const Block& block, const PeaksArgs& args, NoShared& /*shared*/) {
  const Scores<Score> scores{open(block, args.scores)};
  const PeakPatch patch(block);
  Pack<Score, 4> rows[4] = {};
  const u32 peaks = find_peaks(block, args, scores, patch, rows);
  const Plane<u8> out = open(block, args.out);
  KP_UNROLL
  for (int y = 0; y < 4; ++y) {
    KP_UNROLL
    for (int x = 0; x < 4; ++x) {
      if ((peaks >> (4 * y + x) & 1) == 0) rows[y].at[x] = 0;
    }
    if (patch.y + y < out.height) {
      rows[y].store(reinterpret_cast<Score*>(out.row(patch.y + y)) + patch.x, out.width - patch.x);
    }
  }
}

template <typename Score>
KP_INLINE void mark_peaks(const Block& block, const PeaksArgs& args, MarkTile& marks) {
  const Scores<Score> scores{open(block, args.scores)};
  const PeakPatch patch(block);
  marks.clear(block);
  Pack<Score, 4> rows[4];
  const u32 peaks = find_peaks(block, args, scores, patch, rows);
  block.barrier();
  for_each_bit(peaks, [&](u32 i) {
    marks.mark<const u8>(block, args.marks, scores, patch.tile_x + i % 4, patch.tile_y + i / 4);
  });
  block.barrier();
  marks.write(block, args.marks);
}

KP_KERNEL(peaks_widen_u8, WidenArgs, NoShared, widen_windows<u8>)
KP_KERNEL(peaks_widen_f32, WidenArgs, NoShared, widen_windows<float>)
KP_KERNEL(peaks_map_u8, PeaksArgs, NoShared, suppress<u8>)
KP_KERNEL(peaks_map_f32, PeaksArgs, NoShared, suppress<float>)
KP_KERNEL(peaks_mark_u8, PeaksArgs, MarkTile, mark_peaks<u8>)
KP_KERNEL(peaks_mark_f32, PeaksArgs, MarkTile, mark_peaks<float>)

}  // namespace keenpoint::gpu
