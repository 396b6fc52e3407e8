#include "gpu/kernels/dialect.h"

#include "gpu/kernels/copy.h"

namespace keenpoint::gpu {

KP_INLINE void copy_run(const Block& block, const CopyWordsArgs& args, NoShared& /*shared*/) {
  constexpr u64 kThreads = CopyWordsArgs::kThreads;
  for (u64 i = block.x * kThreads + block.thread; i < args.count; i += block.count_x * kThreads) {
    open(block, args.to)[i] = args.from.address != 0 ? open(block, args.from)[i] : 0;
  }
}

// Between any two layouts, byte by byte, since neither need be aligned.
KP_INLINE void copy_tile(const Block& block, const CopyArgs& args, NoShared& /*shared*/) {
  const Plane<u8> from = open(block, args.from.plane);
  const Plane<u8> to = open(block, args.to.plane);
  for (int i = block.thread; i < kTileWidth * kTileHeight; i += CopyArgs::kThreads) {
    const int x = block.x * kTileWidth + i % kTileWidth;
    const int y = block.y * kTileHeight + i / kTileWidth;
    if (!from.contains(x, y)) continue;
    for (int channel = 0; channel < args.channels; ++channel) {
      const u8* source =
          from.row(y) + x * args.from.pixel_stride + channel * args.from.channel_stride;
      u8* target = to.row(y) + x * args.to.pixel_stride + channel * args.to.channel_stride;
      for (int byte = 0; byte < args.value_size; ++byte) target[byte] = source[byte];
    }
  }
}

KP_KERNEL(copy_words, CopyWordsArgs, NoShared, copy_run)
KP_KERNEL(copy_values, CopyArgs, NoShared, copy_tile)

}  // namespace keenpoint::gpu
