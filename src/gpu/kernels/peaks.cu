// A block turns its tile into orders, and a thread finds the 3x3 peaks among its 4x4 of those. Only
// they face a wider window: by searching it if it is small, and otherwise by its summary, which
// passes that triple the window have made beforehand.

#include "gpu/kernels/dialect.h"

#include "gpu/kernels/marks.h"
#include "gpu/kernels/orders.h"
#include "gpu/kernels/peaks.h"
#include "gpu/kernels/scores.h"
#include "gpu/kernels/tile.h"
#include "rules/values.h"

namespace keenpoint::gpu {

static_assert(Patch::kThreads == PeaksArgs::kThreads);

using SearchedTile = OrderTile<kMaxSearchedRadius>;

struct MarkPeaksShared {
  SearchedTile tile;
  MarkTile marks;
};

KP_INLINE bool is_marked(const Block& block, const ArrayArg<u32>& bits, u32 x, u32 y) {
  return (open(block, bits)[y * block.count_x * kWordsPerTileRow + x / 32] >> (x % 32) & 1) != 0;
}

template <typename Score>
KP_INLINE void widen_windows(const Block& block, const WidenArgs& args, NoShared& /*shared*/) {
  const Scores<Score> scores(open(block, args.scores), args.type);
  const auto window_at = [&](int x, int y) -> WindowBest {
    // A centre that is moved back inside the image still has its window within the wider one.
    x = rules::Min(rules::Max(x, 0), scores.width - 1);
    y = rules::Min(rules::Max(y, 0), scores.height - 1);
    const u32 position = scores.position(x, y);
    if (args.from.address != 0) return open(block, args.from)[position];
    const bool is_retired = args.retired.address != 0 && is_marked(block, args.retired, x, y);
    return {is_retired ? s32{kNoScore} : scores.order(x, y), position, position};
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

// Fills the tile as far as the search reaches, and leaves the patch's scores in `rows`.
template <typename Score>
KP_INLINE void load_orders(const Block& block, const PeaksArgs& args, const Scores<Score>& scores,
                           const Patch& patch, SearchedTile& tile, Pack<Score, 4>* rows) {
  using Four = Pack<Score, 4>;
  const int left = block.x * kTileWidth;
  const int top = block.y * kTileHeight;
  const auto count_at = [&](int x, int y) { return scores.contains(x, y) ? scores.width - x : 0; };
  const auto put = [&](int x, int y, const Four& four, int count) {
    Pack<s32, 2> orders[2];
    KP_UNROLL
    for (int i = 0; i < 4; ++i) {
      orders[i / 2].at[i % 2] = i < count ? scores.order_of(four.at[i]) : s32{kNoScore};
    }
    tile.pack_at<2>(x, y) = orders[0];
    tile.pack_at<2>(x + 2, y) = orders[1];
  };
  const u8* const first = scores.row(patch.y) + patch.x * sizeof(Score);
  const bool is_whole = scores.contains(patch.x + 3, patch.y + 3) &&
                        (reinterpret_cast<u64>(first) | scores.stride) % sizeof(Four) == 0;
  const auto row_at = [&](int y) {
    return reinterpret_cast<const Score*>(first + y * scores.stride);
  };
  if (usually(is_whole)) {
    KP_UNROLL
    for (int y = 0; y < 4; ++y) rows[y] = load_whole<Score, 4>(row_at(y));
  } else {
    KP_UNROLL
    for (int y = 0; y < 4; ++y) rows[y] = Four::load(row_at(y), count_at(patch.x, patch.y + y));
  }

  // The halo is the rows above and below, and then one or two fours at each end of every row.
  const int reach = args.windows.address != 0 ? 1 : args.plan.radius;
  const int in_rows = 2 * reach * Patch::kAcross;
  const int ends_log2 = reach > 4 ? 2 : 1;
  KP_NO_UNROLL
  for (int i = block.thread; i < in_rows + ((kTileHeight + 2 * reach) << ends_log2);
       i += Patch::kThreads) {
    int x = patch.tile_x;
    int y = static_cast<u32>(i) / Patch::kAcross - reach;
    if (y >= 0) y += kTileHeight;
    if (i >= in_rows) {
      x = (i & ends_log2 & 2) * 2;
      x = (i & 1) != 0 ? kTileWidth + x : -4 - x;
      y = ((i - in_rows) >> ends_log2) - reach;
    }
    const int count = count_at(left + x, top + y);
    put(x, y, Four::load(scores.values(top + y) + (left + x), count), count);
  }

  if (usually(is_whole)) {
    KP_UNROLL
    for (int y = 0; y < 4; ++y) put(patch.tile_x, patch.tile_y + y, rows[y], 4);
  } else {
    KP_UNROLL
    for (int y = 0; y < 4; ++y) {
      put(patch.tile_x, patch.tile_y + y, rows[y], count_at(patch.x, patch.y + y));
    }
  }
}

// Takes the retired pixels out of the tile and its halo.
KP_INLINE void hide_retired(const Block& block, const PeaksArgs& args, SearchedTile& tile) {
  constexpr int kReach = kMaxSearchedRadius;
  constexpr int kBytesAcross = (kTileWidth + 2 * kReach) / 8;
  static_assert(kReach % 8 == 0);
  const u32 pitch = block.count_x * kTileWidth / 8;
  const auto* const bytes = reinterpret_cast<const u8*>(open(block, args.retired));
  for (u32 i = block.thread; i < (kTileHeight + 2 * kReach) * kBytesAcross; i += Patch::kThreads) {
    const int tile_x = static_cast<int>(i % kBytesAcross) * 8 - kReach;
    const int tile_y = static_cast<int>(i / kBytesAcross) - kReach;
    const u32 x = block.x * kTileWidth + tile_x;
    const u32 y = block.y * kTileHeight + tile_y;
    const bool exists = x / 8 < pitch && y < static_cast<u32>(args.scores.height);
    for_each_bit(exists ? bytes[y * pitch + x / 8] : 0,
                 [&](int bit) { *tile.at(tile_x + bit, tile_y) = kNoScore; });
  }
}

KP_INLINE u32 find_peaks(const Block& block, const PeaksArgs& args, SearchedTile& tile,
                         const Patch& patch, s32 floor) {
  if (args.kept.address != 0) return read_marks(block, args.kept, patch);
  const PatchOrders orders(tile, patch);
  const s32 best = orders.best();
  if (best <= floor) return 0;
  const int radius = args.plan.radius;
  if (radius == 0) return orders.above(floor);
  // A window that holds the whole patch leaves only its best.
  u32 peaks = orders.peaks(radius < Patch::kSide - 1 ? floor : best - 1, args.plan.ties);
  if (radius == 1) return peaks;

  for_each_bit(peaks, [&](u32 i) {
    const s32* const own = tile.at(patch.tile_x + i % 4, patch.tile_y + i / 4);
    bool survives = true;
    if (args.windows.address != 0) {
      const u32 position = (patch.y + i / 4) * args.scores.width + patch.x + i % 4;
      const WindowBest window = open(block, args.windows)[position];
      survives =
          rules::is_peak<s32>(*own, window.first < position ? window.order : kNoScore,
                              window.last > position ? window.order : kNoScore, args.plan.ties);
    } else {
      const auto rival = [&](int dx, int dy) { return own[dy * SearchedTile::kPitch + dx]; };
      KP_NO_UNROLL
      for (int ring = 2; survives && ring <= radius; ++ring) {
        survives = survives_ring(*own, ring, args.plan.ties, rival);
      }
    }
    if (!survives) peaks ^= 1U << i;
  });
  return peaks;
}

template <typename Score>
KP_INLINE void suppress(const Block& block, const PeaksArgs& args, SearchedTile& tile) {
  const Scores<Score> scores(open(block, args.scores), args.type);
  const Patch patch(block);
  Pack<Score, 4> rows[4];
  load_orders(block, args, scores, patch, tile, rows);
  block.barrier();
  const u32 peaks = find_peaks(block, args, tile, patch, args.plan.floor);
  PackWriter<Score, 4> out(open(block, args.out), patch.x, patch.y);
  KP_UNROLL
  for (int y = 0; y < 4; ++y) {
    KP_UNROLL
    for (int x = 0; x < 4; ++x) {
      if ((peaks >> (4 * y + x) & 1) == 0) rows[y].at[x] = 0;
    }
    out.write(rows[y]);
  }
}

template <typename Score, bool HasRetired = false>
KP_INLINE void mark_peaks(const Block& block, const PeaksArgs& args, MarkPeaksShared& shared) {
  const Scores<Score> scores(open(block, args.scores), args.type);
  const Patch patch(block);
  const auto greatest = static_cast<s32>(args.quality > 0 ? *open(block, args.greatest) : 0);
  Pack<Score, 4> rows[4];
  load_orders(block, args, scores, patch, shared.tile, rows);
  shared.marks.clear(block);
  block.barrier();
  if constexpr (HasRetired) {
    hide_retired(block, args, shared.tile);
    block.barrier();
  }

  const s32 floor = rules::corner_floor(args.plan.floor, args.quality, greatest);
  const u32 peaks = shared.marks.mark<const u8>(block, args.marks, scores, patch,
                                                find_peaks(block, args, shared.tile, patch, floor));
  if (sizeof(Score) == 2 && args.out.address != 0) {
    for_each_bit(peaks, [&](u32 i) {
      const int x = patch.x + i % 4;
      const int y = patch.y + i / 4;
      reinterpret_cast<float*>(open(block, args.out).row(y))[x] =
          rules::read_value(scores.row(y) + x * sizeof(Score), args.type);
    });
  }
  block.barrier();
  shared.marks.write(block, args.marks);
}

// A 1080p frame then runs in one wave on an H100. Chosen with gpu/nms_3x3_f32.
template <>
constexpr int kResidentBlocks<SearchedTile> = 4;
template <>
constexpr int kResidentBlocks<MarkPeaksShared> = 4;

KP_KERNEL(peaks_widen_8, WidenArgs, NoShared, widen_windows<u8>)
KP_KERNEL(peaks_widen_16, WidenArgs, NoShared, widen_windows<s16>)
KP_KERNEL(peaks_widen_32, WidenArgs, NoShared, widen_windows<float>)
KP_KERNEL(peaks_map_8, PeaksArgs, SearchedTile, suppress<u8>)
KP_KERNEL(peaks_map_16, PeaksArgs, SearchedTile, suppress<s16>)
KP_KERNEL(peaks_map_32, PeaksArgs, SearchedTile, suppress<float>)
KP_KERNEL(peaks_mark_8, PeaksArgs, MarkPeaksShared, mark_peaks<u8>)
KP_KERNEL(peaks_mark_16, PeaksArgs, MarkPeaksShared, mark_peaks<s16>)
KP_KERNEL(peaks_mark_32, PeaksArgs, MarkPeaksShared, mark_peaks<float>)
KP_KERNEL(peaks_live_8, PeaksArgs, MarkPeaksShared, mark_peaks<u8, true>)
KP_KERNEL(peaks_live_16, PeaksArgs, MarkPeaksShared, mark_peaks<s16, true>)
KP_KERNEL(peaks_live_32, PeaksArgs, MarkPeaksShared, mark_peaks<float, true>)

}  // namespace keenpoint::gpu
