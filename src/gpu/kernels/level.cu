// A histogram, and then one block for each image to find its level.

#include "gpu/kernels/dialect.h"

#include "gpu/kernels/level.h"
#include "rules/level.h"

namespace keenpoint::gpu {

// Counts the pixels of the block's tile into `bins`.
template <typename T>
KP_INLINE void count_tile(const Block& block, const HistogramArgs& args, u32* bins) {
  constexpr int kCount = 16;
  constexpr int kAcross = kTileWidth / kCount;
  static_assert(kAcross * kTileHeight == HistogramArgs::kThreads);
  const Plane<const u8> image = open(block, args.image);
  const int x = block.x * kTileWidth + block.thread % kAcross * kCount;
  const int y = block.y * kTileHeight + block.thread / kAcross;
  if (!image.contains(x, y)) return;
  const auto pack =
      Pack<T, kCount>::load(reinterpret_cast<const T*>(image.row(y)) + x, image.width - x);
  KP_UNROLL
  for (int i = 0; i < kCount; ++i) {
    if (x + i < image.width) atomic_add(bins + pack.at[i], 1);
  }
}

struct ByteBins {
  u32 bins[256];
};

KP_INLINE void count_u8(const Block& block, const HistogramArgs& args, ByteBins& shared) {
  shared.bins[block.thread] = 0;
  block.barrier();
  count_tile<u8>(block, args, shared.bins);
  block.barrier();
  const u32 count = shared.bins[block.thread];
  if (count != 0) atomic_add(open(block, args.histogram) + block.thread, count);
}

KP_INLINE void count_u16(const Block& block, const HistogramArgs& args, NoShared& /*shared*/) {
  count_tile<u16>(block, args, open(block, args.histogram));
}

struct LevelShared {
  u32 bins[256];
  rules::Split<Estimate> splits[LevelArgs::kThreads];
};

KP_INLINE void write_level(const Block& block, const LevelArgs& args, int level) {
  *reinterpret_cast<F64*>(open(block, args.level)) = level;
}

KP_INLINE void find_triangle(const Block& block, const LevelArgs& args, LevelShared& shared) {
  shared.bins[block.thread] = open(block, args.histogram)[block.thread];
  block.barrier();
  if (block.thread == 0) write_level(block, args, rules::triangle_level(shared.bins));
}

KP_INLINE void find_otsu(const Block& block, const LevelArgs& args, LevelShared& shared) {
  constexpr int kThreads = LevelArgs::kThreads;
  const u32* histogram = open(block, args.histogram);
  const int begin = block.thread * (args.bins / kThreads);
  const int end = begin + args.bins / kThreads;
  const rules::Mass own = rules::mass_of(histogram, begin, end);
  const Scanned<u64> counts = block.scan<kThreads, u64>(own.count);
  const Scanned<u64> sums = block.scan<kThreads, u64>(own.sum);
  const rules::Mass all{counts.total, sums.total};

  rules::Split<Estimate>* const splits = shared.splits;
  splits[block.thread] =
      rules::best_split<Estimate>(histogram, begin, end, {counts.before, sums.before}, all);
  block.barrier();
  for (int step = 1; step < kThreads; step *= 2) {
    const int i = 2 * step * block.thread;
    if (i < kThreads) splits[i] = rules::better_split<Estimate>(splits[i], splits[i + step], all);
    block.barrier();
  }
  if (block.thread == 0) write_level(block, args, splits[0].level);
}

KP_KERNEL(level_count_u8, HistogramArgs, ByteBins, count_u8)
KP_KERNEL(level_count_u16, HistogramArgs, NoShared, count_u16)
KP_KERNEL(level_triangle, LevelArgs, LevelShared, find_triangle)
KP_KERNEL(level_otsu, LevelArgs, LevelShared, find_otsu)

}  // namespace keenpoint::gpu
