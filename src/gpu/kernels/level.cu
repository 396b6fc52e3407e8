// A histogram, and then a block for each 256 of its bins to find the level.

#include "gpu/kernels/dialect.h"

#include "gpu/kernels/level.h"

namespace keenpoint::gpu {

// A thread's pixels of the block's tile.
template <typename T>
struct PixelRow {
  static constexpr int kCount = 16;
  static constexpr u32 kAcross = kTileWidth / kCount;
  static_assert(kAcross * kTileHeight == HistogramArgs::kThreads);

  KP_INLINE PixelRow(const Block& block, const HistogramArgs& args) {
    const Plane<const u8> image = open(block, args.image);
    const int x = block.x * kTileWidth + block.thread % kAcross * kCount;
    const int y = block.y * kTileHeight + block.thread / kAcross;
    count = y < image.height ? image.width - x : 0;
    pixels = Pack<T, kCount>::load(reinterpret_cast<const T*>(image.row(y)) + x, count);
  }

  template <typename Visit>
  KP_INLINE void for_each(const Visit& visit) const {
    KP_UNROLL
    for (int i = 0; i < kCount; ++i) {
      if (i < count) visit(u32{pixels.at[i]});
    }
  }

  Pack<T, kCount> pixels;
  int count;
};

struct ByteBins {
  u32 bins[256];
};

KP_INLINE void count_u8(const Block& block, const HistogramArgs& args, ByteBins& shared) {
  const PixelRow<u8> row(block, args);
  shared.bins[block.thread] = 0;
  block.barrier();
  row.for_each([&](u32 value) { atomic_add(shared.bins + value, 1); });
  block.barrier();
  const u32 count = shared.bins[block.thread];
  if (count != 0) atomic_add(open(block, args.histogram) + block.thread, count);
}

// Too few for every value, so each goes to one of the tile's values that end in its number. That
// spares the histogram most of its contention, which comes from pictures with few values.
struct SharedBins {
  static constexpr u32 kCount = 2048;
  u32 counts[kCount];
  u32 values[kCount];
};

KP_INLINE void count_u16(const Block& block, const HistogramArgs& args, SharedBins& bins) {
  constexpr u32 kCount = SharedBins::kCount;
  const PixelRow<u16> row(block, args);
  u32* const histogram = open(block, args.histogram);
  KP_UNROLL
  for (u32 first = 0; first < kCount; first += HistogramArgs::kThreads)
    bins.counts[first + block.thread] = 0;
  row.for_each([&](u32 value) { atomic_exchange(bins.values + value % kCount, value); });
  block.barrier();
  row.for_each([&](u32 value) {
    if (bins.values[value % kCount] == value) {
      atomic_add(bins.counts + value % kCount, 1);
    } else {
      atomic_add(histogram + value, 1);
    }
  });
  block.barrier();
  KP_UNROLL
  for (u32 first = 0; first < kCount; first += HistogramArgs::kThreads) {
    const u32 count = bins.counts[first + block.thread];
    if (count != 0) atomic_add(histogram + bins.values[first + block.thread], count);
  }
}

constexpr int kThreads = LevelArgs::kThreads;
using Split = rules::Split<Estimate>;
static_assert(sizeof(Split) <= sizeof(rules::Split<u64>));

struct LevelShared {
  u32 bins[256];
  Split splits[kThreads];
  rules::Mass earlier;
};

KP_INLINE void write_level(const Block& block, const LevelArgs& args, int level) {
  *reinterpret_cast<F64*>(open(block, args.level)) = level;
}

KP_INLINE void find_triangle(const Block& block, const LevelArgs& args, LevelShared& shared) {
  shared.bins[block.thread] = open(block, args.histogram)[block.thread];
  block.barrier();
  if (block.thread == 0) write_level(block, args, rules::triangle_level(shared.bins));
}

KP_INLINE Scanned<rules::Mass> scan_masses(const Block& block, rules::Mass own) {
  const Scanned<u64> counts = block.scan<kThreads, u64>(own.count);
  const Scanned<u64> sums = block.scan<kThreads, u64>(own.sum);
  return {{counts.before, sums.before}, {counts.total, sums.total}};
}

// Leaves the best of the threads' splits as the first.
KP_INLINE void keep_best(const Block& block, Split own, rules::Mass all, Split* splits) {
  splits[block.thread] = own;
  block.barrier();
  for (int step = 1; step < kThreads; step *= 2) {
    const int i = 2 * step * block.thread;
    if (i < kThreads) splits[i] = rules::better_split<Estimate>(splits[i], splits[i + step], all);
    block.barrier();
  }
}

KP_INLINE void weigh_segment(const Block& block, const LevelArgs& args, NoShared& /*shared*/) {
  const int bin = block.x * kThreads + block.thread;
  const rules::Mass mass =
      scan_masses(block, rules::mass_of(open(block, args.histogram), bin, bin + 1)).total;
  if (block.thread == 0) open(block, args.masses)[block.x] = mass;
}

KP_INLINE void split_segment(const Block& block, const LevelArgs& args, LevelShared& shared) {
  const u32* const histogram = open(block, args.histogram);
  const int bin = block.x * kThreads + block.thread;
  const bool is_whole = args.masses.address == 0;
  Scanned<rules::Mass> masses = scan_masses(block, rules::mass_of(histogram, bin, bin + 1));
  if (!is_whole) {
    const Scanned<rules::Mass> segments =
        scan_masses(block, open(block, args.masses)[block.thread]);
    if (block.thread == block.x) shared.earlier = segments.before;
    block.barrier();
    masses = {masses.before + shared.earlier, segments.total};
  }
  keep_best(block,
            rules::best_split<Estimate>(histogram, bin, bin + 1, masses.before, masses.total),
            masses.total, shared.splits);
  if (block.thread != 0) return;
  if (is_whole) return write_level(block, args, shared.splits[0].level);
  reinterpret_cast<Split*>(open(block, args.splits))[block.x] = shared.splits[0];
}

KP_INLINE void choose_split(const Block& block, const LevelArgs& args, LevelShared& shared) {
  const Split own = reinterpret_cast<Split*>(open(block, args.splits))[block.thread];
  keep_best(block, own, scan_masses(block, open(block, args.masses)[block.thread]).total,
            shared.splits);
  if (block.thread == 0) write_level(block, args, shared.splits[0].level);
}

KP_KERNEL(level_count_u8, HistogramArgs, ByteBins, count_u8)
KP_KERNEL(level_count_u16, HistogramArgs, SharedBins, count_u16)
KP_KERNEL(level_triangle, LevelArgs, LevelShared, find_triangle)
KP_KERNEL(level_weigh, LevelArgs, NoShared, weigh_segment)
KP_KERNEL(level_otsu, LevelArgs, LevelShared, split_segment)
KP_KERNEL(level_choose, LevelArgs, LevelShared, choose_split)

}  // namespace keenpoint::gpu
