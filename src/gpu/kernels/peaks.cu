// A thread finds the 3x3 peaks among its 4x4 pixels in registers. Only those face a wider window:
// by searching it if it is small, and otherwise by its summary, which passes that triple the window
// have made beforehand.

#include "gpu/kernels/dialect.h"

#include "gpu/kernels/marks.h"
#include "gpu/kernels/peaks.h"
#include "gpu/kernels/scores.h"
#include "gpu/kernels/tile.h"
#include "rules/values.h"

namespace keenpoint::gpu {

using PeakPatch = Patch<4>;
static_assert(PeakPatch::kThreads == PeaksArgs::kThreads);

template <typename Score>
KP_INLINE void widen_windows(const Block& block, const WidenArgs& args, NoShared& /*shared*/) {
  const Scores<Score> scores(open(block, args.scores), args.type);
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
  const auto rival = [&](int dx, int dy) { return scores.order(x + dx, y + dy); };
  for (int ring = 2; ring <= args.plan.radius; ++ring) {
    if (!survives_ring(order, ring, args.plan.ties, rival)) return false;
  }
  return true;
}

KP_INLINE u32 read_kept(const Block& block, const PeaksArgs& args, const PeakPatch& patch) {
  const int pitch = block.count_x * kWordsPerTileRow;
  const u32* const words = open(block, args.kept) + patch.y * pitch + patch.x / 32;
  u32 peaks = 0;
  KP_UNROLL
  for (int y = 0; y < 4; ++y) peaks |= (words[y * pitch] >> (patch.x % 32) & 0xF) << (4 * y);
  return peaks;
}

// Returns a bit for each of the patch's pixels in raster order, and leaves their scores in `rows`.
template <typename Score>
KP_INLINE u32 find_peaks(const Block& block, const PeaksArgs& args, const Scores<Score>& scores,
                         const PeakPatch& patch, Pack<Score, 4>* rows) {
  if (!scores.contains(patch.x, patch.y)) return 0;
  s32 floor = args.plan.floor;
  if (args.greatest.address != 0) {
    floor = rules::corner_floor(floor, args.quality, static_cast<s32>(*open(block, args.greatest)));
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
  if (args.kept.address != 0) return read_kept(block, args, patch);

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
  const Scores<Score> scores(open(block, args.scores), args.type);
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
  const Scores<Score> scores(open(block, args.scores), args.type);
  const PeakPatch patch(block);
  marks.clear(block);
  Pack<Score, 4> rows[4];
  const u32 peaks = find_peaks(block, args, scores, patch, rows);
  block.barrier();
  for_each_bit(peaks, [&](u32 i) {
    marks.mark<const u8>(block, args.marks, scores, patch.tile_x + i % 4, patch.tile_y + i / 4);
    if (sizeof(Score) == 2 && args.out.address != 0) {
      const int x = patch.x + i % 4;
      const int y = patch.y + i / 4;
      reinterpret_cast<float*>(open(block, args.out).row(y))[x] =
          rules::read_value(scores.row(y) + x * sizeof(Score), args.type);
    }
  });
  block.barrier();
  marks.write(block, args.marks);
}

KP_KERNEL(peaks_widen_8, WidenArgs, NoShared, widen_windows<u8>)
KP_KERNEL(peaks_widen_16, WidenArgs, NoShared, widen_windows<s16>)
KP_KERNEL(peaks_widen_32, WidenArgs, NoShared, widen_windows<float>)
KP_KERNEL(peaks_map_8, PeaksArgs, NoShared, suppress<u8>)
KP_KERNEL(peaks_map_16, PeaksArgs, NoShared, suppress<s16>)
KP_KERNEL(peaks_map_32, PeaksArgs, NoShared, suppress<float>)
KP_KERNEL(peaks_mark_8, PeaksArgs, MarkTile, mark_peaks<u8>)
KP_KERNEL(peaks_mark_16, PeaksArgs, MarkTile, mark_peaks<s16>)
KP_KERNEL(peaks_mark_32, PeaksArgs, MarkTile, mark_peaks<float>)

}  // namespace keenpoint::gpu
